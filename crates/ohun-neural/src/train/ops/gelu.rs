//! The GELU activation, by the error function.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use candle_core::{Result, Tensor};
use rten_simd::SimdUnaryOp;
use rten_vecmath::{Erf, Exp};

use super::fused::{Forward, Fused, Node, View, can_fuse};
use super::rows::map_rows;

/// The elements whose terms are on the stack at once.
const BLOCK: usize = 256;

/// Exact GELU: x Φ(x), where Φ is the standard normal distribution function.
pub fn gelu(x: &Tensor) -> Result<Tensor> {
    if can_fuse(x) { x.contiguous()?.apply_op1(Node::new(Gelu)) } else { x.gelu_erf() }
}

struct Gelu;

impl Fused<1> for Gelu {
    const NAME: &'static str = "gelu";
    type Saved = ();

    fn forward(&self, [x]: [View<'_>; 1]) -> Forward<()> {
        let values = map_rows(x.values, x.width, |_, row| rten_vecmath::Gelu {}.map_mut(row));
        Forward { values, width: x.width, saved: () }
    }

    fn backward(&self, [x]: [View<'_>; 1], _: &(), gradient: &[f32]) -> [Vec<f32>; 1] {
        [map_rows(
            gradient,
            x.width,
            #[inline(always)]
            |index, grads| {
                let mut erfs = [0.0; BLOCK];
                let mut densities = [0.0; BLOCK];
                for (grads, x) in grads.chunks_mut(BLOCK).zip(x.row(index).chunks(BLOCK)) {
                    for ((erf, density), x) in erfs.iter_mut().zip(&mut densities).zip(x) {
                        *erf = x * FRAC_1_SQRT_2;
                        // Below this the density is negligible, and would be a slow subnormal.
                        *density = (-0.5 * x * x).max(-30.0);
                    }
                    Erf {}.map_mut(&mut erfs);
                    Exp {}.map_mut(&mut densities);
                    for ((grad, x), (erf, density)) in
                        grads.iter_mut().zip(x).zip(erfs.iter().zip(&densities))
                    {
                        *grad *= 0.5 * (1.0 + erf + x * density * (FRAC_2_SQRT_PI * FRAC_1_SQRT_2));
                    }
                }
            },
        )]
    }
}
