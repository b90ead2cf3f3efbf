//! A whole language model: embeddings, one stack or two, and the head.

use std::sync::OnceLock;

use candle_core::Tensor;
use ohun::train::Device;
use ohun_neural::train::ops::Sequences;
use ohun_neural::train::values;

use super::block::Side;
use super::layout::Layout;
use super::stack::{Context, Past, Stack};
use crate::checkpoint::Stored;
use crate::error::Result;
use crate::network::{Dense, Holding, Loader, Noise};

const HEAD: &str = "lm_head.weight";

pub(crate) struct Network {
    words: Stored,
    encoder: Option<Stack>,
    decoder: Stack,
    head: Stored,
    /// The head as a layer. Steered decoding reads only a few of its rows, and never makes it.
    whole_head: OnceLock<Dense>,
    embedding_scale: f64,
    logit_scale: f64,
    holding: Holding,
    device: Device,
}

impl Network {
    /// `seed` decides how an adapter starts.
    pub fn load(loader: &Loader<'_>, layout: &Layout, seed: u64) -> Result<Self> {
        let table = |name| loader.stored(name, &[layout.vocabulary, layout.width]).cloned();
        let words = table(if layout.has_encoder() {
            "shared.weight"
        } else {
            "model.embed_tokens.weight"
        })?;
        let is_tied = layout.is_tied && !loader.tensors.0.contains_key(HEAD);
        let stack = |side| Stack::load(loader, layout, side, seed);
        Ok(Self {
            head: if is_tied { words.clone() } else { table(HEAD)? },
            encoder: layout.has_encoder().then(|| stack(Side::Encoder)).transpose()?,
            decoder: stack(Side::Decoder)?,
            whole_head: OnceLock::new(),
            embedding_scale: layout.embedding_scale,
            logit_scale: layout.logit_scale,
            holding: loader.holding,
            device: loader.device,
            words,
        })
    }

    /// The past that a decoder starts from, once any encoder has read `source`.
    pub fn begin(&self, source: &[u32]) -> candle_core::Result<Past> {
        let encode = |encoder: &Stack| {
            let (all, mut past) = (Vec::from_iter(0..source.len() as u32), encoder.begin(None)?);
            self.run(encoder, &[source], Context::Past(&mut [&mut past]), &all)
        };
        self.decoder.begin(self.encoder.as_ref().map(encode).transpose()?.as_ref())
    }

    /// Adds some tokens to each past, and gives a state for the last of each.
    pub fn extend(&self, pasts: &mut [&mut Past], ids: &[&[u32]]) -> candle_core::Result<Tensor> {
        let sequences = Sequences::new(ids.iter().map(|ids| ids.len()));
        let lasts: Vec<_> = sequences.iter().map(|rows| rows.end as u32 - 1).collect();
        self.run(&self.decoder, ids, Context::Past(pasts), &lasts)
    }

    /// The states of the `wanted` tokens of `ids`, in a form that gradients pass through. The first
    /// sequence is how each of the others begins, and so is computed only once.
    pub fn read(
        &self,
        ids: &[&[u32]],
        wanted: &[u32],
        noise: Noise<'_>,
    ) -> candle_core::Result<Tensor> {
        self.run(&self.decoder, ids, Context::Opening(noise), wanted)
    }

    /// The score of every token, for each of `states`.
    pub fn scores(&self, states: &Tensor) -> candle_core::Result<Tensor> {
        self.whole_head()?.apply(&(states * self.logit_scale)?, Noise::default())
    }

    /// The scores of a few tokens, for one state.
    pub fn scores_of(&self, state: &[f32], ids: &[u32]) -> candle_core::Result<Vec<f32>> {
        let score = |row: &[f32]| {
            row.iter().zip(state).map(|(a, b)| a * b).sum::<f32>() * self.logit_scale as f32
        };
        Ok(values(&self.head.rows(ids)?)?.chunks_exact(state.len()).map(score).collect())
    }

    pub fn whole_head(&self) -> candle_core::Result<&Dense> {
        if let Some(head) = self.whole_head.get() {
            return Ok(head);
        }
        let head = Dense::new(self.head.whole()?, None, self.holding, self.device)?;
        Ok(self.whole_head.get_or_init(|| head))
    }

    fn run(
        &self,
        stack: &Stack,
        ids: &[&[u32]],
        context: Context<'_, '_>,
        wanted: &[u32],
    ) -> candle_core::Result<Tensor> {
        let x =
            self.device.activations(&(self.words.rows(&ids.concat())? * self.embedding_scale)?)?;
        stack.apply(x, &Sequences::new(ids.iter().map(|ids| ids.len())), context, wanted)
    }
}
