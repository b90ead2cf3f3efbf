//! `ohun check`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use ohun::text::{Error, TextWriter};
use ohun::{Finding, Options, Restorer};
use ohun_document::{Document, Place};
use serde::Serialize;

use crate::inputs::{Documents, Input, format_parser, settle};
use crate::language::Language;
use crate::options::{RestorerOptions, parse_confidence};
use crate::progress::say;
use crate::{FINDINGS, files};

#[derive(clap::Args)]
#[command(after_help = "The exit code is 0 with no findings, 1 with findings and 2 on failure.

Example:
  ohun check --lang yor --lexicon house.txt story.docx")]
pub struct Check {
    #[command(flatten)]
    language: Language,
    /// A model file to use instead of the language's built-in model
    #[arg(short, long, value_name = "FILE")]
    model: Option<PathBuf>,
    #[command(flatten)]
    restorer: RestorerOptions,
    /// Marked documents, or folders of them [default: standard input]
    #[arg(value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// How to list the findings
    #[arg(short, long, value_enum, default_value_t)]
    format: Format,
    /// Apply the confident suggestions to the files, and list what remains. Standard input is
    /// written to standard output, and its list to standard error
    #[arg(long)]
    fix: bool,
    /// The probability that a suggestion needs in order to be applied
    #[arg(long, value_name = "P", default_value_t = 0.9, value_parser = parse_confidence, requires = "fix")]
    min_confidence: f32,
    #[command(flatten)]
    documents: Documents,
    /// What the input is [default: what its name says, or else text]
    #[arg(long, value_name = "FORMAT", value_parser = format_parser())]
    input_format: Option<ohun_document::Format>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// FILE:LINE:COLUMN, the kind of fault, the word and the suggestions
    #[default]
    Text,
    /// One JSON object for each finding
    Jsonl,
}

#[derive(Serialize)]
struct Row<'a> {
    file: &'a str,
    line: usize,
    column: usize,
    #[serde(flatten)]
    finding: &'a Finding,
}

impl Check {
    pub fn run(self) -> Result<u8> {
        let restorer = Restorer::new(&self.language.model(self.model.as_deref())?)?;
        let restorer = self.restorer.apply(restorer, Options::default())?;
        let inputs = self.documents.find(&self.inputs, self.input_format, None)?;
        let mut findings = 0;
        files::print(|out| {
            settle(inputs.iter().map(|input| {
                findings += if self.fix {
                    self.fix(&restorer, input, out)?
                } else {
                    self.list(&restorer, &input.name(), input.document()?, out)?
                };
                Ok(())
            }))
        })?;
        Ok(if findings == 0 { 0 } else { FINDINGS })
    }

    /// Gives the number of findings.
    fn list(
        &self,
        restorer: &Restorer,
        file: &str,
        mut document: Document<'_>,
        out: &mut dyn Write,
    ) -> Result<usize> {
        let mut count = 0;
        while let Some(part) = document.next_part()? {
            let findings = restorer.check(part.text());
            let places = part.places(findings.iter().map(|finding| finding.bytes.start));
            for (finding, Place { line, column }) in findings.iter().zip(places) {
                let row = Row { file, line, column, finding };
                let text = match self.format {
                    Format::Text => row.to_text(),
                    Format::Jsonl => serde_json::to_string(&row)?,
                };
                writeln!(out, "{text}").map_err(Error::Write)?;
            }
            out.flush().map_err(Error::Write)?;
            count += findings.len();
        }
        Ok(count)
    }

    /// Gives the number of findings that remain. Their places are those of the fixed text.
    fn fix(&self, restorer: &Restorer, input: &Input, out: &mut dyn Write) -> Result<usize> {
        let (mut fixed, mut count) = (Vec::new(), 0);
        input.document()?.rewrite(&mut TextWriter::new(&mut fixed), |part| {
            let (mut text, mut copied) = (String::new(), 0);
            for finding in restorer.check(part.text()) {
                if let Some(spelling) = finding.fix(self.min_confidence) {
                    text.extend([&part.text()[copied..finding.bytes.start], spelling]);
                    (copied, count) = (finding.bytes.end, count + 1);
                }
            }
            text + &part.text()[copied..]
        })?;
        let list = match &input.path {
            Some(path) if count > 0 => {
                files::replace(path, |file| Ok(file.write_all(&fixed).map(|()| true)?))?;
                say(format!("{}: {count} fixed", input.name()));
                out
            }
            Some(_) => out,
            None => {
                out.write_all(&fixed).map_err(Error::Write)?;
                &mut io::stderr()
            }
        };
        self.list(restorer, &input.name(), input.document_of(&fixed[..])?, list)
    }
}

impl Row<'_> {
    fn to_text(&self) -> String {
        let Self { file, line, column, finding: Finding { kind, word, suggestions, .. } } = self;
        let first_three = suggestions.iter().zip([" → ", ", ", ", "]);
        let suggestions: String = first_three
            .map(|(suggestion, joint)| {
                format!("{joint}{} ({:.2})", suggestion.output, suggestion.confidence)
            })
            .collect();
        format!("{file}:{line}:{column}: {kind}: {word}{suggestions}")
    }
}
