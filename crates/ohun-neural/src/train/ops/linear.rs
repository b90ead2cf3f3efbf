//! A matrix product with its bias.

use candle_core::{Result, Tensor};
use rten_gemm::GemmInputB;
use rten_tensor::Matrix;

use super::fused::{Forward, Fused, Node, View, can_fuse};
use super::matmul::{affine, matmul, matrix, transposed_matmul};
use super::reference;
use super::rows::column_sums;
use super::weight_layout::WeightLayout;

/// `x` times `weights`, with the one row of `bias` added to each row.
pub fn linear(
    x: &Tensor,
    weights: &Tensor,
    bias: Option<&Tensor>,
    layout: WeightLayout,
) -> Result<Tensor> {
    match bias {
        _ if !can_fuse(x) => reference::linear(x, weights, bias, layout),
        Some(bias) => x.contiguous()?.apply_op3(weights, bias, Node::new(Affine::<3>(layout))),
        None => x.contiguous()?.apply_op2(weights, Node::new(Affine::<2>(layout))),
    }
}

/// Its third input, if it has one, is the bias.
struct Affine<const N: usize>(WeightLayout);

impl WeightLayout {
    /// The weights as `inputs × outputs`.
    fn as_in_out(self, weights: View<'_>) -> Matrix<'_> {
        if self == Self::InOut { weights.matrix() } else { weights.matrix().transposed() }
    }
}

impl<const N: usize> Fused<N> for Affine<N> {
    const NAME: &'static str = "linear";
    /// The number of outputs.
    type Saved = usize;

    fn forward(&self, inputs: [View<'_>; N]) -> Forward<usize> {
        let weights = GemmInputB::Unpacked(self.0.as_in_out(inputs[1]));
        let width = weights.cols();
        let bias = inputs.get(2).map(|bias| bias.values);
        Forward { values: affine(1.0, inputs[0].matrix(), weights, bias), width, saved: width }
    }

    fn backward(&self, inputs: [View<'_>; N], &width: &usize, gradient: &[f32]) -> [Vec<f32>; N] {
        let x = inputs[0].matrix();
        let grad_outputs = matrix(gradient, width);
        let grad_x = || matmul(grad_outputs, self.0.as_in_out(inputs[1]).transposed());
        let grad_weights = || match self.0 {
            WeightLayout::InOut => transposed_matmul(x, grad_outputs),
            WeightLayout::OutIn => transposed_matmul(grad_outputs, x),
        };
        let (x_gradient, weights_gradient) = rayon::join(
            || inputs[0].grad_if_required(grad_x),
            || inputs[1].grad_if_required(grad_weights),
        );
        let mut gradients = [const { Vec::new() }; N];
        gradients[0] = x_gradient;
        gradients[1] = weights_gradient;
        if let Some(bias) = inputs.get(2) {
            gradients[N - 1] = bias.grad_if_required(|| column_sums(gradient, width));
        }
        gradients
    }
}
