//! Scores over a vocabulary, beside the right tokens.

use candle_core::{Result, Tensor};
use ohun_neural::train::ops::row_cross_entropy;

pub(super) struct Predictions {
    /// A row for each answer.
    pub logits: Tensor,
    pub targets: Vec<u32>,
}

impl Predictions {
    /// The sum of their cross-entropies, times `weight`.
    pub fn loss(&self, weight: f64) -> Result<Tensor> {
        row_cross_entropy(&self.logits, &self.targets)? * weight
    }

    /// The share of all the answers that have the highest score.
    pub fn accuracy(batches: impl Iterator<Item = Result<Self>>) -> Result<f64> {
        let mut right = 0;
        let mut total = 0;
        for batch in batches {
            let Self { logits, targets } = batch?;
            let guessed: Vec<u32> = logits.argmax(1)?.to_vec1()?;
            right +=
                guessed.iter().zip(&targets).filter(|(predict, answer)| predict == answer).count();
            total += targets.len();
        }
        Ok(right as f64 / total as f64)
    }
}
