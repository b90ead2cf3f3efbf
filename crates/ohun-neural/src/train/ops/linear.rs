//! A matrix product with its bias.

use candle_core::{Result, Tensor};
use rten_gemm::GemmInputB;
use rten_tensor::Matrix;

use super::fused::{Fused, Node, Output, View, can_fuse};
use super::product::{affine, matrix, product};
use super::rows::column_sums;
use super::stock;

/// What each row of a layer's weights belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowPer {
    /// The matrix is `inputs × outputs`.
    Input,
    /// The matrix is `outputs × inputs`, as PyTorch stores it.
    Output,
}

/// `x` times `weights`, with the one row of `bias` added to each row.
pub fn linear(x: &Tensor, weights: &Tensor, bias: Option<&Tensor>, rows: RowPer) -> Result<Tensor> {
    match bias {
        _ if !can_fuse(x) => stock::linear(x, weights, bias, rows),
        Some(bias) => x.contiguous()?.apply_op3(weights, bias, Node::new(Affine::<3>(rows))),
        None => x.contiguous()?.apply_op2(weights, Node::new(Affine::<2>(rows))),
    }
}

/// Its third input, if it has one, is the bias.
struct Affine<const N: usize>(RowPer);

impl RowPer {
    /// The weights as `inputs × outputs`.
    fn upright(self, weights: View<'_>) -> Matrix<'_> {
        if self == Self::Input { weights.matrix() } else { weights.matrix().transposed() }
    }
}

impl<const N: usize> Fused<N> for Affine<N> {
    const NAME: &'static str = "linear";
    /// The number of outputs.
    type Saved = usize;

    fn forward(&self, inputs: [View<'_>; N]) -> Output<usize> {
        let weights = GemmInputB::Unpacked(self.0.upright(inputs[1]));
        let (width, bias) = (weights.cols(), inputs.get(2).map(|bias| bias.values));
        Output { values: affine(1.0, inputs[0].matrix(), weights, bias), width, saved: width }
    }

    fn backward(&self, inputs: [View<'_>; N], &width: &usize, gradient: &[f32]) -> [Vec<f32>; N] {
        let (x, of_outputs) = (inputs[0].matrix(), matrix(gradient, width));
        std::array::from_fn(|input| {
            inputs[input].if_tracked(|| match (input, self.0) {
                (0, rows) => product(of_outputs, rows.upright(inputs[1]).transposed()),
                (1, RowPer::Input) => product(x.transposed(), of_outputs),
                (1, RowPer::Output) => product(of_outputs.transposed(), x),
                _ => column_sums(gradient, width),
            })
        })
    }
}
