//! What a front end asks to be trained.

use ohun::{Model, ModelRef};
use ohun_calls::named_fields;
use serde::Deserialize;

use super::kind::JobKind;
use super::options::TrainOptions;
use crate::options::DeviceKind;

/// A request for training.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TrainRequest {
    /// What to make.
    pub target: Target,
    /// The model to adapt, or to start from.
    pub from: Option<Base>,
    /// Where to train.
    pub device: DeviceKind,
    /// The hyperparameters.
    #[serde(flatten, deserialize_with = "named_fields")]
    pub options: TrainOptions,
    /// The transformers to fine-tune, if any, and how.
    #[cfg(feature = "transformers")]
    #[serde(flatten, deserialize_with = "named_fields")]
    pub transformer: super::transformers::TransformerRequest,
}

/// What training makes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    /// A restorer that is a network.
    #[default]
    Restorer,
    /// A restorer that counts n-grams.
    Ngram,
    /// The language identifier, names and respeller of a restorer.
    Preprocessor,
    /// A tagger.
    Tagger,
    /// A pre-trained encoder.
    Encoder,
}

/// The model that training starts from.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "ModelRef")]
pub enum Base {
    /// One that has yet to be loaded.
    Named(ModelRef),
    /// One that is in memory.
    Loaded(Box<Model>),
}

impl From<ModelRef> for Base {
    fn from(model: ModelRef) -> Self {
        Self::Named(model)
    }
}

impl TrainRequest {
    /// The kind of training that it asks for.
    pub fn kind(&self) -> JobKind {
        match self.target {
            #[cfg(feature = "transformers")]
            Target::Restorer if self.transformer.decoder.is_some() => JobKind::Decoder,
            #[cfg(feature = "transformers")]
            Target::Tagger if !self.transformer.encoders.is_empty() => JobKind::FineTune,
            Target::Restorer => JobKind::Compact,
            Target::Ngram => JobKind::Ngram,
            Target::Preprocessor => JobKind::Preprocessor,
            Target::Tagger => JobKind::Tagger,
            Target::Encoder => JobKind::Pretrain,
        }
    }
}
