//! The KV cache, and cached attention.

use candle_core::{Result, Tensor};
use rayon::prelude::*;
use rten_simd::SimdOp;
use rten_vecmath::Softmax;

use super::attention_config::{AttentionConfig, RelativeBias, Sequences};
use super::dropout_mask::DropoutMask;
use super::fused::can_fuse;
use super::reference;
use crate::kernels::vectorized;
use crate::train::tensor_data::read;

/// The sums that are in registers at once.
const BLOCK: usize = 64;

/// One layer's cached keys and values for one sequence.
#[derive(Clone, Default)]
pub struct KvCache {
    length: usize,
    width: usize,
    /// On the CPU: blocks of [`BLOCK`] keys, each with a row for each of their columns.
    keys: Vec<f32>,
    /// On the CPU: a row for each value, and then a run of zeros.
    values: Vec<f32>,
    /// Anywhere else: both as matrices.
    tensors: Option<[Tensor; 2]>,
}

impl KvCache {
    /// Adds keys and values, which have a row for each token.
    pub fn extend(&mut self, keys: &Tensor, values: &Tensor) -> Result<()> {
        let (rows, width) = keys.dims2()?;
        let first = self.length;
        self.length = first + rows;
        self.width = width;
        if !can_fuse(keys) {
            self.tensors = Some(match &self.tensors {
                Some(old) => {
                    [Tensor::cat(&[&old[0], keys], 0)?, Tensor::cat(&[&old[1], values], 0)?]
                }
                None => [keys.clone(), values.clone()],
            });
            return Ok(());
        }
        self.keys.resize(self.length.next_multiple_of(BLOCK) * width, 0.0);
        read(keys, |keys| {
            for (place, key) in (first..).zip(keys.chunks_exact(width)) {
                let column = self.keys[place / BLOCK * BLOCK * width + place % BLOCK..].iter_mut();
                column.step_by(BLOCK).zip(key).for_each(|(slot, number)| *slot = *number);
            }
        })?;
        self.values.truncate(first * width);
        read(values, |values| self.values.extend(values.iter().chain(&[0.0; BLOCK])))
    }

    /// Replaces one head's query with its attention output over the first `seen` positions.
    /// `column` is where that head's keys and values start, and `adjust` gives the score of a key
    /// from its product.
    #[inline(always)]
    fn attend(
        &self,
        query: &mut [f32],
        column: usize,
        seen: usize,
        adjust: impl Fn(usize, f32) -> f32,
    ) {
        let mut weights = Vec::with_capacity(seen + BLOCK);
        for block in self.keys.chunks_exact(BLOCK * self.width).take(seen.div_ceil(BLOCK)) {
            weights.extend(weighted_sum(query, &block[column * BLOCK..], BLOCK));
        }
        weights.truncate(seen);
        weights.iter_mut().enumerate().for_each(|(key, score)| *score = adjust(key, *score));
        Softmax::new_mut(&mut weights).dispatch();
        for (index, run) in query.chunks_mut(BLOCK).enumerate() {
            let mean = weighted_sum(&weights, &self.values[column + index * BLOCK..], self.width);
            run.copy_from_slice(&mean[..run.len()]);
        }
    }
}

/// The sum of runs of `rows` that start `stride` apart, each times its weight.
#[inline(always)]
fn weighted_sum(weights: &[f32], rows: &[f32], stride: usize) -> [f32; BLOCK] {
    let mut sums = [0.0; BLOCK];
    for (index, weight) in weights.iter().enumerate() {
        let row = &rows[index * stride..][..BLOCK];
        for lane in 0..BLOCK {
            sums[lane] += weight * row[lane];
        }
    }
    sums
}

/// Like [`attention`](super::attention), where each sequence's keys and values are in its cache. It
/// has no backward pass. A query's result does not depend on the others that it is given with.
pub fn cached_attention(
    queries: &Tensor,
    query_rows: &Sequences,
    caches: &[&KvCache],
    config: AttentionConfig,
    bias: Option<&RelativeBias>,
) -> Result<Tensor> {
    if !can_fuse(queries) {
        let [keys, values] = [0, 1].map(|part| {
            let parts = caches.iter().flat_map(|cache| &cache.tensors).map(|both| &both[part]);
            Tensor::cat(&Vec::from_iter(parts), 0)
        });
        let key_rows = Sequences::new(caches.iter().map(|cache| cache.length));
        let parts = [queries, &keys?, &values?];
        let sequences = [query_rows, &key_rows];
        return reference::attention(parts, sequences, config, bias, DropoutMask::default());
    }
    // For each query, its cache and how many of that cache's keys come after its own.
    let rows = query_rows.iter().zip(caches);
    let rows: Vec<_> =
        rows.flat_map(|(rows, cache)| (0..rows.len()).rev().map(move |n| (cache, n))).collect();
    let all = queries.dim(1)?;
    let mut means = read(queries, <[f32]>::to_vec)?;
    let width = all / config.heads;
    means.par_chunks_exact_mut(width).enumerate().for_each(|(index, query)| {
        let (cache, later) = rows[index / config.heads];
        let head = index % config.heads;
        let column = head / (all / cache.width) * width;
        let place = cache.length.wrapping_sub(later + 1);
        let seen = if config.is_causal { place + 1 } else { cache.length };
        vectorized(
            #[inline(always)]
            || match bias {
                None => cache.attend(query, column, seen, |_, score| score * config.scale),
                Some(bias) => cache.attend(query, column, seen, |key, score| {
                    score * config.scale + bias.between(head, place, key)
                }),
            },
        );
    });
    Tensor::from_vec(means, queries.shape(), queries.device())
}
