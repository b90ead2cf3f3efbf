//! `ohun restore`.

use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Result, ensure};
use ohun::{Fallbacks, FallibleRestorer, ModelRef, Options, Pin};
use ohun_calls::{Rewrite, for_part, read_paragraphs};
use ohun_jobs::LoadOptions;

use crate::inputs::{note_foreign_text, settle};
use crate::language::LanguageOption;
use crate::messages::say;
use crate::options::LexiconOption;
use crate::rewriting::Rewriting;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ohun restore --lang yor story.docx -o story-marked.docx
  ohun restore --lang ara --in-place subtitles/
  ohun restore --lang ibo --column text --diff posts.csv
  ohun restore --lang yor --model chat:llama3@http://localhost:11434/v1 story.txt")]
pub struct Restore {
    #[command(flatten)]
    language: LanguageOption,
    /// The model: a language, a file, a language model's folder, hf:NAME, or chat:NAME@URL for an
    /// endpoint, which the text is sent to
    #[arg(short, long, value_name = "MODEL", default_value_t)]
    model: ModelRef,
    #[command(flatten)]
    lexicon: LexiconOption,
    #[command(flatten)]
    options: Options,
    /// What to write [default: text]
    #[arg(short, long, value_enum)]
    format: Option<RestoreFormat>,
    /// Keep a span of plain text as it is typed, and fit its neighbours to it. Lines count from 1,
    /// and START and END are offsets as in the JSON. May be repeated
    #[arg(long, value_name = "LINE:START-END", value_parser = parse_pin)]
    #[arg(conflicts_with_all = ["in_place", "diff"])]
    pin: Vec<Pin>,
    #[command(flatten)]
    rewriting: Rewriting,
    #[command(flatten)]
    loading: LoadOptions,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum RestoreFormat {
    /// The input, with nothing changed but the marks of its running text
    Text,
    /// One JSON object for each line or paragraph, with each word's offsets, confidence and
    /// alternatives
    Jsonl,
}

impl Restore {
    pub fn run(self) -> Result<()> {
        let syllables = self.options.syllables;
        let as_json = self.format.map_or(syllables, |format| format == RestoreFormat::Jsonl);
        ensure!(as_json || !syllables, "--syllables needs --format jsonl");
        ensure!(
            !as_json || !(self.rewriting.in_place || self.rewriting.diff),
            "--in-place and --diff do not write JSON"
        );
        let restorer = self.language.loader_with(self.loading.clone()).restorer(&self.model)?;
        let restorer = self.lexicon.apply(restorer, self.options)?;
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

    fn resources(&self) -> impl Iterator<Item = &Path> {
        let named = [self.model.path(), self.lexicon.lexicon.as_deref(), self.language.file()];
        named.into_iter().flatten().chain(self.loading.files())
    }

    fn write_json(&self, restorer: &FallibleRestorer) -> Result<()> {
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
                note_foreign_text(restorer, input, |restorer| {
                    Ok(read_paragraphs(document, input.file(), |text, label, part| {
                        let restorer =
                            part.map_or(restorer.clone(), |part| for_part(restorer, part));
                        Ok(restorer.stream_labelled_jsonl(text, &mut out, &self.pin, label)?)
                    })?)
                })
            }))
        })
    }
}

fn parse_pin(text: &str) -> Result<Pin, &'static str> {
    let parse = || {
        let (line, span) = text.split_once(':')?;
        let (start, end) = span.split_once('-')?;
        let line = line.parse::<NonZeroUsize>().ok()?;
        let span = start.parse().ok()?..end.parse().ok()?;
        (span.start < span.end).then(|| Pin::in_line(line.get() - 1, span))
    };
    parse().ok_or("expected LINE:START-END with START below END, such as 1:0-3")
}
