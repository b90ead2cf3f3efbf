//! Layer norm and dropout.

use candle_core::{Result, Tensor};

use super::fused::{Fused, Node, Output, View};
use crate::kernels::{self, dot, mean, vectorized};

/// Layer norm without a gain or a bias, which the next linear layer would only absorb.
pub fn normalize(x: &Tensor) -> Result<Tensor> {
    x.contiguous()?.apply_op1(Node::new(Normalize))
}

/// Zeroes a share `rate` of the numbers and scales up the rest. `seed` decides which.
pub fn dropout(x: &Tensor, rate: f32, seed: u32) -> Result<Tensor> {
    x.contiguous()?.apply_op1(Node::new(Dropout { rate, seed }))
}

struct Normalize;

impl Fused<1> for Normalize {
    const NAME: &'static str = "normalize";
    /// The output, and the factor that each row was scaled by.
    type Saved = (Vec<f32>, Vec<f32>);

    fn forward(&self, [x]: [View<'_>; 1]) -> Output<Self::Saved> {
        let mut values = x.values.to_vec();
        let scales = values.chunks_exact_mut(x.width).map(kernels::normalize).collect();
        Output { saved: (values.clone(), scales), values, width: x.width }
    }

    fn backward(&self, [x]: [View<'_>; 1], saved: &Self::Saved, gradient: &[f32]) -> [Vec<f32>; 1] {
        let (output, scales) = saved;
        let mut gradient = gradient.to_vec();
        let rows = gradient.chunks_exact_mut(x.width).zip(output.chunks_exact(x.width));
        for ((gradient, output), scale) in rows.zip(scales) {
            let (shift, stretch) = (mean(gradient), dot(gradient, output) / x.width as f32);
            for (gradient, output) in gradient.iter_mut().zip(output) {
                *gradient = scale * (*gradient - shift - stretch * output);
            }
        }
        [gradient]
    }
}

/// The mask is a hash of the seed and the position, so it is neither stored nor drawn in turn.
struct Dropout {
    rate: f32,
    seed: u32,
}

impl Dropout {
    fn mask(&self, values: &[f32]) -> Vec<f32> {
        let threshold = (f64::from(self.rate) * f64::from(u32::MAX)) as u32;
        let (scale, seed) = ((1.0 - self.rate).recip(), self.seed);
        let mut values = values.to_vec();
        vectorized(
            #[inline(always)]
            || {
                for (position, value) in values.iter_mut().enumerate() {
                    let hash = (position as u32).wrapping_add(seed).wrapping_mul(0x9E37_79B1);
                    let hash = (hash ^ hash >> 16).wrapping_mul(0x85EB_CA6B);
                    let hash = (hash ^ hash >> 13).wrapping_mul(0xC2B2_AE35);
                    *value *= if hash < threshold { 0.0 } else { scale };
                }
            },
        );
        values
    }
}

impl Fused<1> for Dropout {
    const NAME: &'static str = "dropout";
    type Saved = ();

    fn forward(&self, [x]: [View<'_>; 1]) -> Output<()> {
        Output { values: self.mask(x.values), width: x.width, saved: () }
    }

    fn backward(&self, _: [View<'_>; 1], _: &(), gradient: &[f32]) -> [Vec<f32>; 1] {
        [self.mask(gradient)]
    }
}
