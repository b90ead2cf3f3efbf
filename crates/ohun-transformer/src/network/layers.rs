//! The layers that the networks are made of.

use candle_core::{Result, Tensor};
use ohun_neural::train::ops::{self, DropoutMask, PackedLinear, WeightLayout};
use ohun_neural::train::{Device, Graph};

use super::weight_mode::WeightMode;
use crate::checkpoint::Lora;

/// The source of dropout masks. The default has none, as in evaluation mode.
#[derive(Clone, Copy, Default)]
pub(crate) struct DropoutState<'a>(pub Option<&'a Graph<'a>>);

impl DropoutState<'_> {
    pub fn mask(self, rate: f32) -> DropoutMask {
        self.0.map_or_else(DropoutMask::default, |graph| graph.mask(rate))
    }
}

/// A linear layer, whose weights have a row for each output.
pub(crate) enum LinearLayer {
    Plain { weights: Tensor, bias: Option<Tensor> },
    Packed(PackedLinear),
    Adapted { frozen: Box<LinearLayer>, factors: [Tensor; 2], lora: Lora },
}

impl LinearLayer {
    /// The layer with no adapter, stored as its weight mode and its device need.
    pub fn new(
        weights: Tensor,
        bias: Option<Tensor>,
        weight_mode: WeightMode,
        device: Device,
    ) -> Result<Self> {
        let (precision, is_passable) = match weight_mode {
            WeightMode::Trained => return Ok(Self::Plain { weights, bias }),
            _ if device != Device::Cpu => {
                return Ok(Self::Plain { weights: device.activations(&weights)?, bias });
            }
            WeightMode::Frozen(precision) => (precision, false),
            WeightMode::Adapted(_, precision) => (precision, true),
        };
        PackedLinear::new(&weights, bias.as_ref(), precision, is_passable).map(Self::Packed)
    }

    pub fn apply(&self, x: &Tensor, dropout_state: DropoutState<'_>) -> Result<Tensor> {
        match self {
            Self::Plain { weights, bias } => {
                ops::linear(x, weights, bias.as_ref(), WeightLayout::OutIn)
            }
            Self::Packed(packed) => packed.apply(x),
            Self::Adapted { frozen, factors: factors @ [down, up], lora } => {
                let mask = dropout_state.mask(lora.dropout);
                if let Self::Packed(packed) = &**frozen {
                    return packed.apply_lora(x, factors, lora.scale() as f32, mask);
                }
                let dropped = ops::dropout(x, mask)?;
                let low_rank =
                    (ops::linear(&dropped, down, None, WeightLayout::OutIn)? * lora.scale())?;
                let change = ops::linear(&low_rank, up, None, WeightLayout::OutIn)?;
                ops::residual(&frozen.apply(x, dropout_state)?, &change, DropoutMask::default())
            }
        }
    }
}

pub(super) struct LayerNorm {
    pub gain: Tensor,
    pub bias: Tensor,
    pub epsilon: f32,
}

impl LayerNorm {
    pub fn apply(&self, x: &Tensor) -> Result<Tensor> {
        ops::layer_norm(x, &self.gain, &self.bias, self.epsilon)
    }
}
