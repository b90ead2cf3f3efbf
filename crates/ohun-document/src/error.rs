/// What can go wrong with a document.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It could not be read or decoded, or the result could not be written.
    #[error(transparent)]
    Text(#[from] ohun_text::Error),
    /// It is not what its format demands, or it lacks what was asked for.
    #[error("{name}{}: {fault}", .line.map(|line| format!(", line {line}")).unwrap_or_default())]
    Unreadable {
        /// The file or stream.
        name: String,
        /// The line of the fault, counted from 1, if it has one.
        line: Option<usize>,
        /// What is wrong.
        fault: String,
    },
}

/// What is wrong with a source, and the byte at which it is, if it has a place.
#[derive(Debug)]
pub(crate) struct Fault {
    pub at: Option<usize>,
    pub message: String,
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Self { at: None, message: message.into() }
    }

    pub fn at(byte: usize, message: impl Into<String>) -> Self {
        Self { at: Some(byte), ..Self::new(message) }
    }
}
