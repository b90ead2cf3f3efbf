//! The encoder. A batch is one matrix that holds one sequence after another, with no padding.

use std::ops::Range;

use candle_core::Tensor;
use ohun::train::Device;
use ohun_neural::train::ops::{Pattern, Sequences, attention, dropout, gather, gelu, residual};
use rayon::prelude::*;

use super::layers::{Dense, Noise, Norm};
use super::loader::Loader;
use super::words::WordTable;
use crate::checkpoint::{Config, Tokenizer};
use crate::error::Result;

/// One sequence.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Input {
    /// Its sub-words, special tokens included.
    pub ids: Vec<u32>,
    /// The places among them whose outputs are read. There is at least one.
    pub wanted: Vec<u32>,
}

impl Input {
    /// Some words, each as its sub-words, of which the first is wanted for the words in `own`.
    pub fn of_words(tokenizer: &Tokenizer, words: &[Vec<u32>], own: Range<usize>) -> Self {
        let mut wanted = Vec::with_capacity(own.len());
        // Position 0 is the opening special token.
        let mut position = 1;
        for (word, ids) in words.iter().enumerate() {
            if own.contains(&word) {
                wanted.push(position);
            }
            position += ids.len() as u32;
        }
        Self { ids: tokenizer.framed(words.concat()), wanted }
    }
}

pub(crate) struct Encoder {
    pub words: WordTable,
    positions: Tensor,
    first_position: u32,
    token_types: Option<Tensor>,
    norm: Norm,
    layers: Vec<Layer>,
    pattern: Pattern,
    dropout: Rates,
    device: Device,
}

/// Dropout on the weights of attention, on its output, and everywhere else.
struct Rates {
    weights: f32,
    attended: f32,
    hidden: f32,
}

struct Layer {
    /// Query, key, value and output.
    attention: [Dense; 4],
    feed_forward: [Dense; 2],
    norms: [Norm; 2],
}

impl Encoder {
    /// `seed` decides how an adapter starts.
    pub fn load(loader: &Loader<'_>, config: &Config, words: WordTable, seed: u64) -> Result<Self> {
        let Config { family, shape, .. } = config;
        let prefix = family.prefix;
        let width = shape.hidden_size;
        let inner = shape.intermediate_size;
        let norm = |name: String| loader.norm(&name, width, shape.layer_norm_eps);
        let table = |kind: &str, rows| {
            loader.matrix(&format!("{prefix}.embeddings.{kind}_embeddings.weight"), rows, width)
        };
        let layer = |index: usize| {
            let name = |part: &str| format!("{prefix}.{}.{index}.{part}", family.layers);
            let [query, key, value, output] =
                family.attention.map(|part| loader.adaptable(&name(part), [width; 2], true, seed));
            let [widen, narrow] = family.feed_forward.map(name);
            Ok(Layer {
                attention: [query?, key?, value?, output?],
                feed_forward: [
                    loader.dense(&widen, width, inner)?,
                    loader.dense(&narrow, inner, width)?,
                ],
                norms: [norm(name(family.norms[0]))?, norm(name(family.norms[1]))?],
            })
        };
        let hidden = shape.hidden_dropout_prob;
        Ok(Self {
            words,
            positions: table("position", shape.max_position_embeddings)?,
            first_position: config.first_position() as u32,
            token_types: family
                .is_full
                .then(|| table("token_type", shape.type_vocab_size))
                .transpose()?,
            norm: norm(format!("{prefix}.embeddings.LayerNorm"))?,
            layers: (0..shape.num_hidden_layers)
                .into_par_iter()
                .map(layer)
                .collect::<Result<_>>()?,
            pattern: Pattern::new(shape.num_attention_heads, width / shape.num_attention_heads),
            dropout: Rates {
                weights: shape.attention_probs_dropout_prob,
                attended: if family.is_full { hidden } else { 0.0 },
                hidden,
            },
            device: loader.device,
        })
    }

    /// A row for each wanted place of each input. The last layer works on those alone.
    pub fn encode(&self, inputs: &[&Input], noise: Noise<'_>) -> candle_core::Result<Tensor> {
        let all = Sequences::new(inputs.iter().map(|input| input.ids.len()));
        let (last, earlier) = self.layers.split_last().expect("an encoder has a layer");
        let mut x = self.embed(inputs, noise)?;
        for layer in earlier {
            x = self.apply(layer, [&x, &x], [&all, &all], noise)?;
        }
        let rows = inputs.iter().zip(all.iter()).flat_map(|(input, rows)| {
            input.wanted.iter().map(move |place| rows.start as u32 + place)
        });
        let wanted = Sequences::new(inputs.iter().map(|input| input.wanted.len()));
        self.apply(last, [&gather(&x, &rows.collect::<Vec<_>>())?, &x], [&wanted, &all], noise)
    }

    fn embed(&self, inputs: &[&Input], noise: Noise<'_>) -> candle_core::Result<Tensor> {
        let places = inputs.iter().flat_map(|input| input.ids.iter().zip(self.first_position..));
        let (ids, positions): (Vec<u32>, Vec<u32>) = places.unzip();
        let words = self.device.weights(&self.words.rows(&ids)?)?;
        let mut sum = (words + gather(&self.positions, &positions)?)?;
        if let Some(token_types) = &self.token_types {
            sum = (sum + gather(token_types, &vec![0; ids.len()])?)?;
        }
        dropout(&self.norm.apply(&self.device.activations(&sum)?)?, noise.mask(self.dropout.hidden))
    }

    /// The layer's output for the rows of `x`, which attend to those of `context`.
    fn apply(
        &self,
        layer: &Layer,
        [x, context]: [&Tensor; 2],
        sequences: [&Sequences; 2],
        noise: Noise<'_>,
    ) -> candle_core::Result<Tensor> {
        let Layer { attention: [query, key, value, output], feed_forward: [widen, narrow], norms } =
            layer;
        let parts =
            [query.apply(x, noise)?, key.apply(context, noise)?, value.apply(context, noise)?];
        let attended =
            attention(parts.each_ref(), sequences, self.pattern, noise.mask(self.dropout.weights))?;
        let change = output.apply(&attended, noise)?;
        let x = norms[0].apply(&residual(x, &change, noise.mask(self.dropout.attended))?)?;
        let change = narrow.apply(&gelu(&widen.apply(&x, noise)?)?, noise)?;
        norms[1].apply(&residual(&x, &change, noise.mask(self.dropout.hidden))?)
    }
}
