//! Multi-head attention within each of a batch's sequences, with no padding.

use std::ops::Range;

use candle_core::{Result, Tensor};
use rayon::prelude::*;
use rten_gemm::GemmInputB::Unpacked;
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::Softmax;

use super::attention_config::{AttentionConfig, Sequences};
use super::dropout_mask::DropoutMask;
use super::fused::{Forward, Fused, Node, View, can_fuse};
use super::matmul::{affine, matmul, matrix};
use super::reference;
use crate::kernels::{add_scaled, dot, vectorized};

/// Scaled dot-product attention within each sequence.
///
/// `query_rows` places the queries and `key_rows` the keys and values, so a sequence can leave out
/// the queries whose results nobody reads.
pub fn attention(
    [queries, keys, values]: [&Tensor; 3],
    [query_rows, key_rows]: [&Sequences; 2],
    config: AttentionConfig,
    mask: DropoutMask,
) -> Result<Tensor> {
    if !can_fuse(queries) {
        return reference::attention(
            [queries, keys, values],
            [query_rows, key_rows],
            config,
            None,
            mask,
        );
    }
    let width = queries.dim(1)? / config.heads;
    let sharing = queries.dim(1)? / keys.dim(1)?;
    let columns = |head| head * width..(head + 1) * width;
    let mut first = 0;
    let mut parts = Vec::new();
    for (query_rows, key_rows) in
        query_rows.iter().zip(key_rows.iter()).filter(|(rows, _)| !rows.is_empty())
    {
        for head in 0..config.heads {
            parts.push(HeadSlice {
                query_rows: query_rows.clone(),
                key_rows: key_rows.clone(),
                columns: [head, head / sharing, head / sharing].map(columns),
                first,
            });
            first += query_rows.len() * key_rows.len();
        }
    }
    let op = Node::new(Attention { heads: parts, config, mask });
    queries.contiguous()?.apply_op3(&keys.contiguous()?, &values.contiguous()?, op)
}

struct Attention {
    heads: Vec<HeadSlice>,
    config: AttentionConfig,
    mask: DropoutMask,
}

/// One head of one sequence.
struct HeadSlice {
    query_rows: Range<usize>,
    key_rows: Range<usize>,
    /// Its columns of the queries, of the keys and of the values.
    columns: [Range<usize>; 3],
    /// The position of its first weight in the dropout mask.
    first: usize,
}

impl HeadSlice {
    /// Its rows of the queries, of the keys and of the values.
    fn rows(&self) -> [Range<usize>; 3] {
        [&self.query_rows, &self.key_rows, &self.key_rows].map(Range::clone)
    }

    fn part<'a>(&self, whole: Matrix<'a>, input: usize) -> Matrix<'a> {
        whole.slice((self.rows()[input].clone(), self.columns[input].clone()))
    }

    fn parts<'a>(&self, inputs: [View<'a>; 3]) -> [Matrix<'a>; 3] {
        std::array::from_fn(|input| self.part(inputs[input].matrix(), input))
    }
}

impl Attention {
    /// Adds the heads' parts up to a matrix shaped like `inputs[input]`.
    fn join<'a>(
        &self,
        inputs: [View<'_>; 3],
        input: usize,
        parts: impl Iterator<Item = &'a Vec<f32>>,
    ) -> Vec<f32> {
        let View { values, width, .. } = inputs[input];
        let mut whole = vec![0.0; values.len()];
        for (head, part) in self.heads.iter().zip(parts) {
            let columns = &head.columns[input];
            for (row, part) in head.rows()[input].clone().zip(part.chunks_exact(columns.len())) {
                add_scaled(&mut whole[row * width..][columns.clone()], 1.0, part);
            }
        }
        whole
    }

    fn masked(&self, head: &HeadSlice, mut weights: Vec<f32>) -> Vec<f32> {
        vectorized(
            #[inline(always)]
            || self.mask.apply(head.first, &mut weights),
        );
        weights
    }
}

impl Fused<3> for Attention {
    const NAME: &'static str = "attention";
    /// Each head's weights, before dropout.
    type Saved = Vec<Vec<f32>>;

    fn forward(&self, inputs: [View<'_>; 3]) -> Forward<Self::Saved> {
        let attend = |head: &HeadSlice| {
            let [queries, keys, values] = head.parts(inputs);
            let length = head.key_rows.len();
            let mut weights = affine(self.config.scale, queries, Unpacked(keys.transposed()), None);
            for (later, row) in weights.chunks_exact_mut(length).rev().enumerate() {
                let hidden = if self.config.is_causal { later } else { 0 };
                let (seen, hidden) = row.split_at_mut(length - hidden);
                Softmax::new_mut(seen).dispatch();
                hidden.fill(0.0);
            }
            (matmul(matrix(&self.masked(head, weights.clone()), length), values), weights)
        };
        let (parts, saved): (Vec<_>, _) = self.heads.par_iter().map(attend).unzip();
        Forward { values: self.join(inputs, 0, parts.iter()), width: inputs[0].width, saved }
    }

    fn backward(
        &self,
        inputs: [View<'_>; 3],
        saved: &Self::Saved,
        gradient: &[f32],
    ) -> [Vec<f32>; 3] {
        let attend = |(head, weights): (&HeadSlice, &Vec<f32>)| {
            let [queries, keys, values] = head.parts(inputs);
            let length = head.key_rows.len();
            let gradient = head.part(matrix(gradient, inputs[0].width), 0);
            let mut grad_scores = self.masked(head, matmul(gradient, values.transposed()));
            vectorized(
                #[inline(always)]
                || {
                    let rows = grad_scores.chunks_exact_mut(length);
                    for (grads, weights) in rows.zip(weights.chunks_exact(length)) {
                        let mean = dot(grads, weights);
                        for (grad, weight) in grads.iter_mut().zip(weights) {
                            *grad = self.config.scale * weight * (*grad - mean);
                        }
                    }
                },
            );
            let grad_scores = matrix(&grad_scores, length);
            let used = self.masked(head, weights.clone());
            [
                matmul(grad_scores, keys),
                matmul(grad_scores.transposed(), queries),
                matmul(matrix(&used, length).transposed(), gradient),
            ]
        };
        let parts: Vec<_> = self.heads.par_iter().zip(saved).map(attend).collect();
        let mut gradients = [const { Vec::new() }; 3];
        gradients.par_iter_mut().enumerate().for_each(|(input, whole)| {
            *whole = self.join(inputs, input, parts.iter().map(|parts| &parts[input]));
        });
        gradients
    }
}
