//! A request with all its settings filled in.

use ohun::train::{CompactSettings, Device, NgramSettings, TaggerSettings};

use super::data::TrainingData;
use super::kind::JobKind;
use super::request::{Base, TrainRequest};
use crate::error::Error;
use crate::loader::Loader;

/// Training whose settings are complete and valid.
#[derive(Clone, Debug)]
pub enum TrainJob {
    /// An n-gram restorer.
    Ngram(NgramSettings),
    /// A compact restorer, from scratch or adapted.
    Compact(Option<Base>, CompactSettings),
    /// A new preprocessor for a restorer, and its seed.
    Preprocessor(Base, u64),
    /// A compact tagger for each task.
    Tagger(Option<Base>, TaggerSettings),
    /// A transformer.
    #[cfg(feature = "transformers")]
    Transformer(super::transformers::TransformerJob),
}

impl TrainRequest {
    /// The job that it asks for. A setting that is out of range, or of another kind, is refused.
    pub fn resolve(&self) -> Result<TrainJob, Error> {
        let kind = self.kind();
        let has_base =
            &[JobKind::Compact, JobKind::Preprocessor, JobKind::Tagger, JobKind::Pretrain];
        kind.check(&[("from", self.from.is_some(), has_base)])?;
        kind.check(&self.options.applicability())?;
        #[cfg(feature = "transformers")]
        kind.check(&self.transformer.applicability())?;

        let device = Device::from(self.device);
        device.check().map_err(ohun::Error::from)?;
        match kind {
            JobKind::Ngram => {
                let settings = self.options.for_ngram();
                settings.check()?;
                Ok(TrainJob::Ngram(settings))
            }
            JobKind::Compact => {
                let settings = self.options.for_compact(self.from.is_some(), device);
                settings.check()?;
                Ok(TrainJob::Compact(self.from.clone(), settings))
            }
            JobKind::Preprocessor => {
                let fault = || ohun::Error::Setting("a preprocessor needs `from`".to_owned());
                let seed = self.options.seed.unwrap_or(CompactSettings::default().seed);
                Ok(TrainJob::Preprocessor(self.from.clone().ok_or_else(fault)?, seed))
            }
            JobKind::Tagger => {
                let settings = self.options.for_tagger(device);
                settings.check()?;
                Ok(TrainJob::Tagger(self.from.clone(), settings))
            }
            #[cfg(feature = "transformers")]
            _ => Ok(TrainJob::Transformer(self.resolve_transformer(device)?)),
            #[cfg(not(feature = "transformers"))]
            _ => {
                let fault = format!("{kind} needs a build with the `transformers` feature");
                Err(ohun::Error::Setting(fault).into())
            }
        }
    }
}

impl TrainJob {
    /// Its kind.
    pub fn kind(&self) -> JobKind {
        match self {
            Self::Ngram(_) => JobKind::Ngram,
            Self::Compact(..) => JobKind::Compact,
            Self::Preprocessor(..) => JobKind::Preprocessor,
            Self::Tagger(..) => JobKind::Tagger,
            #[cfg(feature = "transformers")]
            Self::Transformer(job) => job.kind(),
        }
    }

    /// Loads the model that it starts from, and finds its orthography. The texts are left to add.
    pub fn empty_data(&self, loader: &Loader) -> Result<TrainingData, Error> {
        let base = match self {
            Self::Compact(Some(base), _)
            | Self::Preprocessor(base, _)
            | Self::Tagger(Some(base), _) => Some(match base {
                Base::Named(model) => loader.model_file(model)?,
                Base::Loaded(model) => loader.in_language((**model).clone())?,
            }),
            _ => None,
        };
        let orthography = match &base {
            Some(base) => base.orthography().clone(),
            None if self.kind().is_restorer() => loader.orthography()?,
            None => loader.orthography_or_generic()?,
        };
        Ok(TrainingData::new(orthography, base))
    }

    /// The passes that it makes over a text of this many words, unless it stops early.
    pub fn epochs(&self, words: usize) -> usize {
        match self {
            Self::Ngram(_) | Self::Preprocessor(..) => 1,
            Self::Compact(base, settings) => settings.epochs_for(words as f32, base.is_some()),
            Self::Tagger(_, settings) => settings.epochs_for(words),
            #[cfg(feature = "transformers")]
            Self::Transformer(job) => job.settings().epochs,
        }
    }
}
