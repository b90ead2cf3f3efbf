//! The names that models are asked for by.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

use ohun_text::Orthography;
use serde::Deserialize;

const BUILTIN: &str = "builtin";
/// The folder of a transformer has one of these.
const FOLDER_SIGNS: [&str; 3] = ["config.json", "adapter_config.json", "ohun.json"];

/// A model of any kind, which has not been loaded.
///
/// ```
/// use ohun::ModelRef;
///
/// assert_eq!(ModelRef::new("yor"), ModelRef::Builtin(Some("yor".into())));
/// assert_eq!(ModelRef::new("hf:owner/model"), ModelRef::Hub("owner/model".into()));
/// assert_eq!(ModelRef::new("chat:m@http://localhost?key=1").to_string(), "chat:m@http://localhost");
/// ```
#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(from = "PathBuf")]
pub enum ModelRef {
    /// A language's code or name or, for whichever language is in use, `builtin`.
    Builtin(Option<String>),
    /// A model file, which need not exist.
    File(PathBuf),
    /// The folder of a transformer.
    Folder(PathBuf),
    /// `hf:NAME`: a transformer on the Hugging Face hub.
    Hub(String),
    /// `chat:NAME@URL`: a model behind an OpenAI-compatible endpoint.
    Chat(String),
    /// `saved:FILE`: what some system once replied to each line of a test.
    Saved(PathBuf),
}

impl ModelRef {
    /// What `name` stands for. A file or a transformer's folder wins over a language of its name.
    pub fn new(name: impl AsRef<Path>) -> Self {
        let path = name.as_ref();
        let text = path.to_str().unwrap_or_default();
        match text.split_once(':') {
            Some(("hf", name)) => return Self::Hub(name.to_owned()),
            Some(("chat", address)) => return Self::Chat(address.to_owned()),
            Some(("saved", file)) => return Self::Saved(file.into()),
            _ => {}
        }
        let is_stored = path.is_file() || FOLDER_SIGNS.iter().any(|sign| path.join(sign).exists());
        if !is_stored && text == BUILTIN {
            Self::Builtin(None)
        } else if !is_stored && Orthography::builtin(text).is_ok() {
            Self::Builtin(Some(text.to_owned()))
        } else if path.is_dir() {
            Self::Folder(path.to_owned())
        } else {
            Self::File(path.to_owned())
        }
    }

    /// The file or folder on this machine that it is read from.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) | Self::Folder(path) | Self::Saved(path) => Some(path),
            Self::Builtin(_) | Self::Hub(_) | Self::Chat(_) => None,
        }
    }

    /// Whether it is a built-in model or a model file.
    pub fn is_model_file(&self) -> bool {
        matches!(self, Self::Builtin(_) | Self::File(_))
    }
}

impl Default for ModelRef {
    fn default() -> Self {
        Self::Builtin(None)
    }
}

impl From<PathBuf> for ModelRef {
    fn from(name: PathBuf) -> Self {
        Self::new(name)
    }
}

impl From<OsString> for ModelRef {
    fn from(name: OsString) -> Self {
        Self::new(name)
    }
}

/// Its name, without the query of a URL, where some services put a key.
impl fmt::Display for ModelRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Builtin(language) => f.write_str(language.as_deref().unwrap_or(BUILTIN)),
            Self::File(path) | Self::Folder(path) => path.display().fmt(f),
            Self::Hub(name) => write!(f, "hf:{name}"),
            Self::Chat(address) => write!(f, "chat:{}", address.split('?').next().unwrap_or("")),
            Self::Saved(path) => write!(f, "saved:{}", path.display()),
        }
    }
}

impl fmt::Debug for ModelRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ModelRef").field(&self.to_string()).finish()
    }
}
