//! Trains the compact engine.

mod batch;
mod dev;
mod example;
mod task;

use ohun_neural::train::{Checkpoints, Event, Schedule, TensorError, Weights, fit};
use serde::{Deserialize, Serialize};

use super::Sizes;
use crate::error::Error;
use crate::model::{Model, RestorerConfig};
use crate::train::{Corpus, check_schedule};
use task::Restoration;

/// How to train the compact network.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct CompactSettings {
    /// The passes over the text. By default, from 8 for a large corpus to 100 for a small one.
    pub epochs: Option<usize>,
    /// Decides the starting weights, the order of the text and how it is typed.
    pub seed: u64,
    /// The peak learning rate of the LSTM.
    pub learning_rate: f32,
    /// The share of activations that are zeroed in training.
    pub dropout: f32,
    /// The network's sizes. Tables are made smaller for a small vocabulary.
    pub sizes: Sizes,
}

impl Default for CompactSettings {
    fn default() -> Self {
        Self { epochs: None, seed: 1, learning_rate: 0.004, dropout: 0.2, sizes: Sizes::default() }
    }
}

impl CompactSettings {
    /// Refuses settings that are out of range.
    pub fn check(&self) -> Result<(), Error> {
        if !self.sizes.are_valid() {
            let limits = "widths must be even and at most 2048, layers from 1 to 8, and rows from 1 to 4194304";
            return Err(Error::Setting(limits.to_owned()));
        }
        check_schedule(self.epochs, self.learning_rate, self.dropout)
    }
}

/// Trains the compact network, and keeps the epoch that restores the dev text best.
///
/// The same corpus and settings give the same model, whatever the number of threads. A run that
/// finds its checkpoint goes on from there; the caller removes it once the model is saved.
pub fn train_compact(
    corpus: &Corpus,
    settings: CompactSettings,
    checkpoints: Option<&Checkpoints>,
    report: &mut dyn FnMut(Event),
) -> Result<Model, Error> {
    settings.check()?;
    let task = Restoration::new(corpus, settings)?;
    let schedule = Schedule {
        epochs: settings.epochs.unwrap_or_else(|| task.default_epochs()),
        shards_per_step: task::SHARDS_PER_STEP,
        learning_rate: settings.learning_rate,
        table_rate: 0.07,
        table_floor: 1e-10,
        weight_decay: 0.05,
        seed: settings.seed,
    };
    let weights = Weights::random(&task.network.blueprint, settings.seed)?;
    let archive = task.archive(&fit(&task, weights, schedule, checkpoints, report)?)?;
    let config = task.dev.fit_blend(task.config, &archive).map_err(TensorError::wrap)?;

    let Sizes { layers, hidden, .. } = settings.sizes;
    let engine = format!("compact network ({layers} × {hidden} BiLSTM) with a word trigram");
    Ok(corpus.model(engine, &RestorerConfig::Compact(config), archive))
}
