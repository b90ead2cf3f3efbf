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
    /// The request's house lexicon cannot be used.
    #[error("lexicon, {0}")]
    Lexicon(ohun::Error),
    /// The request contradicts itself, or asks for what there is not.
    #[error("{0}")]
    Request(String),
    /// A document holds more text than is allowed.
    #[error("the document's text is over the limit of {0} bytes")]
    TooMuchText(usize),
}

impl Error {
    pub(crate) fn request(fault: impl Into<String>) -> Self {
        Self::Request(fault.into())
    }

    /// Whether a model failed while it ran, through no fault of the request.
    pub fn is_model_failure(&self) -> bool {
        matches!(self, Self::Model(ohun::Error::Rewriter { .. } | ohun::Error::Engine(_)))
    }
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
