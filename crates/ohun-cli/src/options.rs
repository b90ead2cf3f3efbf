//! Options that several commands have.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ohun::text::{Task, TextReader};
use ohun::train::Device;
use ohun::{Options, Restorer};
use ohun_corpus::TaggedFile;
use ohun_transformer::Precision;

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
pub struct DataOption {
    /// The folder that recipes' paths start from
    #[arg(long, value_name = "DIR", env = "OHUN_DATA", default_value = ".")]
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

#[derive(clap::Args, Clone, Copy, Default, PartialEq)]
pub struct PrecisionOption {
    /// The bits that a language model's weights are held in [default: 16 if that loses nothing, or
    /// else 32]
    #[arg(long, value_name = "BITS", value_parser = PossibleValuesParser::new(["32", "16", "8"]).try_map(|bits| bits.parse::<u8>()))]
    precision: Option<u8>,
}

impl PrecisionOption {
    pub fn get(self) -> Option<Precision> {
        self.precision.map(|bits| match bits {
            8 => Precision::Int8,
            16 => Precision::Half,
            _ => Precision::Float,
        })
    }
}

/// What a restorer adds.
#[derive(clap::Args)]
pub struct RestorerOptions {
    /// A house lexicon: on each line, a spelling or a phrase that wins over the model or, after !,
    /// a word never to touch
    #[arg(long, value_name = "FILE")]
    pub lexicon: Option<PathBuf>,
    /// Deal with the dots, and any other marks that are not tones, and leave the tones alone
    #[arg(long)]
    dots_only: bool,
}

impl RestorerOptions {
    pub fn apply(&self, restorer: Restorer, options: Options) -> Result<Restorer> {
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
