//! Dropout masks for the fused ops.

use super::rows::map_rows;

/// Which elements dropout zeroes. The default zeroes none.
///
/// It is a hash of a seed and the position, so it takes no memory and can be computed in any order.
#[derive(Clone, Copy, Debug, Default)]
pub struct DropoutMask {
    pub(super) rate: f32,
    seed: u32,
}

impl DropoutMask {
    /// A mask that zeroes each element with the probability `rate`.
    pub fn new(rate: f32, seed: u32) -> Self {
        Self { rate, seed }
    }

    /// Masks the elements that start at position `first`, and scales up those that stay.
    #[inline(always)]
    pub(super) fn apply(self, first: usize, values: &mut [f32]) {
        if self.rate == 0.0 {
            return;
        }
        let threshold = (f64::from(self.rate) * f64::from(u32::MAX)) as u32;
        let scale = (1.0 - self.rate).recip();
        let seed = self.seed.wrapping_add(first as u32);
        for (position, value) in values.iter_mut().enumerate() {
            let hash = (position as u32).wrapping_add(seed).wrapping_mul(0x9E37_79B1);
            let hash = (hash ^ hash >> 16).wrapping_mul(0x85EB_CA6B);
            let hash = (hash ^ hash >> 13).wrapping_mul(0xC2B2_AE35);
            *value *= if hash < threshold { 0.0 } else { scale };
        }
    }

    pub(super) fn masked(self, values: &[f32], width: usize) -> Vec<f32> {
        map_rows(
            values,
            width,
            #[inline(always)]
            |index, row| self.apply(index * width, row),
        )
    }
}
