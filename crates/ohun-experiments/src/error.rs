use std::path::PathBuf;

/// Why a recipe could not be read or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A recipe or a catalogue is not valid.
    #[error("{path}: {fault}")]
    Recipe {
        /// Its file.
        path: PathBuf,
        /// What is wrong with it.
        fault: String,
    },
    /// A file that the recipe names does not exist.
    #[error("{path} does not exist")]
    MissingData {
        /// The file.
        path: PathBuf,
        /// Whether the catalogue has it.
        can_be_fetched: bool,
    },
    /// A recipe names a chat endpoint by itself, and not through an override.
    #[error("{0}: a recipe cannot send text away by itself")]
    OwnEndpoint(PathBuf),
    /// A result could not be written, or may not be.
    #[error(transparent)]
    Write(#[from] ohun_store::WriteError),
    /// A text could not be read.
    #[error(transparent)]
    Text(#[from] ohun::text::Error),
    /// A tagged file could not be read.
    #[error(transparent)]
    Corpus(#[from] ohun_corpus::Error),
    /// A table could not be read.
    #[error(transparent)]
    Table(#[from] ohun_document::Error),
    /// A model could not be loaded or trained.
    #[error(transparent)]
    Job(#[from] ohun_jobs::Error),
    /// A step that needs running text was given this tagged file.
    #[error("{0} is not running text")]
    NotRunningText(String),
    /// A model could not be saved or run.
    #[error(transparent)]
    Model(#[from] ohun::Error),
    /// A text could not be scored.
    #[error("cannot score {name}")]
    Score {
        /// The text.
        name: String,
        /// Why not.
        #[source]
        cause: ohun_score::Error,
    },
}

impl Error {
    pub(crate) fn setting(fault: impl Into<String>) -> Self {
        ohun::Error::Setting(fault.into()).into()
    }
}
