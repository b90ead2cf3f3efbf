//! The training loop.

use std::time::Instant;

use candle_core::Tensor;
use fastrand::Rng;
use rayon::prelude::*;

use super::checkpoint::{Checkpoints, Place, State};
use super::device::Device;
use super::error::Error;
use super::graph::{Gradients, Graph};
use super::optimizer::Optimizer;
use super::run_id::RunId;
use super::schedule::Schedule;
use super::tensor_data::values;
use super::weights::Weights;

/// Something to learn.
///
/// A task draws all its chance from the generators that it is given. A run then ends with the same
/// weights whatever the number of threads, and however often it was stopped and resumed.
pub trait Task: Sync {
    /// The examples of one forward and backward pass.
    type Shard: Sync;

    /// The task's data and settings, by which it knows its own checkpoints.
    fn run_id(&self) -> RunId;

    /// The shards of one epoch, in order.
    fn plan(&self, rng: &mut Rng) -> Vec<Self::Shard>;

    /// A shard's share of its step's loss, as a tensor of one number, if it has anything to teach.
    fn loss(
        &self,
        graph: &Graph<'_>,
        shard: &Self::Shard,
        rng: &mut Rng,
    ) -> candle_core::Result<Option<Tensor>>;

    /// The score of `weights` on dev data. Higher is better.
    fn evaluate(&self, weights: &Weights) -> candle_core::Result<f64>;
}

/// News from a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    /// The run goes on from a checkpoint.
    Resumed {
        /// The share of the run that is done.
        done: f32,
    },
    /// The weights were updated.
    Step {
        /// The share of the run that is done.
        done: f32,
        /// The step's loss.
        loss: f32,
    },
    /// An epoch ended.
    Epoch {
        /// The epoch, counted from 1.
        epoch: usize,
        /// The number of epochs in the run.
        epochs: usize,
        /// The score on dev data.
        score: f64,
    },
}

/// Trains `weights` on `task`, and gives back those of the epoch with the best dev score.
pub fn fit(
    task: &impl Task,
    weights: Weights,
    schedule: Schedule,
    checkpoints: Option<&Checkpoints>,
    report: &mut dyn FnMut(Event),
) -> Result<Weights, Error> {
    let Schedule { epochs, shards_per_step, seed, .. } = schedule;
    let mut state = State {
        run: task.run_id(),
        place: Place::default(),
        optimizer: Optimizer::new(&weights)?,
        best: Vec::new(),
        weights,
    };
    let is_resumed = match checkpoints {
        Some(checkpoints) => checkpoints.resume(&mut state)?,
        None => false,
    };
    if is_resumed {
        report(Event::Resumed { done: state.place.done });
    }

    // A GPU has one generator and one queue, which shards would only compete for.
    let side_by_side = schedule.side_by_side && state.weights.device == Device::Cpu;
    let at_once = if side_by_side { shards_per_step } else { 1 };
    let mut saved_at = Instant::now();
    for epoch in state.place.epoch..epochs {
        if schedule.patience.is_some_and(|patience| state.place.fruitless >= patience) {
            break;
        }
        let mut rng = Rng::with_seed(Rng::with_seed(seed).u64(..) ^ epoch as u64).fork();
        let shards: Vec<_> = task.plan(&mut rng).into_iter().map(|s| (s, rng.u64(..))).collect();
        let steps = shards.len().div_ceil(shards_per_step);
        for (step, shards) in shards.chunks(shards_per_step).enumerate().skip(state.place.step) {
            let done = (epoch as f32 + (step as f32 + 0.5) / steps as f32) / epochs as f32;
            let (loss, gradients) = gradients(task, &state.weights, shards, at_once)?;
            state.place.done = done;
            state.place.step += 1;
            state.place.updates += 1;
            let State { optimizer, weights, place, .. } = &mut state;
            let grad_norm = match gradients {
                Some(gradients) => {
                    optimizer.update(weights, gradients, &schedule, place.updates, done)?
                }
                None => 0.0,
            };
            if !(loss + grad_norm).is_finite() {
                return Err(Error::Diverged(epoch + 1));
            }
            if let Some(checkpoints) = checkpoints.filter(|c| saved_at.elapsed() >= c.every) {
                checkpoints.save(&mut state)?;
                saved_at = Instant::now();
            }
            report(Event::Step { done, loss });
        }

        let score = task.evaluate(&state.weights)?;
        state.place.fruitless += 1;
        if state.place.best_score.is_none_or(|best| score >= f64::from_bits(best)) {
            state.place.best_score = Some(score.to_bits());
            state.place.fruitless = 0;
            // The old snapshot is freed first, so that two are never held.
            state.best.clear();
            state.best = state.weights.snapshot()?;
        }
        state.place.epoch = epoch + 1;
        state.place.step = 0;
        report(Event::Epoch { epoch: epoch + 1, epochs, score });
    }
    if let Some(checkpoints) = checkpoints {
        checkpoints.save(&mut state)?;
    }
    state.weights.restore(state.best)?;
    Ok(state.weights)
}

/// Shuffles `examples` into shards, each of which is closed once their sizes add up to `full`.
pub fn shards<T>(
    mut examples: Vec<T>,
    size: impl Fn(&T) -> usize,
    full: usize,
    rng: &mut Rng,
) -> Vec<Vec<T>> {
    rng.shuffle(&mut examples);
    let mut shards = Vec::new();
    let mut shard = Vec::new();
    let mut held = 0;
    for example in examples {
        held += size(&example);
        shard.push(example);
        if held >= full {
            shards.push(std::mem::take(&mut shard));
            held = 0;
        }
    }
    if !shard.is_empty() {
        shards.push(shard);
    }
    shards
}

/// The total loss of one step's shards, each with its seed, and its gradient if it has one.
fn gradients<T: Task>(
    task: &T,
    weights: &Weights,
    shards: &[(T::Shard, u64)],
    at_once: usize,
) -> candle_core::Result<(f32, Option<Gradients>)> {
    let pass = |(shard, seed): &(T::Shard, u64)| {
        weights.device.seed(*seed)?;
        let mut rng = Rng::with_seed(*seed);
        let graph = Graph::new(weights, rng.fork());
        let Some(loss) = task.loss(&graph, shard, &mut rng)? else { return Ok(None) };
        Ok(Some((values(&loss)?[0], graph.backward(&loss)?)))
    };
    let mut total = 0.0;
    let mut sum = None::<Gradients>;
    for shards in shards.chunks(at_once) {
        let passes: Vec<_> = shards.par_iter().map(pass).collect::<candle_core::Result<_>>()?;
        for (loss, gradients) in passes.into_iter().flatten() {
            total += loss;
            sum = Some(match sum {
                Some(sum) => sum.add(gradients)?,
                None => gradients,
            });
        }
    }
    Ok((total, sum))
}
