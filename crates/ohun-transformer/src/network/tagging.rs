//! One encoder or more, merged word by word, under a head for each task.

use std::collections::BTreeSet;

use candle_core::Tensor;
use ohun::train::Device;
use ohun_neural::train::ops::dropout;

use super::encoder::Encoder;
use super::layers::{Dense, Noise};
use super::loader::Loader;
use super::weight_mode::Holding;
use super::windows::Window;
use super::words::WordTable;
use crate::error::Result;
use crate::model::{Merge, Model};

pub(crate) struct TagNetwork {
    pub encoders: Vec<Encoder>,
    /// For each encoder whose width is not the first one's, the layer that gives it that width.
    projections: Vec<Option<Dense>>,
    merge: Merge,
    dropout: f32,
    heads: Vec<Dense>,
}

/// What a [`TagNetwork`] is loaded through.
pub(crate) struct Loaders<'a> {
    pub encoders: Vec<Loader<'a>>,
    /// For the heads and projections of a model that keeps them apart from its encoders.
    pub joint: Loader<'a>,
}

impl<'a> Loaders<'a> {
    pub fn new(model: &'a Model, holding: Holding, device: Device) -> Self {
        let loader = |source, tensors| Loader::new(source, tensors, holding, device);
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
    /// In training, `corpus` is every window that the network will see, and `seed` decides the
    /// weights that are new.
    pub fn load(
        model: &Model,
        loaders: &Loaders<'_>,
        corpus: &[&Window],
        seed: u64,
    ) -> Result<Self> {
        let shape = &model.checkpoints[0].config.shape;
        let is_joint = model.manifest.is_joint();
        let top = if is_joint { &loaders.joint } else { &loaders.encoders[0] }.for_head(seed);

        let mut encoders = Vec::new();
        let mut projections = Vec::new();
        for (index, (checkpoint, loader)) in
            model.checkpoints.iter().zip(&loaders.encoders).enumerate()
        {
            let config = &checkpoint.config;
            let width = checkpoint.config.shape.hidden_size;
            let ids = corpus.iter().flat_map(|window| &window.inputs[index].ids).copied();
            let words = WordTable::load(loader, config, Some(BTreeSet::from_iter(ids)))?;
            encoders.push(Encoder::load(loader, config, words, seed)?);
            let project =
                || top.dense(&format!("projection.{}", index + 1), width, shape.hidden_size);
            projections.push((width != shape.hidden_size).then(project).transpose()?);
        }
        let heads = model.manifest.heads.iter().map(|head| {
            let name = if is_joint { head.task.to_string() } else { "classifier".to_owned() };
            top.dense(&name, shape.hidden_size, head.labels.len())
        });
        Ok(Self {
            heads: heads.collect::<Result<_>>()?,
            merge: model.manifest.merge,
            dropout: shape.classifier_dropout.unwrap_or(shape.hidden_dropout_prob),
            encoders,
            projections,
        })
    }

    /// A row of one head's scores for each word that `windows` answer for.
    pub fn scores(
        &self,
        head: usize,
        windows: &[&Window],
        noise: Noise<'_>,
    ) -> candle_core::Result<Tensor> {
        let read = |index: usize| {
            let inputs: Vec<_> = windows.iter().map(|window| &window.inputs[index]).collect();
            let words = self.encoders[index].encode(&inputs, noise)?;
            self.projections[index].as_ref().map_or(Ok(words.clone()), |p| p.apply(&words, noise))
        };
        let merged =
            (1..self.encoders.len()).try_fold(read(0)?, |merged, index| match self.merge {
                Merge::Product => merged * read(index)?,
                Merge::Sum => merged + read(index)?,
            })?;
        self.heads[head].apply(&dropout(&merged, noise.mask(self.dropout))?, noise)
    }
}
