//! AdamW for dense weights, and row-wise Adagrad with decay for embedding tables.

use candle_core::{Result, Tensor, Var};
use rayon::prelude::*;

use super::device::Device;
use super::graph::{Gradients, RowGradients};
use super::hyperparameters::Hyperparameters;
use super::tensor_data::{change, read};
use super::weights::Weights;
use crate::kernels::{add_scaled, dot, row_mut, vectorized};

const BETA1: f32 = 0.9;
const EPSILON: f32 = 1e-8;
/// How much of a row's past squared gradients is kept each time that the row is used.
const ROW_DECAY: f32 = 0.999;
/// The elements that a thread takes at once.
const CHUNK: usize = 1 << 16;

/// Running statistics of the gradients.
pub(super) struct Optimizer {
    /// For each var, Adam's first moment.
    pub exp_avg: Vec<Var>,
    /// For each var, Adam's second moment.
    pub exp_avg_sq: Vec<Var>,
    /// For each table, one sum of squared gradients a row. Only the rows in a batch are touched.
    pub row_grad_sq: Vec<Vec<f32>>,
}

/// The factors of one AdamW update.
#[derive(Clone, Copy)]
struct AdamWStep {
    clip: f32,
    beta2: f32,
    rate: f32,
    epsilon: f32,
    /// What weight decay multiplies a weight by.
    decay_factor: f32,
}

impl Optimizer {
    pub fn new(weights: &Weights) -> Result<Self> {
        let zeros = || -> Result<_> {
            weights.vars().map(|var| Var::zeros(var.shape(), var.dtype(), var.device())).collect()
        };
        let row_grad_sq = weights.spec.tables.iter().map(|table| vec![0.0; table.rows]);
        Ok(Self { exp_avg: zeros()?, exp_avg_sq: zeros()?, row_grad_sq: row_grad_sq.collect() })
    }

    /// Makes update number `step`, counted from 1, which completes the fraction `done` of the run.
    /// It gives the gradient norm before clipping.
    pub fn update(
        &mut self,
        weights: &mut Weights,
        gradients: Gradients,
        hyperparameters: &Hyperparameters,
        step: usize,
        done: f32,
    ) -> Result<f32> {
        let lr_factor = hyperparameters.lr_factor(done);
        let tables = weights.tables.par_iter_mut().zip(&mut self.row_grad_sq).enumerate();
        tables.for_each(|(index, (table, grad_sq))| {
            for rows in gradients.rows.iter().filter(|rows| rows.table.0 == index) {
                update_rows(
                    table,
                    grad_sq,
                    rows,
                    lr_factor * hyperparameters.embedding_learning_rate,
                    hyperparameters.embedding_epsilon,
                );
            }
        });

        let is_fused = weights.device == Device::Cpu;
        let norm = grad_norm(gradients.vars.iter().flatten().collect(), is_fused)?;
        let rate = lr_factor * hyperparameters.learning_rate;
        let steps = step.min(1 << 20) as i32;
        let bias_correction = (1.0 - f64::from(hyperparameters.beta2).powi(steps)).sqrt() as f32;
        let update = AdamWStep {
            clip: hyperparameters.max_grad_norm / norm.max(hyperparameters.max_grad_norm),
            beta2: hyperparameters.beta2,
            rate: rate * bias_correction / (1.0 - BETA1.powi(steps)),
            epsilon: EPSILON * bias_correction,
            decay_factor: 1.0 - rate * hyperparameters.weight_decay,
        };
        let vars: Vec<&Var> = weights.vars().collect();
        let parts = (vars, gradients.vars, &self.exp_avg, &self.exp_avg_sq);
        parts.into_par_iter().try_for_each(|(var, gradient, exp_avg, exp_avg_sq)| {
            let Some(gradient) = gradient else { return Ok(()) };
            let update =
                if var.rank() > 1 { update } else { AdamWStep { decay_factor: 1.0, ..update } };
            let apply = if is_fused { AdamWStep::fused } else { AdamWStep::reference };
            apply(update, [var, exp_avg, exp_avg_sq], &gradient)
        })?;
        Ok(norm)
    }
}

/// The global L2 norm of the gradients.
fn grad_norm(gradients: Vec<&Tensor>, is_fused: bool) -> Result<f32> {
    if !is_fused {
        let squares = gradients.iter().map(|gradient| gradient.sqr()?.sum_all());
        let squares = Tensor::stack(&squares.collect::<Result<Vec<_>>>()?, 0)?;
        return squares.sum_all()?.sqrt()?.to_scalar();
    }
    let square = |values: &[f32]| -> f64 {
        let square = |chunk| {
            vectorized(
                #[inline(always)]
                || dot(chunk, chunk),
            )
        };
        values.chunks(CHUNK).map(square).map(f64::from).sum()
    };
    let squares: Result<Vec<_>> = gradients.par_iter().map(|part| read(part, square)).collect();
    Ok(squares?.iter().sum::<f64>().sqrt() as f32)
}

impl AdamWStep {
    fn fused(self, [weights, exp_avg, exp_avg_sq]: [&Var; 3], gradient: &Tensor) -> Result<()> {
        change(weights, |weights| {
            change(exp_avg, |exp_avg| {
                change(exp_avg_sq, |exp_avg_sq| {
                    read(gradient, |gradient| {
                        let [weights, exp_avg, exp_avg_sq] =
                            [weights, exp_avg, exp_avg_sq].map(|part| part.par_chunks_mut(CHUNK));
                        let chunks = (weights, exp_avg, exp_avg_sq, gradient.par_chunks(CHUNK));
                        chunks.into_par_iter().for_each(|(w, m, s, g)| self.chunk(w, m, s, g));
                    })
                })
            })
        })
    }

    fn chunk(
        self,
        weights: &mut [f32],
        exp_avg: &mut [f32],
        exp_avg_sq: &mut [f32],
        gradient: &[f32],
    ) {
        let all = weights.iter_mut().zip(gradient).zip(exp_avg.iter_mut().zip(exp_avg_sq));
        vectorized(
            #[inline(always)]
            move || {
                let Self { clip, beta2, rate, epsilon, decay_factor } = self;
                for ((weight, gradient), (mean, square)) in all {
                    let gradient = clip * gradient;
                    // The first moment of a row that is seldom used would sink into slow
                    // subnormals.
                    let previous = if mean.abs() < 1e-25 { 0.0 } else { *mean };
                    *mean = BETA1 * previous + (1.0 - BETA1) * gradient;
                    *square = beta2 * *square + (1.0 - beta2) * gradient * gradient;
                    *weight = decay_factor * *weight - rate * *mean / (square.sqrt() + epsilon);
                }
            },
        );
    }

    fn reference(self, [weights, exp_avg, exp_avg_sq]: [&Var; 3], gradient: &Tensor) -> Result<()> {
        let scaled = |x: &Tensor, factor: f32| x.detach() * f64::from(factor);
        let blend = |previous: &Var, value: &Tensor, decay: f32| {
            previous.set(&(scaled(previous, decay)? + scaled(value, 1.0 - decay)?)?)
        };
        let gradient = scaled(gradient, self.clip)?;
        blend(exp_avg, &gradient, BETA1)?;
        blend(exp_avg_sq, &gradient.sqr()?, self.beta2)?;
        let step = (scaled(exp_avg, self.rate)? / (exp_avg_sq.sqrt()? + f64::from(self.epsilon))?)?;
        weights.set(&(scaled(weights, self.decay_factor)? - step)?)
    }
}

fn update_rows(
    table: &mut [f32],
    squares: &mut [f32],
    gradients: &RowGradients,
    rate: f32,
    floor: f32,
) {
    let width = table.len() / squares.len();
    vectorized(
        #[inline(always)]
        || {
            for (&index, gradient) in
                gradients.rows.iter().zip(gradients.values.chunks_exact(width))
            {
                let square = &mut squares[index as usize];
                *square = ROW_DECAY * *square + dot(gradient, gradient) / width as f32;
                let step = rate / (*square + floor).sqrt();
                add_scaled(row_mut(table, width, index), -step, gradient);
            }
        },
    );
}
