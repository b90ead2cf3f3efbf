//! The `--lang` option.

use anyhow::{Context, Result};
use ohun::text::Orthography;

#[derive(clap::Args)]
pub struct Language {
    /// The language: yor, ibo, fon or ara, its name, or the path of an orthography file (.toml)
    #[arg(short, long, value_name = "LANG")]
    pub lang: Option<String>,
}

impl Language {
    pub fn name(&self) -> Result<&str> {
        let missing =
            || format!("--lang is missing; the known languages are {}", Orthography::known());
        self.lang.as_deref().with_context(missing)
    }

    pub fn orthography(&self) -> Result<Orthography> {
        Ok(Orthography::find(self.name()?)?)
    }
}
