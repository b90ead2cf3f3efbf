//! Layer norm and RMS norm.

use candle_core::{Result, Tensor};

use super::fused::{Forward, Fused, Node, View, can_fuse};
use super::reference;
use super::rows::{column_sums, map_rows, sum_rows};
use crate::kernels::{dot, mean, moments, reduce};

/// Layer norm: standardises each row, and then applies `gain` and `bias`, which have
/// one row each. `epsilon` is added to the variance.
pub fn layer_norm(x: &Tensor, gain: &Tensor, bias: &Tensor, epsilon: f32) -> Result<Tensor> {
    if !can_fuse(x) {
        return reference::layer_norm(x, gain, bias, epsilon);
    }
    x.contiguous()?.apply_op3(gain, bias, Node::new(LayerNormOp { epsilon }))
}

/// Recomputing a row's moments in the backward pass is faster than saving them.
struct LayerNormOp {
    epsilon: f32,
}

impl Fused<3> for LayerNormOp {
    const NAME: &'static str = "layer norm";
    type Saved = ();

    fn forward(&self, [x, gain, bias]: [View<'_>; 3]) -> Forward<()> {
        let values = map_rows(
            x.values,
            x.width,
            #[inline(always)]
            |_, row| {
                let (mean, scale) = moments(row, self.epsilon);
                for ((x, gain), bias) in row.iter_mut().zip(gain.values).zip(bias.values) {
                    *x = (*x - mean) * scale * gain + bias;
                }
            },
        );
        Forward { values, width: x.width, saved: () }
    }

    fn backward(&self, [x, gain, bias]: [View<'_>; 3], _: &(), gradient: &[f32]) -> [Vec<f32>; 3] {
        let grad_x = map_rows(
            gradient,
            x.width,
            #[inline(always)]
            |index, gradient| {
                let row = x.row(index);
                let (row_mean, scale) = moments(row, self.epsilon);
                gradient.iter_mut().zip(gain.values).for_each(|(grad, gain)| *grad *= gain);
                let along = reduce(gradient, row, |grad, x| grad * (x - row_mean));
                let shift = mean(gradient);
                let stretch = along * scale * scale / x.width as f32;
                for (grad, x) in gradient.iter_mut().zip(row) {
                    *grad = scale * (*grad - shift - stretch * (x - row_mean));
                }
            },
        );
        let grad_gain = || {
            sum_rows(
                x.rows,
                x.width,
                #[inline(always)]
                |index, sums| {
                    let row = x.row(index);
                    let gradient = &gradient[index * x.width..];
                    let (row_mean, scale) = moments(row, self.epsilon);
                    for ((sum, x), grad) in sums.iter_mut().zip(row).zip(gradient) {
                        *sum += grad * (x - row_mean) * scale;
                    }
                },
            )
        };
        [
            grad_x,
            gain.grad_if_required(grad_gain),
            bias.grad_if_required(|| column_sums(gradient, x.width)),
        ]
    }
}

/// RMS norm: scales each row to a mean square of 1, and then applies the one row of `gain`, which
/// is frozen.
pub fn rms_norm(x: &Tensor, gain: &Tensor, epsilon: f32) -> Result<Tensor> {
    if !can_fuse(x) {
        return reference::rms_norm(x, &gain.detach(), epsilon);
    }
    x.contiguous()?.apply_op2(&gain.detach(), Node::new(RmsNormOp { epsilon }))
}

struct RmsNormOp {
    epsilon: f32,
}

impl RmsNormOp {
    #[inline(always)]
    fn scale(&self, row: &[f32]) -> f32 {
        (dot(row, row) / row.len() as f32 + self.epsilon).sqrt().recip()
    }
}

impl Fused<2> for RmsNormOp {
    const NAME: &'static str = "RMS norm";
    type Saved = ();

    fn forward(&self, [x, gain]: [View<'_>; 2]) -> Forward<()> {
        let values = map_rows(
            x.values,
            x.width,
            #[inline(always)]
            |_, row| {
                let scale = self.scale(row);
                row.iter_mut().zip(gain.values).for_each(|(x, gain)| *x = *x * scale * gain);
            },
        );
        Forward { values, width: x.width, saved: () }
    }

    fn backward(&self, [x, gain]: [View<'_>; 2], _: &(), gradient: &[f32]) -> [Vec<f32>; 2] {
        let grad_x = map_rows(
            gradient,
            x.width,
            #[inline(always)]
            |index, gradient| {
                let row = x.row(index);
                let scale = self.scale(x.row(index));
                gradient.iter_mut().zip(gain.values).for_each(|(grad, gain)| *grad *= gain);
                let stretch = dot(gradient, row) * scale * scale / x.width as f32;
                for (grad, x) in gradient.iter_mut().zip(row) {
                    *grad = scale * (*grad - stretch * x);
                }
            },
        );
        [grad_x, Vec::new()]
    }
}
