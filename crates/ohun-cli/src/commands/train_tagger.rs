//! `ohun train tagger`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use ohun::Model;
use ohun::text::{Task, read_lines};
use ohun::train::{self, Checkpoints, CompactSettings, Corpus, Role, TaggedCorpus, TaggerSettings};
use ohun_corpus::Format;
use ohun_transformer::{Settings, Tuning, fine_tune};

use crate::encoders::Encoders;
use crate::files::{self, Overwrite};
use crate::language::Language;
use crate::options::{DeviceOption, TaggedFiles, TaskName};
use crate::progress::{Meter, say};
use crate::training::{CheckpointOption, Training};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ohun train tagger --from yor --train train.conll --dev dev.conll --out my.ohun
  ohun train tagger --lang yor --encoder hf:FacebookAI/xlm-roberta-base --train train.conll --out my-xlmr")]
pub struct Tagger {
    #[command(flatten)]
    language: Language,
    /// Tagged files: CoNLL, CoNLL-U, JSON Lines or Parquet. Their tags say which tasks to learn
    #[arg(long, required = true, num_args = 1.., value_name = "FILE")]
    train: Vec<PathBuf>,
    /// Tagged files for choosing an epoch [default: 4% of the training sentences]
    #[arg(long, num_args = 1.., value_name = "FILE")]
    dev: Vec<PathBuf>,
    /// The model file to write or, with --encoder, the folder
    #[arg(short, long, value_name = "PATH")]
    out: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
    /// Learn only this task
    #[arg(long, value_enum)]
    task: Option<TaskName>,
    /// Start from a built-in model, such as yor, or from a model file, and keep its other tasks
    #[arg(long, value_name = "MODEL")]
    from: Option<String>,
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
    /// Decides the starting weights and the order of the text
    #[arg(long, value_name = "N", default_value_t = TaggerSettings::default().seed)]
    seed: u64,
    #[command(flatten)]
    device: DeviceOption,
    #[command(flatten)]
    checkpoints: CheckpointOption,
    #[command(flatten)]
    tagged: TaggedFiles,
    #[command(flatten, next_help_heading = "Options of --encoder")]
    encoders: Encoders,
    #[command(flatten)]
    training: Training,
}

impl Tagger {
    pub fn run(self) -> Result<()> {
        self.device.get().check()?;
        if self.encoders.sources().is_empty() { self.train_compact() } else { self.fine_tune() }
    }

    fn fine_tune(&self) -> Result<()> {
        let mut tuning = Tuning { mixed: !self.no_mixed, ..self.encoders.tuning() };
        tuning.settings = self.training.settings(Settings {
            epochs: self.epochs.unwrap_or(tuning.settings.epochs),
            learning_rate: self.learning_rate.unwrap_or(tuning.settings.learning_rate),
            seed: self.seed,
            device: self.device.get(),
            ..tuning.settings
        });
        let (corpus, encoders) = (self.corpus(None)?, self.encoders.sources());
        Ok(self.training.run(&self.out, self.overwrite, self.checkpoints, |out, report| {
            fine_tune(&corpus, &encoders, tuning, out, report)
        })?)
    }

    fn train_compact(&self) -> Result<()> {
        ensure!(
            self.encoders == Encoders::default() && self.training == Training::default(),
            "an option was given that needs --encoder; --help lists them"
        );
        let (seed, device, usual) = (self.seed, self.device.get(), TaggerSettings::default());
        let settings = TaggerSettings {
            epochs: self.epochs,
            learning_rate: self.learning_rate.unwrap_or(usual.learning_rate),
            mixed: !self.no_mixed,
            seed,
            device,
            ..usual
        };
        settings.check()?;
        let texts = [&self.train, &self.dev, &self.pretrain, &self.hints].into_iter().flatten();
        let rule =
            self.overwrite.rule().reading(texts).reading(&self.from).reading(self.language.file());
        rule.check_model(&self.out)?;
        let mut model = self.from.as_deref().map(|name| self.language.base(name)).transpose()?;
        let corpus = self.corpus(model.as_ref())?;

        let mut used = Vec::new();
        let mut stage = |name: &str| {
            say(format!("training {name}"));
            let usual = Checkpoints::beside(&self.out.with_added_extension(name));
            used.push(Checkpoints { every: self.checkpoints.every(usual.every), ..usual });
            (used[used.len() - 1].clone(), Meter::new())
        };
        if !self.pretrain.is_empty() {
            let mut marked = Corpus::new(corpus.orthography().clone());
            for path in &self.pretrain {
                marked.add(files::source(path, Role::Train), &read_lines(path)?)?;
            }
            let ((checkpoints, mut meter), settings) =
                (stage("restore"), CompactSettings { seed, device, ..Default::default() });
            model =
                Some(train::train_compact(&marked, settings, Some(&checkpoints), &mut |event| {
                    meter.show(event)
                })?);
        }
        for task in corpus.tasks()? {
            let (checkpoints, mut meter) = stage(&task.to_string());
            let mut report = |event| meter.show(event);
            model = Some(train::train_tagger(
                &corpus,
                task,
                model.as_ref(),
                settings,
                Some(&checkpoints),
                &mut report,
            )?);
        }
        rule.check_model(&self.out)?;
        model.iter().try_for_each(|model| model.save(&self.out))?;
        Ok(used.iter().try_for_each(Checkpoints::remove)?)
    }

    fn corpus(&self, base: Option<&Model>) -> Result<TaggedCorpus> {
        let orthography = match base {
            Some(base) => base.orthography().clone(),
            None => self.language.orthography_or_generic()?,
        };
        let mut corpus = TaggedCorpus::new(orthography);
        let only = self.task.map(Task::from);
        for (role, paths) in [
            (Role::Train, &self.train),
            (Role::Dev, &self.dev),
            (Role::Hints, &self.hints),
            (Role::Hints, &self.pretrain),
        ] {
            for path in paths {
                if role == Role::Hints && Format::of(path)? == Format::Text {
                    corpus.add_text(files::source(path, role), read_lines(path)?);
                    continue;
                }
                let texts = self.tagged.open(path)?.texts.into_iter();
                for text in texts
                    .filter(|text| role == Role::Hints || only.is_none_or(|only| only == text.task))
                {
                    corpus.add(files::source(path, role), text.task, text.sentences)?;
                }
            }
        }
        Ok(corpus)
    }
}
