//! `ohun strip` and `ohun normalize`.

use anyhow::Result;
use ohun::text::{self, TextWriter};
use ohun_document::Layout;
use rayon::prelude::*;

use crate::files::Files;
use crate::inputs::{Input, or_standard_input};
use crate::language::Language;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ohun strip --lang yor --tones-only marked.txt")]
pub struct Strip {
    #[command(flatten)]
    language: Language,
    #[command(flatten)]
    files: Files,
    /// Remove only the tones, and keep the dots
    #[arg(long, conflicts_with = "plain")]
    tones_only: bool,
    /// Also replace the letters that a plain keyboard lacks, such as Fon ɖ, ɛ and ɔ
    #[arg(long)]
    plain: bool,
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ohun normalize --lang yor corpus.txt -o corpus.txt")]
pub struct Normalize {
    #[command(flatten)]
    language: Language,
    #[command(flatten)]
    files: Files,
}

impl Strip {
    pub fn run(self) -> Result<()> {
        let orthography = self.language.orthography()?;
        let strip = match (self.tones_only, self.plain) {
            (true, _) => text::Strip::Tones,
            (_, true) => text::Strip::Plain,
            _ => text::Strip::Marks,
        };
        rewrite(&self.files, |text| orthography.strip(text, strip))
    }
}

impl Normalize {
    pub fn run(self) -> Result<()> {
        let orthography = self.language.orthography()?;
        rewrite(&self.files, |text| orthography.normalize(text))
    }
}

fn rewrite(files: &Files, edit: impl Fn(&str) -> String + Sync) -> Result<()> {
    files.write(|out| {
        let mut out = TextWriter::new(out);
        for path in or_standard_input(&files.inputs) {
            out.copy(Input::new(path, Layout::default()).text()?, |windows| {
                windows.par_iter().map(|w| edit(&w.text[w.own.clone()])).collect()
            })?;
        }
        Ok(())
    })
}
