//! The weights of a linear model over hashed features.

use ohun_store::{Archive, Array, Error};
use ohun_text::MOST_RIVALS;

use crate::hash;

/// A stored byte `n` stands for the weight `n × STEP`.
const STEP: f32 = 1.0 / 32.0;

/// The weights of one feature for each class stand side by side.
pub(super) struct HashedWeights(Array<i8>);

impl HashedWeights {
    pub fn load(archive: &Archive, name: &str) -> Result<Option<Self>, Error> {
        let load = || archive.array(name, |weights| weights.len() > MOST_RIVALS).map(Self);
        archive.has(name).then(load).transpose()
    }

    /// The sum of the weights that `features` have for a class.
    #[inline]
    pub fn score(&self, features: &[u64], class: usize) -> f32 {
        let weight = |&feature| i32::from(self.0.at(slot(feature, class, self.0.len())));
        STEP * features.iter().map(weight).sum::<i32>() as f32
    }
}

#[inline]
fn slot(feature: u64, class: usize, count: usize) -> usize {
    hash::slot(feature, count - MOST_RIVALS) + class
}

/// Fits weights by AdaGrad.
#[cfg(feature = "train")]
pub(super) struct WeightTrainer {
    /// Each weight, and the sum of the squares of its gradients.
    weights: Vec<(f32, f32)>,
    learning_rate: f32,
}

#[cfg(feature = "train")]
impl WeightTrainer {
    pub fn new(count: usize, learning_rate: f32) -> Self {
        Self { weights: vec![(0.0, 1.0); count + MOST_RIVALS], learning_rate }
    }

    pub fn score(&self, features: &[u64], class: usize) -> f32 {
        features
            .iter()
            .map(|&feature| self.weights[slot(feature, class, self.weights.len())].0)
            .sum()
    }

    /// Takes a step, given the gradient of the loss with respect to the score.
    pub fn update(&mut self, features: &[u64], class: usize, gradient: f32) {
        if gradient.abs() < 1e-3 {
            return;
        }
        for &feature in features {
            let slot = slot(feature, class, self.weights.len());
            let (weight, squares) = &mut self.weights[slot];
            *squares += gradient * gradient;
            *weight -= self.learning_rate * gradient / squares.sqrt();
        }
    }

    pub fn store(self, archive: &mut Archive, name: &str) {
        let quantised = self.weights.iter().map(|(weight, _)| (weight / STEP).round() as i8);
        archive.put_array(name, &quantised.collect());
    }
}
