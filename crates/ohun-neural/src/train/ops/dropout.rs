//! Dropout, alone and fused with a residual connection.

use candle_core::{Result, Tensor};

use super::dropout_mask::DropoutMask;
use super::fused::{Forward, Fused, Node, View, can_fuse};
use super::reference;
use super::rows::map_rows;
use crate::kernels::add_scaled;

/// Inverted dropout.
pub fn dropout(x: &Tensor, mask: DropoutMask) -> Result<Tensor> {
    if mask.rate == 0.0 || !can_fuse(x) {
        return reference::dropout(x, mask);
    }
    x.contiguous()?.apply_op1(Node::new(Dropout(mask)))
}

/// `x` plus the [`dropout`] of `change`.
pub fn residual(x: &Tensor, change: &Tensor, mask: DropoutMask) -> Result<Tensor> {
    if !can_fuse(x) {
        return x + reference::dropout(change, mask)?;
    }
    x.contiguous()?.apply_op2(&change.contiguous()?, Node::new(Residual(mask)))
}

struct Dropout(DropoutMask);

impl Fused<1> for Dropout {
    const NAME: &'static str = "dropout";
    type Saved = ();

    fn forward(&self, [x]: [View<'_>; 1]) -> Forward<()> {
        Forward { values: self.0.masked(x.values, x.width), width: x.width, saved: () }
    }

    fn backward(&self, [x]: [View<'_>; 1], _: &(), gradient: &[f32]) -> [Vec<f32>; 1] {
        [self.0.masked(gradient, x.width)]
    }
}

struct Residual(DropoutMask);

impl Fused<2> for Residual {
    const NAME: &'static str = "residual";
    type Saved = ();

    fn forward(&self, [x, change]: [View<'_>; 2]) -> Forward<()> {
        let values = map_rows(
            change.values,
            x.width,
            #[inline(always)]
            |index, row| {
                self.0.apply(index * x.width, row);
                add_scaled(row, 1.0, x.row(index));
            },
        );
        Forward { values, width: x.width, saved: () }
    }

    fn backward(&self, [x, _]: [View<'_>; 2], _: &(), gradient: &[f32]) -> [Vec<f32>; 2] {
        [DropoutMask::default(), self.0].map(|mask| mask.masked(gradient, x.width))
    }
}
