//! `ohun train restorer`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use ohun::Model;
use ohun::train::{self, Checkpoints, CompactSettings, Corpus, NgramSettings, Role};
use ohun_transformer::{Lessons, Lora, Settings, Source, tune_restorer};

use crate::adapter::AdapterShape;
use crate::files::{self, Overwrite};
use crate::language::Language;
use crate::options::{DeviceOption, PrecisionOption};
use crate::progress::Meter;
use crate::training::{CheckpointOption, Training};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ohun train restorer --lang yor --train news.txt books.txt --out my.ohun
  ohun train restorer --from yor --train corrected.txt --out house.ohun
  ohun train restorer --lang yor --decoder hf:HuggingFaceTB/SmolLM2-135M-Instruct \\
    --train news.txt --out my-adapter")]
pub struct Restorer {
    #[command(flatten)]
    language: Language,
    /// Fully marked text, with a sentence or a paragraph on each line
    #[arg(long, required = true, num_args = 1.., value_name = "FILE")]
    train: Vec<PathBuf>,
    /// Marked text for choosing among models [default: 4% of the training lines]
    #[arg(long, num_args = 1.., value_name = "FILE")]
    dev: Vec<PathBuf>,
    /// Text in other languages, which the model learns to leave alone
    #[arg(long, num_args = 1.., value_name = "FILE")]
    foreign: Vec<PathBuf>,
    /// The model file to write or, with --decoder, the folder
    #[arg(short, long, value_name = "PATH")]
    out: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
    /// Adapt a built-in model, such as yor, or a model file to the text, and keep its taggers
    #[arg(long, value_name = "MODEL", conflicts_with = "engine")]
    from: Option<String>,
    /// The kind of model
    #[arg(long, value_enum, default_value_t)]
    engine: Engine,
    /// Decides the network's starting weights and the order of the text [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    compact: CompactOptions,
    #[command(flatten)]
    ngram: NgramOptions,
    #[command(flatten, next_help_heading = "Options of --decoder")]
    decoder: DecoderOptions,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Engine {
    /// A small neural network: the most accurate
    #[default]
    Compact,
    /// N-gram counts: trained in seconds, and the fastest
    Ngram,
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Options of --engine compact and of --decoder")]
struct CompactOptions {
    /// Passes over the text [default: 8, and up to 100 for a small corpus; 4 with --from; 3 with
    /// --decoder]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// The peak learning rate [default: 0.004; 0.0002 with --from or --decoder]
    #[arg(long, value_name = "RATE")]
    learning_rate: Option<f32>,
    #[command(flatten)]
    checkpoints: CheckpointOption,
    #[command(flatten)]
    device: DeviceOption,
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Options of --engine ngram")]
struct NgramOptions {
    /// The longest n-gram, from 1 to 8 [default: 3 words or 7 letters]
    #[arg(long, value_name = "N")]
    order: Option<usize>,
    /// How unseen n-grams get their probability [default: interpolation]
    #[arg(long, value_parser = ["interpolation", "kneser-ney"])]
    smoothing: Option<String>,
    /// What an n-gram is a run of [default: word]
    #[arg(long, value_parser = ["word", "letter"])]
    unit: Option<String>,
}

#[derive(clap::Args, Default, PartialEq)]
struct DecoderOptions {
    /// Train a LoRA adapter for a language model: a folder, or hf:NAME
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["from", "engine", "foreign", "NgramOptions"])]
    decoder: Option<PathBuf>,
    /// What to ask it. {text} in it stands for the text, which otherwise goes on the next line
    /// [default: the usual request for diacritics]
    #[arg(long, value_name = "TEXT")]
    prompt: Option<String>,
    #[command(flatten)]
    precision: PrecisionOption,
    #[command(flatten)]
    shape: AdapterShape,
    #[command(flatten)]
    training: Training,
}

impl Restorer {
    pub fn run(self) -> Result<()> {
        if let Some(decoder) = &self.decoder.decoder {
            return self.tune(&Source::new(decoder));
        }
        ensure!(
            self.decoder == DecoderOptions::default(),
            "an option was given that needs --decoder; --help lists them"
        );
        match self.engine {
            Engine::Compact => self.train_compact(),
            Engine::Ngram => self.train_ngram(),
        }
    }

    fn tune(&self, source: &Source) -> Result<()> {
        let (DecoderOptions { prompt, precision, shape, training, .. }, usual) =
            (&self.decoder, Settings::for_language_model());
        let settings = training.settings(Settings {
            epochs: self.compact.epochs.unwrap_or(usual.epochs),
            learning_rate: self.compact.learning_rate.unwrap_or(usual.learning_rate),
            seed: self.seed.unwrap_or(usual.seed),
            device: self.compact.device.get(),
            ..usual
        });
        let orthography = self.language.orthography()?;
        let lessons = Lessons {
            training: files::lines(&self.train, &orthography)?,
            dev: files::lines(&self.dev, &orthography)?,
            orthography,
            instruction: prompt.clone(),
        };
        let adapter = (shape.lora(Lora::for_language_model()), precision.get());
        Ok(training.run(&self.out, self.overwrite, self.compact.checkpoints, |out, report| {
            tune_restorer(lessons, source, adapter, settings, out, report)
        })?)
    }

    fn train_compact(&self) -> Result<()> {
        ensure!(
            self.ngram == NgramOptions::default(),
            "--order, --smoothing and --unit need --engine ngram"
        );
        let CompactOptions { epochs, learning_rate, device, .. } = self.compact;
        let base = self.from.as_deref().map(|name| self.language.base(name)).transpose()?;
        let usual = if base.is_some() {
            CompactSettings::for_adapting()
        } else {
            CompactSettings::default()
        };
        let settings = CompactSettings {
            epochs,
            seed: self.seed.unwrap_or(usual.seed),
            learning_rate: learning_rate.unwrap_or(usual.learning_rate),
            device: device.get(),
            ..usual
        };
        let mut checkpoints = Checkpoints::beside(&self.out);
        checkpoints.every = self.compact.checkpoints.every(checkpoints.every);

        let (corpus, mut meter) = (self.corpus(base.as_ref())?, Meter::new());
        let mut report = |event| meter.show(event);
        let model = match &base {
            Some(base) => {
                train::adapt_compact(base, &corpus, settings, Some(&checkpoints), &mut report)
            }
            None => train::train_compact(&corpus, settings, Some(&checkpoints), &mut report),
        };
        self.save(&model?)?;
        Ok(checkpoints.remove()?)
    }

    fn train_ngram(&self) -> Result<()> {
        ensure!(
            self.compact == CompactOptions::default(),
            "--epochs, --learning-rate, --checkpoint-every and --device need --engine compact"
        );
        let NgramOptions { order, smoothing, unit } = &self.ngram;
        let settings = NgramSettings {
            order: *order,
            smoothing: match smoothing.as_deref() {
                Some("kneser-ney") => train::Smoothing::KneserNey,
                _ => train::Smoothing::Interpolation,
            },
            unit: if unit.as_deref() == Some("letter") {
                train::Unit::Letter
            } else {
                train::Unit::Word
            },
        };
        self.save(&train::train_ngram(&self.corpus(None)?, settings)?)
    }

    fn check_out(&self) -> Result<()> {
        let rule = self
            .overwrite
            .rule()
            .reading([&self.train, &self.dev, &self.foreign].into_iter().flatten());
        Ok(rule.reading(&self.from).reading(self.language.file()).check_model(&self.out)?)
    }

    fn save(&self, model: &Model) -> Result<()> {
        self.check_out()?;
        Ok(model.save(&self.out)?)
    }

    fn corpus(&self, base: Option<&Model>) -> Result<Corpus> {
        let mut corpus = Corpus::new(match base {
            Some(base) => base.orthography().clone(),
            None => self.language.orthography()?,
        });
        let texts =
            [(Role::Train, &self.train), (Role::Foreign, &self.foreign), (Role::Dev, &self.dev)];
        self.check_out()?;
        for (role, paths) in texts {
            for path in paths {
                let lines = files::lines(std::slice::from_ref(path), corpus.orthography())?;
                corpus.add(files::source(path, role), &lines)?;
            }
        }
        Ok(corpus)
    }
}
