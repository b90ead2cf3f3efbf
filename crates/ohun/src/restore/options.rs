//! How a restorer writes.

use ohun_text::Orthography;
use serde::{Deserialize, Serialize};

use crate::error::Error;

/// What a [`Restorer`](crate::Restorer) adds, and what it reports. Typed marks always stay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
pub struct Options {
    /// Add dots, and any other marks that are not tones, and no tones.
    #[cfg_attr(feature = "clap", arg(long))]
    pub dots_only: bool,
    /// Arabic: leave the last letter of each word without a vowel.
    #[cfg_attr(feature = "clap", arg(long))]
    pub no_case_endings: bool,
    /// Arabic: give a word before a stop the form that it is spoken in there.
    #[cfg_attr(feature = "clap", arg(long))]
    pub pausal: bool,
    /// Leave a word as it is typed unless some spelling has this probability.
    #[cfg_attr(feature = "clap", arg(long, value_name = "P", default_value_t = 0.0))]
    pub min_confidence: f32,
    /// Yorùbá: report each word's syllables and their tones, in JSON.
    #[cfg_attr(feature = "clap", arg(long))]
    pub syllables: bool,
    /// Also write the standard letters, such as ṣ for sh, or a hamza that was left out.
    #[cfg_attr(feature = "clap", arg(long))]
    pub respell: bool,
}

impl Options {
    /// The names of the switches that do something in a language.
    pub fn switches_for(orthography: &Orthography) -> Vec<&'static str> {
        let switches = [
            ("dots_only", !orthography.tones().is_empty()),
            ("no_case_endings", !orthography.case_endings().is_empty()),
            ("pausal", !orthography.pause().is_empty()),
            ("syllables", orthography.names_tones()),
        ];
        switches.into_iter().filter(|&(_, applies)| applies).map(|(name, _)| name).collect()
    }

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
