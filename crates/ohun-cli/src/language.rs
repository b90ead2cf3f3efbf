//! The `--lang` option.

use std::path::Path;

use anyhow::Result;
use ohun::text::Orthography;
use ohun_jobs::{LoadOptions, Loader};

#[derive(clap::Args)]
pub struct LanguageOption {
    /// The language: yor, ibo, fon or ara, its name, or the path of an orthography file (.toml).
    /// In restoring and checking, auto finds that of each line
    #[arg(short, long, value_name = "LANG")]
    lang: Option<String>,
}

impl LanguageOption {
    /// The orthography file, if one is named.
    pub fn file(&self) -> Option<&Path> {
        self.lang.as_deref().map(Path::new).filter(|path| path.is_file())
    }

    pub fn loader(&self) -> Loader {
        Loader::new(self.lang.as_deref())
    }

    pub fn loader_with(&self, options: LoadOptions) -> Loader {
        Loader { options, ..self.loader() }
    }

    pub fn orthography(&self) -> Result<Orthography> {
        Ok(self.loader().orthography()?)
    }
}
