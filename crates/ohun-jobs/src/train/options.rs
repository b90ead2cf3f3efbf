//! The hyperparameters that a request can override.

use ohun::train::{CompactSettings, Device, NgramSettings, Sizes, Smoothing, TaggerSettings, Unit};
use serde::Deserialize;

use super::kind::{Applicability, JobKind};

/// What is not given has the default of the kind of training.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct TrainOptions {
    /// The passes over the text.
    pub epochs: Option<usize>,
    /// The peak learning rate.
    pub learning_rate: Option<f32>,
    /// Seeds the initial weights, the order of the text and its augmentation.
    pub seed: Option<u64>,
    /// A compact network's dropout rate.
    pub dropout: Option<f32>,
    /// See [`CompactSettings::lexicon_floor`].
    pub lexicon_floor: Option<u32>,
    /// A compact restorer's sizes.
    pub sizes: Option<Sizes>,
    /// Whether a tagger also sees each sentence without its marks.
    pub mixed: Option<bool>,
    /// The length of the longest n-gram.
    pub order: Option<usize>,
    /// How probability mass is reserved for unseen n-grams.
    pub smoothing: Option<Smoothing>,
    /// What an n-gram is a run of.
    pub unit: Option<Unit>,
    /// The epochs in a row below the best dev score after which a transformer's training stops.
    pub patience: Option<usize>,
    /// The sentences in a transformer's batch.
    pub batch_size: Option<usize>,
    /// The batches whose gradients make one update.
    pub accumulate: Option<usize>,
    /// The fraction of the run that is warm-up.
    pub warm_up: Option<f32>,
    /// AdamW's weight decay.
    pub weight_decay: Option<f32>,
    /// The global gradient norm is clipped to this.
    #[serde(rename = "clip")]
    pub max_grad_norm: Option<f32>,
}

impl TrainOptions {
    pub(super) fn applicability(&self) -> [Applicability; 15] {
        use JobKind::{Compact, Decoder, FineTune, Ngram, Pretrain, Tagger};
        const NETWORKS: &[JobKind] = &[Compact, Tagger, FineTune, Pretrain, Decoder];
        const TRANSFORMERS: &[JobKind] = &[FineTune, Pretrain, Decoder];
        [
            ("epochs", self.epochs.is_some(), NETWORKS),
            ("learning-rate", self.learning_rate.is_some(), NETWORKS),
            ("dropout", self.dropout.is_some(), &[Compact, Tagger]),
            ("lexicon-floor", self.lexicon_floor.is_some(), &[Compact]),
            ("sizes", self.sizes.is_some(), &[Compact]),
            ("mixed", self.mixed.is_some(), &[Tagger, FineTune]),
            ("order", self.order.is_some(), &[Ngram]),
            ("smoothing", self.smoothing.is_some(), &[Ngram]),
            ("unit", self.unit.is_some(), &[Ngram]),
            ("patience", self.patience.is_some(), TRANSFORMERS),
            ("batch-size", self.batch_size.is_some(), TRANSFORMERS),
            ("accumulate", self.accumulate.is_some(), TRANSFORMERS),
            ("warm-up", self.warm_up.is_some(), TRANSFORMERS),
            ("weight-decay", self.weight_decay.is_some(), TRANSFORMERS),
            ("clip", self.max_grad_norm.is_some(), TRANSFORMERS),
        ]
    }

    pub(super) fn for_ngram(&self) -> NgramSettings {
        NgramSettings {
            order: self.order,
            smoothing: self.smoothing.unwrap_or_default(),
            unit: self.unit.unwrap_or_default(),
        }
    }

    pub(super) fn for_compact(&self, is_adapting: bool, device: Device) -> CompactSettings {
        let defaults =
            if is_adapting { CompactSettings::for_adapting() } else { CompactSettings::default() };
        CompactSettings {
            epochs: self.epochs,
            seed: self.seed.unwrap_or(defaults.seed),
            learning_rate: self.learning_rate.unwrap_or(defaults.learning_rate),
            dropout: self.dropout.unwrap_or(defaults.dropout),
            lexicon_floor: self.lexicon_floor.unwrap_or(defaults.lexicon_floor),
            sizes: self.sizes.unwrap_or(defaults.sizes),
            device,
        }
    }

    pub(super) fn for_tagger(&self, device: Device) -> TaggerSettings {
        let defaults = TaggerSettings::default();
        TaggerSettings {
            epochs: self.epochs,
            seed: self.seed.unwrap_or(defaults.seed),
            learning_rate: self.learning_rate.unwrap_or(defaults.learning_rate),
            dropout: self.dropout.unwrap_or(defaults.dropout),
            mixed: self.mixed.unwrap_or(defaults.mixed),
            device,
        }
    }
}
