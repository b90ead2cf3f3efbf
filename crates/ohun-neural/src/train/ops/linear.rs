//! A matrix product with its bias.

use candle_core::{Result, Tensor};
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_tensor::{Matrix, NdTensorView};

use super::fused::{Fused, Node, Output, View};
use crate::kernels::add_scaled;

pub(super) type Gemm = GemmExecutor<f32>;

/// `x` times `weights`, with the one row of `bias` added to each row.
pub fn linear(x: &Tensor, weights: &Tensor, bias: &Tensor) -> Result<Tensor> {
    x.contiguous()?.apply_op3(weights, bias, Node::new(Affine))
}

struct Affine;

impl Fused<3> for Affine {
    const NAME: &'static str = "linear";
    type Saved = ();

    fn forward(&self, [x, weights, bias]: [View<'_>; 3]) -> Output<()> {
        let mut values = bias.values.repeat(x.rows);
        add_product(&mut values, x.matrix(), GemmInputB::Unpacked(weights.matrix()));
        Output { values, width: weights.width, saved: () }
    }

    fn backward(&self, [x, weights, _]: [View<'_>; 3], _: &(), gradient: &[f32]) -> [Vec<f32>; 3] {
        let mut of_bias = vec![0.0; weights.width];
        gradient.chunks_exact(weights.width).for_each(|row| add_scaled(&mut of_bias, 1.0, row));
        let gradient = matrix(gradient, weights.width);
        [
            product(gradient, weights.matrix().transposed()),
            product(x.matrix().transposed(), gradient),
            of_bias,
        ]
    }
}

impl<'a> View<'a> {
    pub(super) fn matrix(self) -> Matrix<'a> {
        matrix(self.values, self.width)
    }
}

pub(super) fn matrix(values: &[f32], width: usize) -> Matrix<'_> {
    NdTensorView::from_data([values.len() / width, width], values)
}

pub(super) fn product(a: Matrix<'_>, b: Matrix<'_>) -> Vec<f32> {
    let b = GemmInputB::Unpacked(b);
    let mut out = vec![0.0; GemmInputA::Unpacked(a).rows() * b.cols()];
    add_product(&mut out, a, b);
    out
}

pub(super) fn add_product(out: &mut [f32], a: Matrix<'_>, b: GemmInputB<'_, f32>) {
    let options = GemmOptions { beta: 1.0, ..GemmOptions::default() };
    Gemm::new().gemm(out, GemmInputA::Unpacked(a), b, options).expect("a layer's shapes agree");
}
