//! Scores restored text against a reference.
//!
//! ```
//! let yoruba = ohun_text::Orthography::builtin("yor")?;
//! let scores = ohun_score::score_marks(&yoruba, &["Mo lọ sí ọjà"], &["Mo lọ si ọjà"])?;
//! assert_eq!(scores.word_accuracy, 0.75);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod distance;
mod marks;
mod report;

pub use marks::score_marks;
pub use report::{MarkScores, SyllableErrors};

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
    /// There is nothing to score.
    #[error("the reference holds no words")]
    NoWords,
}
