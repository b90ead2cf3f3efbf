//! `ohun restore`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use ohun::text::TextWriter;
use ohun::{Pin, Restorer};

use crate::files::Files;
use crate::language::Language;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ohun restore --lang yor story.txt -o story-marked.txt")]
pub struct Restore {
    #[command(flatten)]
    language: Language,
    /// A model file to use instead of the language's built-in model
    #[arg(short, long, value_name = "FILE")]
    model: Option<PathBuf>,
    #[command(flatten)]
    files: Files,
    /// What to write
    #[arg(short, long, value_enum, default_value_t)]
    format: Format,
    /// Add the dots, and any other marks that are not tones, but no tones
    #[arg(long)]
    dots_only: bool,
    /// Keep a span as it is typed, and fit its neighbours to it. Lines count from 1, and START and
    /// END are offsets as in the JSON. May be repeated
    #[arg(long, value_name = "LINE:START-END", value_parser = parse_pin)]
    pin: Vec<Pin>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// The text, with nothing changed but its marks
    #[default]
    Text,
    /// One JSON object a line, with each word's offsets, confidence and alternatives
    Jsonl,
}

impl Restore {
    pub fn run(self) -> Result<()> {
        ensure!(self.pin.is_empty() || self.files.inputs.len() < 2, "--pin needs a single input");
        let restorer = Restorer::new(&self.language.model(self.model.as_deref())?)?;
        let restorer = if self.dots_only { restorer.dots_only() } else { restorer };
        self.files.write(|mut out| {
            let mut inputs = self.files.readers();
            match self.format {
                Format::Text => {
                    let mut out = TextWriter::new(out);
                    inputs
                        .try_for_each(|input| restorer.stream_text(input?, &mut out, &self.pin))?;
                }
                Format::Jsonl => {
                    inputs
                        .try_for_each(|input| restorer.stream_jsonl(input?, &mut out, &self.pin))?;
                }
            }
            Ok(())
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
