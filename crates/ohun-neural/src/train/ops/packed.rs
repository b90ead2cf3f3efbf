//! A linear layer whose weights do not change, and so are laid out once for the CPU's kernels.

use std::sync::Arc;

use candle_core::{Result, Tensor, bail};
use rten_gemm::{GemmInputB, PackedBMatrix};
use rten_tensor::{Layout, Matrix};

use super::bf16::Bf16Weights;
use super::fused::{Forward, Fused, Node, View};
use super::matmul::{Gemm, affine, matrix};
use crate::int8::{Int8Linear, Quantized};
use crate::kernels::add_scaled;
use crate::train::tensor_data::{read, values};

/// The precision of frozen weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// In 32 bits.
    F32,
    /// In 16 bits, as bf16. The CPU still computes in 32.
    Bf16,
    /// In 8 bits, to which activations are then quantised as well.
    Int8,
}

/// A frozen linear layer on the CPU. A row's result does not depend on the rest of its batch.
#[derive(Clone)]
pub struct PackedLinear(Arc<PackedWeights>);

struct PackedWeights {
    forward: Kernel,
    backward: Option<Kernel>,
    outputs: usize,
}

enum Kernel {
    Float(PackedBMatrix<f32>, Option<Vec<f32>>),
    Half(Bf16Weights, Option<Vec<f32>>),
    Int8(Int8Linear),
}

impl PackedLinear {
    /// Packs weights that have a row for each output. If the layer `needs_backward`, their
    /// transpose is packed too, so that gradients can flow to earlier layers.
    pub fn new(
        weights: &Tensor,
        bias: Option<&Tensor>,
        precision: Precision,
        needs_backward: bool,
    ) -> Result<Self> {
        if needs_backward && precision == Precision::Int8 {
            bail!("gradients cannot pass through a layer in int8");
        }
        let (outputs, inputs) = weights.dims2()?;
        let bias = bias.map(values).transpose()?;
        read(weights, |weights| {
            let weights = matrix(weights, inputs);
            let backward =
                needs_backward.then(|| Kernel::new(weights.transposed(), None, precision));
            let forward = Kernel::new(weights, bias, precision);
            Self(Arc::new(PackedWeights { forward, backward, outputs }))
        })
    }

    /// Applies the layer to each row.
    pub fn apply(&self, x: &Tensor) -> Result<Tensor> {
        x.contiguous()?.apply_op1(Node::new(self.clone()))
    }
}

impl Kernel {
    fn new(weights: Matrix<'_>, bias: Option<Vec<f32>>, precision: Precision) -> Self {
        match precision {
            Precision::F32 => Self::Float(Gemm::new().prepack_b(weights.transposed()), bias),
            Precision::Bf16 => Self::Half(Bf16Weights::new(weights), bias),
            Precision::Int8 => Self::Int8(Int8Linear::from_rows(
                weights.data().expect("only weights for passing back are transposed"),
                bias.unwrap_or_else(|| vec![0.0; weights.size(0)]),
            )),
        }
    }

    fn apply(&self, x: &[f32], width: usize) -> Vec<f32> {
        match self {
            Self::Float(weights, bias) => {
                affine(1.0, matrix(x, width), GemmInputB::Packed(weights), bias.as_deref())
            }
            Self::Half(weights, bias) => {
                let mut rows = weights.multiply(x);
                if let Some(bias) = bias {
                    rows.chunks_exact_mut(bias.len()).for_each(|row| add_scaled(row, 1.0, bias));
                }
                rows
            }
            Self::Int8(layer) => layer.apply(&Quantized::new(x, width)).into_values(),
        }
    }
}

impl Fused<1> for PackedLinear {
    const NAME: &'static str = "packed linear";
    type Saved = ();

    fn forward(&self, [x]: [View<'_>; 1]) -> Forward<()> {
        Forward {
            values: self.0.forward.apply(x.values, x.width),
            width: self.0.outputs,
            saved: (),
        }
    }

    fn backward(&self, _: [View<'_>; 1], _: &(), gradient: &[f32]) -> [Vec<f32>; 1] {
        let kernel = self.0.backward.as_ref();
        [kernel.expect("the layer was packed for gradients").apply(gradient, self.0.outputs)]
    }
}
