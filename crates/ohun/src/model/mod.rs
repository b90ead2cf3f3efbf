//! The model file. `docs/model-files.md` describes it.

mod card;

use std::fs;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use ohun_store::{Archive, Format, write_atomically};
use ohun_text::Orthography;
use serde::{Deserialize, Serialize};

use crate::compact::{self, Compact};
use crate::engine::Engine;
use crate::error::Error;
use crate::ngram::{self, Ngram};
pub use card::{Card, Score, SourceCredit};

const FORMAT: Format = Format { kind: "model", magic: *b"OHUNMODL", version: 1 };

/// Each built-in model, by its language's code.
static BUILTIN: &[(&str, &[u8])] = &[
    #[cfg(feature = "yor")]
    ("yor", ohun_model_yor::MODEL),
];

#[derive(Serialize, Deserialize)]
#[serde(tag = "engine", rename_all = "kebab-case")]
pub(crate) enum EngineConfig {
    Compact(compact::Config),
    Ngram(ngram::Config),
}

/// A stored model, from which a [`Restorer`](crate::Restorer) is made.
#[derive(Clone, Debug)]
pub struct Model {
    /// What messages call the model.
    name: String,
    card: Card,
    orthography: Orthography,
    archive: Archive,
}

impl Model {
    /// The codes of the languages that this build has a model for.
    pub fn builtin_languages() -> impl Iterator<Item = &'static str> {
        BUILTIN.iter().map(|&(code, _)| code)
    }

    /// The built-in model for a language, given by its code or its name.
    pub fn builtin(language: &str) -> Result<Self, Error> {
        let orthography = Orthography::find(language)?;
        match BUILTIN.iter().find(|&&(code, _)| code == orthography.code()) {
            Some(&(code, bytes)) => {
                Self::parse(format!("the {code} model"), Bytes::from_static(bytes))
            }
            None => Err(Error::NoBuiltinModel {
                language: orthography.name().to_owned(),
                available: Self::builtin_languages().collect::<Vec<_>>().join(", "),
            }),
        }
    }

    /// Reads a model file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes =
            fs::read(path).map_err(|cause| Error::ReadModel { path: path.into(), cause })?;
        Self::parse(path.display().to_string(), bytes.into())
    }

    /// Writes the model's file. An existing file is replaced whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let (path, mut archive) = (path.as_ref(), self.archive.clone());
        archive.put_json("card", &self.card);
        archive.put_json("orthography", &self.orthography.source());
        write_atomically(path, &archive.to_bytes(FORMAT))
            .map_err(|cause| Error::WriteModel { path: path.into(), cause })
    }

    /// What the model is, what it learnt from, and how it scored.
    pub fn card(&self) -> &Card {
        &self.card
    }

    /// The card, for adding scores or a recipe.
    pub fn card_mut(&mut self) -> &mut Card {
        &mut self.card
    }

    /// The orthography that the model was trained with, which its file holds.
    pub fn orthography(&self) -> &Orthography {
        &self.orthography
    }

    pub(crate) fn engine(&self) -> Result<Arc<dyn Engine>, Error> {
        let (orthography, archive) = (self.orthography.clone(), &self.archive);
        let load = || -> Result<Arc<dyn Engine>, ohun_store::Error> {
            Ok(match archive.json("restorer")? {
                EngineConfig::Compact(config) => {
                    Arc::new(Compact::load(config, orthography, archive)?)
                }
                EngineConfig::Ngram(config) => Arc::new(Ngram::load(config, orthography, archive)?),
            })
        };
        load().map_err(|cause| Error::BadModel { name: self.name.clone(), cause })
    }

    #[cfg(feature = "train")]
    pub(crate) fn assemble(
        card: Card,
        orthography: Orthography,
        config: &EngineConfig,
        mut archive: Archive,
    ) -> Self {
        archive.put_json("restorer", config);
        Self { name: "the new model".to_owned(), card, orthography, archive }
    }

    fn parse(name: String, bytes: Bytes) -> Result<Self, Error> {
        let bad = |cause| Error::BadModel { name: name.clone(), cause };
        let archive = Archive::parse(bytes, FORMAT).map_err(bad)?;
        let card = archive.json("card").map_err(bad)?;
        let orthography = Orthography::parse(&archive.json::<String>("orthography").map_err(bad)?)?;
        Ok(Self { name, card, orthography, archive })
    }
}
