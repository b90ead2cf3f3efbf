//! The `--lang` option.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use ohun::Model;
use ohun::text::Orthography;

/// The ISO 639 code for a language that is not named.
const UNNAMED: &str = "und";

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

    /// Like [`orthography`](Self::orthography), for work that can do without one.
    pub fn orthography_or_generic(&self) -> Result<Orthography> {
        Ok(Orthography::find_or_generic(self.lang.as_deref().unwrap_or(UNNAMED))?)
    }

    /// The model at `path`, which must be of this language if one was given, or the built-in one.
    pub fn model(&self, path: Option<&Path>) -> Result<Model> {
        let Some(path) = path else { return Ok(Model::builtin(self.name()?)?) };
        self.check(Model::open(path)?, &path.display().to_string())
    }

    /// `model`, unless it is of another language than the one that was given.
    pub fn check(&self, model: Model, name: &str) -> Result<Model> {
        let trained = model.orthography();
        if self.lang.as_ref().is_some_and(|lang| !trained.is_called(lang))
            && trained.code() != UNNAMED
        {
            let asked = self.orthography_or_generic()?;
            ensure!(
                asked.code() == trained.code(),
                "{name} is a model of {}, not {}",
                trained.name(),
                asked.name()
            );
        }
        Ok(model)
    }
}
