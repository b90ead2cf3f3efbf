use std::fmt::Display;
use std::io;
use std::path::Path;

use ohun_neural::train::without_backtrace;
use ohun_store::WriteError;

/// An error of any library.
pub(crate) type Cause = Box<dyn std::error::Error + Send + Sync>;

/// What can go wrong in loading, training or saving a transformer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The corpus, a setting or the training itself is at fault.
    #[error(transparent)]
    Ohun(#[from] ohun::Error),
    /// The hub did not give a file.
    #[error("cannot fetch {name}: {fault}")]
    Hub {
        /// The model, as `hf:NAME`.
        name: String,
        /// What happened, and what to do.
        fault: String,
        /// The error behind it.
        #[source]
        cause: Option<Cause>,
    },
    /// A model's files are missing, damaged, or of a kind that ohun does not run.
    #[error("cannot load {name}: {fault}")]
    Load {
        /// The model, or one of its files.
        name: String,
        /// What is wrong with it.
        fault: String,
        /// The error behind it.
        #[source]
        cause: Option<Cause>,
    },
    /// The disk or the device failed while a loaded model was running.
    #[error("cannot run {name}")]
    Inference {
        /// The model.
        name: String,
        /// What failed.
        #[source]
        cause: candle_core::Error,
    },
    /// A model would not fit in the memory that is free.
    #[error("{name} needs about {:.1} GB of memory, and {:.1} GB are free; {advice}", *needed as f64 / 1e9, *free as f64 / 1e9)]
    TooLarge {
        /// The model.
        name: String,
        /// The bytes that it needs.
        needed: u64,
        /// The bytes that are free.
        free: u64,
        /// What to do.
        advice: &'static str,
    },
    /// A result could not be written, or may not be.
    #[error(transparent)]
    Write(#[from] WriteError),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn load(name: impl Display, fault: impl Display) -> Self {
        Self::Load { name: name.to_string(), fault: fault.to_string(), cause: None }
    }

    /// Like [`load`](Self::load), for use in `map_err`.
    pub(crate) fn loading<E: Into<Cause>>(
        name: impl Display,
        fault: impl Display,
    ) -> impl Fn(E) -> Self {
        move |cause| Self::Load {
            name: name.to_string(),
            fault: fault.to_string(),
            cause: Some(cause.into()),
        }
    }

    /// Blames `file` for an error of the library that parses it.
    pub(crate) fn reading<E: Into<Cause>>(file: &Path) -> impl Fn(E) -> Self {
        Self::loading(file.display(), "the file is invalid")
    }

    pub(crate) fn inference(name: impl Display) -> impl Fn(candle_core::Error) -> Self {
        move |cause| Self::Inference { name: name.to_string(), cause: without_backtrace(cause) }
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| WriteError::at(path)(cause).into()
    }

    pub(crate) fn setting(fault: impl Into<String>) -> Self {
        ohun::Error::Setting(fault.into()).into()
    }
}

impl From<candle_core::Error> for Error {
    fn from(cause: candle_core::Error) -> Self {
        Self::Ohun(cause.into())
    }
}

impl From<ohun_neural::train::Error> for Error {
    fn from(cause: ohun_neural::train::Error) -> Self {
        Self::Ohun(cause.into())
    }
}

impl From<Error> for ohun::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Ohun(error) => error,
            error => Self::Engine(Box::new(error)),
        }
    }
}
