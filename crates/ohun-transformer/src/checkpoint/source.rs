//! Finds a model's files, in a folder or on the hub.

use std::fmt;
use std::path::{Path, PathBuf};

use ohun::ModelRef;
use ohun::text::TextReader;
use serde::de::DeserializeOwned;

use super::hub::Repository;
use crate::error::{Cause, Error, Result};

/// Where a model is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A folder on this machine.
    Folder(PathBuf),
    /// A name on the Hugging Face hub, which may end in `@REVISION`.
    Hub(String),
}

impl Source {
    /// The hub's model for `hf:NAME`, and a folder for anything else.
    pub fn new(name: impl AsRef<Path>) -> Self {
        Self::of(&ModelRef::new(&name)).unwrap_or_else(|| Self::Folder(name.as_ref().to_owned()))
    }

    /// Where `model` is, if it could be a transformer.
    pub fn of(model: &ModelRef) -> Option<Self> {
        match model {
            ModelRef::Hub(name) => Some(Self::Hub(name.clone())),
            ModelRef::File(path) | ModelRef::Folder(path) => Some(Self::Folder(path.clone())),
            ModelRef::Builtin(_) | ModelRef::Chat(_) | ModelRef::Saved(_) => None,
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(folder) => folder.display().fmt(f),
            Self::Hub(name) => write!(f, "hf:{name}"),
        }
    }
}

/// The files of a [`Source`], or of a folder inside it.
#[derive(Clone)]
pub(crate) struct ModelFiles {
    pub source: Source,
    repository: Option<Repository>,
    /// Put in front of each file's name.
    inside: String,
}

impl ModelFiles {
    pub fn open(source: &Source) -> Result<Self> {
        let repository = match source {
            Source::Hub(name) => Some(Repository::open(name)?),
            Source::Folder(folder) if folder.is_dir() => None,
            Source::Folder(_) => {
                let fault = "there is no such folder; a model on the hub is named hf:NAME";
                return Err(Error::load(source, fault));
            }
        };
        Ok(Self { source: source.clone(), repository, inside: String::new() })
    }

    pub fn inside(&self, folder: &str) -> Self {
        Self { inside: format!("{folder}/"), ..self.clone() }
    }

    /// Where a file is on this machine, if the model has it.
    pub fn find(&self, name: &str) -> Result<Option<PathBuf>> {
        let name = format!("{}{name}", self.inside);
        match (&self.repository, &self.source) {
            (Some(repository), _) => repository.fetch(&name),
            (_, Source::Folder(folder)) => Ok(Some(folder.join(name)).filter(|path| path.exists())),
            (None, Source::Hub(_)) => Ok(None),
        }
    }

    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let parse =
            |path: PathBuf| serde_json::from_str(&read_text(&path)?).map_err(Error::reading(&path));
        self.find(name)?.map(parse).transpose()
    }

    /// The error for a model that lacks `what`.
    pub fn lacks(&self, what: &str) -> Error {
        let offline = self.repository.as_ref().is_some_and(|repository| repository.is_offline);
        let advice = if offline { " in the cache; unset HF_HUB_OFFLINE to fetch it" } else { "" };
        self.fault(format!("it has no {}{what}{advice}", self.inside))
    }

    pub fn fault(&self, fault: impl fmt::Display) -> Error {
        Error::load(&self.source, fault)
    }

    /// Like [`fault`](Self::fault), for use in `map_err`.
    pub fn caused<E: Into<Cause>>(&self, fault: &'static str) -> impl Fn(E) -> Error {
        Error::loading(&self.source, fault)
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    Ok(TextReader::open(path).and_then(TextReader::into_string).map_err(ohun::Error::from)?)
}
