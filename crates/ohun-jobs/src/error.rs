use ohun::ModelRef;
use ohun::text::Orthography;

/// Why a model could not be loaded or trained.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A model, a text or a setting is at fault.
    #[error(transparent)]
    Model(#[from] ohun::Error),
    /// A transformer could not be loaded, trained or saved.
    #[cfg(feature = "transformers")]
    #[error(transparent)]
    Transformer(ohun_transformer::Error),
    /// A model could not be written, or may not be.
    #[error(transparent)]
    Write(#[from] ohun_store::WriteError),
    /// The model does not know its language, and none was given.
    #[error("the language is missing; the known ones are {}", Orthography::known())]
    NoLanguage,
    /// A language model needs a restorer to guard it, and this language has no built-in one.
    #[error("{0} has no built-in model to guard a language model with")]
    NoFallback(String),
    /// A GPU was asked for, and no model would use it.
    #[error("only a transformer runs on a GPU")]
    NeedsTransformer,
    /// An option of language models was given for a model file.
    #[error("an option was given that needs a language model")]
    NeedsLanguageModel,
    /// The model is of a kind that cannot do what is asked.
    #[error("{model} {cannot}")]
    WrongKind {
        /// The model.
        model: ModelRef,
        /// What it is not, or cannot do.
        cannot: &'static str,
    },
    /// This build lacks the feature that runs the model.
    #[error("{model} needs a build with the `{feature}` feature")]
    NeedsFeature {
        /// The model.
        model: ModelRef,
        /// The Cargo feature.
        feature: &'static str,
    },
    /// A setting was given for a kind of training that does not have it.
    #[cfg(feature = "train")]
    #[error("`{setting}` is a setting of {belongs_to}, and not of {asked}")]
    OtherSetting {
        /// The setting.
        setting: &'static str,
        /// A kind that has it.
        belongs_to: crate::train::JobKind,
        /// The kind that was asked for.
        asked: crate::train::JobKind,
    },
}

impl From<ohun::text::Error> for Error {
    fn from(error: ohun::text::Error) -> Self {
        Self::Model(error.into())
    }
}

#[cfg(feature = "transformers")]
impl From<ohun_transformer::Error> for Error {
    fn from(error: ohun_transformer::Error) -> Self {
        match error {
            ohun_transformer::Error::Ohun(error) => Self::Model(error),
            ohun_transformer::Error::Write(error) => Self::Write(error),
            error => Self::Transformer(error),
        }
    }
}
