//! `ohun train encoder`.

use std::path::PathBuf;

use anyhow::Result;
use ohun_transformer::{Pretraining, Settings, Sizes, Source, Start, pretrain};

use crate::files::{self, Overwrite};
use crate::language::Language;
use crate::options::DeviceOption;
use crate::training::{CheckpointOption, Training};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ohun train encoder --lang ibo --train news.txt books.txt --out igbo-roberta
  ohun train encoder --from hf:FacebookAI/xlm-roberta-base --train news.txt --out my-xlmr")]
pub struct Encoder {
    #[command(flatten)]
    language: Language,
    /// Running text, with a sentence or a paragraph on each line
    #[arg(long, required = true, num_args = 1.., value_name = "FILE")]
    train: Vec<PathBuf>,
    /// Text for choosing an epoch [default: 4% of the training lines]
    #[arg(long, num_args = 1.., value_name = "FILE")]
    dev: Vec<PathBuf>,
    /// The folder to write
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
    /// Go on from a checkpoint, with its tokenizer: a folder, or hf:NAME [default: a new RoBERTa]
    #[arg(long, value_name = "MODEL", conflicts_with = "NewModel")]
    from: Option<PathBuf>,
    /// Passes over the text
    #[arg(long, value_name = "N", default_value_t = Settings::for_pretraining().epochs)]
    epochs: usize,
    /// The peak learning rate
    #[arg(long, value_name = "RATE", default_value_t = Settings::for_pretraining().learning_rate)]
    learning_rate: f32,
    /// Decides the starting weights, the order of the text and what is hidden in it
    #[arg(long, value_name = "N", default_value_t = Settings::for_pretraining().seed)]
    seed: u64,
    #[command(flatten)]
    device: DeviceOption,
    #[command(flatten)]
    checkpoints: CheckpointOption,
    #[command(flatten)]
    training: Training,
    #[command(flatten)]
    new: NewModel,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The sizes of a new model")]
struct NewModel {
    /// The most entries of its byte-level BPE tokenizer
    #[arg(long, value_name = "N", default_value_t = Sizes::default().vocabulary)]
    vocabulary: usize,
    /// Its layers
    #[arg(long, value_name = "N", default_value_t = Sizes::default().layers)]
    layers: usize,
    /// The width of each
    #[arg(long, value_name = "N", default_value_t = Sizes::default().width)]
    width: usize,
    /// The heads of attention, which must divide the width
    #[arg(long, value_name = "N", default_value_t = Sizes::default().heads)]
    heads: usize,
}

impl Encoder {
    pub fn run(self) -> Result<()> {
        let Self { epochs, learning_rate, seed, .. } = self;
        let usual = Settings { device: self.device.get(), ..Settings::for_pretraining() };
        let settings = self.training.settings(Settings { epochs, learning_rate, seed, ..usual });
        let NewModel { vocabulary, layers, width, heads } = self.new;
        let start = match &self.from {
            Some(name) => Start::From(Source::new(name)),
            None => Start::Scratch(Sizes { vocabulary, layers, width, heads }),
        };
        let orthography = self.language.orthography_or_generic()?;
        let text = Pretraining {
            training: files::lines(&self.train, &orthography)?,
            dev: files::lines(&self.dev, &orthography)?,
            orthography,
        };
        Ok(self.training.run(&self.out, self.overwrite, self.checkpoints, |out, report| {
            pretrain(text, &start, settings, out, report)
        })?)
    }
}
