//! A frozen layer with a LoRA adapter, as one operation.

use candle_core::{Result, Tensor};
use rten_gemm::GemmInputB::Unpacked;

use super::dropout_mask::DropoutMask;
use super::fused::{Forward, Fused, Node, View};
use super::matmul::{add_matmul, affine, matmul, matrix};
use super::packed::PackedLinear;
use crate::kernels::{add_scaled, vectorized};

impl PackedLinear {
    /// The layer's output plus the LoRA update, `scale × up(down(dropout(x)))`.
    /// Both have a row for each of their outputs.
    pub fn apply_lora(
        &self,
        x: &Tensor,
        [down, up]: &[Tensor; 2],
        scale: f32,
        mask: DropoutMask,
    ) -> Result<Tensor> {
        let op = LoraLinear { frozen: self.clone(), scale, mask };
        x.contiguous()?.apply_op3(down, up, Node::new(op))
    }
}

struct LoraLinear {
    frozen: PackedLinear,
    scale: f32,
    mask: DropoutMask,
}

impl Fused<3> for LoraLinear {
    const NAME: &'static str = "adapted linear";
    /// The scaled output of the first factor.
    type Saved = Vec<f32>;

    fn forward(&self, [x, down, up]: [View<'_>; 3]) -> Forward<Vec<f32>> {
        let Forward { mut values, width, .. } = self.frozen.forward([x]);
        let dropped = self.mask.masked(x.values, x.width);
        let down = down.matrix().transposed();
        let low_rank = affine(self.scale, matrix(&dropped, x.width), Unpacked(down), None);
        add_matmul(&mut values, matrix(&low_rank, up.width), Unpacked(up.matrix().transposed()));
        Forward { values, width, saved: low_rank }
    }

    fn backward(
        &self,
        [x, down, up]: [View<'_>; 3],
        low_rank: &Vec<f32>,
        gradient: &[f32],
    ) -> [Vec<f32>; 3] {
        let grad_outputs = matrix(gradient, up.rows);
        let rank = up.width;
        let grad_low_rank = affine(self.scale, grad_outputs, Unpacked(up.matrix()), None);
        let grad_low_rank = matrix(&grad_low_rank, rank);
        let grad_x = || {
            let [mut grad_x] = self.frozen.backward([x], &(), gradient);
            let mut grad_dropped = matmul(grad_low_rank, down.matrix());
            vectorized(
                #[inline(always)]
                || {
                    self.mask.apply(0, &mut grad_dropped);
                    add_scaled(&mut grad_x, 1.0, &grad_dropped);
                },
            );
            grad_x
        };
        let dropped = self.mask.masked(x.values, x.width);
        let grad_down = matmul(grad_low_rank.transposed(), matrix(&dropped, x.width));
        // This way round, it is the small matrix that is read across its rows.
        let grad_up = matmul(matrix(low_rank, rank).transposed(), grad_outputs);
        let grad_up =
            (0..grad_up.len()).map(|at| grad_up[at % rank * up.rows + at / rank]).collect();
        [x.grad_if_required(grad_x), grad_down, grad_up]
    }
}
