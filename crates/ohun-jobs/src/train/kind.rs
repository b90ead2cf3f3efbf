//! The kinds of training.

use std::fmt;

use crate::error::Error;

/// What is trained.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobKind {
    /// An n-gram restorer.
    Ngram,
    /// A compact restorer.
    Compact,
    /// The preprocessor of a restorer.
    Preprocessor,
    /// A compact tagger.
    Tagger,
    /// A tagger, from pre-trained encoders.
    FineTune,
    /// An encoder, as a masked language model.
    Pretrain,
    /// A restorer, as the adapter of a decoder.
    Decoder,
}

/// A setting's name, whether it was given, and the kinds that have it.
pub(super) type Applicability = (&'static str, bool, &'static [JobKind]);

impl JobKind {
    /// Whether it restores marks.
    pub fn is_restorer(self) -> bool {
        matches!(self, Self::Ngram | Self::Compact | Self::Decoder)
    }

    /// Whether it makes a transformer's folder, and not a model file.
    pub fn is_transformer(self) -> bool {
        matches!(self, Self::FineTune | Self::Pretrain | Self::Decoder)
    }

    /// Refuses the first of `settings` that was given and that this kind does not have.
    pub(super) fn check(self, settings: &[Applicability]) -> Result<(), Error> {
        for &(setting, is_given, kinds) in settings {
            if is_given && !kinds.contains(&self) {
                let nearest = kinds.iter().find(|kind| kind.is_restorer() == self.is_restorer());
                let belongs_to = *nearest.unwrap_or(&kinds[0]);
                return Err(Error::OtherSetting { setting, belongs_to, asked: self });
            }
        }
        Ok(())
    }
}

impl fmt::Display for JobKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ngram => "an n-gram restorer",
            Self::Compact => "a compact restorer",
            Self::Preprocessor => "a preprocessor",
            Self::Tagger => "a compact tagger",
            Self::FineTune => "a fine-tuned encoder",
            Self::Pretrain => "pre-training",
            Self::Decoder => "a fine-tuned decoder",
        })
    }
}
