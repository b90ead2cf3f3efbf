//! `ohun train tagger`.

use std::path::PathBuf;

use anyhow::Result;
use ohun::Model;
use ohun::text::{Task, read_lines};
use ohun::train::{self, Checkpoints, CompactSettings, Corpus, Role, TaggedCorpus, TaggerSettings};
use ohun_corpus::Format;

use crate::files;
use crate::language::Language;
use crate::options::{TaggedFiles, TaskName};
use crate::progress::{Meter, say};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  ohun train tagger --from yor --train train.conll --dev dev.conll --out my.ohun"
)]
pub struct Tagger {
    #[command(flatten)]
    language: Language,
    /// Tagged files: CoNLL, CoNLL-U, JSON Lines or Parquet. Their tags say which tasks to learn
    #[arg(long, required = true, num_args = 1.., value_name = "FILE")]
    train: Vec<PathBuf>,
    /// Tagged files for choosing an epoch [default: 4% of the training sentences]
    #[arg(long, num_args = 1.., value_name = "FILE")]
    dev: Vec<PathBuf>,
    /// The model file to write
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,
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
    /// Passes over the text [default: from 6 for a large corpus to 60 for a small one]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// The peak learning rate
    #[arg(long, value_name = "RATE", default_value_t = TaggerSettings::default().learning_rate)]
    learning_rate: f32,
    /// Decides the starting weights and the order of the text
    #[arg(long, value_name = "N", default_value_t = TaggerSettings::default().seed)]
    seed: u64,
    #[command(flatten)]
    tagged: TaggedFiles,
}

impl Tagger {
    pub fn run(self) -> Result<()> {
        let Self { epochs, learning_rate, seed, .. } = self;
        let settings = TaggerSettings {
            epochs,
            learning_rate,
            seed,
            mixed: !self.no_mixed,
            ..Default::default()
        };
        settings.check()?;
        files::check_output(
            &self.out,
            [&self.train, &self.dev, &self.pretrain, &self.hints].into_iter().flatten(),
        )?;
        let mut model = self.from.as_deref().map(|name| self.language.base(name)).transpose()?;
        let corpus = self.corpus(model.as_ref())?;

        let mut used = Vec::new();
        let mut stage = |name: &str| {
            say(format!("training {name}"));
            used.push(Checkpoints::beside(&self.out.with_added_extension(name)));
            (used[used.len() - 1].clone(), Meter::new())
        };
        if !self.pretrain.is_empty() {
            let mut marked = Corpus::new(corpus.orthography().clone());
            for path in &self.pretrain {
                marked.add(files::source(path, Role::Train), &read_lines(path)?)?;
            }
            let ((checkpoints, mut meter), settings) =
                (stage("restore"), CompactSettings { seed, ..Default::default() });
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
