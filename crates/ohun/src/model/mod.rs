//! The model file. `docs/model-files.md` describes it.

mod card;
mod engines;
mod reference;

use std::fs;
use std::path::Path;

use bytes::Bytes;
use ohun_store::{Archive, ArchiveFormat, MODEL_MAGIC, write_atomically};
use ohun_text::Orthography;

use crate::error::Error;
pub use card::{Card, Score, SourceCredit};
#[cfg(feature = "train")]
pub(crate) use engines::{RESTORE, RestorerConfig, TaggerConfig};
pub use reference::ModelRef;

const FORMAT: ArchiveFormat = ArchiveFormat { kind: "model", magic: MODEL_MAGIC, version: 3 };

/// Each built-in model, by its language's code.
static BUILTIN: &[(&str, &[u8])] = &[
    #[cfg(feature = "yor")]
    ("yor", ohun_model_yor::MODEL),
    #[cfg(feature = "ibo")]
    ("ibo", ohun_model_ibo::MODEL),
    #[cfg(feature = "fon")]
    ("fon", ohun_model_fon::MODEL),
    #[cfg(feature = "ara")]
    ("ara", ohun_model_ara::MODEL),
];

/// A stored model, from which a [`Restorer`](crate::Restorer) or a [`Tagger`](crate::Tagger) is
/// made.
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
        let path = path.as_ref();
        write_atomically(path, &self.to_bytes())
            .map_err(|cause| Error::WriteModel { path: path.into(), cause })
    }

    /// Reads the bytes of a model file.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, Error> {
        Self::parse("the model".to_owned(), bytes.into())
    }

    /// The bytes of the model's file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut archive = self.archive.clone();
        archive.put_json("card", &self.card);
        archive.put_json("orthography", &self.orthography.source());
        archive.to_bytes(FORMAT)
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

    /// Refuses a model that is of another language than this one.
    pub fn check_language(&self, language: &str) -> Result<(), Error> {
        check_language(&self.name, &self.orthography, language)
    }

    /// The error for a section of this model that cannot be read.
    pub(crate) fn damaged(&self, cause: ohun_store::Error) -> Error {
        Error::BadModel { name: self.name.clone(), cause }
    }

    fn parse(name: String, bytes: Bytes) -> Result<Self, Error> {
        let bad = |cause| Error::BadModel { name: name.clone(), cause };
        let archive = Archive::parse(bytes, FORMAT).map_err(bad)?;
        let card = archive.json("card").map_err(bad)?;
        let orthography =
            Orthography::parse_copy(&archive.json::<String>("orthography").map_err(bad)?)?;
        Ok(Self { name, card, orthography, archive })
    }
}

/// Refuses the model called `name` if it was `trained` on another language than this one.
pub fn check_language(name: &str, trained: &Orthography, language: &str) -> Result<(), Error> {
    if trained.is_called(language) || trained.code() == Orthography::UNNAMED {
        return Ok(());
    }
    let asked = Orthography::find_or_generic(language)?;
    if asked.code() == trained.code() {
        return Ok(());
    }
    Err(Error::Setting(format!("{} is a model of {}, not {}", name, trained.name(), asked.name())))
}
