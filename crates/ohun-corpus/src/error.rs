use std::fmt;

use ohun_text::Task;

/// Something that is wrong at one place of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// The file.
    pub file: String,
    /// The line, counted from 1. In a table, it is the row.
    pub line: usize,
    /// What is wrong.
    pub message: String,
    /// Whether the file can be used all the same.
    pub is_harmless: bool,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, line {}: {}", self.file, self.line, self.message)
    }
}

/// Why a tagged file cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be read as text.
    #[error(transparent)]
    Text(#[from] ohun_text::Error),
    /// The file could not be read as a table.
    #[error(transparent)]
    Table(#[from] ohun_document::Error),
    /// A row is malformed.
    #[error("{0}")]
    Row(Note),
    /// The file as a whole is unusable.
    #[error("{file}: {fault}")]
    File {
        /// The file.
        file: String,
        /// What is wrong with it.
        fault: String,
    },
    /// The file has tags, but not for this task.
    #[error("{file} holds no {task} tags")]
    NoSuchTask {
        /// The file.
        file: String,
        /// The task that was asked for.
        task: Task,
    },
}
