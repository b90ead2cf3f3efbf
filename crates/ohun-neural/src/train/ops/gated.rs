//! The activation of a gated feed-forward block.

use candle_core::{Result, Tensor};
use rten_simd::SimdUnaryOp;
use rten_vecmath::Sigmoid;

use super::fused::{Forward, Fused, Node, View, can_fuse};
use super::rows::map_rows;

/// An activation of the form x σ(ax + bx³).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gate {
    linear: f32,
    cubic: f32,
}

impl Gate {
    /// SiLU, or swish.
    pub const SILU: Self = Self { linear: 1.0, cubic: 0.0 };
    /// GELU by its approximation with tanh.
    pub const TANH_GELU: Self = Self { linear: 1.595_769, cubic: 0.071_354_82 };

    /// The activation of `gates`, times `x`.
    pub fn apply(self, gates: &Tensor, x: &Tensor) -> Result<Tensor> {
        if can_fuse(x) {
            return gates.contiguous()?.apply_op2(&x.contiguous()?, Node::new(self));
        }
        let inner = (gates * gates.sqr()?.affine(self.cubic.into(), self.linear.into())?)?;
        (inner * 0.5)?.tanh()?.affine(0.5, 0.5)? * gates * x
    }

    /// Replaces each x with σ(ax + bx³).
    #[inline(always)]
    fn sigmoid_in_place(self, row: &mut [f32]) {
        // Below this the sigmoid is negligible, and the products would be slow subnormals.
        row.iter_mut().for_each(|x| *x = (*x * (self.linear + self.cubic * *x * *x)).max(-30.0));
        Sigmoid {}.map_mut(row);
    }
}

impl Fused<2> for Gate {
    const NAME: &'static str = "gate";
    type Saved = ();

    fn forward(&self, [gates, x]: [View<'_>; 2]) -> Forward<()> {
        let values = map_rows(
            gates.values,
            x.width,
            #[inline(always)]
            |index, row| {
                self.sigmoid_in_place(row);
                for ((sigmoid, gate), x) in row.iter_mut().zip(gates.row(index)).zip(x.row(index)) {
                    *sigmoid *= gate * x;
                }
            },
        );
        Forward { values, width: x.width, saved: () }
    }

    fn backward(&self, [gates, x]: [View<'_>; 2], _: &(), gradient: &[f32]) -> [Vec<f32>; 2] {
        let Self { linear, cubic } = *self;
        let mut grad_x = map_rows(
            gates.values,
            x.width,
            #[inline(always)]
            |_, row| self.sigmoid_in_place(row),
        );
        let grad_gates = map_rows(
            gradient,
            x.width,
            #[inline(always)]
            |index, grads| {
                let inputs = gates.row(index).iter().zip(x.row(index));
                let sigmoids = &grad_x[index * x.width..];
                for ((grad, sigmoid), (gate, x)) in grads.iter_mut().zip(sigmoids).zip(inputs) {
                    let steepness = gate * (linear + 3.0 * cubic * gate * gate);
                    *grad *= x * sigmoid * (1.0 + (1.0 - sigmoid) * steepness);
                }
            },
        );
        for ((sigmoid, gate), grad) in grad_x.iter_mut().zip(gates.values).zip(gradient) {
            *sigmoid *= gate * grad;
        }
        [grad_gates, grad_x]
    }
}
