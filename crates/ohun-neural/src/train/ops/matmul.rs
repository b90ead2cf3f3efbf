//! Matrix products, which share their work among the threads.

use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, GemmUninitOptions};
use rten_tensor::{AsView, Matrix, NdTensorView};

use super::fused::View;

pub(super) type Gemm = GemmExecutor<f32>;

impl<'a> View<'a> {
    pub(super) fn matrix(self) -> Matrix<'a> {
        matrix(self.values, self.width)
    }
}

pub(super) fn matrix(values: &[f32], width: usize) -> Matrix<'_> {
    NdTensorView::from_data([values.len() / width, width], values)
}

pub(super) fn matmul(a: Matrix<'_>, b: Matrix<'_>) -> Vec<f32> {
    affine(1.0, a, GemmInputB::Unpacked(b), None)
}

/// The transpose of `a`, times `b`. One copy in tiles is faster than the product's own, which
/// strides through `a` again for each block of the result.
pub(super) fn transposed_matmul(a: Matrix<'_>, b: Matrix<'_>) -> Vec<f32> {
    matmul(a.transposed().to_tensor().view(), b)
}

/// `scale` times `a` times `b`, with `bias` added to each row.
pub(super) fn affine(
    scale: f32,
    a: Matrix<'_>,
    b: GemmInputB<'_, f32>,
    bias: Option<&[f32]>,
) -> Vec<f32> {
    let a = GemmInputA::Unpacked(a);
    let length = a.rows() * b.cols();
    let mut values = Vec::with_capacity(length);
    let bias = bias.map(BiasVector::Row);
    let options = GemmUninitOptions { alpha: scale, bias, ..GemmUninitOptions::default() };
    let out = &mut values.spare_capacity_mut()[..length];
    Gemm::new().gemm_uninit(out, a, b, options).expect("a layer's shapes agree");
    // SAFETY: the product has written all `length` numbers.
    #[expect(unsafe_code)]
    unsafe {
        values.set_len(length);
    }
    values
}

pub(super) fn add_matmul(out: &mut [f32], a: Matrix<'_>, b: GemmInputB<'_, f32>) {
    let options = GemmOptions { beta: 1.0, ..GemmOptions::default() };
    Gemm::new().gemm(out, GemmInputA::Unpacked(a), b, options).expect("a layer's shapes agree");
}
