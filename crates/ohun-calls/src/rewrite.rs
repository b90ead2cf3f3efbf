//! The calls that change nothing but marks: restoring, stripping and normalising.

use std::io::Write;

use ohun::text::{Orthography, Strip, TextWriter};
use ohun::{Pin, Restorer};
use ohun_document::Document;
use rayon::prelude::*;

use crate::error::Error;

/// A way to change the marks of a text.
#[derive(Clone, Copy, Debug)]
pub enum Rewrite<'a> {
    /// Puts them back. The pins are for plain text.
    Restore(&'a Restorer, &'a [Pin]),
    /// Takes them off.
    Strip(&'a Orthography, Strip),
    /// Gives them one encoding.
    Normalize(&'a Orthography),
}

impl Rewrite<'_> {
    /// The orthography whose marks they are.
    pub fn orthography(&self) -> &Orthography {
        match self {
            Self::Restore(restorer, _) => restorer.orthography(),
            Self::Strip(orthography, _) | Self::Normalize(orthography) => orthography,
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

    /// Writes `document` with its marks changed, and says whether any were.
    pub fn document(
        &self,
        document: Document<'_>,
        out: &mut TextWriter<impl Write>,
    ) -> Result<bool, Error> {
        document.try_rewrite(out, |part| self.text(part.text()))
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
