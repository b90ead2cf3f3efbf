//! Anything that restores or tags, and the names that it is opened by.

use std::path::Path;
use std::sync::Arc;

use ohun::text::Orthography;
use ohun::train::Device;
use ohun::{Model, Restorer, Tagger};
use ohun_chat::{Endpoint, Prompt, Replier};
use ohun_transformer::{Generation, LanguageModel, Precision, Source, Transformer};

use crate::content::Reading;
use crate::error::Error;

/// Stands for the language's built-in model.
pub const BUILTIN: &str = "builtin";

/// Something that restores or tags.
#[derive(Clone)]
pub enum System {
    /// The restorer or a tagger of a model file.
    Model(Box<Model>),
    /// Any restorer.
    Restorer(Restorer),
    /// Any tagger, with the orthography that says how its text is retyped.
    Tagger(Tagger, Box<Orthography>),
    /// A language model, with the restorer that guards it.
    Language(Arc<dyn Replier>, Restorer),
    /// What some system once replied to each line of a test, with a restorer to guard it.
    Saved(Vec<String>, Restorer),
}

/// How to open systems.
#[derive(Clone, Debug, Default)]
pub struct Opening {
    /// The language, as [`Orthography::find`] takes it.
    pub language: Option<String>,
    /// The model that guards a language model, in place of the built-in one.
    pub fallback: Option<Model>,
    /// How to run a transformer, and how to ask any language model.
    pub generation: Generation,
    /// Whether a tagging transformer gets words as they were typed.
    pub as_typed: bool,
    /// How to use an endpoint.
    pub endpoint: ohun_chat::Options,
}

/// What a name stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind<'a> {
    /// A model file, or a built-in model.
    File,
    /// `hf:NAME`, or a folder.
    Pretrained(Source),
    /// `chat:NAME@URL`.
    Chat(&'a str),
    /// `saved:FILE`.
    Saved(&'a Path),
}

impl<'a> Kind<'a> {
    /// The kind of system that `name` is.
    pub fn of(name: &'a Path) -> Self {
        match name.to_str().and_then(|name| name.split_once(':')) {
            Some(("chat", address)) => Self::Chat(address),
            Some(("saved", path)) => Self::Saved(Path::new(path)),
            _ => Source::find(name).map_or(Self::File, Self::Pretrained),
        }
    }
}

impl Opening {
    /// Opens what `name` stands for, to restore or else to tag. It also gives the name to show,
    /// which holds no secret.
    pub fn open(&self, name: &Path, is_for_tags: bool) -> Result<(String, System), Error> {
        let (mut shown, Generation { device, precision, .. }) =
            (name.display().to_string(), &self.generation);
        let system = match Kind::of(name) {
            Kind::File => {
                let model = self.model(name)?;
                if shown == BUILTIN {
                    model.orthography().code().clone_into(&mut shown);
                }
                System::Model(Box::new(model))
            }
            Kind::Pretrained(source) if is_for_tags => {
                let (int8, language) = (*precision == Some(Precision::Int8), self.language.clone());
                let options = ohun_transformer::Options {
                    int8,
                    device: *device,
                    as_typed: self.as_typed,
                    language,
                };
                let model = Transformer::open(&source, options)?;
                System::Tagger(model.tagger(None)?, Box::new(model.orthography().clone()))
            }
            _ if is_for_tags => {
                return Err(Error::setting("chat: and saved: are only for restoring"));
            }
            Kind::Pretrained(source) => {
                let guard = self.guard()?;
                let model =
                    LanguageModel::open(&source, guard.orthography(), self.generation.clone())?;
                System::Language(Arc::new(model), guard)
            }
            Kind::Chat(address) => {
                let guard = self.guard()?;
                let endpoint = self.endpoint(address, guard.orthography())?;
                shown = endpoint.to_string();
                System::Language(Arc::new(endpoint), guard)
            }
            Kind::Saved(path) => {
                let guard = self.guard()?;
                let reading =
                    Reading { column: None, labels: &[], orthography: guard.orthography() };
                System::Saved(reading.lines(path)?, guard)
            }
        };
        Ok((shown, system))
    }

    /// Refuses, before any of `names` is run, what would fail later or would leak a key.
    pub fn check(&self, names: &[impl AsRef<Path>]) -> Result<(), Error> {
        let (mut servers, mut has_transformer) = (Vec::new(), false);
        for name in names.iter().map(AsRef::as_ref) {
            match Kind::of(name) {
                Kind::File => drop(self.model(name)?),
                Kind::Pretrained(_) => has_transformer = true,
                Kind::Saved(_) => drop(self.open(name, false)?),
                Kind::Chat(address) => {
                    servers.extend(
                        self.endpoint(address, self.guard()?.orthography())?.server_of_usual_key(),
                    );
                }
            }
        }
        if self.generation.device != Device::Cpu && !has_transformer {
            Err(Error::setting("only a transformer runs on a GPU; leave out --device"))
        } else if servers.iter().any(|server| *server != servers[0]) {
            Err(Error::setting(
                "OHUN_API_KEY would go to more than one server; unset it, and name each key's variable, as in chat:NAME@URL#VARIABLE",
            ))
        } else {
            Ok(())
        }
    }

    /// A model file or a built-in model, which must be of the language if one was given.
    fn model(&self, name: &Path) -> Result<Model, Error> {
        let model = match name.to_str().filter(|_| !name.exists()) {
            Some(BUILTIN) => Model::builtin(self.language()?)?,
            Some(language) if Orthography::builtin(language).is_ok() => Model::builtin(language)?,
            _ => Model::open(name)?,
        };
        self.language.iter().try_for_each(|language| model.check_language(language))?;
        Ok(model)
    }

    fn language(&self) -> Result<&str, Error> {
        let missing =
            || format!("--lang is missing; the known languages are {}", Orthography::known());
        self.language.as_deref().ok_or_else(|| Error::setting(missing()))
    }

    fn guard(&self) -> Result<Restorer, Error> {
        if let Some(model) = &self.fallback {
            return Ok(Restorer::new(model)?);
        }
        let orthography = Orthography::find(self.language()?)?;
        Restorer::builtin(orthography.code()).map_err(|_| {
            let language = orthography.name();
            Error::setting(format!("{language} has no built-in model to guard a language model with; give one with --fallback"))
        })
    }

    fn endpoint(&self, address: &str, orthography: &Orthography) -> Result<Endpoint, Error> {
        let Generation { instruction, examples, max_tokens, .. } = &self.generation;
        let prompt =
            instruction.as_deref().map_or_else(|| Prompt::for_chat(orthography), Prompt::new);
        let options = ohun_chat::Options { max_tokens: *max_tokens, ..self.endpoint.clone() };
        Ok(Endpoint::new(address, prompt.with_examples(orthography, examples), options)?)
    }
}

impl System {
    /// The orthography of its language.
    pub fn orthography(&self) -> &Orthography {
        match self {
            Self::Model(model) => model.orthography(),
            Self::Tagger(_, orthography) => orthography,
            Self::Restorer(restorer) | Self::Language(_, restorer) | Self::Saved(_, restorer) => {
                restorer.orthography()
            }
        }
    }

    /// The system as a restorer, which changes nothing but marks.
    pub fn restorer(&self) -> Result<Restorer, Error> {
        match self {
            Self::Model(model) => Ok(Restorer::new(model)?),
            Self::Restorer(restorer) => Ok(restorer.clone()),
            Self::Language(model, guard) => Ok(guard.clone().with_rewriter(model.clone())),
            Self::Tagger(..) => Err(Error::setting("a tagger cannot restore marks")),
            Self::Saved(..) => {
                Err(Error::setting("saved outputs can only be scored, by `ohun eval`"))
            }
        }
    }
}
