//! The `--lang` option.

use std::path::Path;

use anyhow::{Context, Result, bail};
use ohun::Model;
use ohun::text::Orthography;
use ohun_experiments::Kind;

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

    /// The orthography file, if one is named.
    pub fn file(&self) -> Option<&Path> {
        self.lang.as_deref().map(Path::new).filter(|path| path.is_file())
    }

    pub fn orthography(&self) -> Result<Orthography> {
        Ok(Orthography::find(self.name()?)?)
    }

    /// Like [`orthography`](Self::orthography), for work that can do without one.
    pub fn orthography_or_generic(&self) -> Result<Orthography> {
        Ok(Orthography::find_or_generic(self.lang.as_deref().unwrap_or(Orthography::UNNAMED))?)
    }

    /// The model at `path`, which must be of this language if one was given, or the built-in one.
    pub fn model(&self, path: Option<&Path>) -> Result<Model> {
        let Some(path) = path else { return Ok(Model::builtin(self.name()?)?) };
        self.check(open_model(path)?)
    }

    /// The model that `--from` names: a built-in one, or a file.
    pub fn base(&self, name: &str) -> Result<Model> {
        let is_file = Path::new(name).is_file() || name.contains(['.', '/', '\\', ':']);
        self.check(if is_file { open_model(Path::new(name))? } else { Model::builtin(name)? })
    }

    /// `model`, unless it is of another language than the one that was given.
    fn check(&self, model: Model) -> Result<Model> {
        self.lang.iter().try_for_each(|lang| model.check_language(lang))?;
        Ok(model)
    }
}

/// Opens a model file, where a transformer will not do.
pub fn open_model(path: &Path) -> Result<Model> {
    let name = match Kind::of(path) {
        Kind::File => return Ok(Model::open(path)?),
        Kind::Chat(_) => "an endpoint".to_owned(),
        _ => path.display().to_string(),
    };
    bail!("{name} is not a model file, which is all that this takes")
}
