//! `ohun train tagger`.

use std::path::PathBuf;

use anyhow::Result;
use ohun::ModelRef;
use ohun::text::Task;
use ohun::train::Role;
use ohun_corpus::{Content, CorpusReader};
use ohun_jobs::train::{Target, TrainOptions, TrainRequest, TrainingData};

use crate::messages::say;
use crate::options::{TaggedFiles, TaskName};
use crate::training::{TrainerOptions, Training, running_texts, text};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ohun train tagger --from yor --train train.conll --dev dev.conll --out my.ohun
  ohun train tagger --lang yor --encoder hf:FacebookAI/xlm-roberta-base --train train.conll --out my-xlmr")]
pub struct TrainTagger {
    /// Tagged files: CoNLL, CoNLL-U, JSON Lines or Parquet. Their tags say which tasks to learn
    #[arg(long, required = true, num_args = 1.., value_name = "FILE")]
    train: Vec<PathBuf>,
    /// Tagged files for choosing an epoch [default: 4% of the training sentences]
    #[arg(long, num_args = 1.., value_name = "FILE")]
    dev: Vec<PathBuf>,
    #[command(flatten)]
    training: Training,
    /// Learn only this task
    #[arg(long, value_enum)]
    task: Option<TaskName>,
    /// Start from a model, and keep its other tasks: a language, such as yor, or a file
    #[arg(long, value_name = "MODEL")]
    from: Option<ModelRef>,
    /// First train a restorer on this marked text, and start from that
    #[arg(long, num_args = 1.., value_name = "FILE", conflicts_with = "from")]
    pretrain: Vec<PathBuf>,
    /// Running text, or entity-tagged text in any language, that shows which words are names
    #[arg(long, num_args = 1.., value_name = "FILE")]
    hints: Vec<PathBuf>,
    /// Train only on the text as it is, and not also on its stripped form
    #[arg(long)]
    no_mixed: bool,
    /// Passes over the text [default: from 6 for a large corpus to 60 for a small one; 5 with
    /// --encoder]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// The peak learning rate [default: 0.003; 0.00005 with --encoder; 0.0002 with --lora]
    #[arg(long, value_name = "RATE")]
    learning_rate: Option<f32>,
    #[command(flatten)]
    tagged: TaggedFiles,
    #[cfg(feature = "transformers")]
    #[command(flatten, next_help_heading = "Options of --encoder")]
    encoders: EncoderOptions,
    #[command(flatten, next_help_heading = "Options of --encoder")]
    trainer: TrainerOptions,
}

#[cfg(feature = "transformers")]
#[derive(clap::Args)]
#[command(mut_group("LoraOptions", |group| group.requires("lora")))]
struct EncoderOptions {
    /// Fine-tune a transformer: a folder, or hf:NAME. Given twice, the two read side by side
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["pretrain", "hints"])]
    encoder: Vec<ModelRef>,
    /// Give words to the tokenizer as they were typed, and do not first give marks one encoding
    #[arg(long)]
    as_typed: bool,
    /// Train only a LoRA adapter and the head
    #[arg(long)]
    lora: bool,
    #[command(flatten)]
    shape: ohun_jobs::train::LoraOptions,
    /// How the vectors that two encoders give a word become one [default: product]
    #[arg(long, value_enum)]
    merge: Option<ohun_transformer::Merge>,
    /// How the losses of NER and POS add up: sum, dynamic, or two weights such as 0.5,0.5
    /// [default: sum]
    #[arg(long, value_name = "WEIGHTS")]
    loss: Option<ohun_jobs::train::Loss>,
}

impl TrainTagger {
    pub fn run(self) -> Result<()> {
        let Self { epochs, learning_rate, .. } = self;
        let mixed = self.no_mixed.then_some(false);
        let request = TrainRequest {
            target: Target::Tagger,
            from: self.from.clone().map(Into::into),
            options: TrainOptions { epochs, learning_rate, mixed, ..self.trainer.options() },
            #[cfg(feature = "transformers")]
            transformer: ohun_jobs::train::TransformerRequest {
                encoders: self.encoders.encoder.clone(),
                as_typed: self.encoders.as_typed,
                lora: self.encoders.lora.then_some(self.encoders.shape),
                merge: self.encoders.merge,
                loss: self.encoders.loss,
                ..Default::default()
            },
            ..TrainRequest::default()
        };
        let files = [&self.train, &self.dev, &self.pretrain, &self.hints];
        self.training.run(request, files, |data| self.read(data))
    }

    fn read(&self, data: &mut TrainingData) -> Result<()> {
        data.task = self.task.map(Task::from);
        data.pretraining = running_texts(data, Role::Train, &self.pretrain)?;
        for (role, paths) in [(Role::Train, &self.train), (Role::Dev, &self.dev)] {
            for path in paths {
                data.texts.push(text(path, role, Content::Tagged(self.tagged.open(path)?.texts)));
            }
        }
        let reader =
            CorpusReader { labels: &self.tagged.labels, ..CorpusReader::new(&data.orthography) };
        for path in &self.hints {
            let (content, skipped) = reader.content(path)?;
            skipped.iter().for_each(say);
            data.texts.push(text(path, Role::Hints, content));
        }
        Ok(())
    }
}
