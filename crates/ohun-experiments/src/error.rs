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
    #[error("{path} does not exist; give the data folder with --data or OHUN_DATA{}", command.iter().map(|c| format!(", or get it with `{c}`")).collect::<String>())]
    MissingData {
        /// The file.
        path: PathBuf,
        /// The command that fetches it, if one does.
        command: Option<String>,
    },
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
    /// A pre-trained model could not be loaded, trained or saved.
    #[error(transparent)]
    Transformer(#[from] ohun_transformer::Error),
    /// A step was given running text where it needs tags, or the reverse.
    #[error("{name} is not {wanted}")]
    WrongKind {
        /// The text.
        name: String,
        /// What the step needs.
        wanted: &'static str,
    },
    /// A model could not be trained, saved or run.
    #[error(transparent)]
    Model(#[from] ohun::Error),
    /// A text could not be scored.
    #[error("cannot score {name}: {cause}")]
    Score {
        /// The text.
        name: String,
        /// Why not.
        cause: ohun_score::Error,
    },
}

impl Error {
    pub(crate) fn setting(fault: impl Into<String>) -> Self {
        ohun::Error::Setting(fault.into()).into()
    }
}
