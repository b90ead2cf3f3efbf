//! A model of any kind, in memory.

use std::fmt;

use ohun::text::{Orthography, Task};
use ohun::{FallibleRestorer, FallibleTagger, Model, Restorer, Tagger};
use ohun_calls::Models;

use crate::error::Error;

/// A model that has been loaded. It is cheap to clone, and prints as a name that holds no secret.
#[derive(Clone)]
pub struct LoadedModel {
    pub(crate) name: String,
    pub(crate) kind: Kind,
}

#[derive(Clone)]
pub(crate) enum Kind {
    File(Box<Model>),
    /// The built-in restorers, each for the lines of its language.
    Auto(Restorer),
    #[cfg(feature = "transformers")]
    Encoder(ohun_transformer::Transformer),
    /// A language model, and the restorer that guards it.
    #[cfg(feature = "chat")]
    Language(std::sync::Arc<dyn ohun_chat::Replier>, Restorer),
}

impl LoadedModel {
    /// The orthography of its language.
    pub fn orthography(&self) -> &Orthography {
        match &self.kind {
            Kind::File(model) => model.orthography(),
            Kind::Auto(restorer) => restorer.orthography(),
            #[cfg(feature = "transformers")]
            Kind::Encoder(model) => model.orthography(),
            #[cfg(feature = "chat")]
            Kind::Language(_, guard) => guard.orthography(),
        }
    }

    /// It, if it is a built-in model or a model file.
    pub fn as_file(&self) -> Option<&Model> {
        match &self.kind {
            Kind::File(model) => Some(model),
            _ => None,
        }
    }

    /// It and the restorer that guards it, if it is a language model.
    #[cfg(feature = "chat")]
    pub fn as_language_model(
        &self,
    ) -> Option<(&std::sync::Arc<dyn ohun_chat::Replier>, &Restorer)> {
        match &self.kind {
            Kind::Language(model, guard) => Some((model, guard)),
            _ => None,
        }
    }

    /// It as a restorer.
    pub fn restorer(&self) -> Result<FallibleRestorer, Error> {
        match &self.kind {
            Kind::File(model) => Ok(Restorer::new(model)?.into()),
            Kind::Auto(restorer) => Ok(restorer.clone().into()),
            #[cfg(feature = "transformers")]
            Kind::Encoder(_) => Err(self.cannot("restore marks", "tagging")),
            #[cfg(feature = "chat")]
            Kind::Language(model, guard) => Ok(guard.clone().with_rewriter(model.clone())),
        }
    }

    /// It as a tagger, for one of its tasks or for all.
    pub fn tagger(&self, task: Option<Task>) -> Result<FallibleTagger, Error> {
        match (&self.kind, task) {
            (Kind::File(model), None) => Ok(Tagger::new(model)?.into()),
            (Kind::File(model), Some(task)) => Ok(Tagger::for_task(model, task)?.into()),
            (Kind::Auto(_), _) => Err(self.cannot("tag", "restore")),
            #[cfg(feature = "transformers")]
            (Kind::Encoder(model), _) => Ok(model.tagger(task)?),
            #[cfg(feature = "chat")]
            (Kind::Language(..), _) => Err(self.cannot("tag", "restore")),
        }
    }

    /// Lets requests for its language reach it.
    pub fn add_to(&self, models: &mut Models) -> Result<(), Error> {
        match &self.kind {
            Kind::File(model) => models.add(model)?,
            Kind::Auto(_) => return Err(self.cannot("be served as one language", "restore")),
            #[cfg(feature = "transformers")]
            Kind::Encoder(model) => models.add_tagger(model.tagger(None)?, model.orthography()),
            #[cfg(feature = "chat")]
            Kind::Language(..) => models.add_restorer(self.restorer()?),
        }
        Ok(())
    }

    fn cannot(&self, wanted: &str, tasks: &str) -> Error {
        let name = self.name.clone();
        ohun::Error::NoSuchTask { name, wanted: wanted.to_owned(), tasks: tasks.to_owned() }.into()
    }
}

impl From<Model> for LoadedModel {
    fn from(model: Model) -> Self {
        Self { name: model.orthography().code().to_owned(), kind: Kind::File(Box::new(model)) }
    }
}

impl fmt::Display for LoadedModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl fmt::Debug for LoadedModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LoadedModel").field(&self.name).finish()
    }
}
