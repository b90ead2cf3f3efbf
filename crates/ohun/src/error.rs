use std::io;
use std::path::PathBuf;

/// What can go wrong in loading, running or training a model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A text or an orthography could not be read, or a result could not be written.
    #[error(transparent)]
    Text(#[from] ohun_text::Error),
    /// The language is known, but this build holds no model for it.
    #[error("there is no built-in model for {language} (built in: {available}); train or load one")]
    NoBuiltinModel {
        /// The language that was asked for.
        language: String,
        /// The languages that have a model, as a list for people.
        available: String,
    },
    /// A model file could not be opened.
    #[error("cannot read the model {path}")]
    ReadModel {
        /// The file.
        path: PathBuf,
        /// What the system reported.
        #[source]
        cause: io::Error,
    },
    /// A model file could not be written.
    #[error("cannot write the model {path}")]
    WriteModel {
        /// The file.
        path: PathBuf,
        /// What the system reported.
        #[source]
        cause: io::Error,
    },
    /// A model's bytes are not those of a model that this release can run.
    #[error("cannot load {name}")]
    BadModel {
        /// The model's file.
        name: String,
        /// What is wrong with it.
        #[source]
        cause: ohun_store::Error,
    },
    /// A model was not trained for what it is asked to do.
    #[error("{name} cannot {wanted}; its tasks are: {tasks}")]
    NoSuchTask {
        /// The model's file.
        name: String,
        /// What it was asked to do.
        wanted: String,
        /// What it can do, as a list for people.
        tasks: String,
    },
    /// There is nothing to learn from.
    #[cfg(feature = "train")]
    #[error("{0}")]
    Corpus(String),
    /// A line of a house lexicon cannot be used.
    #[error("line {line}: {fault}")]
    Lexicon {
        /// The line, counted from 1.
        line: usize,
        /// What is wrong with it.
        fault: String,
    },
    /// A [`Rewriter`](crate::engine::Rewriter) gave no answer.
    #[error("{name}: {fault}")]
    Rewriter {
        /// The rewriter.
        name: String,
        /// What happened, and what to do.
        fault: String,
    },
    /// An engine or a rewriter failed, as one that uses a disk or a GPU can.
    #[error(transparent)]
    Engine(Box<dyn std::error::Error + Send + Sync>),
    /// A restorer with a rewriter was asked to check marks.
    #[error("a language model cannot check marks, since it gives no probabilities of spellings")]
    CannotCheck,
    /// An option or a training setting is out of range.
    #[error("{0}")]
    Setting(String),
    /// The network's training failed.
    #[cfg(feature = "train")]
    #[error(transparent)]
    Training(#[from] ohun_neural::train::Error),
}

#[cfg(feature = "train")]
impl From<ohun_neural::train::TensorError> for Error {
    fn from(cause: ohun_neural::train::TensorError) -> Self {
        Self::Training(cause.into())
    }
}
