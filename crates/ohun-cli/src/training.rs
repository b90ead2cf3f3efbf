//! The options that every training of a transformer has.

use std::path::Path;
use std::time::Duration;

use ohun::train::Event;
use ohun_transformer::{Error, Output, Settings};

use crate::files::Overwrite;
use crate::progress::Meter;

#[derive(clap::Args, Default, PartialEq)]
pub struct Training {
    /// Sentences in a batch [default: 8; 16 in pre-training]
    #[arg(long, value_name = "N")]
    batch_size: Option<usize>,
    /// Batches in an update, which costs less memory than larger batches [default: 1]
    #[arg(long, value_name = "N")]
    accumulate: Option<usize>,
    /// The share of the run over which the learning rate rises [default: 0.06]
    #[arg(long, value_name = "SHARE")]
    warm_up: Option<f32>,
    /// AdamW's weight decay [default: 0.01; 0 for an adapter]
    #[arg(long, value_name = "RATE")]
    weight_decay: Option<f32>,
    /// Scale a longer gradient down to this length [default: 1]
    #[arg(long, value_name = "LENGTH")]
    clip: Option<f32>,
    /// Stop after this many epochs in a row below the best dev score, or never if 0 [default: 2]
    #[arg(long, value_name = "N")]
    patience: Option<usize>,
}

#[derive(clap::Args, Clone, Copy, Default, PartialEq)]
pub struct CheckpointOption {
    /// The time between checkpoints. Repeat a stopped command to resume it [default: 30; 120 for a
    /// transformer]
    #[arg(long, value_name = "SECONDS")]
    checkpoint_every: Option<u64>,
}

impl CheckpointOption {
    pub fn every(self, usual: Duration) -> Duration {
        self.checkpoint_every.map_or(usual, Duration::from_secs)
    }
}

impl Training {
    /// `usual`, with what was asked for.
    pub fn settings(&self, usual: Settings) -> Settings {
        Settings {
            batch_size: self.batch_size.unwrap_or(usual.batch_size),
            accumulate: self.accumulate.unwrap_or(usual.accumulate),
            warm_up: self.warm_up.unwrap_or(usual.warm_up),
            weight_decay: self.weight_decay.unwrap_or(usual.weight_decay),
            clip: self.clip.unwrap_or(usual.clip),
            patience: self.patience.unwrap_or(usual.patience),
            ..usual
        }
    }

    /// Runs `train`, which writes to `folder`, and shows its progress.
    pub fn run(
        &self,
        folder: &Path,
        overwrite: Overwrite,
        checkpoints: CheckpointOption,
        train: impl FnOnce(&Output, &mut dyn FnMut(Event)) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (usual, mut meter) = (Output::new(folder), Meter::new());
        let checkpoint_every = checkpoints.every(usual.checkpoint_every);
        train(
            &Output { overwrite: overwrite.overwrite, checkpoint_every, ..usual },
            &mut |event| {
                hoard_memory(event);
                meter.show(event);
            },
        )?;
        meter.finish();
        Ok(())
    }
}

/// The allocator returns memory to the system a second after it is freed. A step takes longer than
/// that to ask for the same again, and would have the system clear it anew each time. Saving a
/// model needs blocks of other sizes, which would come on top of a hoard.
pub fn hoard_memory(event: Event) {
    let hoard = matches!(event, Event::Step { .. });
    if !hoard {
        rayon::broadcast(|_| mimalloc::collect(true));
    }
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, if hoard { 30_000 } else { 0 });
}
