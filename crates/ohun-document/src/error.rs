use crate::format::Format;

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
    /// It is recognisably not running text, and not in a format that is read.
    #[error(
        "{name} is not running text, but {kind}; the formats that are read are {}",
        Format::listing()
    )]
    NotProse {
        /// The file or stream.
        name: String,
        /// What it is.
        kind: String,
    },
    /// It is a table, and nobody has said which columns are text.
    #[error("{name}: say which columns hold the text; the columns are {known}")]
    NoColumns {
        /// The file or stream.
        name: String,
        /// Its columns, as a list for people.
        known: String,
    },
    /// It is JSON, and nobody has said which fields are text.
    #[error("{name}: say which fields hold the text; the fields are {known}")]
    NoFields {
        /// The file or stream.
        name: String,
        /// Its fields, as a list for people.
        known: String,
    },
}

/// What is wrong with a source, whose name is not known here.
#[derive(Debug)]
pub(crate) enum Fault {
    /// A message, and the byte that it is about if it has a place.
    Unreadable(Option<usize>, String),
    NoColumns(String),
    NoFields(String),
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Self::Unreadable(None, message.into())
    }

    pub fn at(byte: usize, message: impl Into<String>) -> Self {
        Self::Unreadable(Some(byte), message.into())
    }

    /// The error of the source called `name`. `line_of` gives the line of a byte, if it has lines.
    pub fn of(self, name: &str, line_of: impl FnOnce(usize) -> Option<usize>) -> Error {
        let name = name.to_owned();
        match self {
            Self::Unreadable(byte, fault) => {
                Error::Unreadable { name, line: byte.and_then(line_of), fault }
            }
            Self::NoColumns(known) => Error::NoColumns { name, known },
            Self::NoFields(known) => Error::NoFields { name, known },
        }
    }
}

/// Names as a list for people, cut short if it is long.
pub(crate) fn listing(names: impl IntoIterator<Item: AsRef<str>>) -> String {
    const MOST: usize = 40;
    let quoted = |name: &str| format!("{:?}", name.chars().take(60).collect::<String>());
    let mut names = names.into_iter().map(|name| quoted(name.as_ref()));
    let listed: Vec<_> = names.by_ref().take(MOST).collect();
    listed.join(", ") + if names.next().is_some() { ", …" } else { "" }
}
