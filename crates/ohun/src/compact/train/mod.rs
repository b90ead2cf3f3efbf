//! Trains the compact engine.

mod batch;
mod dev;
mod example;
mod objective;

use ohun_neural::train::{Checkpoints, Device, Event, Hyperparameters, TensorError, Weights};
use serde::{Deserialize, Serialize};

use super::Sizes;

use crate::error::Error;
use crate::model::{Model, RESTORE, RestorerConfig};
use crate::train::{Corpus, check_hyperparameters, fit};
use objective::RestorerObjective;

/// The passes over the text that a model is adapted to.
const ADAPTING_EPOCHS: usize = 4;

/// How to train the compact network.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct CompactSettings {
    /// The passes over the text. By default, from 8 for a large corpus to 100 for a small one.
    pub epochs: Option<usize>,
    /// Seeds the initial weights, the order of the text and its augmentation.
    pub seed: u64,
    /// The peak learning rate of the LSTM.
    pub learning_rate: f32,
    /// The dropout rate.
    pub dropout: f32,
    /// For a language with too many words to store: if above 0, only those that were seen more
    /// often than this are stored, the others are spelt out, and there is no trigram.
    pub lexicon_floor: u32,
    /// The network's sizes. Tables are made smaller for a small vocabulary.
    pub sizes: Sizes,
    /// Where to train. It is no part of a recipe.
    #[serde(skip)]
    pub device: Device,
}

impl Default for CompactSettings {
    fn default() -> Self {
        Self {
            epochs: None,
            seed: 1,
            learning_rate: 0.004,
            dropout: 0.2,
            lexicon_floor: 0,
            sizes: Sizes::default(),
            device: Device::Cpu,
        }
    }
}

impl CompactSettings {
    /// The epochs of a run on this many tokens, which may adapt a model.
    pub fn epochs_for(&self, tokens: f32, is_adapting: bool) -> usize {
        let steps = tokens / (objective::SHARDS_PER_STEP * objective::SHARD_TOKENS) as f32;
        let enough = ((objective::MIN_STEPS as f32 / steps) as usize).clamp(8, 100);
        self.epochs.unwrap_or(if is_adapting { ADAPTING_EPOCHS } else { enough })
    }

    /// The settings for [`adapt_compact`].
    pub fn for_adapting() -> Self {
        Self { learning_rate: 0.0002, ..Self::default() }
    }

    /// Refuses settings that are out of range.
    pub fn check(&self) -> Result<(), Error> {
        if !self.sizes.are_valid() {
            let limits = "widths must be even and at most 2048, layers from 1 to 8, clitics at most 8, and rows from 1 to 4194304";
            return Err(Error::Setting(limits.to_owned()));
        }
        check_hyperparameters(self.epochs, self.learning_rate, self.dropout)
    }
}

/// Trains the compact network, and keeps the epoch that restores the dev text best.
///
/// The same corpus and settings give the same model, whatever the number of threads. A run that
/// finds its checkpoint resumes from it; the caller removes it once the model is saved.
pub fn train_compact(
    corpus: &Corpus,
    settings: CompactSettings,
    checkpoints: Option<&Checkpoints>,
    on_progress: &mut dyn FnMut(Event),
) -> Result<Model, Error> {
    settings.check()?;
    let objective = RestorerObjective::new(corpus, settings, None)?;
    let hyperparameters = hyperparameters(settings, settings.epochs_for(objective.tokens(), false));
    let weights = Weights::random(&objective.network.spec, settings.seed)?.on(settings.device)?;
    let archive =
        objective.archive(&fit(&objective, weights, hyperparameters, checkpoints, on_progress)?)?;
    on_progress(Event::Baseline { score: objective.dev.baseline() });
    let mut config = objective.config;

    let Sizes { layers, hidden, speller, .. } = settings.sizes;
    let mut engine = format!("compact network ({layers} × {hidden} BiLSTM)");
    if speller > 0 {
        engine += &format!(" with a speller (2 × {speller})");
    }
    if config.trigram_weight > 0.0 {
        config = objective.dev.fit_blend(config, &archive).map_err(TensorError::wrap)?;
        engine += " with a word trigram";
    }
    Ok(corpus.model(engine, &RestorerConfig::Compact(config), archive))
}

/// Fine-tunes the compact restorer of `base` on a little text, at a rate low enough to avoid
/// forgetting.
///
/// The text's spellings join the lexicon. The trigram and the word embeddings stay as they are, and
/// so do the model's taggers, which share the embeddings. The corpus must have the orthography of
/// `base`, and the sizes are those of `base`. [`CompactSettings::for_adapting`] suits it.
pub fn adapt_compact(
    base: &Model,
    corpus: &Corpus,
    settings: CompactSettings,
    checkpoints: Option<&Checkpoints>,
    on_progress: &mut dyn FnMut(Event),
) -> Result<Model, Error> {
    settings.check()?;
    let refuse = |why: &str| Error::Setting(format!("the model cannot be adapted: {why}"));
    let config = base.compact_config().ok_or_else(|| refuse("it has no compact restorer"))?;
    if base.orthography().written_part() != corpus.orthography().written_part() {
        return Err(refuse("the text has another orthography"));
    }
    let objective = RestorerObjective::new(corpus, settings, Some((base, config)))?;
    let hyperparameters = Hyperparameters {
        embedding_learning_rate: 0.02,
        embedding_epsilon: 1e-8,
        weight_decay: 0.0,
        ..hyperparameters(settings, settings.epochs_for(objective.tokens(), true))
    };
    let weights = Weights::stored(&objective.network.spec, base.archive())?.on(settings.device)?;

    let mut model = base.clone();
    *model.archive_mut() =
        objective.archive(&fit(&objective, weights, hyperparameters, checkpoints, on_progress)?)?;
    let engine = base.card().tasks[RESTORE].trim_end_matches(", adapted").to_owned() + ", adapted";
    model.add_task(RESTORE, engine, corpus.credits(), &RestorerConfig::Compact(config));
    Ok(model)
}

fn hyperparameters(settings: CompactSettings, epochs: usize) -> Hyperparameters {
    Hyperparameters {
        epochs,
        shards_per_step: objective::SHARDS_PER_STEP,
        learning_rate: settings.learning_rate,
        seed: settings.seed,
        ..Hyperparameters::default()
    }
}
