//! A frozen layer with a LoRA adapter, as one operation.

use candle_core::{Result, Tensor};
use rten_gemm::GemmInputB::Unpacked;

use super::dropout_mask::Mask;
use super::fused::{Fused, Node, Output, View};
use super::packed::Packed;
use super::product::{add_product, affine, matrix, product};
use crate::kernels::{add_scaled, vectorized};

impl Packed {
    /// The layer's output, plus `scale` times what `down` and then `up` make of the masked `x`.
    /// Both have a row for each of their outputs.
    pub fn apply_adapted(
        &self,
        x: &Tensor,
        [down, up]: &[Tensor; 2],
        scale: f32,
        mask: Mask,
    ) -> Result<Tensor> {
        let op = Adapted { frozen: self.clone(), scale, mask };
        x.contiguous()?.apply_op3(down, up, Node::new(op))
    }
}

struct Adapted {
    frozen: Packed,
    scale: f32,
    mask: Mask,
}

impl Fused<3> for Adapted {
    const NAME: &'static str = "adapted linear";
    /// The scaled output of the first factor.
    type Saved = Vec<f32>;

    fn forward(&self, [x, down, up]: [View<'_>; 3]) -> Output<Vec<f32>> {
        let Output { mut values, width, .. } = self.frozen.forward([x]);
        let noisy = self.mask.masked(x.values, x.width);
        let down = down.matrix().transposed();
        let narrow = affine(self.scale, matrix(&noisy, x.width), Unpacked(down), None);
        add_product(&mut values, matrix(&narrow, up.width), Unpacked(up.matrix().transposed()));
        Output { values, width, saved: narrow }
    }

    fn backward(
        &self,
        [x, down, up]: [View<'_>; 3],
        narrow: &Vec<f32>,
        gradient: &[f32],
    ) -> [Vec<f32>; 3] {
        let of_outputs = matrix(gradient, up.rows);
        let rank = up.width;
        let of_narrow = affine(self.scale, of_outputs, Unpacked(up.matrix()), None);
        let of_narrow = matrix(&of_narrow, rank);
        let of_x = || {
            let [mut of_x] = self.frozen.backward([x], &(), gradient);
            let mut of_noisy = product(of_narrow, down.matrix());
            vectorized(
                #[inline(always)]
                || {
                    self.mask.apply(0, &mut of_noisy);
                    add_scaled(&mut of_x, 1.0, &of_noisy);
                },
            );
            of_x
        };
        let noisy = self.mask.masked(x.values, x.width);
        let of_down = product(of_narrow.transposed(), matrix(&noisy, x.width));
        // This way round, it is the small matrix that is read across its rows.
        let of_up = product(matrix(narrow, rank).transposed(), of_outputs);
        let of_up = (0..of_up.len()).map(|at| of_up[at % rank * up.rows + at / rank]).collect();
        [x.if_tracked(of_x), of_down, of_up]
    }
}
