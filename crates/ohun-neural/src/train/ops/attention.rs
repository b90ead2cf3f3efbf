//! Multi-head attention within each of a batch's sequences, with no padding.

use std::ops::Range;

use candle_core::{Result, Tensor};
use rayon::prelude::*;
use rten_gemm::GemmInputB::Unpacked;
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::Softmax;

use super::dropout::Mask;
use super::fused::{Fused, Node, Output, View, can_fuse};
use super::product::{affine, matrix, product};
use super::stock;
use crate::kernels::{dot, vectorized};

/// Where each sequence of a batch is, in a matrix that holds one after another.
#[derive(Clone, Debug)]
pub struct Sequences(pub(super) Vec<Range<usize>>);

impl Sequences {
    /// Sequences of these lengths, none of which is 0.
    pub fn new(lengths: impl IntoIterator<Item = usize>) -> Self {
        let mut end = 0;
        let next = |length| {
            end += length;
            end - length..end
        };
        Self(lengths.into_iter().map(next).collect())
    }

    /// The rows of each sequence.
    pub fn iter(&self) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().cloned()
    }
}

/// For each query, a mean of its sequence's values, weighted by how well their keys match it.
///
/// `asking` places the queries and `answering` the keys and values, so a sequence can leave out
/// the queries whose results nobody reads.
pub fn attention(
    [queries, keys, values]: [&Tensor; 3],
    [asking, answering]: [&Sequences; 2],
    heads: usize,
    mask: Mask,
) -> Result<Tensor> {
    if !can_fuse(queries) {
        return stock::attention([queries, keys, values], [asking, answering], heads, mask);
    }
    let (width, mut first) = (queries.dim(1)? / heads, 0);
    let mut parts = Vec::new();
    for (asking, answering) in asking.iter().zip(answering.iter()) {
        for head in 0..heads {
            let columns = head * width..(head + 1) * width;
            parts.push(Head {
                asking: asking.clone(),
                answering: answering.clone(),
                columns,
                first,
            });
            first += asking.len() * answering.len();
        }
    }
    let scale = (width as f32).sqrt().recip();
    queries.apply_op3(keys, values, Node::new(Attention { heads: parts, scale, mask }))
}

struct Attention {
    heads: Vec<Head>,
    scale: f32,
    mask: Mask,
}

/// One head of one sequence.
struct Head {
    asking: Range<usize>,
    answering: Range<usize>,
    columns: Range<usize>,
    /// The position of its first weight in the dropout mask.
    first: usize,
}

impl Head {
    /// Its rows of the queries, of the keys and of the values.
    fn rows(&self) -> [Range<usize>; 3] {
        [&self.asking, &self.answering, &self.answering].map(Range::clone)
    }

    fn part<'a>(&self, whole: Matrix<'a>, input: usize) -> Matrix<'a> {
        whole.slice((self.rows()[input].clone(), self.columns.clone()))
    }

    fn parts<'a>(&self, inputs: [View<'a>; 3]) -> [Matrix<'a>; 3] {
        std::array::from_fn(|input| self.part(inputs[input].matrix(), input))
    }
}

impl Attention {
    /// Puts the heads' parts together as a matrix shaped like `inputs[input]`.
    fn join<'a>(
        &self,
        inputs: [View<'_>; 3],
        input: usize,
        parts: impl Iterator<Item = &'a Vec<f32>>,
    ) -> Vec<f32> {
        let View { values, width, .. } = inputs[input];
        let mut whole = vec![0.0; values.len()];
        for (head, part) in self.heads.iter().zip(parts) {
            for (row, part) in head.rows()[input].clone().zip(part.chunks_exact(head.columns.len()))
            {
                whole[row * width..][head.columns.clone()].copy_from_slice(part);
            }
        }
        whole
    }

    fn masked(&self, head: &Head, mut weights: Vec<f32>) -> Vec<f32> {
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

    fn forward(&self, inputs: [View<'_>; 3]) -> Output<Self::Saved> {
        let attend = |head: &Head| {
            let ([queries, keys, values], length) = (head.parts(inputs), head.answering.len());
            let mut weights = affine(self.scale, queries, Unpacked(keys.transposed()), None);
            for row in weights.chunks_exact_mut(length) {
                Softmax::new_mut(row).dispatch();
            }
            (product(matrix(&self.masked(head, weights.clone()), length), values), weights)
        };
        let (parts, saved): (Vec<_>, _) = self.heads.par_iter().map(attend).unzip();
        Output { values: self.join(inputs, 0, parts.iter()), width: inputs[0].width, saved }
    }

    fn backward(
        &self,
        inputs: [View<'_>; 3],
        saved: &Self::Saved,
        gradient: &[f32],
    ) -> [Vec<f32>; 3] {
        let attend = |(head, weights): (&Head, &Vec<f32>)| {
            let ([queries, keys, values], length) = (head.parts(inputs), head.answering.len());
            let gradient = head.part(matrix(gradient, inputs[0].width), 0);
            let mut of_scores = self.masked(head, product(gradient, values.transposed()));
            vectorized(
                #[inline(always)]
                || {
                    let rows = of_scores.chunks_exact_mut(length);
                    for (slopes, weights) in rows.zip(weights.chunks_exact(length)) {
                        let mean = dot(slopes, weights);
                        for (slope, weight) in slopes.iter_mut().zip(weights) {
                            *slope = self.scale * weight * (*slope - mean);
                        }
                    }
                },
            );
            let (of_scores, used) =
                (matrix(&of_scores, length), self.masked(head, weights.clone()));
            [
                product(of_scores, keys),
                product(of_scores.transposed(), queries),
                product(matrix(&used, length).transposed(), gradient),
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
