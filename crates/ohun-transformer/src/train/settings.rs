//! The settings that fine-tuning and pre-training share.

use ohun::train::{Device, check_hyperparameters};
use ohun_neural::train::Hyperparameters;
use serde::{Deserialize, Serialize};

use super::weighting::Weighting;
use crate::checkpoint::Lora;
use crate::error::{Error, Result};
use crate::model::Merge;

/// How to train a transformer: by AdamW, with linear warm-up and linear decay to 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrainerSettings {
    /// The passes over the text. The one with the best dev score is kept.
    pub epochs: usize,
    /// Early stopping: the run ends after this many epochs in a row that score below the best. With
    /// 0 it never does.
    pub patience: usize,
    /// The sentences that are computed at once.
    pub batch_size: usize,
    /// Gradient accumulation: the batches that make one update.
    pub accumulate: usize,
    /// The peak learning rate.
    pub learning_rate: f32,
    /// The fraction of the run that is warm-up.
    pub warm_up: f32,
    /// AdamW's weight decay, which applies only to matrices.
    pub weight_decay: f32,
    /// The global gradient norm is clipped to this.
    #[serde(rename = "clip")]
    pub max_grad_norm: f32,
    /// Seeds new weights, the order of the text, and dropout.
    pub seed: u64,
    /// Where to train. A stopped run may resume on another device.
    #[serde(skip)]
    pub device: Device,
}

impl TrainerSettings {
    /// For training all of an encoder as a tagger.
    pub fn for_fine_tuning() -> Self {
        Self {
            epochs: 5,
            patience: 2,
            batch_size: 8,
            accumulate: 1,
            learning_rate: 5e-5,
            warm_up: 0.06,
            weight_decay: 0.01,
            max_grad_norm: 1.0,
            seed: 1,
            device: Device::Cpu,
        }
    }

    /// For training a LoRA adapter.
    pub fn for_lora() -> Self {
        Self { learning_rate: 2e-4, weight_decay: 0.0, ..Self::for_fine_tuning() }
    }

    /// For training the adapter of a language model.
    pub fn for_language_model() -> Self {
        Self { epochs: 3, ..Self::for_lora() }
    }

    /// For masked-LM training.
    pub fn for_pretraining() -> Self {
        Self { learning_rate: 1e-4, batch_size: 16, ..Self::for_fine_tuning() }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_hyperparameters(Some(self.epochs), self.learning_rate, 0.0)?;
        let counts = [self.batch_size, self.accumulate];
        require([
            (
                counts.iter().all(|n| (1..=1 << 16).contains(n)),
                "the batch size and the batches to accumulate must be from 1 to 65536",
            ),
            ((0.0..1.0).contains(&self.warm_up), "the warm-up must be at least 0 and below 1"),
            ((0.0..=1.0).contains(&self.weight_decay), "the weight decay must be from 0 to 1"),
            (
                self.max_grad_norm > 0.0 && self.max_grad_norm.is_finite(),
                "the length to clip at must be above 0",
            ),
        ])?;
        Ok(self.device.check()?)
    }

    /// Refuses settings that are out of range, and likewise those of any adapter.
    pub fn check_with(&self, lora: Option<Lora>) -> Result<()> {
        let Lora { rank, alpha, dropout } = lora.unwrap_or_default();
        check_hyperparameters(None, self.learning_rate, dropout)?;
        require([
            ((1..=1024).contains(&rank), "the rank must be from 1 to 1024"),
            (alpha > 0.0 && alpha.is_finite(), "alpha must be above 0"),
        ])?;
        self.check()
    }

    /// The hyperparameters for a step that has `accumulate` batches of each of `tasks`.
    pub(super) fn hyperparameters(&self, tasks: usize) -> Hyperparameters {
        Hyperparameters {
            epochs: self.epochs,
            patience: Some(self.patience).filter(|&patience| patience > 0),
            shards_per_step: tasks * self.accumulate,
            parallel_shards: false,
            learning_rate: self.learning_rate,
            warmup_ratio: self.warm_up,
            weight_decay: self.weight_decay,
            beta2: 0.999,
            max_grad_norm: self.max_grad_norm,
            seed: self.seed,
            ..Hyperparameters::default()
        }
    }

    /// The examples of one update.
    pub(super) fn step_size(&self) -> usize {
        self.batch_size * self.accumulate
    }

    /// Splits one update's examples into its batches, some of which may be empty. The loss is
    /// averaged over all the update's targets, so that accumulating equals one large batch.
    pub(super) fn batches(
        &self,
        examples: &[usize],
        targets: impl Fn(usize) -> usize,
    ) -> Vec<Batch> {
        let weight =
            (examples.iter().map(|&example| targets(example)).sum::<usize>() as f64).recip();
        let mut batches: Vec<_> = examples
            .chunks(self.batch_size)
            .map(|part| Batch { examples: part.to_vec(), weight })
            .collect();
        batches.resize(self.accumulate, Batch::default());
        batches
    }
}

/// How to fine-tune.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FineTuneSettings {
    /// The optimiser and its schedule.
    pub settings: TrainerSettings,
    /// Whether an epoch also has a stripped copy of each sentence that has marks.
    pub mixed: bool,
    /// Whether words go to the tokenizer as they were typed, now and when the model runs.
    pub as_typed: bool,
    /// The adapter to train in place of the encoder's own weights.
    pub lora: Option<Lora>,
    /// How two encoders are joined.
    pub merge: Merge,
    /// How the losses of two tasks add up.
    pub weighting: Weighting,
}

impl FineTuneSettings {
    /// The defaults for full fine-tuning or, given its settings, for a LoRA adapter.
    pub fn new(lora: Option<Lora>) -> Self {
        Self {
            settings: if lora.is_some() {
                TrainerSettings::for_lora()
            } else {
                TrainerSettings::for_fine_tuning()
            },
            mixed: true,
            as_typed: false,
            lora,
            merge: Merge::default(),
            weighting: Weighting::default(),
        }
    }

    /// Refuses settings that are out of range, or that do not suit this many encoders.
    pub fn check(&self, encoders: usize) -> Result<()> {
        require([((1..=2).contains(&encoders), "a tagger has one encoder or two")])?;
        self.settings.check_with(self.lora)
    }
}

/// The examples of one pass, and what the sum of their losses is multiplied by.
#[derive(Clone, Default)]
pub(super) struct Batch {
    pub examples: Vec<usize>,
    pub weight: f64,
}

/// Refuses the first condition that does not hold, with its message.
pub(super) fn require<const N: usize>(conditions: [(bool, &str); N]) -> Result<()> {
    match conditions.iter().find(|(holds, _)| !holds) {
        Some((_, fault)) => Err(Error::setting(*fault)),
        None => Ok(()),
    }
}
