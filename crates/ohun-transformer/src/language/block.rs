//! One layer of a language model, and the names that each family gives its tensors.

use candle_core::Tensor;
use ohun_neural::train::ops::rms_norm;

use super::architecture::{Activation, Architecture};
use crate::error::Result;
use crate::network::{DropoutState, LinearLayer, Loader};

/// Which half of an encoder-decoder model a stack is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum StackKind {
    Encoder,
    Decoder,
}

pub(super) struct Block {
    pub self_attention: AttentionLayer,
    /// Attention to the encoder's output.
    pub cross_attention: Option<AttentionLayer>,
    pub feed_forward: FeedForward,
}

pub(super) struct AttentionLayer {
    pub norm: RmsNorm,
    /// Queries, keys and values.
    pub inputs: Projections,
    pub output: LinearLayer,
}

pub(super) struct FeedForward {
    norm: RmsNorm,
    /// The gate, if there is one, and what it gates.
    inputs: Projections,
    output: LinearLayer,
    activation: Activation,
}

pub(super) struct RmsNorm {
    gain: Tensor,
    epsilon: f32,
}

/// Linear layers that share an input. They are separate, or fused into one as in Phi-3.
pub(super) struct Projections {
    pub layers: Vec<LinearLayer>,
    widths: Vec<usize>,
}

/// The layers of a decoder that take an adapter: the inputs and then the output of attention, and
/// likewise of the feed-forward block.
pub(crate) fn adaptable(architecture: &Architecture) -> [&'static [&'static str]; 2] {
    if architecture.is_fused {
        [&["qkv_proj", "o_proj"], &["gate_up_proj", "down_proj"]]
    } else {
        [&["q_proj", "k_proj", "v_proj", "o_proj"], &["gate_proj", "up_proj", "down_proj"]]
    }
}

impl Block {
    /// `seed` initialises any adapter.
    pub fn load(
        loader: &Loader<'_>,
        architecture: &Architecture,
        kind: StackKind,
        index: usize,
        seed: u64,
    ) -> Result<Self> {
        let Architecture {
            hidden_size: width, intermediate_size: inner, activation, biases, ..
        } = *architecture;
        // The norm, the inputs and the output of one part, the last of whose layers is its output.
        let part = |[norm, part]: [String; 2],
                    layers: &[&str],
                    widths: &[usize],
                    biases: [bool; 2]|
         -> Result<_> {
            let load = |name, shape, has_bias| {
                loader.adaptable(&format!("{part}.{name}"), shape, has_bias, seed)
            };
            let (output, inputs) = layers.split_last().expect("a part has an output");
            let outputs = if inputs.len() == 1 { &[widths.iter().sum()] } else { widths };
            let layers =
                inputs.iter().zip(outputs).map(|(name, &n)| load(name, [width, n], biases[0]));
            let inputs =
                Projections { layers: layers.collect::<Result<_>>()?, widths: widths.to_vec() };
            Ok((
                RmsNorm::load(loader, architecture, &norm)?,
                inputs,
                load(output, [widths[0], width], biases[1])?,
            ))
        };
        let attention = |names, layers| -> Result<_> {
            let (norm, inputs, output) =
                part(names, layers, &architecture.projections(), [biases[0], biases[1]])?;
            Ok(AttentionLayer { norm, inputs, output })
        };
        let feed_forward = |names, layers| -> Result<_> {
            let widths = vec![inner; if activation == Activation::Relu { 1 } else { 2 }];
            let (norm, inputs, output) = part(names, layers, &widths, [biases[2]; 2])?;
            Ok(FeedForward { norm, inputs, output, activation })
        };

        if !architecture.has_encoder() {
            let names = |parts: [&str; 2]| parts.map(|part| format!("model.layers.{index}.{part}"));
            let layers = adaptable(architecture);
            return Ok(Self {
                self_attention: attention(names(["input_layernorm", "self_attn"]), layers[0])?,
                cross_attention: None,
                feed_forward: feed_forward(names(["post_attention_layernorm", "mlp"]), layers[1])?,
            });
        }
        let names = |place: usize, part| {
            ["layer_norm", part]
                .map(|part| format!("{}.block.{index}.layer.{place}.{part}", kind.name()))
        };
        let layers = &["q", "k", "v", "o"];
        let is_decoder = kind == StackKind::Decoder;
        Ok(Self {
            self_attention: attention(names(0, "SelfAttention"), layers)?,
            cross_attention: is_decoder
                .then(|| attention(names(1, "EncDecAttention"), layers))
                .transpose()?,
            feed_forward: feed_forward(
                names(1 + usize::from(is_decoder), "DenseReluDense"),
                if activation == Activation::Relu {
                    &["wi", "wo"]
                } else {
                    &["wi_0", "wi_1", "wo"]
                },
            )?,
        })
    }
}

impl StackKind {
    /// What the names of T5's tensors start with.
    pub fn name(self) -> &'static str {
        if self == Self::Encoder { "encoder" } else { "decoder" }
    }
}

impl RmsNorm {
    pub fn load(loader: &Loader<'_>, architecture: &Architecture, name: &str) -> Result<Self> {
        let gain = (loader.bias(&format!("{name}.weight"), architecture.hidden_size)?
            + architecture.gain_offset)?;
        Ok(Self { gain, epsilon: architecture.epsilon })
    }

    pub fn apply(&self, x: &Tensor) -> candle_core::Result<Tensor> {
        rms_norm(x, &self.gain, self.epsilon)
    }
}

impl Projections {
    pub fn apply(
        &self,
        x: &Tensor,
        dropout_state: DropoutState<'_>,
    ) -> candle_core::Result<Vec<Tensor>> {
        if self.layers.len() == self.widths.len() {
            return self.layers.iter().map(|layer| layer.apply(x, dropout_state)).collect();
        }
        let all = self.layers[0].apply(x, dropout_state)?;
        let mut end = 0;
        let part = |&width: &usize| {
            end += width;
            all.narrow(1, end - width, width)?.contiguous()
        };
        self.widths.iter().map(part).collect()
    }
}

impl FeedForward {
    /// What the block adds to `x`.
    pub fn apply(
        &self,
        x: &Tensor,
        dropout_state: DropoutState<'_>,
    ) -> candle_core::Result<Tensor> {
        let parts = self.inputs.apply(&self.norm.apply(x)?, dropout_state)?;
        let inner = match self.activation {
            Activation::Relu => parts[0].relu()?,
            Activation::Gated(gate) => gate.apply(&parts[0], &parts[1])?,
        };
        self.output.apply(&inner, dropout_state)
    }
}
