//! `ohun score`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use ohun::text::read_lines;
use ohun_score::score_marks;

use crate::language::Language;

#[derive(clap::Subcommand)]
pub enum Score {
    /// Score restored text against marked text, line by line
    Marks(Marks),
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ohun score marks --lang yor gold.txt restored.txt")]
pub struct Marks {
    #[command(flatten)]
    language: Language,
    /// The marked reference
    gold: PathBuf,
    /// The restored text
    output: PathBuf,
    /// Write one JSON object, with rates as fractions of 1
    #[arg(long)]
    json: bool,
}

impl Marks {
    pub fn run(self) -> Result<()> {
        let Self { language, gold, output, json } = self;
        let scores =
            score_marks(&language.orthography()?, &read_lines(&gold)?, &read_lines(&output)?)
                .with_context(|| {
                    format!("cannot score {} against {}", output.display(), gold.display())
                })?;
        let report = if json { serde_json::to_string(&scores)? } else { scores.to_string() };
        Ok(writeln!(io::stdout(), "{report}")?)
    }
}
