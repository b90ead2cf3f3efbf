//! Work on each row of a matrix, shared among the threads.
//!
//! The closures run inside [`vectorized`], and so must be `#[inline(always)]`.

use candle_core::{Result, Tensor};
use rayon::prelude::*;

use crate::kernels::{add_scaled, vectorized};

/// The rows that a thread takes at once. Sums are grouped by it, and not by the number of threads.
const BLOCK: usize = 64;

/// The listed rows of `x`, which may repeat.
pub fn gather(x: &Tensor, rows: &[u32]) -> Result<Tensor> {
    x.index_select(&Tensor::new(rows, x.device())?, 0)
}

/// A matrix whose rows start as those of `start`, and which `change` then alters.
pub(super) fn map_rows(
    start: &[f32],
    width: usize,
    change: impl Fn(usize, &mut [f32]) + Sync,
) -> Vec<f32> {
    let mut values = Vec::with_capacity(start.len());
    let blocks = values.spare_capacity_mut()[..start.len()].par_chunks_mut(BLOCK * width);
    blocks.zip(start.par_chunks(BLOCK * width)).enumerate().for_each(|(block, (out, start))| {
        vectorized(
            #[inline(always)]
            || {
                let rows = out.chunks_exact_mut(width).zip(start.chunks_exact(width));
                for (index, (out, start)) in (block * BLOCK..).zip(rows) {
                    change(index, out.write_copy_of_slice(start));
                }
            },
        );
    });
    // SAFETY: each whole row has been written.
    #[expect(unsafe_code)]
    unsafe {
        values.set_len(start.len() - start.len() % width);
    }
    values
}

/// One row, to which `add` has added the contribution of each of `rows`.
pub(super) fn sum_rows(
    rows: usize,
    width: usize,
    add: impl Fn(usize, &mut [f32]) + Sync,
) -> Vec<f32> {
    let block_sum = |block: usize| {
        let mut sum = vec![0.0; width];
        vectorized(
            #[inline(always)]
            || {
                for index in block * BLOCK..rows.min((block + 1) * BLOCK) {
                    add(index, &mut sum);
                }
            },
        );
        sum
    };
    let sums: Vec<_> = (0..rows.div_ceil(BLOCK)).into_par_iter().map(block_sum).collect();
    let mut total = vec![0.0; width];
    sums.iter().for_each(|sum| add_scaled(&mut total, 1.0, sum));
    total
}

/// The sum of the rows of a matrix.
pub(super) fn column_sums(values: &[f32], width: usize) -> Vec<f32> {
    sum_rows(
        values.len() / width,
        width,
        #[inline(always)]
        |index, sum| add_scaled(sum, 1.0, &values[index * width..][..width]),
    )
}
