//! Trains the compact tagger.

mod objective;
mod windows;

use ohun_neural::train::{Checkpoints, Device, Event, Hyperparameters, Weights};
use ohun_text::Task;
use serde::{Deserialize, Serialize};

use super::CompactTaggerConfig;
use super::hints::Hints;
use crate::compact::Sizes;
use crate::error::Error;
use crate::model::{Model, TaggerConfig};
use crate::tag::Segmenter;
use crate::train::{TaggedCorpus, check_hyperparameters, fit};
use objective::TaggerObjective;
use windows::split_long;

/// How to train a tagger.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct TaggerSettings {
    /// The passes over the text. By default, from 6 for a large corpus to 60 for a small one.
    pub epochs: Option<usize>,
    /// Seeds the initial weights, the order of the text and which of it is stripped.
    pub seed: u64,
    /// The peak learning rate of the LSTM.
    pub learning_rate: f32,
    /// The dropout rate.
    pub dropout: f32,
    /// Whether each sentence is also seen without its marks.
    pub mixed: bool,
    /// Where to train. It is no part of a recipe.
    #[serde(skip)]
    pub device: Device,
}

impl Default for TaggerSettings {
    fn default() -> Self {
        Self {
            epochs: None,
            seed: 1,
            learning_rate: 0.003,
            dropout: 0.3,
            mixed: true,
            device: Device::Cpu,
        }
    }
}

impl TaggerSettings {
    /// The epochs of a run on this many tokens.
    pub fn epochs_for(&self, tokens: usize) -> usize {
        self.epochs.unwrap_or((300_000 / tokens.max(1)).clamp(6, 60))
    }

    /// Refuses settings that are out of range.
    pub fn check(&self) -> Result<(), Error> {
        check_hyperparameters(self.epochs, self.learning_rate, self.dropout)
    }
}

/// Trains a tagger for one task, and adds it to `base`, or to an empty model.
///
/// If `base` has a compact restorer, the tagger starts from a copy of its network. Tasks share no
/// weights that they have fitted, so one task's training text cannot leak into another's score.
/// Checkpoints work as for [`train_compact`](crate::train::train_compact).
pub fn train_tagger(
    corpus: &TaggedCorpus,
    task: Task,
    base: Option<&Model>,
    settings: TaggerSettings,
    checkpoints: Option<&Checkpoints>,
    on_progress: &mut dyn FnMut(Event),
) -> Result<Model, Error> {
    settings.check()?;
    let mut model = base.cloned().unwrap_or_else(|| Model::empty(corpus.orthography().clone()));
    let (training, dev) = corpus.split(task)?;

    let pretrained = model.compact_config().map(|config| config.sizes);
    let hints =
        Hints::store(corpus.names(), corpus.text(), model.archive_mut()).or_else(|| model.hints());
    let tokens: usize = training.iter().map(|sentence| sentence.tokens.len()).sum();
    let config = CompactTaggerConfig {
        labels: corpus.labels(task)?,
        segmenter: Segmenter::learn(training.iter().map(|sentence| &sentence.tokens[..])),
        // A network that is trained from scratch is kept small, so that it trains in seconds.
        sizes: pretrained.unwrap_or(Sizes { hidden: 96, layers: 1, ..Sizes::default() }),
        is_pretrained: pretrained.is_some(),
        own_rows: (1024 + 2 * tokens).min(1 << 15),
        // A pre-trained tagger shares its file with a restorer, and so has less room.
        own_kept: (tokens / 32).clamp(1024, 6000),
        linear_kept: if pretrained.is_some() { tokens.clamp(4096, 56_000) } else { 200_000 },
        hints,
    };

    let training = split_long(task, &training);
    let dev = split_long(task, &dev);
    let objective = TaggerObjective::new(task, &model, &config, settings, &training, &dev)?;
    let hyperparameters = Hyperparameters {
        epochs: settings.epochs_for(tokens),
        shards_per_step: objective::SHARDS_PER_STEP,
        learning_rate: settings.learning_rate,
        embedding_learning_rate: 0.3,
        embedding_epsilon: 1e-5,
        seed: settings.seed,
        ..Hyperparameters::default()
    };
    let mut weights = Weights::random(&objective.network.spec, settings.seed)?;
    if config.is_pretrained {
        let prefix = format!("{task}.");
        weights.copy_from(model.archive(), |name| {
            name.strip_prefix(&prefix).filter(|name| name.starts_with("layer"))
        })?;
    }
    let weights = weights.on(settings.device)?;
    let archive =
        objective.archive(&fit(&objective, weights, hyperparameters, checkpoints, on_progress)?)?;

    *model.archive_mut() = archive;
    let start =
        if config.is_pretrained { "pre-trained on restoration" } else { "trained from scratch" };
    let engine = format!("compact network, {start}, with a sparse CRF");
    model.add_task(&task.to_string(), engine, corpus.credits(task), &TaggerConfig::Compact(config));
    Ok(model)
}
