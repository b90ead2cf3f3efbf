//! Logits over a vocabulary, with their targets.

use candle_core::{Result, Tensor};
use ohun_neural::train::ops::row_cross_entropy;

pub(super) struct Predictions {
    /// A row for each target.
    pub logits: Tensor,
    pub targets: Vec<u32>,
}

impl Predictions {
    /// The sum of their cross-entropies, times `weight`.
    pub fn loss(&self, weight: f64) -> Result<Tensor> {
        row_cross_entropy(&self.logits, &self.targets)? * weight
    }

    /// The fraction of all the targets that have the highest logit.
    pub fn accuracy(batches: impl Iterator<Item = Result<Self>>) -> Result<f64> {
        let mut correct = 0;
        let mut total = 0;
        for batch in batches {
            let Self { logits, targets } = batch?;
            let predicted: Vec<u32> = logits.argmax(1)?.to_vec1()?;
            correct += predicted
                .iter()
                .zip(&targets)
                .filter(|(predicted, target)| predicted == target)
                .count();
            total += targets.len();
        }
        Ok(correct as f64 / total as f64)
    }
}
