//! DER and WER as Fadel et al. (2019) count them, for scripts whose vowels are marks.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::marks::Rate;

/// One way to count. Rates are fractions of 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Variant {
    /// Whether the last letter of each word counts.
    pub case_endings: bool,
    /// Whether the letters that the reference leaves unmarked count.
    pub unmarked_letters: bool,
    /// The share of the letters that count whose marks are wrong.
    pub der: f64,
    /// The share of all words in which such a letter is wrong.
    pub wer: f64,
}

/// The scores of text whose vowels are marks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Vowelling {
    /// The name of the variant that `der` and `wer` are.
    pub variant: String,
    /// DER with case endings, over only the letters that the reference marks.
    pub der_marked: f64,
    /// All four ways to count.
    pub variants: [Variant; 4],
}

/// Whether case endings count in each variant, and whether unmarked letters do.
const VARIANTS: [(bool, bool); 4] = [(true, true), (true, false), (false, true), (false, false)];

/// One letter of the reference.
#[derive(Clone, Copy)]
pub(crate) struct Letter {
    pub is_marked: bool,
    pub is_wrong: bool,
}

/// The wrong letters and the wrong words of each variant.
#[derive(Default)]
pub(crate) struct VowelTally([(Rate, Rate); 4]);

impl VowelTally {
    pub fn add_word(&mut self, word: &[Letter]) {
        for ((letters, words), (case_endings, unmarked)) in self.0.iter_mut().zip(VARIANTS) {
            let stem = &word[..word.len().saturating_sub(usize::from(!case_endings))];
            let mut counted = stem.iter().filter(|letter| unmarked || letter.is_marked);
            counted.clone().for_each(|letter| letters.add(letter.is_wrong));
            words.add(counted.any(|letter| letter.is_wrong));
        }
    }

    pub fn scores(&self) -> Vowelling {
        let variants: [_; 4] = std::array::from_fn(|at| {
            let ((letters, words), (case_endings, unmarked_letters)) = (self.0[at], VARIANTS[at]);
            Variant {
                case_endings,
                unmarked_letters,
                der: letters.fraction(),
                wer: words.fraction(),
            }
        });
        Vowelling { variant: variants[0].to_string(), der_marked: variants[1].der, variants }
    }
}

impl fmt::Display for Variant {
    /// The variant's name.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let endings = if self.case_endings { "with" } else { "without" };
        let letters = if self.unmarked_letters { "every letter" } else { "marked letters only" };
        f.pad(&format!("{endings} case endings, {letters}"))
    }
}

impl fmt::Display for Vowelling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<42}{:>8}{:>9}", "Variant", "DER", "WER")?;
        self.variants.iter().try_for_each(|variant| {
            write!(f, "\n{variant:<42}{:>7.2}%{:>8.2}%", 100.0 * variant.der, 100.0 * variant.wer)
        })
    }
}
