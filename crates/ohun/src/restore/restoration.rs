//! Restored text with a report on each word.

use ohun_text::{CharOffset, Syllable};
use serde::Serialize;

/// Restored text, and how each word came to be what it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Restoration {
    /// The text with its marks.
    pub text: String,
    /// Its words, in order. Numbers, punctuation and links are not words.
    pub words: Vec<Word>,
}

/// One word of a [`Restoration`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Word {
    /// Where the word starts in the input.
    pub start: CharOffset,
    /// Where it ends in the input, exclusive.
    pub end: CharOffset,
    /// The word as it was typed.
    pub input: String,
    /// The word as it was restored.
    pub output: String,
    /// The probability that `output` is right. It is 1 for a word that cannot change.
    pub confidence: f32,
    /// Other spellings with a probability of 1% or more, likeliest first.
    pub alternatives: Vec<Alternative>,
    /// The syllables of `output`, if the options ask for them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub syllables: Option<Vec<Syllable>>,
}

/// A spelling that was not chosen.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Alternative {
    /// The word in that spelling.
    pub output: String,
    /// The probability that it is right.
    pub confidence: f32,
}

impl Alternative {
    pub(super) fn new(output: String, weight: f32) -> Self {
        Self { output, confidence: rounded(weight) }
    }
}

/// A probability as it is reported.
pub(super) fn rounded(weight: f32) -> f32 {
    (weight.min(1.0) * 1e4).round() / 1e4
}
