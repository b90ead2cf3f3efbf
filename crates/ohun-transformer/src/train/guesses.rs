//! Scores over a vocabulary, beside the right tokens.

use candle_core::{Result, Tensor};
use ohun_neural::train::ops::row_cross_entropy;

pub(super) struct Guesses {
    /// A row for each answer.
    pub scores: Tensor,
    pub answers: Vec<u32>,
}

impl Guesses {
    /// The sum of their cross-entropies, times `weight`.
    pub fn loss(&self, weight: f64) -> Result<Tensor> {
        row_cross_entropy(&self.scores, &self.answers)? * weight
    }

    /// The share of all the answers that have the highest score.
    pub fn share_right(batches: impl Iterator<Item = Result<Self>>) -> Result<f64> {
        let mut right = 0;
        let mut total = 0;
        for batch in batches {
            let Self { scores, answers } = batch?;
            let guessed: Vec<u32> = scores.argmax(1)?.to_vec1()?;
            right += guessed.iter().zip(&answers).filter(|(guess, answer)| guess == answer).count();
            total += answers.len();
        }
        Ok(right as f64 / total as f64)
    }
}
