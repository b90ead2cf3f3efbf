//! A linear layer whose weights do not change, and so are laid out once for the CPU's kernels.

use std::sync::Arc;

use candle_core::{Result, Tensor};
use rten_gemm::{GemmInputB, PackedBMatrix};

use super::fused::{Fused, Node, Output, View};
use super::product::{Gemm, affine, matrix};
use crate::int8::{Int8Linear, Quantized};
use crate::train::in_place::read;
use crate::train::values;

/// How a [`Packed`] layer holds its weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    /// In 32 bits, for inference.
    Float,
    /// In 32 bits and both ways round, so that gradients can pass through to earlier layers.
    Passable,
    /// In 8 bits, for inference.
    Int8,
}

/// A frozen linear layer on the CPU. A row's result does not depend on the rest of its batch.
#[derive(Clone)]
pub struct Packed(Arc<Kernel>);

enum Kernel {
    Float { forward: PackedBMatrix<f32>, backward: Option<PackedBMatrix<f32>>, bias: Vec<f32> },
    Int8(Int8Linear),
}

impl Packed {
    /// Packs weights that have a row for each output.
    pub fn new(weights: &Tensor, bias: &Tensor, packing: Packing) -> Result<Self> {
        let (inputs, bias) = (weights.dim(1)?, values(bias)?);
        let kernel = read(weights, |weights| {
            if packing == Packing::Int8 {
                return Kernel::Int8(Int8Linear::of_rows(weights, bias));
            }
            let (gemm, weights) = (Gemm::new(), matrix(weights, inputs));
            let backward = (packing == Packing::Passable).then(|| gemm.prepack_b(weights));
            Kernel::Float { forward: gemm.prepack_b(weights.transposed()), backward, bias }
        })?;
        Ok(Self(Arc::new(kernel)))
    }

    /// Applies the layer to each row.
    pub fn apply(&self, x: &Tensor) -> Result<Tensor> {
        x.contiguous()?.apply_op1(Node::new(self.clone()))
    }
}

impl Fused<1> for Packed {
    const NAME: &'static str = "packed linear";
    type Saved = ();

    fn forward(&self, [x]: [View<'_>; 1]) -> Output<()> {
        let (values, width) = match &*self.0 {
            Kernel::Float { forward, bias, .. } => {
                (affine(1.0, x.matrix(), GemmInputB::Packed(forward), Some(bias)), bias.len())
            }
            Kernel::Int8(layer) => {
                (layer.apply(&Quantized::new(x.values, x.width)).into_values(), layer.outputs())
            }
        };
        Output { values, width, saved: () }
    }

    fn backward(&self, _: [View<'_>; 1], _: &(), gradient: &[f32]) -> [Vec<f32>; 1] {
        let Kernel::Float { backward: Some(weights), bias, .. } = &*self.0 else {
            panic!("gradients pass only through a layer that was packed for them");
        };
        [affine(1.0, matrix(gradient, bias.len()), GemmInputB::Packed(weights), None)]
    }
}
