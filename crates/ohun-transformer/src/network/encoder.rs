//! The encoder. A batch is one matrix that holds one sequence after another, with no padding.

use std::ops::Range;

use candle_core::Tensor;
use ohun::train::Device;
use ohun_neural::train::ops::{
    AttentionConfig, Sequences, attention, dropout, gather, gelu, residual,
};
use rayon::prelude::*;

use super::embeddings::WordEmbeddings;
use super::layers::{DropoutState, LayerNorm, LinearLayer};
use super::loader::Loader;
use crate::checkpoint::{EncoderConfig, Tokenizer};
use crate::error::Result;

/// One sequence.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct EncoderInput {
    /// Its sub-words, special tokens included.
    pub ids: Vec<u32>,
    /// The positions whose hidden states are output. There is at least one.
    pub output_positions: Vec<u32>,
}

impl EncoderInput {
    /// Some words, each as its sub-words, with an output at the first sub-word of each word in
    /// `own`.
    pub fn of_words(tokenizer: &Tokenizer, words: &[Vec<u32>], own: Range<usize>) -> Self {
        let mut output_positions = Vec::with_capacity(own.len());
        // Position 0 is the opening special token.
        let mut position = 1;
        for (word, ids) in words.iter().enumerate() {
            if own.contains(&word) {
                output_positions.push(position);
            }
            position += ids.len() as u32;
        }
        Self { ids: tokenizer.with_special_tokens(words.concat()), output_positions }
    }
}

pub(crate) struct Encoder {
    pub words: WordEmbeddings,
    positions: Tensor,
    first_position: u32,
    token_types: Option<Tensor>,
    norm: LayerNorm,
    layers: Vec<Layer>,
    attention_config: AttentionConfig,
    dropout: DropoutRates,
    device: Device,
}

/// Dropout on the weights of attention, on its output, and everywhere else.
struct DropoutRates {
    weights: f32,
    attended: f32,
    hidden: f32,
}

struct Layer {
    /// Query, key, value and output.
    attention: [LinearLayer; 4],
    feed_forward: [LinearLayer; 2],
    norms: [LayerNorm; 2],
}

impl Encoder {
    /// `seed` initialises any adapter.
    pub fn load(
        loader: &Loader<'_>,
        config: &EncoderConfig,
        words: WordEmbeddings,
        seed: u64,
    ) -> Result<Self> {
        let EncoderConfig { family, bert, .. } = config;
        let prefix = family.prefix;
        let width = bert.hidden_size;
        let inner = bert.intermediate_size;
        let norm = |name: String| loader.norm(&name, width, bert.layer_norm_eps);
        let table = |kind: &str, rows| {
            loader.matrix(&format!("{prefix}.embeddings.{kind}_embeddings.weight"), rows, width)
        };
        let layer = |index: usize| {
            let name = |part: &str| format!("{prefix}.{}.{index}.{part}", family.layers);
            let [query, key, value, output] =
                family.attention.map(|part| loader.adaptable(&name(part), [width; 2], true, seed));
            let [up, down] = family.feed_forward.map(name);
            Ok(Layer {
                attention: [query?, key?, value?, output?],
                feed_forward: [
                    loader.dense(&up, width, inner)?,
                    loader.dense(&down, inner, width)?,
                ],
                norms: [norm(name(family.norms[0]))?, norm(name(family.norms[1]))?],
            })
        };
        let hidden = bert.hidden_dropout_prob;
        Ok(Self {
            words,
            positions: table("position", bert.max_position_embeddings)?,
            first_position: config.first_position() as u32,
            token_types: family
                .is_full
                .then(|| table("token_type", bert.type_vocab_size))
                .transpose()?,
            norm: norm(format!("{prefix}.embeddings.LayerNorm"))?,
            layers: (0..bert.num_hidden_layers)
                .into_par_iter()
                .map(layer)
                .collect::<Result<_>>()?,
            attention_config: AttentionConfig::new(
                bert.num_attention_heads,
                width / bert.num_attention_heads,
            ),
            dropout: DropoutRates {
                weights: bert.attention_probs_dropout_prob,
                attended: if family.is_full { hidden } else { 0.0 },
                hidden,
            },
            device: loader.device,
        })
    }

    /// A hidden state for each output position of each input. The last layer works on those alone.
    pub fn encode(
        &self,
        inputs: &[&EncoderInput],
        dropout_state: DropoutState<'_>,
    ) -> candle_core::Result<Tensor> {
        let all = Sequences::new(inputs.iter().map(|input| input.ids.len()));
        let (last, earlier) = self.layers.split_last().expect("an encoder has a layer");
        let mut x = self.embed(inputs, dropout_state)?;
        for layer in earlier {
            x = self.apply(layer, [&x, &x], [&all, &all], dropout_state)?;
        }
        let rows = inputs.iter().zip(all.iter()).flat_map(|(input, rows)| {
            input.output_positions.iter().map(move |place| rows.start as u32 + place)
        });
        let output_positions =
            Sequences::new(inputs.iter().map(|input| input.output_positions.len()));
        self.apply(
            last,
            [&gather(&x, &rows.collect::<Vec<_>>())?, &x],
            [&output_positions, &all],
            dropout_state,
        )
    }

    fn embed(
        &self,
        inputs: &[&EncoderInput],
        dropout_state: DropoutState<'_>,
    ) -> candle_core::Result<Tensor> {
        let places = inputs.iter().flat_map(|input| input.ids.iter().zip(self.first_position..));
        let (ids, positions): (Vec<u32>, Vec<u32>) = places.unzip();
        let words = self.device.weights(&self.words.rows(&ids)?)?;
        let mut sum = (words + gather(&self.positions, &positions)?)?;
        if let Some(token_types) = &self.token_types {
            sum = (sum + gather(token_types, &vec![0; ids.len()])?)?;
        }
        dropout(
            &self.norm.apply(&self.device.activations(&sum)?)?,
            dropout_state.mask(self.dropout.hidden),
        )
    }

    /// The layer's output for the rows of `x`, which attend to those of `context`.
    fn apply(
        &self,
        layer: &Layer,
        [x, context]: [&Tensor; 2],
        sequences: [&Sequences; 2],
        dropout_state: DropoutState<'_>,
    ) -> candle_core::Result<Tensor> {
        let Layer { attention: [query, key, value, output], feed_forward: [up, down], norms } =
            layer;
        let parts = [
            query.apply(x, dropout_state)?,
            key.apply(context, dropout_state)?,
            value.apply(context, dropout_state)?,
        ];
        let attended = attention(
            parts.each_ref(),
            sequences,
            self.attention_config,
            dropout_state.mask(self.dropout.weights),
        )?;
        let change = output.apply(&attended, dropout_state)?;
        let x =
            norms[0].apply(&residual(x, &change, dropout_state.mask(self.dropout.attended))?)?;
        let change = down.apply(&gelu(&up.apply(&x, dropout_state)?)?, dropout_state)?;
        norms[1].apply(&residual(&x, &change, dropout_state.mask(self.dropout.hidden))?)
    }
}
