//! The one way from a model's name to the model.

use ohun::text::{Orthography, Task};
use ohun::{FallibleRestorer, FallibleTagger, Model, ModelRef, Restorer};

use crate::error::Error;
use crate::loaded::{Kind, LoadedModel};
use crate::options::{DeviceKind, LoadOptions};

/// Loads models.
#[derive(Clone, Debug, Default)]
pub struct Loader {
    /// The language that they must be of, as [`Orthography::find`] takes it.
    pub language: Option<String>,
    /// How they are run.
    pub options: LoadOptions,
    /// Marked lines that a language model is shown, before any that the options name.
    pub examples: Vec<String>,
}

/// What a model is loaded for, which says what a transformer must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Restoring marks.
    Restore,
    /// Tagging.
    Tag,
    /// Whichever it does.
    Any,
}

impl Loader {
    /// A loader for a language, with the default options.
    pub fn new(language: Option<&str>) -> Self {
        Self { language: language.map(str::to_owned), ..Self::default() }
    }

    /// Loads a model of any kind.
    pub fn open(&self, model: &ModelRef, purpose: Purpose) -> Result<LoadedModel, Error> {
        let wrong_kind = |cannot| Err(Error::WrongKind { model: model.clone(), cannot });
        match model {
            ModelRef::Builtin(None) if self.is_auto() => {
                let kind = Kind::Auto(Restorer::builtin(Restorer::AUTO)?);
                Ok(LoadedModel { name: Restorer::AUTO.to_owned(), kind })
            }
            ModelRef::Builtin(None) => Ok(self.model_file(model)?.into()),
            ModelRef::Builtin(_) | ModelRef::File(_) => {
                let kind = Kind::File(Box::new(self.model_file(model)?));
                Ok(LoadedModel { name: model.to_string(), kind })
            }
            ModelRef::Saved(_) => wrong_kind("holds saved outputs, which can only be scored"),
            ModelRef::Chat(_) if purpose == Purpose::Tag => wrong_kind("can only restore marks"),
            #[cfg(feature = "chat")]
            ModelRef::Chat(address) => self.chat_model(address),
            #[cfg(not(feature = "chat"))]
            ModelRef::Chat(_) => Err(Error::NeedsFeature { model: model.clone(), feature: "chat" }),
            #[cfg(feature = "transformers")]
            ModelRef::Folder(_) | ModelRef::Hub(_) => self.transformer(model, purpose),
            #[cfg(not(feature = "transformers"))]
            ModelRef::Folder(_) | ModelRef::Hub(_) => {
                Err(Error::NeedsFeature { model: model.clone(), feature: "transformers" })
            }
        }
    }

    /// Loads a model to restore marks with.
    pub fn restorer(&self, model: &ModelRef) -> Result<FallibleRestorer, Error> {
        self.check_options(model)?;
        self.open(model, Purpose::Restore)?.restorer()
    }

    /// Loads a model to check marks with.
    pub fn checker(&self, model: &ModelRef) -> Result<FallibleRestorer, Error> {
        if !model.is_model_file() {
            return Err(ohun::Error::CannotCheck.into());
        }
        self.open(model, Purpose::Restore)?.restorer()
    }

    /// Loads a model to tag with, for one of its tasks or for all.
    pub fn tagger(&self, model: &ModelRef, task: Option<Task>) -> Result<FallibleTagger, Error> {
        self.check_device(std::slice::from_ref(model))?;
        self.open(model, Purpose::Tag)?.tagger(task)
    }

    /// Loads a built-in model or a model file, where no other kind will do.
    pub fn model_file(&self, model: &ModelRef) -> Result<Model, Error> {
        let file = match model {
            ModelRef::Builtin(Some(language)) => Model::builtin(language)?,
            ModelRef::Builtin(None) => Model::builtin(self.language()?)?,
            ModelRef::File(path) => Model::open(path)?,
            _ => {
                let cannot = "is not a model file, which is all that this takes";
                return Err(Error::WrongKind { model: model.clone(), cannot });
            }
        };
        self.in_language(file)
    }

    /// `model`, unless it is of another language.
    pub fn in_language(&self, model: Model) -> Result<Model, Error> {
        if let Some(language) = &self.language {
            model.check_language(language)?;
        }
        Ok(model)
    }

    /// The orthography of the language.
    pub fn orthography(&self) -> Result<Orthography, Error> {
        Ok(Orthography::find(self.language()?)?)
    }

    /// Like [`orthography`](Self::orthography), for work that can do without one.
    pub fn orthography_or_generic(&self) -> Result<Orthography, Error> {
        let language = self.language.as_deref().unwrap_or(Orthography::UNNAMED);
        Ok(Orthography::find_or_generic(language)?)
    }

    /// The restorer that guards a language model.
    pub fn guard(&self) -> Result<Restorer, Error> {
        if let Some(fallback) = &self.options.generation.fallback {
            return Ok(Restorer::new(&self.model_file(fallback)?)?);
        }
        let orthography = self.orthography()?;
        let no_fallback = |_| Error::NoFallback(orthography.name().to_owned());
        Restorer::builtin(orthography.code()).map_err(no_fallback)
    }

    /// Refuses, before any of `models` is run, what would fail later or would leak a key.
    pub fn check_all(&self, models: &[ModelRef]) -> Result<(), Error> {
        for model in models.iter().filter(|model| model.is_model_file()) {
            self.model_file(model)?;
        }
        #[cfg(feature = "chat")]
        self.check_keys(models)?;
        self.check_device(models)
    }

    /// Refuses options that `model` has no use for.
    pub fn check_options(&self, model: &ModelRef) -> Result<(), Error> {
        self.check_device(std::slice::from_ref(model))?;
        if model.is_model_file() && self.options != LoadOptions::default() {
            return Err(Error::NeedsLanguageModel);
        }
        Ok(())
    }

    fn check_device(&self, models: &[ModelRef]) -> Result<(), Error> {
        let is_transformer = |model| matches!(model, &ModelRef::Folder(_) | &ModelRef::Hub(_));
        if self.options.transformer.device != DeviceKind::Cpu && !models.iter().any(is_transformer)
        {
            return Err(Error::NeedsTransformer);
        }
        Ok(())
    }

    fn is_auto(&self) -> bool {
        self.language.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(Restorer::AUTO))
    }

    fn language(&self) -> Result<&str, Error> {
        self.language.as_deref().ok_or(Error::NoLanguage)
    }
}
