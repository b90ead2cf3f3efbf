//! `ohun models`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use ohun::Model;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ohun models --lang yor")]
pub struct Models {
    /// Model files [default: the built-in models]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Show this language's built-in model
    #[arg(short, long, value_name = "LANG", conflicts_with = "files")]
    lang: Option<String>,
    /// Write each card as one line of JSON, with its recipe
    #[arg(long)]
    json: bool,
}

impl Models {
    pub fn run(self) -> Result<()> {
        let models: Result<Vec<_>, _> = match &self.lang {
            Some(language) => Model::builtin(language).map(|model| vec![model]),
            None if self.files.is_empty() => {
                Model::builtin_languages().map(Model::builtin).collect()
            }
            None => self.files.iter().map(Model::open).collect(),
        };
        for card in models?.iter().map(Model::card) {
            let text = if self.json { serde_json::to_string(card)? } else { card.to_string() };
            writeln!(io::stdout(), "{text}")?;
        }
        Ok(())
    }
}
