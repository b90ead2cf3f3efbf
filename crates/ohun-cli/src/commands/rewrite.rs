//! `ohun strip` and `ohun normalize`.

use anyhow::Result;
use ohun::text;
use ohun_calls::Rewrite;

use crate::language::Language;
use crate::rewriting::Rewriting;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ohun strip --lang yor --tones-only marked.txt")]
pub struct Strip {
    #[command(flatten)]
    language: Language,
    /// Remove only the tones, and keep the dots
    #[arg(long, conflicts_with = "plain")]
    tones_only: bool,
    /// Also replace the letters that a plain keyboard lacks, such as Fon ɖ, ɛ and ɔ
    #[arg(long)]
    plain: bool,
    #[command(flatten)]
    rewriting: Rewriting,
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ohun normalize --lang yor corpus.txt -o corpus.txt")]
pub struct Normalize {
    #[command(flatten)]
    language: Language,
    #[command(flatten)]
    rewriting: Rewriting,
}

impl Strip {
    pub fn run(self) -> Result<()> {
        let orthography = self.language.orthography()?;
        let strip = match (self.tones_only, self.plain) {
            (true, _) => text::Strip::Tones,
            (_, true) => text::Strip::Plain,
            _ => text::Strip::Marks,
        };
        self.rewriting.run(Rewrite::Strip(&orthography, strip), self.language.file())
    }
}

impl Normalize {
    pub fn run(self) -> Result<()> {
        let orthography = self.language.orthography()?;
        self.rewriting.run(Rewrite::Normalize(&orthography), self.language.file())
    }
}
