//! How a restorer writes.

use ohun_text::Orthography;

use crate::error::Error;

/// What a [`Restorer`](crate::Restorer) adds, and what it reports. Typed marks always stay.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    /// Add no tones.
    pub dots_only: bool,
    /// Leave off the case endings, as Arabic is often printed.
    pub no_case_endings: bool,
    /// Give a word before a stop the form that it is spoken in there.
    pub pausal: bool,
    /// Leave a word as it is typed unless some spelling has this probability.
    pub min_confidence: f32,
    /// Report each word's syllables, with their tones.
    pub syllables: bool,
}

impl Options {
    pub(super) fn check(&self, orthography: &Orthography) -> Result<(), Error> {
        let lacks = |what| format!("the {} orthography describes no {what}", orthography.name());
        let fault = if !(0.0..=1.0).contains(&self.min_confidence) {
            format!("a confidence is from 0 to 1, which {} is not", self.min_confidence)
        } else if self.no_case_endings && orthography.case_endings().is_empty() {
            lacks("case endings")
        } else if self.pausal && orthography.pause().is_empty() {
            lacks("pausal forms")
        } else if self.syllables && !orthography.names_tones() {
            lacks("tones for syllables")
        } else if self.syllables && self.dots_only {
            "syllables need their tones, so they cannot go with dots only".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::Setting(fault))
    }
}
