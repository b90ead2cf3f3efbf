//! `ohun train restorer`.

use std::path::PathBuf;

use anyhow::Result;
use ohun::ModelRef;
use ohun::train::{Role, Smoothing, Unit};
use ohun_jobs::train::{Target, TrainOptions, TrainRequest};

use crate::training::{TrainerOptions, Training, running_texts};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ohun train restorer --lang yor --train news.txt books.txt --out my.ohun
  ohun train restorer --from yor --train corrected.txt --out house.ohun
  ohun train restorer --lang yor --decoder hf:HuggingFaceTB/SmolLM2-135M-Instruct \\
    --train news.txt --out my-adapter")]
pub struct TrainRestorer {
    /// Fully marked text, with a sentence or a paragraph on each line
    #[arg(long, required = true, num_args = 1.., value_name = "FILE")]
    train: Vec<PathBuf>,
    /// Marked text for choosing among models [default: 4% of the training lines]
    #[arg(long, num_args = 1.., value_name = "FILE")]
    dev: Vec<PathBuf>,
    /// Text in other languages, which the model learns to leave alone, as it does English and French
    #[arg(long, num_args = 1.., value_name = "FILE")]
    foreign: Vec<PathBuf>,
    /// Names with their marks, one on each line, which the model then spells as names
    #[arg(long, num_args = 1.., value_name = "FILE")]
    names: Vec<PathBuf>,
    #[command(flatten)]
    training: Training,
    /// Adapt a model to the text, and keep its taggers: a language, such as yor, or a file
    #[arg(long, value_name = "MODEL")]
    from: Option<ModelRef>,
    /// The kind of model
    #[arg(long, value_enum, default_value_t)]
    engine: EngineName,
    /// Passes over the text [default: 8, and up to 100 for a small corpus; 4 with --from; 3 with
    /// --decoder]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// The peak learning rate [default: 0.004; 0.0002 with --from or --decoder]
    #[arg(long, value_name = "RATE")]
    learning_rate: Option<f32>,
    #[command(flatten)]
    ngram: NgramOptions,
    #[cfg(feature = "transformers")]
    #[command(flatten, next_help_heading = "Options of --decoder")]
    decoder: DecoderOptions,
    #[command(flatten, next_help_heading = "Options of --decoder")]
    trainer: TrainerOptions,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum EngineName {
    /// A small neural network: the most accurate
    #[default]
    Compact,
    /// N-gram counts: trained in seconds, and the fastest
    Ngram,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Options of --engine ngram")]
struct NgramOptions {
    /// The longest n-gram, from 1 to 8 [default: 3 words or 7 letters]
    #[arg(long, value_name = "N")]
    order: Option<usize>,
    /// How unseen n-grams get their probability [default: interpolation]
    #[arg(long, value_enum)]
    smoothing: Option<Smoothing>,
    /// What an n-gram is a run of [default: word]
    #[arg(long, value_enum)]
    unit: Option<Unit>,
}

#[cfg(feature = "transformers")]
#[derive(clap::Args)]
struct DecoderOptions {
    /// Train a LoRA adapter for a language model: a folder, or hf:NAME
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["engine", "foreign"])]
    decoder: Option<ModelRef>,
    /// What to ask it, with {text} for the text, which otherwise goes on the next line [default: a
    /// plain request for diacritics]
    #[arg(long, value_name = "TEXT")]
    prompt: Option<String>,
    /// The bits that its own weights are held in [default: 16 if that loses nothing, or else 32]
    #[arg(long, value_name = "BITS")]
    precision: Option<ohun_jobs::Bits>,
    #[command(flatten)]
    lora: Option<ohun_jobs::train::LoraOptions>,
}

impl TrainRestorer {
    pub fn run(self) -> Result<()> {
        let Self { epochs, learning_rate, .. } = self;
        let NgramOptions { order, smoothing, unit } = self.ngram;
        let trainer = self.trainer.options();
        let request = TrainRequest {
            target: match self.engine {
                EngineName::Compact => Target::Restorer,
                EngineName::Ngram => Target::Ngram,
            },
            from: self.from.map(Into::into),
            options: TrainOptions { epochs, learning_rate, order, smoothing, unit, ..trainer },
            #[cfg(feature = "transformers")]
            transformer: ohun_jobs::train::TransformerRequest {
                decoder: self.decoder.decoder,
                prompt: self.decoder.prompt,
                precision: self.decoder.precision,
                lora: self.decoder.lora,
                ..Default::default()
            },
            ..TrainRequest::default()
        };
        self.training.run(request, [&self.train, &self.dev, &self.foreign, &self.names], |data| {
            data.texts.extend(running_texts(data, Role::Names, &self.names)?);
            data.texts.extend(running_texts(data, Role::Train, &self.train)?);
            data.texts.extend(running_texts(data, Role::Dev, &self.dev)?);
            data.texts.extend(running_texts(data, Role::Foreign, &self.foreign)?);
            Ok(())
        })
    }
}
