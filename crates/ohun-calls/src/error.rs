/// Why a call has no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A text could not be read, or a result could not be written.
    #[error(transparent)]
    Text(#[from] ohun::text::Error),
    /// A document could not be read.
    #[error(transparent)]
    Document(ohun_document::Error),
    /// A model could not do what was asked.
    #[error(transparent)]
    Model(ohun::Error),
}

impl From<ohun_document::Error> for Error {
    fn from(error: ohun_document::Error) -> Self {
        match error {
            ohun_document::Error::Text(error) => Self::Text(error),
            error => Self::Document(error),
        }
    }
}

impl From<ohun::Error> for Error {
    fn from(error: ohun::Error) -> Self {
        match error {
            ohun::Error::Text(error) => Self::Text(error),
            error => Self::Model(error),
        }
    }
}
