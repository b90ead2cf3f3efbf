//! Options that several commands have.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use ohun::text::{Task, TextReader};
use ohun::train::Device;
use ohun::{Options, Restorer};
use ohun_corpus::TaggedFile;

use crate::language::Language;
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

#[derive(clap::Args, Clone, Copy, Default, PartialEq)]
pub struct DeviceOption {
    /// Where to compute. cuda needs a build with the cuda feature [default: cpu]
    #[arg(long, value_enum)]
    device: Option<DeviceName>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum DeviceName {
    Cpu,
    Cuda,
}

impl DeviceOption {
    pub fn get(self) -> Device {
        if self.device == Some(DeviceName::Cuda) { Device::Cuda } else { Device::Cpu }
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

/// What makes a restorer.
#[derive(clap::Args)]
pub struct RestorerOptions {
    #[command(flatten)]
    language: Language,
    /// A model file to use instead of the language's built-in model
    #[arg(short, long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// A house lexicon: on each line, a spelling or a phrase that wins over the model or, after !,
    /// a word never to touch
    #[arg(long, value_name = "FILE")]
    lexicon: Option<PathBuf>,
    /// Deal with the dots, and any other marks that are not tones, and leave the tones alone
    #[arg(long)]
    dots_only: bool,
}

impl RestorerOptions {
    pub fn restorer(&self, options: Options) -> Result<Restorer> {
        let restorer = Restorer::new(&self.language.model(self.model.as_deref())?)?;
        let restorer = restorer.with_options(Options { dots_only: self.dots_only, ..options })?;
        let Some(path) = &self.lexicon else { return Ok(restorer) };
        let lexicon = TextReader::open(path)?.into_string()?;
        restorer.with_lexicon(&lexicon).map_err(|error| anyhow!("{}, {error}", path.display()))
    }
}

pub fn parse_confidence(text: &str) -> Result<f32, &'static str> {
    let confidence = text.parse().ok().filter(|confidence| (0.0..=1.0).contains(confidence));
    confidence.ok_or("expected a probability from 0 to 1, such as 0.9")
}
