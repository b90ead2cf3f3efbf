//! The token-classification objective, for one task or two.

use candle_core::{Error, Result, Tensor};
use fastrand::Rng;
use ohun::text::Sentence;
use ohun::train::dev_score;
use ohun_neural::train::ops::row_cross_entropy;
use ohun_neural::train::{Graph, Objective, RunId, Weights};

use super::settings::{Batch, TrainerSettings};
use super::weighting::LossWeighter;
use crate::network::{DropoutState, EncodedWindow};
use crate::transformer::Transformer;

/// A window with the label of each of its own words.
pub(super) struct LabelledWindow {
    pub window: EncodedWindow,
    pub labels: Vec<u32>,
}

/// The text of one head.
pub(super) struct TaskData {
    pub examples: Vec<LabelledWindow>,
    pub dev: Vec<Sentence>,
}

pub(super) struct TokenClassification {
    pub transformer: Transformer,
    pub task_data: Vec<TaskData>,
    pub settings: TrainerSettings,
    pub weighter: LossWeighter,
    pub run_id: RunId,
}

impl Objective for TokenClassification {
    /// A head, and a batch of its examples.
    type Shard = (usize, Batch);

    fn run_id(&self) -> RunId {
        self.run_id.clone()
    }

    /// Every update has batches of every task. An epoch is a pass over the largest task's text, in
    /// which a smaller one's is repeated.
    fn epoch_shards(&self, rng: &mut Rng) -> Vec<Self::Shard> {
        let longest = self.task_data.iter().map(|data| data.examples.len()).max().unwrap_or(0);
        let order = |data: &TaskData| {
            let mut order = Vec::new();
            let mut pass = Vec::from_iter(0..data.examples.len());
            while order.len() < longest {
                rng.shuffle(&mut pass);
                order.extend(pass.iter().take(longest - order.len()));
            }
            order
        };
        let orders: Vec<Vec<usize>> = self.task_data.iter().map(order).collect();
        let mut shards = Vec::new();
        let size = self.settings.step_size();
        for start in (0..longest).step_by(size) {
            for (head, (data, order)) in self.task_data.iter().zip(&orders).enumerate() {
                let examples = &order[start..longest.min(start + size)];
                let batches = self.settings.batches(examples, |at| data.examples[at].labels.len());
                shards.extend(batches.into_iter().map(|batch| (head, batch)));
            }
        }
        shards
    }

    fn loss(
        &self,
        graph: &Graph<'_>,
        (head, batch): &Self::Shard,
        _: &mut Rng,
    ) -> Result<Option<Tensor>> {
        if batch.examples.is_empty() {
            return Ok(None);
        }
        let examples = batch.examples.iter().map(|&at| &self.task_data[*head].examples[at]);
        let windows: Vec<_> = examples.clone().map(|example| &example.window).collect();
        let labels: Vec<_> = examples.flat_map(|example| &example.labels).copied().collect();
        let Transformer { model, network } = &self.transformer;
        let logits = network.logits(*head, &windows, DropoutState(Some(graph)))?;
        let loss = (row_cross_entropy(&logits, &labels)? * batch.weight)?;
        self.weighter.weigh(model.manifest.heads[*head].task, loss).map(Some)
    }

    /// The mean of the tasks' scores on their dev text: span F1, or accuracy.
    fn evaluate(&self, _: &Weights) -> Result<f64> {
        self.weighter.end_epoch()?;
        let tagger = self.transformer.tagger(None).map_err(Error::wrap)?;
        let mut total = 0.0;
        for (head, TaskData { dev, .. }) in
            self.transformer.model.manifest.heads.iter().zip(&self.task_data)
        {
            total += dev_score(&tagger, head.task, dev)?;
        }
        Ok(total / self.task_data.len() as f64)
    }
}
