//! Guessing hidden sub-words, as a task for the training loop.

use candle_core::{Result, Tensor};
use fastrand::Rng;
use ohun_neural::train::{Graph, RunId, Task, Weights};

use super::guesses::Guesses;
use super::settings::{Batch, Settings};
use crate::checkpoint::Tokenizer;
use crate::network::{Input, MaskedLm, Noise};

/// The share of sub-words that are guessed. Of those, this share is hidden and this share replaced
/// at random, and the rest are left as they are.
const GUESSED: f32 = 0.15;
const HIDDEN: f32 = 0.8;
const REPLACED: f32 = 0.1;

pub(super) struct Masking<'a> {
    pub network: MaskedLm,
    pub tokenizer: &'a Tokenizer,
    /// Runs of sub-words that fit in a sequence.
    pub training: Vec<Vec<u32>>,
    pub dev: Vec<Vec<u32>>,
    pub settings: Settings,
    pub run_id: RunId,
}

fn guesses(ids: &[u32]) -> usize {
    ((ids.len() as f32 * GUESSED).round() as usize).max(1)
}

impl Masking<'_> {
    /// The scores at the places to guess, which are drawn afresh each time, and the right answers.
    fn guess<'a>(
        &self,
        runs: impl Iterator<Item = &'a Vec<u32>>,
        noise: Noise<'_>,
        rng: &mut Rng,
    ) -> Result<Guesses> {
        let mut inputs = Vec::new();
        let mut answers = Vec::new();
        for run in runs {
            let mut ids = self.tokenizer.framed(run.iter().copied());
            let wanted = rng.choose_multiple(1..=run.len() as u32, guesses(run));
            for &place in &wanted {
                let id = &mut ids[place as usize];
                answers.push(*id);
                *id = match rng.f32() {
                    chance if chance < HIDDEN => self.tokenizer.mask(),
                    chance if chance < HIDDEN + REPLACED => self.tokenizer.random(rng),
                    _ => *id,
                };
            }
            inputs.push(Input { ids, wanted });
        }
        Ok(Guesses { scores: self.network.scores(&Vec::from_iter(&inputs), noise)?, answers })
    }
}

impl Task for Masking<'_> {
    type Shard = Batch;

    fn run_id(&self) -> RunId {
        self.run_id.clone()
    }

    fn plan(&self, rng: &mut Rng) -> Vec<Batch> {
        let mut order = Vec::from_iter(0..self.training.len());
        rng.shuffle(&mut order);
        let batches = |step| self.settings.batches(step, |run| guesses(&self.training[run]));
        order.chunks(self.settings.step_size()).flat_map(batches).collect()
    }

    fn loss(&self, graph: &Graph<'_>, batch: &Batch, rng: &mut Rng) -> Result<Option<Tensor>> {
        if batch.examples.is_empty() {
            return Ok(None);
        }
        let runs = batch.examples.iter().map(|&run| &self.training[run]);
        self.guess(runs, Noise(Some(graph)), rng)?.loss(batch.weight).map(Some)
    }

    /// The share of right guesses on the dev text, which is masked the same way every time.
    fn evaluate(&self, _: &Weights) -> Result<f64> {
        let mut rng = Rng::with_seed(0);
        let batches = self.dev.chunks(self.settings.batch_size);
        Guesses::share_right(
            batches.map(|runs| self.guess(runs.iter(), Noise::default(), &mut rng)),
        )
    }
}
