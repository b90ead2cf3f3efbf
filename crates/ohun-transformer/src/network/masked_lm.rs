//! An encoder with the head that guesses hidden sub-words.

use candle_core::Tensor;
use ohun_neural::train::ops::gelu;

use super::encoder::{Encoder, Input};
use super::layers::{Dense, Noise, Norm};
use super::loader::Loader;
use super::words::WordTable;
use crate::checkpoint::Config;
use crate::error::{Error, Result};

pub(crate) struct MaskedLm {
    encoder: Encoder,
    transform: Dense,
    norm: Norm,
    /// Its weights are the table of embeddings.
    decoder: Dense,
}

impl MaskedLm {
    /// `seed` decides the head, if it is trained and the checkpoint has none.
    pub fn load(loader: &Loader<'_>, config: &Config, seed: u64) -> Result<Self> {
        let shape = &config.shape;
        let [transform, norm, bias] = config.family.masked_head;
        if !shape.tie_word_embeddings {
            return Err(Error::load(loader.source, "its head is not tied to its embeddings"));
        }
        let words = WordTable::load(loader, config, None)?;
        let head = loader.for_head(seed);
        let weights = loader.device.weights(&words.whole()?)?;
        Ok(Self {
            decoder: Dense::Plain { weights, bias: Some(head.bias(bias, shape.vocab_size)?) },
            transform: head.dense(transform, shape.hidden_size, shape.hidden_size)?,
            norm: head.norm(norm, shape.hidden_size, shape.layer_norm_eps)?,
            encoder: Encoder::load(loader, config, words, seed)?,
        })
    }

    /// The score of every sub-word, at each wanted place.
    pub fn scores(&self, inputs: &[&Input], noise: Noise<'_>) -> candle_core::Result<Tensor> {
        let x = self.transform.apply(&self.encoder.encode(inputs, noise)?, noise)?;
        self.decoder.apply(&self.norm.apply(&gelu(&x)?)?, noise)
    }
}
