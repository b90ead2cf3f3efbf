//! Arithmetic that training and inference share.
//!
//! Kernels are plain loops, which the compiler vectorises for each instruction set inside
//! [`vectorized`]. It neither reorders nor fuses floating-point operations, so a result does not
//! depend on the vector width or on a row's place in its batch.

use rten_simd::{Isa, SimdOp};

/// Independent partial sums, which let a reduction be vectorised.
const LANES: usize = 16;

/// Runs `kernel`, compiled for the widest vectors that this processor has. The closure and all
/// that it calls must be `#[inline(always)]`.
#[inline]
pub(crate) fn vectorized<T>(kernel: impl FnOnce() -> T) -> T {
    struct Closure<F>(F);

    impl<T, F: FnOnce() -> T> SimdOp for Closure<F> {
        type Output = T;

        #[inline(always)]
        fn eval<I: Isa>(self, _: I) -> T {
            self.0()
        }
    }

    Closure(kernel).dispatch()
}

/// The sum of `term(a[i], b[i])`.
#[inline(always)]
pub(crate) fn reduce(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let (a, a_rest) = a.as_chunks::<LANES>();
    let (b, b_rest) = b.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    let rest: f32 = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum();
    sums.iter().sum::<f32>() + rest
}

#[inline(always)]
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    reduce(a, b, |a, b| a * b)
}

#[inline(always)]
pub(crate) fn mean(x: &[f32]) -> f32 {
    reduce(x, x, |x, _| x) / x.len() as f32
}

#[inline(always)]
pub(crate) fn largest_magnitude(x: &[f32]) -> f32 {
    // The bits of positive floats sort as the floats do, and an integer maximum vectorises.
    f32::from_bits(x.iter().fold(0, |largest, x| largest.max(x.abs().to_bits())))
}

/// Adds `scale` times `x` to `sum`.
#[inline(always)]
pub(crate) fn add_scaled(sum: &mut [f32], scale: f32, x: &[f32]) {
    for (sum, x) in sum.iter_mut().zip(x) {
        *sum += scale * x;
    }
}

/// What the compact network's layer norm adds to a variance.
pub(crate) const EPSILON: f32 = 1e-5;

/// The mean of `row`, and the factor that gives it a variance of 1.
#[inline(always)]
pub(crate) fn moments(row: &[f32], epsilon: f32) -> (f32, f32) {
    let mean = mean(row);
    let squares = reduce(row, row, |x, _| (x - mean) * (x - mean));
    (mean, (squares / row.len() as f32 + epsilon).sqrt().recip())
}

/// Softmax, in place.
pub fn softmax(scores: &mut [f32]) {
    let highest = scores.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - highest).exp());
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}

/// The [7/6] Padé approximant, which is within 1e-4 of tanh and never beyond ±1.
#[inline(always)]
fn tanh(x: f32) -> f32 {
    let x = x.clamp(-4.95, 4.95);
    let square = x * x;
    let above = ((square + 378.0) * square + 17_325.0) * square + 135_135.0;
    let below = ((28.0 * square + 3_150.0) * square + 62_370.0) * square + 135_135.0;
    x * above / below
}

#[inline(always)]
fn sigmoid(x: f32) -> f32 {
    0.5 + 0.5 * tanh(0.5 * x)
}

/// An LSTM's gates for each unit. The input gate is one minus the forget gate, which saves a
/// quarter of the work.
pub(crate) const GATES: usize = 3;

/// The parts of an LSTM's gate vector: forget, output and candidate.
#[inline(always)]
pub(crate) fn split_gates(gates: &mut [f32]) -> [&mut [f32]; GATES] {
    let mut parts = gates.chunks_exact_mut(gates.len() / GATES);
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

/// One step of an LSTM for one sequence. It leaves the activated gates in `gates`.
#[inline(always)]
pub(crate) fn lstm_cell(gates: &mut [f32], cell: &mut [f32], hidden: &mut [f32]) {
    let [forget, output, candidate] = split_gates(gates);
    forget.iter_mut().for_each(|x| *x = sigmoid(*x));
    output.iter_mut().for_each(|x| *x = sigmoid(*x));
    candidate.iter_mut().for_each(|x| *x = tanh(*x));
    for ((cell, forget), candidate) in cell.iter_mut().zip(forget).zip(candidate) {
        *cell = *candidate + *forget * (*cell - *candidate);
    }
    // A cell is a mean of candidates, so it stays within ±1 and needs no squashing.
    for ((hidden, output), cell) in hidden.iter_mut().zip(output).zip(cell) {
        *hidden = *output * *cell;
    }
}

/// The dot product of `a[i]` and `b[j]` for each pair `[i, j]` of rows.
pub(crate) fn dot_pairs(a: &[f32], b: &[f32], width: usize, pairs: &[[u32; 2]]) -> Vec<f32> {
    let mut products = vec![0.0; pairs.len()];
    vectorized(
        #[inline(always)]
        || {
            for (product, &[i, j]) in products.iter_mut().zip(pairs) {
                *product = dot(row(a, width, i), row(b, width, j));
            }
        },
    );
    products
}

#[inline(always)]
pub(crate) fn row<T>(matrix: &[T], width: usize, index: u32) -> &[T] {
    &matrix[index as usize * width..][..width]
}

#[inline(always)]
pub(crate) fn row_mut<T>(matrix: &mut [T], width: usize, index: u32) -> &mut [T] {
    &mut matrix[index as usize * width..][..width]
}

#[cfg(test)]
mod tests {
    #[test]
    fn tanh_is_close_and_bounded() {
        for x in (-2000..2000).map(|x| x as f32 / 100.0) {
            assert!((super::tanh(x) - x.tanh()).abs() < 1.1e-4, "{x}");
            assert!(super::tanh(x).abs() <= 1.0, "{x}");
        }
    }
}
