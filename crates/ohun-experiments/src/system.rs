//! Anything that can be scored.

use ohun::text::{Orthography, Task};
use ohun::{FallibleRestorer, FallibleTagger, ModelRef, Restorer};
use ohun_corpus::CorpusReader;
use ohun_jobs::{LoadedModel, Loader, Purpose};

use crate::error::Error;

/// Something that restores or tags.
#[derive(Clone)]
pub(crate) enum System {
    Loaded(LoadedModel),
    Restorer(Restorer),
    /// What some system once replied to each line of a test, with a restorer to guard it.
    Saved(Vec<String>, Restorer),
}

impl System {
    /// Opens a system, and gives the name to show for it, which holds no secret.
    pub fn open(
        loader: &Loader,
        model: &ModelRef,
        purpose: Purpose,
    ) -> Result<(String, Self), Error> {
        if let (ModelRef::Saved(path), Purpose::Restore) = (model, purpose) {
            let guard = loader.guard()?;
            let replies = CorpusReader::new(guard.orthography()).lines(path)?;
            return Ok((model.to_string(), Self::Saved(replies, guard)));
        }
        let model = loader.open(model, purpose)?;
        Ok((model.to_string(), Self::Loaded(model)))
    }

    pub fn orthography(&self) -> &Orthography {
        match self {
            Self::Loaded(model) => model.orthography(),
            Self::Restorer(restorer) | Self::Saved(_, restorer) => restorer.orthography(),
        }
    }

    pub fn restorer(&self) -> Result<FallibleRestorer, Error> {
        match self {
            Self::Loaded(model) => Ok(model.restorer()?),
            Self::Restorer(restorer) => Ok(restorer.clone().into()),
            Self::Saved(..) => Err(Error::setting("saved outputs can only be scored")),
        }
    }

    pub fn tagger(&self, task: Task) -> Result<FallibleTagger, Error> {
        match self {
            Self::Loaded(model) => Ok(model.tagger(Some(task))?),
            Self::Restorer(_) | Self::Saved(..) => Err(Error::setting("a restorer cannot tag")),
        }
    }
}
