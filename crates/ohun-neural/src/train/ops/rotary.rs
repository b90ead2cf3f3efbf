//! Rotary position embedding.

use candle_core::{Result, Tensor};

use super::fused::{Forward, Fused, Node, View, can_fuse};
use super::reference;
use super::rows::map_rows;

/// Rotates each of the `heads` of each row by that row's angles, given as their cosines and sines.
///
/// With n angles, element i of a head is paired with element n + i. Any beyond 2n stay as they are.
pub fn apply_rotary(x: &Tensor, [cosines, sines]: &[Tensor; 2], heads: usize) -> Result<Tensor> {
    if !can_fuse(x) {
        return reference::apply_rotary(x, [cosines, sines], heads);
    }
    x.contiguous()?.apply_op3(cosines, sines, Node::new(Rotation { heads }))
}

struct Rotation {
    heads: usize,
}

impl Rotation {
    fn turn(&self, values: &[f32], [x, cosines, sines]: [View<'_>; 3], sign: f32) -> Vec<f32> {
        map_rows(
            values,
            x.width,
            #[inline(always)]
            |index, row| {
                for head in row.chunks_exact_mut(x.width / self.heads) {
                    let (firsts, seconds) = head.split_at_mut(cosines.width);
                    let angles = cosines.row(index).iter().zip(sines.row(index));
                    for ((a, b), (cosine, sine)) in firsts.iter_mut().zip(seconds).zip(angles) {
                        (*a, *b) = (*a * cosine - *b * sine * sign, *b * cosine + *a * sine * sign);
                    }
                }
            },
        )
    }
}

impl Fused<3> for Rotation {
    const NAME: &'static str = "rotation";
    type Saved = ();

    fn forward(&self, inputs: [View<'_>; 3]) -> Forward<()> {
        let values = self.turn(inputs[0].values, inputs, 1.0);
        Forward { values, width: inputs[0].width, saved: () }
    }

    fn backward(&self, inputs: [View<'_>; 3], _: &(), gradient: &[f32]) -> [Vec<f32>; 3] {
        [self.turn(gradient, inputs, -1.0), Vec::new(), Vec::new()]
    }
}
