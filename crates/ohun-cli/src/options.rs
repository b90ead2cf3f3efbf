//! Options that several commands have.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use ohun::text::{Task, TextReader};
use ohun::{FallibleRestorer, Options};
use ohun_corpus::TaggedFile;

use crate::messages::say;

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

#[cfg(feature = "experiments")]
#[derive(clap::Args)]
pub struct DataOption {
    /// The folder that recipes' paths start from
    #[arg(
        long,
        value_name = "DIR",
        env = "OHUN_DATA",
        hide_env_values = true,
        default_value = "."
    )]
    pub data: PathBuf,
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

#[derive(clap::Args)]
pub struct LexiconOption {
    /// A house lexicon: on each line, a spelling or a phrase that wins over the model or, after !,
    /// a word never to touch
    #[arg(long, value_name = "FILE")]
    pub lexicon: Option<PathBuf>,
}

impl LexiconOption {
    /// `restorer` with `options` and this lexicon.
    pub fn apply(&self, restorer: FallibleRestorer, options: Options) -> Result<FallibleRestorer> {
        let restorer = restorer.with_options(options)?;
        let Some(path) = &self.lexicon else { return Ok(restorer) };
        let lexicon = TextReader::open(path)?.into_string()?;
        restorer.with_lexicon(&lexicon).map_err(|error| anyhow!("{}, {error}", path.display()))
    }
}

pub fn parse_confidence(text: &str) -> Result<f32, &'static str> {
    let confidence = text.parse().ok().filter(|confidence| (0.0..=1.0).contains(confidence));
    confidence.ok_or("expected a probability from 0 to 1, such as 0.9")
}
