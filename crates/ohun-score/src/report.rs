//! The scores of restored text, for programs and for people.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::marks::{MOST_SYLLABLES, Rate};
use crate::vowelling::Vowelling;

/// How well marks were restored. Rates are fractions of 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MarkScores {
    /// The lines in the reference.
    pub lines: usize,
    /// The words in the reference: stretches between white space that hold a letter or, where
    /// vowels are marks, runs of letters.
    pub words: usize,
    /// The share of words that are right in every mark.
    pub word_accuracy: f64,
    /// The same as `edit_wer` or, where vowels are marks, the share of words with a wrong letter.
    pub wer: f64,
    /// Word edits for each stretch between white space in the reference.
    pub edit_wer: f64,
    /// Character edits for each character of the reference, in NFD, so that a mark counts as one.
    pub cer: f64,
    /// Of the letters that can take a mark, the share whose marks are wrong.
    pub der: f64,
    /// WER with the marks removed from both sides.
    pub hallucination_wer: f64,
    /// The share of words with a wrong tone.
    pub tone_error_rate: f64,
    /// The share of words with a wrong dot, or any other wrong mark that is not a tone.
    pub dot_error_rate: f64,
    /// The lines in which a word differs in more than its marks.
    pub altered_lines: usize,
    /// The wrong words by length. The last entry includes all longer words.
    pub by_syllables: Vec<SyllableErrors>,
    /// Where vowels are marks, the other ways to count DER and WER.
    #[serde(flatten)]
    pub vowelling: Option<Vowelling>,
    #[serde(skip)]
    pub(crate) edits: Vec<[Rate; 3]>,
}

/// The errors among the words of one length.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SyllableErrors {
    /// The number of syllables in the reference word.
    pub syllables: usize,
    /// The words of that length.
    pub words: usize,
    /// Those that are wrong.
    pub errors: usize,
}

impl fmt::Display for MarkScores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rates = vec![("Word accuracy", self.word_accuracy)];
        if let Some(vowelling) = &self.vowelling {
            writeln!(f, "{vowelling}\n")?;
            rates.extend([("WER by edits", self.edit_wer), ("CER", self.cer)]);
            rates.push(("Hallucination WER", self.hallucination_wer));
        } else {
            rates.extend([
                ("WER", self.wer),
                ("CER", self.cer),
                ("DER", self.der),
                ("Hallucination WER", self.hallucination_wer),
                ("Words with a tone error", self.tone_error_rate),
                ("Words with a dot error", self.dot_error_rate),
            ]);
        }
        for (name, rate) in rates {
            writeln!(f, "{name:<24}{:>8.2}%", 100.0 * rate)?;
        }
        writeln!(f, "{:<24}{:>8}", "Words", self.words)?;
        writeln!(f, "{:<24}{:>8} of {}", "Lines altered", self.altered_lines, self.lines)?;
        write!(f, "\nSyllables   Words  Errors  Error rate")?;
        for SyllableErrors { syllables, words, errors } in &self.by_syllables {
            let plus = if *syllables == MOST_SYLLABLES { "+" } else { "" };
            let rate = 100.0 * *errors as f64 / (*words).max(1) as f64;
            write!(f, "\n{syllables}{plus:<8}{words:>8}{errors:>8}{rate:>11.2}%")?;
        }
        Ok(())
    }
}
