//! `ohun strip` and `ohun normalize`.

use anyhow::Result;
use ohun_calls::{Rewrite, StripOptions};

use crate::language::LanguageOption;
use crate::rewriting::Rewriting;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ohun strip --lang yor --tones-only marked.txt")]
pub struct Strip {
    #[command(flatten)]
    language: LanguageOption,
    #[command(flatten)]
    options: StripOptions,
    #[command(flatten)]
    rewriting: Rewriting,
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ohun normalize --lang yor corpus.txt -o corpus.txt")]
pub struct Normalize {
    #[command(flatten)]
    language: LanguageOption,
    #[command(flatten)]
    rewriting: Rewriting,
}

impl Strip {
    pub fn run(self) -> Result<()> {
        let orthography = self.language.orthography()?;
        self.rewriting.run(self.options.rewrite(&orthography)?, self.language.file())
    }
}

impl Normalize {
    pub fn run(self) -> Result<()> {
        let orthography = self.language.orthography()?;
        self.rewriting.run(Rewrite::Normalize(&orthography), self.language.file())
    }
}
