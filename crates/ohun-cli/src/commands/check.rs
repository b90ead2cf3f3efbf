//! `ohun check`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use ohun::text::Error;
use ohun::{FallibleRestorer, Finding, ModelRef, Options};
use ohun_calls::{Fixed, Fixing, LocatedFinding, check_document, fix_document};
use ohun_document::{Document, Location};
use ohun_store::WriteRule;
use serde::Serialize;

use crate::files::OutputFile;
use crate::inputs::{Documents, Input, note_foreign_text, settle};
use crate::language::LanguageOption;
use crate::messages::say;
use crate::options::{LexiconOption, parse_confidence};
use crate::{FINDINGS, files};

#[derive(clap::Args)]
#[command(after_help = "The exit code is 0 with no findings, 1 with findings and 2 on failure.

Example:
  ohun check --lang yor --lexicon house.txt story.docx")]
pub struct Check {
    #[command(flatten)]
    language: LanguageOption,
    /// The model: a language, or a file
    #[arg(short, long, value_name = "MODEL", default_value_t)]
    model: ModelRef,
    #[command(flatten)]
    lexicon: LexiconOption,
    /// Judge the dots, and any other marks that are not tones, and not the tones
    #[arg(long)]
    dots_only: bool,
    /// Marked documents, or folders of them [default: standard input]
    #[arg(value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// How to list the findings
    #[arg(short, long, value_enum, default_value_t)]
    format: FindingsFormat,
    /// Add the marks that are surely missing, list each change on standard error, and list what
    /// remains. Standard input is written to standard output, and its list to standard error
    #[arg(long)]
    fix: bool,
    /// Let --fix also replace marks that were typed
    #[arg(long, requires = "fix")]
    replace_marks: bool,
    /// The probability that a suggestion needs in order to be applied
    #[arg(long, value_name = "P", default_value_t = 0.9, value_parser = parse_confidence, requires = "fix")]
    min_confidence: f32,
    #[command(flatten)]
    documents: Documents,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum FindingsFormat {
    /// FILE:LINE:COLUMN, the kind of fault, the word and the suggestions
    #[default]
    Text,
    /// One JSON object for each finding
    Jsonl,
}

#[derive(Serialize)]
struct FileFinding<'a> {
    file: &'a str,
    #[serde(flatten)]
    found: &'a LocatedFinding,
}

impl Check {
    pub fn run(self) -> Result<u8> {
        let restorer = self.language.loader().checker(&self.model)?;
        let options = Options { dots_only: self.dots_only, ..Options::default() };
        let restorer = self.lexicon.apply(restorer, options)?;
        let resources = [self.model.path(), self.lexicon.lexicon.as_deref(), self.language.file()];
        let rule = WriteRule::default().reading(resources.into_iter().flatten());
        let language = ohun_document::Language::any_of(restorer.orthographies());
        let inputs = self.documents.find(&self.inputs, language, &rule, None)?;
        let rule = rule.rewriting(inputs.iter().map(Input::stored_at));
        let mut findings = 0;
        files::print(&rule, |out| {
            settle(inputs.iter().map(|input| {
                findings += if self.fix {
                    self.fix(&restorer, input, &rule, out)?
                } else {
                    note_foreign_text(&restorer, input, |restorer| {
                        self.list(restorer, &input.name, input.document()?, out)
                    })?
                };
                Ok(())
            }))
        })?;
        Ok(if findings == 0 { 0 } else { FINDINGS })
    }

    /// Gives the number of findings.
    fn list(
        &self,
        restorer: &FallibleRestorer,
        file: &str,
        document: Document<'_>,
        out: &mut dyn Write,
    ) -> Result<usize> {
        let mut count = 0;
        let mut write = |findings: &[LocatedFinding]| {
            for found in findings {
                match self.format {
                    FindingsFormat::Text => {
                        write!(out, "{}", FileFinding { file, found }.to_text())?
                    }
                    FindingsFormat::Jsonl => {
                        serde_json::to_writer(&mut *out, &FileFinding { file, found })?
                    }
                }
                writeln!(out)?;
            }
            out.flush()
        };
        check_document(restorer, document, |findings| {
            count += findings.len();
            Ok(write(&findings).map_err(Error::Write)?)
        })?;
        Ok(count)
    }

    /// Gives the number of findings that remain. Their places are those of the fixed text.
    fn fix(
        &self,
        restorer: &FallibleRestorer,
        input: &Input,
        rule: &WriteRule,
        out: &mut dyn Write,
    ) -> Result<usize> {
        let target = input
            .path
            .as_deref()
            .map(|path| OutputFile::new(path, rule, Some(input)))
            .transpose()?;
        let fixing =
            Fixing { min_confidence: self.min_confidence, replace_marks: self.replace_marks };
        let Fixed { bytes, applied } = fix_document(restorer, input.document()?, fixing)?;
        let list = match target {
            Some(_) if applied.is_empty() => out,
            Some(target) => {
                target.write(|file| Ok(file.write_all(&bytes).map(|()| true)?))?;
                out
            }
            None => {
                out.write_all(&bytes).map_err(Error::Write)?;
                &mut io::stderr()
            }
        };
        for LocatedFinding { location: Location { line, column }, finding, .. } in &applied {
            let spelling = &finding.suggestions[0].output;
            say(format!("{}:{line}:{column}: fixed: {} → {spelling}", input.name, finding.word));
        }
        self.list(restorer, &input.name, input.rewritten(&bytes)?, list)
    }
}

impl FileFinding<'_> {
    fn to_text(&self) -> String {
        let Location { line, column } = self.found.location;
        let Finding { kind, word, suggestions, .. } = &self.found.finding;
        let first_three = suggestions.iter().zip([" → ", ", ", ", "]);
        let suggestions: String = first_three
            .map(|(suggestion, joint)| {
                format!("{joint}{} ({:.2})", suggestion.output, suggestion.confidence)
            })
            .collect();
        format!("{}:{line}:{column}: {kind}: {word}{suggestions}", self.file)
    }
}
