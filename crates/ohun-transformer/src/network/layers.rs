//! The layers that the networks are made of.

use candle_core::{Result, Tensor};
use ohun_neural::train::ops::{self, Mask, Packed, RowPer};
use ohun_neural::train::{Device, Graph};

use super::weight_mode::Holding;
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
pub(crate) enum Dense {
    Plain { weights: Tensor, bias: Option<Tensor> },
    Packed(Packed),
    Adapted { frozen: Box<Dense>, factors: [Tensor; 2], lora: Lora },
}

impl Dense {
    /// The layer with no adapter, held as its use and its device need.
    pub fn new(
        weights: Tensor,
        bias: Option<Tensor>,
        holding: Holding,
        device: Device,
    ) -> Result<Self> {
        let (precision, is_passable) = match holding {
            Holding::Trained => return Ok(Self::Plain { weights, bias }),
            _ if device != Device::Cpu => {
                return Ok(Self::Plain { weights: device.activations(&weights)?, bias });
            }
            Holding::Frozen(precision) => (precision, false),
            Holding::Adapted(_, precision) => (precision, true),
        };
        Packed::new(&weights, bias.as_ref(), precision, is_passable).map(Self::Packed)
    }

    pub fn apply(&self, x: &Tensor, noise: Noise<'_>) -> Result<Tensor> {
        match self {
            Self::Plain { weights, bias } => ops::linear(x, weights, bias.as_ref(), RowPer::Output),
            Self::Packed(packed) => packed.apply(x),
            Self::Adapted { frozen, factors: factors @ [down, up], lora } => {
                let mask = noise.mask(lora.dropout);
                if let Self::Packed(packed) = &**frozen {
                    return packed.apply_adapted(x, factors, lora.scale() as f32, mask);
                }
                let noisy = ops::dropout(x, mask)?;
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
