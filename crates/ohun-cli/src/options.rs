//! Options that several commands have.

use std::path::Path;

use anyhow::Result;
use ohun::text::Task;
use ohun_corpus::TaggedFile;

use crate::progress::say;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum TaskName {
    /// Entities, or any other spans
    Ner,
    /// Parts of speech, or any other label for each token
    Pos,
}

impl From<TaskName> for Task {
    fn from(name: TaskName) -> Self {
        match name {
            TaskName::Ner => Self::Ner,
            TaskName::Pos => Self::Pos,
        }
    }
}

#[derive(clap::Args)]
pub struct TaggedFiles {
    /// The names of the tags 0, 1, 2… of a JSON Lines or Parquet file that only numbers them
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub labels: Vec<String>,
}

impl TaggedFiles {
    /// Reads a tagged file, and says which rows were skipped.
    pub fn open(&self, path: &Path) -> Result<TaggedFile> {
        let file = TaggedFile::open(path, &self.labels)?;
        file.notes.iter().for_each(say);
        Ok(file)
    }
}
