//! The calls that change nothing but marks: restoring, stripping and normalising.

use std::io::Write;

use ohun::text::{Orthography, Strip, TextWriter};
use ohun::{FallibleRestorer, Pin};
use ohun_document::{Document, Language, Part};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::Error;

/// Which marks to strip. By default, all that are added to a letter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
pub struct StripOptions {
    /// Remove only the tones, and keep the dots.
    #[cfg_attr(feature = "clap", arg(long, conflicts_with = "plain"))]
    pub tones_only: bool,
    /// Also replace the letters that a plain keyboard lacks, such as Fon ɖ, ɛ and ɔ.
    #[cfg_attr(feature = "clap", arg(long))]
    pub plain: bool,
}

impl StripOptions {
    /// The rewrite that these options ask for.
    pub fn rewrite(self, orthography: &Orthography) -> Result<Rewrite<'_>, Error> {
        let strip = match (self.tones_only, self.plain) {
            (true, true) => return Err(Error::request("tones_only and plain do not go together")),
            (true, false) => Strip::Tones,
            (false, true) => Strip::Plain,
            (false, false) => Strip::Marks,
        };
        Ok(Rewrite::Strip(orthography, strip))
    }
}

/// A way to change the marks of a text.
#[derive(Clone, Copy, Debug)]
pub enum Rewrite<'a> {
    /// Puts them back. The pins are for plain text.
    Restore(&'a FallibleRestorer, &'a [Pin]),
    /// Takes them off.
    Strip(&'a Orthography, Strip),
    /// Gives them one encoding.
    Normalize(&'a Orthography),
}

impl Rewrite<'_> {
    /// The language whose marks they are.
    pub fn language(&self) -> Language {
        match self {
            Self::Restore(restorer, _) => Language::any_of(restorer.orthographies()),
            Self::Strip(orthography, _) | Self::Normalize(orthography) => Language::of(orthography),
        }
    }

    /// The text of a part of a document with its marks changed.
    pub fn part(&self, part: &Part) -> Result<String, Error> {
        match self {
            Self::Restore(restorer, _) => Ok(for_part(restorer, part).try_restore(part.text())?),
            _ => self.text(part.text()),
        }
    }

    /// `text` with its marks changed.
    pub fn text(&self, text: &str) -> Result<String, Error> {
        Ok(match *self {
            Self::Restore(restorer, _) => restorer.try_restore(text)?,
            Self::Strip(orthography, strip) => orthography.strip_prose(text, strip),
            Self::Normalize(orthography) => orthography.normalize_prose(text),
        })
    }

    /// Each of `texts` with its marks changed.
    pub fn texts(&self, texts: &[impl AsRef<str> + Sync]) -> Result<Vec<String>, Error> {
        match self {
            Self::Restore(restorer, _) => Ok(restorer.try_restore_all(texts)?),
            _ => texts.par_iter().map(|text| self.text(text.as_ref())).collect(),
        }
    }

    /// Writes `document` with its marks changed, and says whether any were.
    pub fn document(
        &self,
        document: Document<'_>,
        out: &mut TextWriter<impl Write>,
    ) -> Result<bool, Error> {
        document.try_rewrite(out, |part| self.part(part))
    }

    /// Like [`document`](Self::document), but no line of plain text need be held whole.
    pub fn stream(
        &self,
        document: Document<'_>,
        out: &mut TextWriter<impl Write>,
    ) -> Result<(), Error> {
        let text = match document.into_plain() {
            Ok(text) => text,
            Err(document) => return self.document(*document, out).map(drop),
        };
        if let Self::Restore(restorer, pins) = self {
            return Ok(restorer.stream_text(text, out, pins)?);
        }
        out.try_copy(text, |windows| {
            windows.par_iter().map(|window| self.text(&window.text[window.own.clone()])).collect()
        })
    }
}

/// `restorer`, with one spelling for each name if `part` is one work.
pub fn for_part(restorer: &FallibleRestorer, part: &Part) -> FallibleRestorer {
    if part.is_one_work() { restorer.for_document(part.text()) } else { restorer.clone() }
}
