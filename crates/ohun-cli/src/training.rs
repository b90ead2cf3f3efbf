//! What the commands that train share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use ohun::train::{Role, Source};
use ohun_corpus::{Content, CorpusReader};
use ohun_jobs::DeviceKind;
use ohun_jobs::train::{Base, Destination, TrainOptions, TrainRequest, TrainingData, TrainingText};

use crate::files::Overwrite;
use crate::language::LanguageOption;
use crate::meter::{Meter, retain_freed_memory};

#[derive(clap::Args)]
pub struct Training {
    #[command(flatten)]
    language: LanguageOption,
    /// The model file to write or, for a transformer, the folder
    #[arg(short, long, value_name = "PATH")]
    out: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
    /// Seeds the initial weights and the order of the text [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Where to train
    #[arg(long, value_enum, default_value_t)]
    device: DeviceKind,
    /// The time between checkpoints. Repeat a stopped command to resume it [default: 30; 120 for a
    /// transformer]
    #[arg(long, value_name = "SECONDS")]
    checkpoint_every: Option<u64>,
}

#[derive(clap::Args)]
pub struct TrainerOptions {
    /// Sentences in a batch [default: 8; 16 in pre-training]
    #[arg(long, value_name = "N")]
    batch_size: Option<usize>,
    /// Gradient accumulation: batches in an update [default: 1]
    #[arg(long, value_name = "N")]
    accumulate: Option<usize>,
    /// The share of the run over which the learning rate rises [default: 0.06]
    #[arg(long, value_name = "SHARE")]
    warm_up: Option<f32>,
    /// AdamW's weight decay [default: 0.01; 0 for an adapter]
    #[arg(long, value_name = "RATE")]
    weight_decay: Option<f32>,
    /// Clip the gradient's norm to this [default: 1]
    #[arg(long, value_name = "NORM")]
    clip: Option<f32>,
    /// Stop after this many epochs in a row below the best dev score, or never if 0 [default: 2]
    #[arg(long, value_name = "N")]
    patience: Option<usize>,
}

impl TrainerOptions {
    pub fn options(&self) -> TrainOptions {
        TrainOptions {
            batch_size: self.batch_size,
            accumulate: self.accumulate,
            warm_up: self.warm_up,
            weight_decay: self.weight_decay,
            max_grad_norm: self.clip,
            patience: self.patience,
            ..TrainOptions::default()
        }
    }
}

impl Training {
    /// Runs `request` on the texts that `read` adds, which come from `files`, and shows its progress.
    pub fn run<'a>(
        &self,
        mut request: TrainRequest,
        files: impl IntoIterator<Item = &'a Vec<PathBuf>>,
        read: impl FnOnce(&mut TrainingData) -> Result<()>,
    ) -> Result<()> {
        request.options.seed = self.seed;
        request.device = self.device;
        let job = request.resolve()?;
        let mut data = job.empty_data(&self.language.loader())?;
        read(&mut data)?;

        let mut rule = self.overwrite.rule().reading(files.into_iter().flatten());
        if let Some(Base::Named(model)) = &request.from {
            rule = rule.reading(model.path());
        }
        let out = Destination {
            path: self.out.clone(),
            rule: rule.reading(self.language.file()),
            checkpoint_every: self.checkpoint_every.map(Duration::from_secs),
        };
        let mut meter = Meter::new();
        let mut last_stage = None;
        job.run_and_save(&data, &out, &mut |stage, event| {
            if let Some(stage) = stage.filter(|&stage| Some(stage) != last_stage.as_deref()) {
                last_stage = Some(stage.to_owned());
                meter = Meter::new();
                meter.say(&format!("training {stage}"));
            }
            if job.kind().is_transformer() {
                retain_freed_memory(event);
            }
            meter.show(event);
        })?;
        meter.finish();
        Ok(())
    }
}

/// A card travels with its model, so it names a file and not the folders that it was in.
pub fn text(path: &Path, role: Role, content: Content) -> TrainingText {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    TrainingText { source: Source::new(name, role), content }
}

/// The running text of each of `paths`.
pub fn running_texts(
    data: &TrainingData,
    role: Role,
    paths: &[PathBuf],
) -> Result<Vec<TrainingText>> {
    let reader = CorpusReader::new(&data.orthography);
    paths.iter().map(|path| Ok(text(path, role, Content::Lines(reader.lines(path)?)))).collect()
}
