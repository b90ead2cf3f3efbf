//! A recipe's settings for training, over the usual ones.

use ohun::train::CompactSettings;
use ohun_transformer::{Lora, Settings, Sizes, Tuning};
use serde::Deserialize;

use super::format::{TrainEncoder, TrainRestorer, TrainTagger};

/// What is not given is as usual for the kind of training.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Training {
    epochs: Option<usize>,
    patience: Option<usize>,
    batch_size: Option<usize>,
    accumulate: Option<usize>,
    learning_rate: Option<f32>,
    warm_up: Option<f32>,
    weight_decay: Option<f32>,
    clip: Option<f32>,
    seed: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Shape {
    rank: Option<usize>,
    alpha: Option<f32>,
    dropout: Option<f32>,
}

impl Training {
    fn over(self, usual: Settings) -> Settings {
        Settings {
            epochs: self.epochs.unwrap_or(usual.epochs),
            patience: self.patience.unwrap_or(usual.patience),
            batch_size: self.batch_size.unwrap_or(usual.batch_size),
            accumulate: self.accumulate.unwrap_or(usual.accumulate),
            learning_rate: self.learning_rate.unwrap_or(usual.learning_rate),
            warm_up: self.warm_up.unwrap_or(usual.warm_up),
            weight_decay: self.weight_decay.unwrap_or(usual.weight_decay),
            clip: self.clip.unwrap_or(usual.clip),
            seed: self.seed.unwrap_or(usual.seed),
            device: usual.device,
        }
    }
}

impl Shape {
    fn over(self, usual: Lora) -> Lora {
        Lora {
            rank: self.rank.unwrap_or(usual.rank),
            alpha: self.alpha.unwrap_or(usual.alpha),
            dropout: self.dropout.unwrap_or(usual.dropout),
        }
    }
}

impl TrainRestorer {
    pub fn compact_settings(&self) -> CompactSettings {
        self.compact.unwrap_or_else(if self.from.is_some() {
            CompactSettings::for_adapting
        } else {
            CompactSettings::default
        })
    }

    pub fn tuning(&self) -> (Lora, Settings) {
        (
            self.lora.unwrap_or_default().over(Lora::for_language_model()),
            self.training.over(Settings::for_language_model()),
        )
    }
}

impl TrainTagger {
    pub fn tuning(&self) -> Tuning {
        let usual = Tuning::new(self.lora.map(|shape| shape.over(Lora::default())));
        Tuning {
            settings: self.training.over(usual.settings),
            mixed: self.mixed.unwrap_or(usual.mixed),
            merge: self.merge.unwrap_or(usual.merge),
            weighting: self.loss.map_or(usual.weighting, |loss| loss.0),
            ..usual
        }
    }
}

impl TrainEncoder {
    pub fn settings(&self) -> (Sizes, Settings) {
        (self.sizes.unwrap_or_default(), self.training.over(Settings::for_pretraining()))
    }
}

/// A weighting, as the command line takes it.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Loss(ohun_transformer::Weighting);

impl TryFrom<String> for Loss {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse().map(Self)
    }
}
