//! The training loop.

use std::time::Instant;

use candle_core::Tensor;
use fastrand::Rng;
use rayon::prelude::*;

use super::checkpoint::{Checkpoints, Progress, TrainingState};
use super::device::Device;
use super::error::Error;
use super::graph::{Gradients, Graph};
use super::hyperparameters::Hyperparameters;
use super::optimizer::Optimizer;
use super::run_id::RunId;
use super::tensor_data::values;
use super::weights::Weights;

/// What the training loop optimises: the data, the loss and the dev metric.
///
/// An objective draws all its random numbers from the generators that it is given. A run then ends
/// with the same weights whatever the number of threads, and however often it was stopped and
/// resumed.
pub trait Objective: Sync {
    /// The examples of one forward and backward pass.
    type Shard: Sync;

    /// The objective's data and settings, by which it knows its own checkpoints.
    fn run_id(&self) -> RunId;

    /// The shards of one epoch, in order.
    fn epoch_shards(&self, rng: &mut Rng) -> Vec<Self::Shard>;

    /// A shard's contribution to its step's loss, as a scalar tensor, or `None` if it has no
    /// targets.
    fn loss(
        &self,
        graph: &Graph<'_>,
        shard: &Self::Shard,
        rng: &mut Rng,
    ) -> candle_core::Result<Option<Tensor>>;

    /// The score of `weights` on dev data. Higher is better.
    fn evaluate(&self, weights: &Weights) -> candle_core::Result<f64>;
}

/// What the progress callback is told.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    /// The run resumes from a checkpoint.
    Resumed {
        /// The fraction of the run that is done.
        done: f32,
    },
    /// The weights were updated.
    Step {
        /// The fraction of the run that is done.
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
    /// Training has ended.
    Baseline {
        /// The score on dev data of leaving it as it is.
        score: f64,
    },
}

/// Trains `weights` on `objective`, and gives back those of the epoch with the best dev score.
pub fn fit(
    objective: &impl Objective,
    weights: Weights,
    hyperparameters: Hyperparameters,
    checkpoints: Option<&Checkpoints>,
    on_progress: &mut dyn FnMut(Event),
) -> Result<Weights, Error> {
    let Hyperparameters { epochs, shards_per_step, seed, .. } = hyperparameters;
    let mut state = TrainingState {
        run: objective.run_id(),
        progress: Progress::default(),
        optimizer: Optimizer::new(&weights)?,
        best: Vec::new(),
        weights,
    };
    let is_resumed = match checkpoints {
        Some(checkpoints) => checkpoints.resume(&mut state)?,
        None => false,
    };
    if is_resumed {
        on_progress(Event::Resumed { done: state.progress.done });
    }

    // A GPU has one generator and one queue, which shards would only compete for.
    let parallel_shards = hyperparameters.parallel_shards && state.weights.device == Device::Cpu;
    let parallelism = if parallel_shards { shards_per_step } else { 1 };
    let mut saved_at = Instant::now();
    for epoch in state.progress.epoch..epochs {
        if hyperparameters
            .patience
            .is_some_and(|patience| state.progress.epochs_without_improvement >= patience)
        {
            break;
        }
        let mut rng = Rng::with_seed(Rng::with_seed(seed).u64(..) ^ epoch as u64).fork();
        let shards: Vec<_> =
            objective.epoch_shards(&mut rng).into_iter().map(|s| (s, rng.u64(..))).collect();
        let steps = shards.len().div_ceil(shards_per_step);
        for (step, shards) in shards.chunks(shards_per_step).enumerate().skip(state.progress.step) {
            let done = (epoch as f32 + (step as f32 + 0.5) / steps as f32) / epochs as f32;
            let (loss, gradients) = gradients(objective, &state.weights, shards, parallelism)?;
            state.progress.done = done;
            state.progress.step += 1;
            state.progress.updates += 1;
            let TrainingState { optimizer, weights, progress, .. } = &mut state;
            let grad_norm = match gradients {
                Some(gradients) => optimizer.update(
                    weights,
                    gradients,
                    &hyperparameters,
                    progress.updates,
                    done,
                )?,
                None => 0.0,
            };
            if !(loss + grad_norm).is_finite() {
                return Err(Error::Diverged(epoch + 1));
            }
            if let Some(checkpoints) = checkpoints.filter(|c| saved_at.elapsed() >= c.every) {
                checkpoints.save(&mut state)?;
                saved_at = Instant::now();
            }
            on_progress(Event::Step { done, loss });
        }

        let score = objective.evaluate(&state.weights)?;
        state.progress.epochs_without_improvement += 1;
        if state.progress.best_score.is_none_or(|best| score >= f64::from_bits(best)) {
            state.progress.best_score = Some(score.to_bits());
            state.progress.epochs_without_improvement = 0;
            // The old snapshot is freed first, so that two are never held.
            state.best.clear();
            state.best = state.weights.snapshot()?;
        }
        state.progress.epoch = epoch + 1;
        state.progress.step = 0;
        on_progress(Event::Epoch { epoch: epoch + 1, epochs, score });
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
    let mut total = 0;
    for example in examples {
        total += size(&example);
        shard.push(example);
        if total >= full {
            shards.push(std::mem::take(&mut shard));
            total = 0;
        }
    }
    if !shard.is_empty() {
        shards.push(shard);
    }
    shards
}

/// The total loss of one step's shards, each with its seed, and its gradient if it has one.
fn gradients<T: Objective>(
    objective: &T,
    weights: &Weights,
    shards: &[(T::Shard, u64)],
    parallelism: usize,
) -> candle_core::Result<(f32, Option<Gradients>)> {
    let pass = |(shard, seed): &(T::Shard, u64)| {
        weights.device.seed(*seed)?;
        let mut rng = Rng::with_seed(*seed);
        let graph = Graph::new(weights, rng.fork());
        let Some(loss) = objective.loss(&graph, shard, &mut rng)? else { return Ok(None) };
        Ok(Some((values(&loss)?[0], graph.backward(&loss)?)))
    };
    let mut total = 0.0;
    let mut sum = None::<Gradients>;
    for shards in shards.chunks(parallelism) {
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
