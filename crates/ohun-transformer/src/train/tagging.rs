//! Tagging, for one task or two, as a task for the training loop.

use candle_core::{Error, Result, Tensor};
use fastrand::Rng;
use ohun::text::Sentence;
use ohun::train::dev_score;
use ohun_neural::train::ops::row_cross_entropy;
use ohun_neural::train::{Graph, RunId, Task, Weights};

use super::settings::{Batch, Settings};
use super::weighting::Balance;
use crate::network::{Noise, Window};
use crate::transformer::Transformer;

/// A window with the label of each word that it answers for.
pub(super) struct Example {
    pub window: Window,
    pub labels: Vec<u32>,
}

/// The text of one head.
pub(super) struct Lesson {
    pub examples: Vec<Example>,
    pub dev: Vec<Sentence>,
}

pub(super) struct Tagging {
    pub transformer: Transformer,
    pub lessons: Vec<Lesson>,
    pub settings: Settings,
    pub balance: Balance,
    pub run_id: RunId,
}

impl Task for Tagging {
    /// A head, and a batch of its examples.
    type Shard = (usize, Batch);

    fn run_id(&self) -> RunId {
        self.run_id.clone()
    }

    /// Every update has batches of every task. An epoch is a pass over the largest task's text, in
    /// which a smaller one's comes round again.
    fn plan(&self, rng: &mut Rng) -> Vec<Self::Shard> {
        let longest = self.lessons.iter().map(|lesson| lesson.examples.len()).max().unwrap_or(0);
        let order = |lesson: &Lesson| {
            let mut order = Vec::new();
            let mut pass = Vec::from_iter(0..lesson.examples.len());
            while order.len() < longest {
                rng.shuffle(&mut pass);
                order.extend(pass.iter().take(longest - order.len()));
            }
            order
        };
        let orders: Vec<Vec<usize>> = self.lessons.iter().map(order).collect();
        let mut shards = Vec::new();
        let size = self.settings.step_size();
        for start in (0..longest).step_by(size) {
            for (head, (lesson, order)) in self.lessons.iter().zip(&orders).enumerate() {
                let examples = &order[start..longest.min(start + size)];
                let batches =
                    self.settings.batches(examples, |at| lesson.examples[at].labels.len());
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
        let examples = batch.examples.iter().map(|&at| &self.lessons[*head].examples[at]);
        let windows: Vec<_> = examples.clone().map(|example| &example.window).collect();
        let labels: Vec<_> = examples.flat_map(|example| &example.labels).copied().collect();
        let Transformer { model, network } = &self.transformer;
        let scores = network.scores(*head, &windows, Noise(Some(graph)))?;
        let loss = (row_cross_entropy(&scores, &labels)? * batch.weight)?;
        self.balance.weigh(model.manifest.heads[*head].task, loss).map(Some)
    }

    /// The mean of the tasks' scores on their dev text: span F1, or accuracy.
    fn evaluate(&self, _: &Weights) -> Result<f64> {
        self.balance.end_epoch()?;
        let tagger = self.transformer.tagger(None).map_err(Error::wrap)?;
        let mut total = 0.0;
        for (head, Lesson { dev, .. }) in
            self.transformer.model.manifest.heads.iter().zip(&self.lessons)
        {
            total += dev_score(&tagger, head.task, dev)?;
        }
        Ok(total / self.lessons.len() as f64)
    }
}
