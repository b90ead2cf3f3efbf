//! `ohun restore`.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf, is_separator};

use anyhow::{Context, Result, bail, ensure};
use ohun::text::{Error, TextWriter};
use ohun::{Fallbacks, Options, Pin, Restorer};
use ohun_document::Document;
use ohun_experiments::{BUILTIN, Kind};
use rayon::prelude::*;

use crate::diff::write_diff;
use crate::files::{self, Files};
use crate::inputs::{Documents, Input, format_parser, is_hopeless, settle};
use crate::language::Language;
use crate::language_models::LanguageModels;
use crate::options::{RestorerOptions, parse_confidence};
use crate::progress::say;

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
    #[command(flatten)]
    files: Files,
    /// What to write [default: text]
    #[arg(short, long, value_enum)]
    format: Option<Format>,
    /// Replace each file with its restored form
    #[arg(short, long, conflicts_with_all = ["output", "diff", "syllables"])]
    in_place: bool,
    /// Show what would change, as a unified diff
    #[arg(long, conflicts_with = "syllables")]
    diff: bool,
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
    documents: Documents,
    /// What the input is [default: what its name says, or else text]
    #[arg(long, value_name = "FORMAT", value_parser = format_parser())]
    input_format: Option<ohun_document::Format>,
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
            !as_json || !(self.in_place || self.diff),
            "--in-place and --diff do not write JSON"
        );
        let options =
            Options { min_confidence, no_case_endings, pausal, syllables, ..Options::default() };
        let restorer = self.restorer.apply(self.open()?, options)?;
        self.restore(&restorer, as_json)?;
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

    fn restore(&self, restorer: &Restorer, as_json: bool) -> Result<()> {
        let out = self.files.output();
        let inputs = self.documents.find(&self.files.inputs, self.input_format, out)?;
        let is_one_text = matches!(&inputs[..], [input] if input.is_plain());
        ensure!(self.pin.is_empty() || is_one_text, "--pin needs a single input of plain text");
        let job = Job { restorer, pins: &self.pin };
        let has_folder = self.files.inputs.iter().any(|path| path.is_dir());
        let is_folder = |out: &&Path| {
            has_folder || out.is_dir() || out.to_string_lossy().ends_with(is_separator)
        };

        if as_json {
            self.files
                .write(|mut out| settle(inputs.iter().map(|input| job.write_json(input, &mut out))))
        } else if self.diff {
            self.files
                .write(|mut out| settle(inputs.iter().map(|input| job.write_diff(input, &mut out))))
        } else if self.in_place {
            job.write_files(&inputs, None)
        } else if let Some(folder) = out.filter(is_folder) {
            ensure!(self.pin.is_empty(), "--pin needs -o to be a file");
            job.write_files(&inputs, Some(folder))
        } else {
            let has_word = inputs.iter().any(|input| input.format() == ohun_document::Format::Docx);
            if has_folder || has_word && inputs.len() > 1 {
                bail!("these files cannot be written as one; give --in-place, --diff or -o FOLDER");
            }
            let is_shown = out.is_none() && io::stdout().is_terminal();
            ensure!(!(has_word && is_shown), "a Word document needs -o FILE, --in-place or --diff");
            self.files.write(|out| {
                let mut out = TextWriter::new(out);
                settle(inputs.iter().map(|input| job.stream(input, &mut out)))
            })
        }
    }
}

struct Job<'a> {
    restorer: &'a Restorer,
    pins: &'a [Pin],
}

impl Job<'_> {
    /// Plain text needs no line to be held whole.
    fn stream(&self, input: &Input, out: &mut TextWriter<impl Write>) -> Result<()> {
        if input.is_plain() {
            return Ok(self.restorer.stream_text(input.text()?, out, self.pins)?);
        }
        self.rewrite(input.document()?, out).map(drop)
    }

    /// Says whether anything changed.
    fn rewrite(&self, document: Document<'_>, out: &mut TextWriter<impl Write>) -> Result<bool> {
        document.try_rewrite(out, |part| Ok(self.restorer.try_restore(part.text())?))
    }

    fn write_json(&self, input: &Input, out: &mut impl Write) -> Result<()> {
        input.read_prose(|text| Ok(self.restorer.stream_jsonl(text, out, self.pins)?))
    }

    /// A file that is not UTF-8, such as a Word document, is compared by its paragraphs.
    fn write_diff(&self, input: &Input, out: &mut impl Write) -> Result<()> {
        let (old, mut new) = (input.bytes()?, Vec::new());
        self.rewrite(input.document_of(&old[..])?, &mut TextWriter::new(&mut new))?;
        let shown = |bytes: Vec<u8>| -> Result<String> {
            String::from_utf8(bytes)
                .or_else(|other| Ok(input.document_of(other.as_bytes())?.into_text()?))
        };
        Ok(write_diff(&input.name(), &shown(old)?, &shown(new)?, out).map_err(Error::Write)?)
    }

    /// Writes each input to its own file: in `folder`, or else in its own place.
    fn write_files(&self, inputs: &[Input], folder: Option<&Path>) -> Result<()> {
        let (mut names, mut targets) = (BTreeSet::new(), Vec::new());
        for Input { path, relative, .. } in inputs {
            let path = path.as_ref().context("standard input has no name to be saved under")?;
            let target = folder.map_or_else(|| path.clone(), |folder| folder.join(relative));
            let is_free = folder.is_none() || names.insert(relative);
            ensure!(is_free, "two inputs would both be written to {}", target.display());
            targets.push(target);
        }
        let write = |(input, target): (&Input, &PathBuf)| {
            let document = input.document()?;
            let parent = target.parent().filter(|_| folder.is_some());
            parent
                .map_or(Ok(()), fs::create_dir_all)
                .with_context(|| files::cannot_write(target))?;
            files::replace(target, |out| {
                Ok(self.rewrite(document, &mut TextWriter::new(out))? || folder.is_some())
            })
        };
        let go_on = |pair| match write(pair) {
            Err(error) if is_hopeless(&error) => Err(error),
            result => Ok(result),
        };
        settle(inputs.par_iter().zip(&targets).map(go_on).collect::<Result<Vec<_>>>()?.into_iter())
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
