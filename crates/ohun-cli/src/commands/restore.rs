//! `ohun restore`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ohun::{Fallbacks, Options, Pin, Restorer};
use ohun_calls::{Rewrite, read_paragraphs};
use ohun_experiments::{BUILTIN, Kind};

use crate::inputs::settle;
use crate::language::Language;
use crate::language_models::LanguageModels;
use crate::options::{RestorerOptions, parse_confidence};
use crate::progress::say;
use crate::rewriting::Rewriting;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ohun restore --lang yor story.docx -o story-marked.docx
  ohun restore --lang ara --in-place subtitles/
  ohun restore --lang ibo --column text --diff posts.csv
  ohun restore --lang yor --model chat:llama3@http://localhost:11434/v1 story.txt")]
pub struct Restore {
    #[command(flatten)]
    language: Language,
    /// A model to use instead of the language's built-in one: a file, a language model's folder,
    /// hf:NAME, or chat:NAME@URL for an endpoint, which the text is sent to
    #[arg(short, long, value_name = "MODEL", default_value = BUILTIN, hide_default_value = true)]
    model: PathBuf,
    #[command(flatten)]
    restorer: RestorerOptions,
    /// What to write [default: text]
    #[arg(short, long, value_enum)]
    format: Option<Format>,
    /// Leave a word as it is typed unless some spelling has this probability
    #[arg(long, value_name = "P", default_value_t = 0.0, value_parser = parse_confidence)]
    min_confidence: f32,
    /// Keep a span of plain text as it is typed, and fit its neighbours to it. Lines count from 1,
    /// and START and END are offsets as in the JSON. May be repeated
    #[arg(long, value_name = "LINE:START-END", value_parser = parse_pin)]
    #[arg(conflicts_with_all = ["in_place", "diff"])]
    pin: Vec<Pin>,
    /// Arabic: leave the last letter of each word without a vowel
    #[arg(long)]
    no_case_endings: bool,
    /// Arabic: give a word before a stop the form that it is spoken in there
    #[arg(long)]
    pausal: bool,
    /// Yorùbá: write JSON Lines that also have each word's syllables and their tones
    #[arg(long)]
    syllables: bool,
    #[command(flatten)]
    rewriting: Rewriting,
    #[command(flatten)]
    language_models: LanguageModels,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// The input, with nothing changed but the marks of its running text
    Text,
    /// One JSON object for each line or paragraph, with each word's offsets, confidence and
    /// alternatives
    Jsonl,
}

impl Restore {
    pub fn run(self) -> Result<()> {
        let Self { min_confidence, no_case_endings, pausal, syllables, .. } = self;
        let as_json = self.format.map_or(syllables, |format| format == Format::Jsonl);
        ensure!(as_json || !syllables, "--syllables needs --format jsonl");
        ensure!(
            !as_json || !(self.rewriting.in_place || self.rewriting.diff),
            "--in-place and --diff do not write JSON"
        );
        let options =
            Options { min_confidence, no_case_endings, pausal, syllables, ..Options::default() };
        let restorer = self.restorer.apply(self.open()?, options)?;
        if as_json {
            self.write_json(&restorer)?;
        } else {
            self.rewriting.run(Rewrite::Restore(&restorer, &self.pin), self.resources())?;
        }
        if let Fallbacks { asked: asked @ 1.., fallen } = restorer.fallbacks() {
            say(format!(
                "{fallen} of {asked} words were changed or dropped by the language model, and got their marks from the fallback model"
            ));
        }
        Ok(())
    }

    fn open(&self) -> Result<Restorer> {
        let opening = self.language_models.opening(&self.language)?;
        ensure!(
            Kind::of(&self.model) != Kind::File
                || self.language_models == LanguageModels::default(),
            "an option was given that needs a language model as --model; --help lists them"
        );
        Ok(opening.open(&self.model, false)?.1.restorer()?)
    }

    fn resources(&self) -> impl Iterator<Item = &Path> {
        let named = [Some(&*self.model), self.restorer.lexicon.as_deref(), self.language.file()];
        named.into_iter().flatten().chain(self.language_models.files())
    }

    fn write_json(&self, restorer: &Restorer) -> Result<()> {
        let (inputs, rule) =
            self.rewriting.open(Rewrite::Restore(restorer, &[]), self.resources())?;
        self.rewriting.files.write_results(&rule, |mut out| {
            settle(inputs.iter().map(|input| {
                let document = input.document()?;
                let is_one_text = inputs.len() == 1 && document.is_plain();
                ensure!(
                    self.pin.is_empty() || is_one_text,
                    "--pin needs a single input of plain text"
                );
                Ok(read_paragraphs(document, input.file(), |text, label| {
                    Ok(restorer.stream_labelled_jsonl(text, &mut out, &self.pin, label)?)
                })?)
            }))
        })
    }
}

fn parse_pin(text: &str) -> Result<Pin, &'static str> {
    let parse = || {
        let (line, span) = text.split_once(':')?;
        let (start, end) = span.split_once('-')?;
        let (line, span) =
            (line.parse::<NonZeroUsize>().ok()?, start.parse().ok()?..end.parse().ok()?);
        (span.start < span.end).then(|| Pin::in_line(line.get() - 1, span))
    };
    parse().ok_or("expected LINE:START-END with START below END, such as 1:0-3")
}
