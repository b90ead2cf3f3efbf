//! One encoder or more, merged word by word, under a head for each task.

use std::collections::BTreeSet;

use candle_core::Tensor;
use ohun::train::Device;
use ohun_neural::train::ops::dropout;

use super::embeddings::WordEmbeddings;
use super::encoder::Encoder;
use super::layers::{DropoutState, LinearLayer};
use super::loader::Loader;
use super::weight_mode::WeightMode;
use super::windows::EncodedWindow;
use crate::error::Result;
use crate::model::{Merge, TaggerCheckpoint};

pub(crate) struct TagNetwork {
    pub encoders: Vec<Encoder>,
    /// For each encoder whose width is not the first one's, the layer that gives it that width.
    projections: Vec<Option<LinearLayer>>,
    merge: Merge,
    dropout: f32,
    heads: Vec<LinearLayer>,
}

/// What a [`TagNetwork`] is loaded through.
pub(crate) struct Loaders<'a> {
    pub encoders: Vec<Loader<'a>>,
    /// For the heads and projections of a model that keeps them apart from its encoders.
    pub joint: Loader<'a>,
}

impl<'a> Loaders<'a> {
    pub fn new(model: &'a TaggerCheckpoint, weight_mode: WeightMode, device: Device) -> Self {
        let loader = |source, tensors| Loader::new(source, tensors, weight_mode, device);
        Self {
            encoders: model
                .checkpoints
                .iter()
                .map(|one| loader(&one.source, &one.tensors))
                .collect(),
            joint: loader(&model.source, &model.joint),
        }
    }
}

impl TagNetwork {
    /// In training, `corpus` is every window that the network will see, and `seed` initialises the
    /// weights that are new.
    pub fn load(
        model: &TaggerCheckpoint,
        loaders: &Loaders<'_>,
        corpus: &[&EncodedWindow],
        seed: u64,
    ) -> Result<Self> {
        let bert = &model.checkpoints[0].config.bert;
        let is_joint = model.manifest.is_joint();
        let top = if is_joint { &loaders.joint } else { &loaders.encoders[0] }.for_head(seed);

        let mut encoders = Vec::new();
        let mut projections = Vec::new();
        for (index, (checkpoint, loader)) in
            model.checkpoints.iter().zip(&loaders.encoders).enumerate()
        {
            let config = &checkpoint.config;
            let width = checkpoint.config.bert.hidden_size;
            let ids = corpus.iter().flat_map(|window| &window.inputs[index].ids).copied();
            let words = WordEmbeddings::load(loader, config, Some(BTreeSet::from_iter(ids)))?;
            encoders.push(Encoder::load(loader, config, words, seed)?);
            let project =
                || top.dense(&format!("projection.{}", index + 1), width, bert.hidden_size);
            projections.push((width != bert.hidden_size).then(project).transpose()?);
        }
        let heads = model.manifest.heads.iter().map(|head| {
            let name = if is_joint { head.task.to_string() } else { "classifier".to_owned() };
            top.dense(&name, bert.hidden_size, head.labels.len())
        });
        Ok(Self {
            heads: heads.collect::<Result<_>>()?,
            merge: model.manifest.merge,
            dropout: bert.classifier_dropout.unwrap_or(bert.hidden_dropout_prob),
            encoders,
            projections,
        })
    }

    /// A row of one head's logits for each word that `windows` label.
    pub fn logits(
        &self,
        head: usize,
        windows: &[&EncodedWindow],
        dropout_state: DropoutState<'_>,
    ) -> candle_core::Result<Tensor> {
        let read = |index: usize| {
            let inputs: Vec<_> = windows.iter().map(|window| &window.inputs[index]).collect();
            let words = self.encoders[index].encode(&inputs, dropout_state)?;
            self.projections[index]
                .as_ref()
                .map_or(Ok(words.clone()), |p| p.apply(&words, dropout_state))
        };
        let merged =
            (1..self.encoders.len()).try_fold(read(0)?, |merged, index| match self.merge {
                Merge::Product => merged * read(index)?,
                Merge::Sum => merged + read(index)?,
            })?;
        self.heads[head].apply(&dropout(&merged, dropout_state.mask(self.dropout))?, dropout_state)
    }
}
