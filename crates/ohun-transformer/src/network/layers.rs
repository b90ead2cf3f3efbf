//! The layers that the networks are made of.

use candle_core::{Result, Tensor};
use ohun_neural::train::Graph;
use ohun_neural::train::ops::{self, Mask, Packed, RowPer};

use crate::checkpoint::Lora;

/// The pass that dropout is drawn from. There is none outside training.
#[derive(Clone, Copy, Default)]
pub(crate) struct Noise<'a>(pub Option<&'a Graph<'a>>);

impl Noise<'_> {
    pub fn mask(self, rate: f32) -> Mask {
        self.0.map_or_else(Mask::default, |graph| graph.mask(rate))
    }
}

/// A linear layer, whose weights have a row for each output.
pub(super) enum Dense {
    Plain { weights: Tensor, bias: Tensor },
    Packed(Packed),
    Adapted { frozen: Box<Dense>, factors: [Tensor; 2], lora: Lora },
}

impl Dense {
    pub fn apply(&self, x: &Tensor, noise: Noise<'_>) -> Result<Tensor> {
        match self {
            Self::Plain { weights, bias } => ops::linear(x, weights, Some(bias), RowPer::Output),
            Self::Packed(packed) => packed.apply(x),
            Self::Adapted { frozen, factors: [down, up], lora } => {
                let noisy = ops::dropout(x, noise.mask(lora.dropout))?;
                let narrow = (ops::linear(&noisy, down, None, RowPer::Output)? * lora.scale())?;
                let change = ops::linear(&narrow, up, None, RowPer::Output)?;
                ops::residual(&frozen.apply(x, noise)?, &change, Mask::default())
            }
        }
    }
}

pub(super) struct Norm {
    pub gain: Tensor,
    pub bias: Tensor,
    pub epsilon: f32,
}

impl Norm {
    pub fn apply(&self, x: &Tensor) -> Result<Tensor> {
        ops::layer_norm(x, &self.gain, &self.bias, self.epsilon)
    }
}
