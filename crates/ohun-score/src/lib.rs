//! Scores restored text and tags against a reference.
//!
//! ```
//! let yoruba = ohun_text::Orthography::builtin("yor")?;
//! let scores = ohun_score::score_marks(&yoruba, &["Mo lọ sí ọjà"], &["Mo lọ si ọjà"])?;
//! assert_eq!(scores.word_accuracy, 0.75);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod agreement;
mod distance;
mod marks;
mod report;
mod significance;
mod stretches;
mod tags;
mod vowelling;

pub use agreement::{Agreement, agreement};
pub use marks::{check_pairing, score_marks, word_pairs};
pub use report::{MarkScores, SyllableErrors};
pub use significance::{Comparison, Intervals, MarkIntervals, Resampling};
pub use tags::{Mode, Rates, TagScores, check_alignment, score_tags};
pub use vowelling::{Variant, Vowelling};

/// Why two texts cannot be scored.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The texts cannot be paired line by line.
    #[error("the reference has {gold} lines and the output has {output}; they must pair up")]
    LineCounts {
        /// The number of lines in the reference.
        gold: usize,
        /// The number of lines in the output.
        output: usize,
    },
    /// The texts do not hold the same tokens.
    #[error(
        "they differ at token {token} of sentence {sentence}: the first has {gold}, and the second has {output}"
    )]
    Misaligned {
        /// The first sentence that differs, counted from 1.
        sentence: usize,
        /// The first token of it that differs, counted from 1.
        token: usize,
        /// What the reference has there.
        gold: String,
        /// What the output has there.
        output: String,
    },
    /// A line is too long to be aligned.
    #[error(
        "line {line} goes on for over {limit} words that do not pair with the reference's; split it"
    )]
    LongLine {
        /// The line, counted from 1.
        line: usize,
        /// The most words that are aligned at once.
        limit: usize,
    },
    /// There is nothing to score.
    #[error("the reference holds no words")]
    NoWords,
}
