//! Dot-product logits, and cross-entropy over groups of logits that differ in size.

use std::ops::Range;

use candle_core::{Result, Tensor, bail};

use super::fused::{Forward, Fused, Node, View, can_fuse, on_host};
use super::reference;
use crate::kernels::{add_scaled, dot_pairs, row, row_mut, softmax};

/// One classification target within a flat list of logits.
#[derive(Clone, Debug)]
pub struct Target {
    /// The logits that the softmax is over.
    pub logits: Range<usize>,
    /// The correct class, counted from the first of them.
    pub class: usize,
}

/// A column with the dot product of `a[i]` and `b[j]` for each pair `[i, j]`.
pub fn dot(a: &Tensor, b: &Tensor, pairs: &[[u32; 2]]) -> Result<Tensor> {
    if !can_fuse(a) {
        return reference::dot(a, b, pairs);
    }
    a.contiguous()?.apply_op2(&b.contiguous()?, Node::new(Dot(pairs.to_vec())))
}

/// The summed cross-entropy of `targets`, as a 1 × 1 matrix on the CPU. Logits are indexed in
/// row-major order.
pub fn cross_entropy(scores: &Tensor, targets: Vec<Target>) -> Result<Tensor> {
    on_host(scores)?.apply_op1(Node::new(CrossEntropy(targets)))
}

/// Like [`cross_entropy`], with one target for each row.
pub fn row_cross_entropy(scores: &Tensor, answers: &[u32]) -> Result<Tensor> {
    let width = scores.dim(1)?;
    if let Some(answer) = answers.iter().find(|&&answer| answer as usize >= width) {
        bail!("the target {answer} is not one of the {width} classes");
    }
    if !can_fuse(scores) {
        return on_host(&reference::row_cross_entropy(scores, answers)?);
    }
    let target = |(row, &answer): (usize, &u32)| Target {
        logits: row * width..(row + 1) * width,
        class: answer as usize,
    };
    cross_entropy(scores, answers.iter().enumerate().map(target).collect())
}

struct Dot(Vec<[u32; 2]>);

impl Fused<2> for Dot {
    const NAME: &'static str = "dot";
    type Saved = ();

    fn forward(&self, [a, b]: [View<'_>; 2]) -> Forward<()> {
        Forward { values: dot_pairs(a.values, b.values, a.width, &self.0), width: 1, saved: () }
    }

    fn backward(&self, [a, b]: [View<'_>; 2], _: &(), gradient: &[f32]) -> [Vec<f32>; 2] {
        let mut grad_a = vec![0.0; a.values.len()];
        let mut grad_b = vec![0.0; b.values.len()];
        for (&[i, j], &gradient) in self.0.iter().zip(gradient) {
            add_scaled(row_mut(&mut grad_a, a.width, i), gradient, row(b.values, a.width, j));
            add_scaled(row_mut(&mut grad_b, a.width, j), gradient, row(a.values, a.width, i));
        }
        [grad_a, grad_b]
    }
}

struct CrossEntropy(Vec<Target>);

impl Fused<1> for CrossEntropy {
    const NAME: &'static str = "cross-entropy";
    /// The gradient of the loss with respect to each score.
    type Saved = Vec<f32>;

    fn forward(&self, [scores]: [View<'_>; 1]) -> Forward<Vec<f32>> {
        let mut grads = vec![0.0; scores.values.len()];
        let mut loss = 0.0;
        for Target { logits, class } in &self.0 {
            let grads = &mut grads[logits.clone()];
            grads.copy_from_slice(&scores.values[logits.clone()]);
            softmax(grads);
            loss -= (grads[*class] + f32::MIN_POSITIVE).ln();
            grads[*class] -= 1.0;
            // Gradients this small are negligible, and their products would be slow subnormals.
            grads.iter_mut().filter(|grad| grad.abs() < 1e-7).for_each(|grad| *grad = 0.0);
        }
        Forward { values: vec![loss], width: 1, saved: grads }
    }

    fn backward(&self, _: [View<'_>; 1], grads: &Vec<f32>, gradient: &[f32]) -> [Vec<f32>; 1] {
        [grads.iter().map(|grad| grad * gradient[0]).collect()]
    }
}
