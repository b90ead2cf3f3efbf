//! Trains the compact engine.

mod batch;
mod dev;
mod example;
mod task;

use ohun_neural::train::{Checkpoints, Event, Schedule, TensorError, Weights, fit};
use serde::{Deserialize, Serialize};

use super::Sizes;
use crate::error::Error;
use crate::model::{EngineConfig, Model};
use crate::train::Corpus;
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
        let fault = if self.epochs == Some(0) {
            "there must be at least one epoch"
        } else if !(f32::MIN_POSITIVE..=1.0).contains(&self.learning_rate) {
            "the learning rate must be above 0 and at most 1"
        } else if !(0.0..1.0).contains(&self.dropout) {
            "dropout must be at least 0 and below 1"
        } else if !self.sizes.are_valid() {
            "widths must be even and at most 2048, layers from 1 to 8, and rows from 1 to 4194304"
        } else {
            return Ok(());
        };
        Err(Error::Setting(fault.to_owned()))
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
        weight_decay: 0.05,
        seed: settings.seed,
    };
    let weights = Weights::random(&task.network.blueprint, settings.seed).map_err(failed)?;
    let archive =
        task.archive(&fit(&task, weights, schedule, checkpoints, report)?).map_err(failed)?;
    let config =
        task.dev.fit_blend(task.config, &archive).map_err(TensorError::wrap).map_err(failed)?;

    let Sizes { layers, hidden, .. } = settings.sizes;
    let card =
        corpus.card(format!("compact network ({layers} × {hidden} BiLSTM) with a word trigram"));
    Ok(Model::assemble(card, corpus.orthography().clone(), &EngineConfig::Compact(config), archive))
}

fn failed(cause: TensorError) -> Error {
    Error::Training(cause.into())
}
