//! An encoder with a masked-LM head.

use candle_core::Tensor;
use ohun_neural::train::ops::gelu;

use super::embeddings::WordEmbeddings;
use super::encoder::{Encoder, EncoderInput};
use super::layers::{DropoutState, LayerNorm, LinearLayer};
use super::loader::Loader;
use crate::checkpoint::EncoderConfig;
use crate::error::{Error, Result};

pub(crate) struct MaskedLm {
    encoder: Encoder,
    transform: LinearLayer,
    norm: LayerNorm,
    /// Its weights are tied to the word embeddings.
    decoder: LinearLayer,
}

impl MaskedLm {
    /// `seed` initialises the head, if it is trained and the checkpoint has none.
    pub fn load(loader: &Loader<'_>, config: &EncoderConfig, seed: u64) -> Result<Self> {
        let bert = &config.bert;
        let [transform, norm, bias] = config.family.masked_head;
        if !bert.tie_word_embeddings {
            return Err(Error::load(loader.source, "its head is not tied to its embeddings"));
        }
        let words = WordEmbeddings::load(loader, config, None)?;
        let head = loader.for_head(seed);
        let weights = loader.device.weights(&words.whole()?)?;
        Ok(Self {
            decoder: LinearLayer::Plain { weights, bias: Some(head.bias(bias, bert.vocab_size)?) },
            transform: head.dense(transform, bert.hidden_size, bert.hidden_size)?,
            norm: head.norm(norm, bert.hidden_size, bert.layer_norm_eps)?,
            encoder: Encoder::load(loader, config, words, seed)?,
        })
    }

    /// The logits over the vocabulary, at each output position.
    pub fn logits(
        &self,
        inputs: &[&EncoderInput],
        dropout_state: DropoutState<'_>,
    ) -> candle_core::Result<Tensor> {
        let x =
            self.transform.apply(&self.encoder.encode(inputs, dropout_state)?, dropout_state)?;
        self.decoder.apply(&self.norm.apply(&gelu(&x)?)?, dropout_state)
    }
}
