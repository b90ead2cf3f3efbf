use std::io;

/// What can go wrong with a text or an orthography.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No built-in orthography has this name.
    #[error("unknown language {name:?}; the known ones are {known}")]
    UnknownLanguage {
        /// The name that was asked for.
        name: String,
        /// The languages that exist, as a list for people.
        known: String,
    },
    /// An orthography file is not valid.
    #[error("invalid orthography: {0}")]
    Orthography(String),
    /// A text could not be opened or read.
    #[error("cannot read {name}")]
    Read {
        /// The file or stream.
        name: String,
        /// What the system reported.
        #[source]
        cause: io::Error,
    },
    /// A result could not be written.
    #[error("cannot write the output")]
    Write(#[source] io::Error),
    /// A text holds bytes that its encoding does not allow.
    #[error("{name}, line {line}: not valid {encoding}; save the file as UTF-8")]
    Undecodable {
        /// The file or stream.
        name: String,
        /// The line of the first bad byte, counted from 1.
        line: usize,
        /// The encoding that the text was read in.
        encoding: &'static str,
    },
    /// A text that was said to be in a legacy encoding is not.
    #[error("{name} is in UTF-8, not in {encoding}")]
    NotLegacy {
        /// The file or stream.
        name: String,
        /// The encoding that it was said to be in.
        encoding: &'static str,
    },
    /// No encoding has this label.
    #[error("unknown encoding {0:?}; give a WHATWG label, such as windows-1256")]
    UnknownEncoding(String),
    /// Every other character at the start of a text is NUL.
    #[error("{0}, line 1: this is UTF-32, or UTF-16 with no byte order mark; save it as UTF-8")]
    WideText(String),
}

/// An error's message, followed by those of its sources.
pub fn full_message(error: &(dyn std::error::Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source());
    Vec::from_iter(chain.map(ToString::to_string)).join(": ")
}
