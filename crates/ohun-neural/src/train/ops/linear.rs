//! A matrix product with its bias.

use candle_core::{Result, Tensor};
use rten_gemm::GemmInputB;
use rten_tensor::Matrix;

use super::fused::{Fused, Node, Output, View, can_fuse};
use super::product::{affine, matrix, product, transposed_product};
use super::rows::column_sums;
use super::stock;
use super::weight_layout::RowPer;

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
        let width = weights.cols();
        let bias = inputs.get(2).map(|bias| bias.values);
        Output { values: affine(1.0, inputs[0].matrix(), weights, bias), width, saved: width }
    }

    fn backward(&self, inputs: [View<'_>; N], &width: &usize, gradient: &[f32]) -> [Vec<f32>; N] {
        let x = inputs[0].matrix();
        let of_outputs = matrix(gradient, width);
        let of_x = || product(of_outputs, self.0.upright(inputs[1]).transposed());
        let of_weights = || match self.0 {
            RowPer::Input => transposed_product(x, of_outputs),
            RowPer::Output => transposed_product(of_outputs, x),
        };
        let (grad_x, grad_weights) =
            rayon::join(|| inputs[0].if_tracked(of_x), || inputs[1].if_tracked(of_weights));
        let mut gradients = [const { Vec::new() }; N];
        gradients[0] = grad_x;
        gradients[1] = grad_weights;
        if let Some(bias) = inputs.get(2) {
            gradients[N - 1] = bias.if_tracked(|| column_sums(gradient, width));
        }
        gradients
    }
}
