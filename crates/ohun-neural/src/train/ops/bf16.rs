//! A matrix product whose weights are held in bf16, and widened as they are used.
//!
//! Generating a token reads every weight once, so its time goes with their size. No library has
//! this product for processors without bf16 instructions.

use half::bf16;
use rayon::prelude::*;
use rten_simd::ops::{BitOps, IntOps, NumOps};
use rten_simd::{Isa, Simd, SimdOp};
use rten_tensor::{Layout, Matrix};

/// The rows whose sums are in registers at once.
const TILE: usize = 6;
/// The rows and the outputs that a thread takes at once.
const ROWS: usize = 8 * TILE;
const STRIP: usize = 96;
/// The most numbers in a vector of any instruction set.
const WIDEST: usize = 16;

/// Weights in panels, each of two vectors' worth of outputs. For each input, a panel has a vector
/// of words, whose low halves are the weights of its first outputs and whose high halves the rest.
pub(super) struct Bf16Weights {
    words: Vec<i32>,
    lanes: usize,
    inputs: usize,
    outputs: usize,
}

impl Bf16Weights {
    /// Packs weights that have a row for each output.
    pub fn new(weights: Matrix<'_>) -> Self {
        let [outputs, inputs] = weights.shape();
        let lanes = Lanes.dispatch();
        let mut words = vec![0; outputs.div_ceil(2 * lanes) * lanes * inputs];
        words.par_chunks_mut(lanes * inputs).enumerate().for_each(|(index, panel)| {
            for (place, output) in (2 * lanes * index..outputs).take(2 * lanes).enumerate() {
                let lane = place % lanes;
                let shift = 16 * (place / lanes);
                for (input, vector) in panel.chunks_exact_mut(lanes).enumerate() {
                    let bits = bf16::from_f32(weights[[output, input]]).to_bits();
                    vector[lane] |= i32::from(bits) << shift;
                }
            }
        });
        Self { words, lanes, inputs, outputs }
    }

    /// The product for each row of `x`. Each output is summed in the order of its inputs.
    pub fn multiply(&self, x: &[f32]) -> Vec<f32> {
        let mut products = vec![0.0; x.len() / self.inputs * self.outputs];
        let blocks = products.par_chunks_mut(ROWS * self.outputs);
        blocks.zip(x.par_chunks(ROWS * self.inputs)).for_each(|(block, x)| {
            let mut strips: Vec<_> = (self.words.chunks(STRIP / 2 * self.inputs))
                .map(|words| Strip { weights: self, words, x, out: Vec::new() })
                .collect();
            for row in block.chunks_exact_mut(self.outputs) {
                strips.iter_mut().zip(row.chunks_mut(STRIP)).for_each(|(s, out)| s.out.push(out));
            }
            strips.into_par_iter().for_each(SimdOp::dispatch);
        });
        products
    }
}

struct Lanes;

impl SimdOp for Lanes {
    type Output = usize;

    fn eval<I: Isa>(self, isa: I) -> usize {
        isa.f32().len()
    }
}

/// Some panels, some rows, and each row's place for those panels' outputs.
struct Strip<'a> {
    weights: &'a Bf16Weights,
    words: &'a [i32],
    x: &'a [f32],
    out: Vec<&'a mut [f32]>,
}

impl SimdOp for Strip<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(mut self, isa: I) {
        let &Bf16Weights { lanes, inputs, .. } = self.weights;
        for (index, panel) in self.words.chunks_exact(lanes * inputs).enumerate() {
            for (x, out) in self.x.chunks(TILE * inputs).zip(self.out.chunks_mut(TILE)) {
                let first = 2 * lanes * index;
                match out.len() {
                    1 => tile::<I, 1>(isa, x, panel, out, first),
                    2 => tile::<I, 2>(isa, x, panel, out, first),
                    3 => tile::<I, 3>(isa, x, panel, out, first),
                    4 => tile::<I, 4>(isa, x, panel, out, first),
                    5 => tile::<I, 5>(isa, x, panel, out, first),
                    _ => tile::<I, TILE>(isa, x, panel, out, first),
                }
            }
        }
    }
}

/// Writes the products of `N` rows and one panel, from the output `first` on.
#[inline(always)]
fn tile<I: Isa, const N: usize>(
    isa: I,
    x: &[f32],
    panel: &[i32],
    out: &mut [&mut [f32]],
    first: usize,
) {
    let floats = isa.f32();
    let words = isa.i32();
    let lanes = floats.len();
    let high_half = words.splat(!0xFFFF);
    let inputs = panel.len() / lanes;
    let mut rows = [&x[..inputs]; N];
    for (index, row) in rows.iter_mut().enumerate() {
        *row = &x[index * inputs..][..inputs];
    }
    let mut sums = [[floats.zero(); 2]; N];
    for (input, vector) in (0..inputs).zip(panel.chunks_exact(lanes)) {
        let pair = words.load(vector);
        let low = words.shift_left::<16>(pair).reinterpret_cast();
        let high = words.and(pair, high_half).reinterpret_cast();
        for row in 0..N {
            let x = floats.splat(rows[row][input]);
            sums[row] =
                [floats.mul_add(x, low, sums[row][0]), floats.mul_add(x, high, sums[row][1])];
        }
    }
    for (out, [low, high]) in out.iter_mut().zip(sums) {
        let mut both = [0.0; 2 * WIDEST];
        floats.store(low, &mut both);
        floats.store(high, &mut both[lanes..]);
        out[first..].iter_mut().zip(&both[..2 * lanes]).for_each(|(out, sum)| *out = *sum);
    }
}
