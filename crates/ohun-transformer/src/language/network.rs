//! A whole language model: embeddings, one stack or two, and the head.

use std::sync::OnceLock;

use candle_core::Tensor;
use ohun::train::Device;
use ohun_neural::train::ops::Sequences;
use ohun_neural::train::values;

use super::architecture::Architecture;
use super::block::StackKind;
use super::stack::{Context, SequenceCache, Stack};
use crate::checkpoint::LazyTensor;
use crate::error::Result;
use crate::network::{DropoutState, LinearLayer, Loader, WeightMode};

const HEAD: &str = "lm_head.weight";

pub(crate) struct LmNetwork {
    words: LazyTensor,
    encoder: Option<Stack>,
    decoder: Stack,
    head: LazyTensor,
    /// The head as a layer. Constrained decoding reads only a few of its rows, and never makes it.
    full_head: OnceLock<LinearLayer>,
    embedding_scale: f64,
    logit_scale: f64,
    weight_mode: WeightMode,
    device: Device,
}

impl LmNetwork {
    /// `seed` initialises any adapter.
    pub fn load(loader: &Loader<'_>, architecture: &Architecture, seed: u64) -> Result<Self> {
        let table = |name| {
            loader.stored(name, &[architecture.vocab_size, architecture.hidden_size]).cloned()
        };
        let words = table(if architecture.has_encoder() {
            "shared.weight"
        } else {
            "model.embed_tokens.weight"
        })?;
        let is_tied = architecture.is_tied && !loader.tensors.0.contains_key(HEAD);
        let stack = |kind| Stack::load(loader, architecture, kind, seed);
        Ok(Self {
            head: if is_tied { words.clone() } else { table(HEAD)? },
            encoder: architecture.has_encoder().then(|| stack(StackKind::Encoder)).transpose()?,
            decoder: stack(StackKind::Decoder)?,
            full_head: OnceLock::new(),
            embedding_scale: architecture.embedding_scale,
            logit_scale: architecture.logit_scale,
            weight_mode: loader.weight_mode,
            device: loader.device,
            words,
        })
    }

    /// A new decoder cache, with the cross-attention keys and values of `source` if there is an
    /// encoder.
    pub fn new_cache(&self, source: &[u32]) -> candle_core::Result<SequenceCache> {
        let encode = |encoder: &Stack| {
            let all = Vec::from_iter(0..source.len() as u32);
            let mut cache = encoder.new_cache(None)?;
            self.run(encoder, &[source], Context::Cached(&mut [&mut cache]), &all)
        };
        self.decoder.new_cache(self.encoder.as_ref().map(encode).transpose()?.as_ref())
    }

    /// Runs more tokens of each sequence through its cache, and gives the last hidden state of
    /// each.
    pub fn extend(
        &self,
        caches: &mut [&mut SequenceCache],
        ids: &[&[u32]],
    ) -> candle_core::Result<Tensor> {
        let sequences = Sequences::new(ids.iter().map(|ids| ids.len()));
        let lasts: Vec<_> = sequences.iter().map(|rows| rows.end as u32 - 1).collect();
        self.run(&self.decoder, ids, Context::Cached(caches), &lasts)
    }

    /// A differentiable forward pass, which gives the hidden states at `output_rows`. The first
    /// sequence is a prefix that the others share, and so is computed only once.
    pub fn forward_with_prefix(
        &self,
        ids: &[&[u32]],
        output_rows: &[u32],
        dropout_state: DropoutState<'_>,
    ) -> candle_core::Result<Tensor> {
        self.run(&self.decoder, ids, Context::SharedPrefix(dropout_state), output_rows)
    }

    /// The logits over the vocabulary, for each of `states`.
    pub fn logits(&self, states: &Tensor) -> candle_core::Result<Tensor> {
        self.full_head()?.apply(&(states * self.logit_scale)?, DropoutState::default())
    }

    /// The logits of a few tokens, for one hidden state.
    pub fn logits_of(&self, state: &[f32], ids: &[u32]) -> candle_core::Result<Vec<f32>> {
        let score = |row: &[f32]| {
            row.iter().zip(state).map(|(a, b)| a * b).sum::<f32>() * self.logit_scale as f32
        };
        Ok(values(&self.head.rows(ids)?)?.chunks_exact(state.len()).map(score).collect())
    }

    pub fn full_head(&self) -> candle_core::Result<&LinearLayer> {
        if let Some(head) = self.full_head.get() {
            return Ok(head);
        }
        let head = LinearLayer::new(self.head.whole()?, None, self.weight_mode, self.device)?;
        Ok(self.full_head.get_or_init(|| head))
    }

    fn run(
        &self,
        stack: &Stack,
        ids: &[&[u32]],
        context: Context<'_, '_>,
        output_rows: &[u32],
    ) -> candle_core::Result<Tensor> {
        let x =
            self.device.activations(&(self.words.rows(&ids.concat())? * self.embedding_scale)?)?;
        stack.apply(x, &Sequences::new(ids.iter().map(|ids| ids.len())), context, output_rows)
    }
}
