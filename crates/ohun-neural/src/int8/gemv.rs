//! Int8 matrix-vector products (GEMV), for a few rows such as one step of one sentence through an
//! LSTM.
//!
//! The general kernel works on a tile of rows whatever it is given, and takes seven times as long
//! for one. Plain loops do not compile to the instruction that multiplies bytes, so this kernel
//! uses intrinsics.

/// The inputs that one instruction adds up for each of [`LANES`] outputs.
const GROUP: usize = 4;
const LANES: usize = 8;
/// The outputs whose sums are in registers at once.
const PANEL: usize = 2 * LANES;

/// The weights of one group of inputs for one panel of outputs.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct WeightTile([[i8; GROUP]; PANEL]);

/// Weights packed for this kernel. They exist only if the processor can run it.
pub(super) struct GemvWeights {
    /// Panel by panel, and within each, group by group.
    blocks: Vec<WeightTile>,
    inputs: usize,
}

impl GemvWeights {
    /// Packs a row-major matrix, if its shape and the processor suit.
    pub fn new(weights: &[i8], inputs: usize, outputs: usize) -> Option<Self> {
        if !has_avx2() || !inputs.is_multiple_of(GROUP) || !outputs.is_multiple_of(PANEL) {
            return None;
        }
        let mut blocks = vec![WeightTile::default(); weights.len() / (GROUP * PANEL)];
        for (input, row) in weights.chunks_exact(outputs).enumerate() {
            let blocks = blocks[input / GROUP..].iter_mut().step_by(inputs / GROUP);
            for (block, panel) in blocks.zip(row.as_chunks::<PANEL>().0) {
                block
                    .0
                    .iter_mut()
                    .zip(panel)
                    .for_each(|(group, &weight)| group[input % GROUP] = weight);
            }
        }
        Some(Self { blocks, inputs })
    }

    /// Appends the products of each row of `bytes`.
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused, clippy::ptr_arg))]
    pub fn multiply(&self, bytes: &[u8], products: &mut Vec<i32>) {
        #[cfg(target_arch = "x86_64")]
        for row in bytes.chunks_exact(self.inputs) {
            // SAFETY: `new` has found that the processor has AVX2.
            #[expect(unsafe_code)]
            unsafe {
                multiply_row(row.as_chunks().0, &self.blocks, products);
            }
        }
    }
}

fn has_avx2() -> bool {
    cfg_select! {
        target_arch = "x86_64" => is_x86_feature_detected!("avx2"),
        _ => false,
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[expect(unsafe_code)]
fn multiply_row(groups: &[[u8; GROUP]], blocks: &[WeightTile], products: &mut Vec<i32>) {
    use std::arch::x86_64::{
        __m256i, _mm256_add_epi32, _mm256_madd_epi16, _mm256_maddubs_epi16, _mm256_set1_epi16,
        _mm256_set1_epi32, _mm256_setzero_si256,
    };
    use std::mem::transmute;

    for panel in blocks.chunks_exact(groups.len()) {
        let mut sums = [_mm256_setzero_si256(); PANEL / LANES];
        for (&group, &block) in groups.iter().zip(panel) {
            let group = _mm256_set1_epi32(i32::from_ne_bytes(group));
            // SAFETY: both are 64 bytes of plain integers.
            let weights = unsafe { transmute::<WeightTile, [__m256i; PANEL / LANES]>(block) };
            for (sum, weights) in sums.iter_mut().zip(weights) {
                let pairs = _mm256_maddubs_epi16(group, weights);
                *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
            }
        }
        // SAFETY: as above.
        products.extend(unsafe { transmute::<[__m256i; PANEL / LANES], [i32; PANEL]>(sums) });
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn products_are_exact_at_the_ends_of_the_range() {
        let inputs = 12;
        let outputs = 32;
        let weights: Vec<i8> =
            (0..inputs * outputs).map(|n| [63, -63, 63, 5, -20][n % 5]).collect();
        let bytes: Vec<u8> =
            (0..2 * inputs).map(|n| [255, 255, 1, 128, 77, 255, 9][n % 7]).collect();
        let Some(gemv) = super::GemvWeights::new(&weights, inputs, outputs) else {
            return assert!(!super::has_avx2());
        };
        let mut products = Vec::new();
        gemv.multiply(&bytes, &mut products);
        let product = |at: usize| -> i32 {
            let row = &bytes[at / outputs * inputs..][..inputs];
            let column = &weights[at % outputs..];
            row.iter()
                .zip(column.iter().step_by(outputs))
                .map(|(&x, &w)| i32::from(x) * i32::from(w))
                .sum()
        };
        assert_eq!(products, (0..2 * outputs).map(product).collect::<Vec<_>>());
    }
}
