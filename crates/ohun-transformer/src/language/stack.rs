//! A stack of layers: a decoder, or either half of T5. A batch is one matrix that holds one
//! sequence after another, with no padding.

use candle_core::Tensor;
use ohun::train::Device;
use ohun_neural::train::ops::{
    AttentionConfig, DropoutMask, KvCache, RelativeBias, Sequences, apply_rotary, attention,
    cached_attention, gather, residual,
};
use ohun_neural::train::values;
use rayon::prelude::*;

use super::architecture::Architecture;
use super::block::{Block, RmsNorm, StackKind};
use super::positions::{Positions, Rotary};
use crate::error::Result;
use crate::network::{DropoutState, Loader};

pub(super) struct Stack {
    blocks: Vec<Block>,
    norm: RmsNorm,
    attention_config: AttentionConfig,
    kv_heads: usize,
    rotary: Option<Rotary>,
    relative_bias: Option<RelativeBias>,
    device: Device,
}

/// One sequence's KV caches, for every layer of a stack.
#[derive(Clone, Default)]
pub(crate) struct SequenceCache {
    /// The tokens that it has read.
    pub length: usize,
    /// For each layer, the sequence's own keys and values.
    self_attention: Vec<KvCache>,
    /// For each layer, those of the encoder's output.
    cross_attention: Vec<KvCache>,
}

/// What the rows of a batch attend to, besides their own sequence.
pub(super) enum Context<'a, 'b> {
    /// In training: the first sequence, which is a prefix that the others share.
    SharedPrefix(DropoutState<'a>),
    /// In generation: each sequence's cache, to which its new tokens are added.
    Cached(&'a mut [&'b mut SequenceCache]),
}

impl Stack {
    pub fn load(
        loader: &Loader<'_>,
        architecture: &Architecture,
        kind: StackKind,
        seed: u64,
    ) -> Result<Self> {
        let load = |index| Block::load(loader, architecture, kind, index, seed);
        let mut attention_config = AttentionConfig::new(architecture.heads, architecture.head_dim);
        attention_config.is_causal = kind == StackKind::Decoder;
        let (norm, rotary, relative_bias) = match &architecture.positions {
            Positions::Rotary(rotary) => ("model.norm".to_owned(), Some(rotary.clone()), None),
            Positions::Relative(buckets) => {
                // T5 has the scale in its weights, and one table of biases for all layers.
                attention_config.scale = 1.0;
                let table = "block.0.layer.0.SelfAttention.relative_attention_bias.weight";
                let table = loader.stored(
                    &format!("{}.{table}", kind.name()),
                    &[buckets.count, architecture.heads],
                )?;
                let relative_bias =
                    buckets.relative_bias(&values(&table.whole()?)?, !attention_config.is_causal);
                (format!("{}.final_layer_norm", kind.name()), None, Some(relative_bias))
            }
        };
        Ok(Self {
            blocks: (0..architecture.layers[kind as usize])
                .into_par_iter()
                .map(load)
                .collect::<Result<_>>()?,
            norm: RmsNorm::load(loader, architecture, &norm)?,
            kv_heads: architecture.kv_heads,
            device: loader.device,
            attention_config,
            rotary,
            relative_bias,
        })
    }

    /// The cache of a new sequence, given the encoder's output for it if there is one.
    pub fn new_cache(&self, source: Option<&Tensor>) -> candle_core::Result<SequenceCache> {
        let mut cache = SequenceCache {
            self_attention: vec![KvCache::default(); self.blocks.len()],
            ..SequenceCache::default()
        };
        for (cross_attention, source) in
            self.blocks.iter().filter_map(|block| block.cross_attention.as_ref().zip(source))
        {
            let [keys, values] = [1, 2].map(|part| {
                cross_attention.inputs.layers[part].apply(source, DropoutState::default())
            });
            cache.cross_attention.push_mut(KvCache::default()).extend(&keys?, &values?)?;
        }
        Ok(cache)
    }

    /// The hidden states at `output_rows` of `x`, whose rows are those of `sequences`.
    pub fn apply(
        &self,
        mut x: Tensor,
        sequences: &Sequences,
        mut context: Context<'_, '_>,
        output_rows: &[u32],
    ) -> candle_core::Result<Tensor> {
        let positions = context.advance(sequences);
        let angles = self.rotary.as_ref().map(|r| r.angles(&positions, self.device)).transpose()?;
        let embed_positions = |x: &Tensor, heads| {
            angles.as_ref().map_or(Ok(x.clone()), |by| apply_rotary(x, by, heads))
        };
        let add = |x: &Tensor, change: Tensor| residual(x, &change, DropoutMask::default());
        let dropout_state = if let Context::SharedPrefix(dropout_state) = context {
            dropout_state
        } else {
            DropoutState::default()
        };

        for (layer, Block { self_attention, cross_attention, feed_forward }) in
            self.blocks.iter().enumerate()
        {
            let parts =
                self_attention.inputs.apply(&self_attention.norm.apply(&x)?, dropout_state)?;
            let parts = [
                &embed_positions(&parts[0], self.attention_config.heads)?,
                &embed_positions(&parts[1], self.kv_heads)?,
                &parts[2],
            ];
            let attended = self.attend(layer, parts, sequences, &mut context)?;
            x = add(&x, self_attention.output.apply(&attended, dropout_state)?)?;
            if let (Some(cross_attention), Context::Cached(caches)) = (cross_attention, &context) {
                let queries = cross_attention.inputs.layers[0]
                    .apply(&cross_attention.norm.apply(&x)?, dropout_state)?;
                let kv_caches: Vec<_> =
                    caches.iter().map(|cache| &cache.cross_attention[layer]).collect();
                let attention_config =
                    AttentionConfig { is_causal: false, ..self.attention_config };
                let attended =
                    cached_attention(&queries, sequences, &kv_caches, attention_config, None)?;
                x = add(&x, cross_attention.output.apply(&attended, dropout_state)?)?;
            }
            if layer + 1 == self.blocks.len() {
                x = gather(&x, output_rows)?;
            }
            x = add(&x, feed_forward.apply(&x, dropout_state)?)?;
        }
        self.norm.apply(&x)
    }

    fn attend(
        &self,
        layer: usize,
        [queries, keys, values]: [&Tensor; 3],
        sequences: &Sequences,
        context: &mut Context<'_, '_>,
    ) -> candle_core::Result<Tensor> {
        let Context::Cached(caches) = context else {
            let prefix = sequences.iter().next().unwrap_or_default();
            let seen = || sequences.iter().map(|rows| (0..prefix.end.min(rows.start)).chain(rows));
            let rows: Vec<_> = seen().flatten().map(|row| row as u32).collect();
            let parts = [queries, &gather(keys, &rows)?, &gather(values, &rows)?];
            let key_rows = Sequences::new(seen().map(Iterator::count));
            return attention(
                parts,
                [sequences, &key_rows],
                self.attention_config,
                DropoutMask::default(),
            );
        };
        for (cache, rows) in caches.iter_mut().zip(sequences.iter()) {
            let [keys, values] = [keys, values].map(|x| x.narrow(0, rows.start, rows.len()));
            cache.self_attention[layer].extend(&keys?, &values?)?;
        }
        let kv_caches: Vec<_> = caches.iter().map(|cache| &cache.self_attention[layer]).collect();
        cached_attention(
            queries,
            sequences,
            &kv_caches,
            self.attention_config,
            self.relative_bias.as_ref(),
        )
    }
}

impl Context<'_, '_> {
    /// The position of each row in its sequence.
    fn advance(&mut self, sequences: &Sequences) -> Vec<usize> {
        let prefix = sequences.iter().next().map_or(0, |rows| rows.len());
        let positions = |(index, rows): (usize, std::ops::Range<usize>)| {
            let first = match self {
                Self::SharedPrefix(_) => prefix.min(rows.start),
                Self::Cached(caches) => {
                    let cached = caches[index].length;
                    caches[index].length += rows.len();
                    cached
                }
            };
            first..first + rows.len()
        };
        sequences.iter().enumerate().flat_map(positions).collect()
    }
}
