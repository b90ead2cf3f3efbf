//! `ohun train encoder`.

use std::path::PathBuf;

use anyhow::Result;
use ohun::ModelRef;
use ohun::train::Role;
use ohun_jobs::train::{Target, TrainOptions, TrainRequest};
use ohun_transformer::EncoderSizes;

use crate::training::{TrainerOptions, Training, running_texts};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ohun train encoder --lang ibo --train news.txt books.txt --out igbo-roberta
  ohun train encoder --from hf:FacebookAI/xlm-roberta-base --train news.txt --out my-xlmr")]
pub struct TrainEncoder {
    /// Running text, with a sentence or a paragraph on each line
    #[arg(long, required = true, num_args = 1.., value_name = "FILE")]
    train: Vec<PathBuf>,
    /// Text for choosing an epoch [default: 4% of the training lines]
    #[arg(long, num_args = 1.., value_name = "FILE")]
    dev: Vec<PathBuf>,
    #[command(flatten)]
    training: Training,
    /// Go on from a checkpoint, with its tokenizer: a folder, or hf:NAME [default: a new RoBERTa]
    #[arg(long, value_name = "MODEL", conflicts_with = "NewModel")]
    from: Option<ModelRef>,
    /// Passes over the text [default: 5]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// The peak learning rate [default: 0.0001]
    #[arg(long, value_name = "RATE")]
    learning_rate: Option<f32>,
    #[command(flatten)]
    trainer: TrainerOptions,
    #[command(flatten)]
    new: NewModel,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The sizes of a new model")]
struct NewModel {
    /// The most entries of its byte-level BPE tokenizer
    #[arg(long, value_name = "N", default_value_t = EncoderSizes::default().vocabulary)]
    vocabulary: usize,
    /// Its layers
    #[arg(long, value_name = "N", default_value_t = EncoderSizes::default().layers)]
    layers: usize,
    /// The width of each
    #[arg(long, value_name = "N", default_value_t = EncoderSizes::default().width)]
    width: usize,
    /// The heads of attention, which must divide the width
    #[arg(long, value_name = "N", default_value_t = EncoderSizes::default().heads)]
    heads: usize,
}

impl TrainEncoder {
    pub fn run(self) -> Result<()> {
        let Self { epochs, learning_rate, .. } = self;
        let mut request = TrainRequest {
            target: Target::Encoder,
            from: self.from.map(Into::into),
            options: TrainOptions { epochs, learning_rate, ..self.trainer.options() },
            ..TrainRequest::default()
        };
        if request.from.is_none() {
            let NewModel { vocabulary, layers, width, heads } = self.new;
            request.transformer.encoder_sizes =
                Some(EncoderSizes { vocabulary, layers, width, heads });
        }
        self.training.run(request, [&self.train, &self.dev], |data| {
            data.texts.extend(running_texts(data, Role::Train, &self.train)?);
            data.texts.extend(running_texts(data, Role::Dev, &self.dev)?);
            Ok(())
        })
    }
}
