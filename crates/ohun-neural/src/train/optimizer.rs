//! AdamW for matrices, and an adaptive step for each row of a table.

use candle_core::{Result, Tensor, Var};
use rayon::prelude::*;

use super::device::Device;
use super::graph::{Gradients, RowGradients};
use super::schedule::Schedule;
use super::tensor_data::{change, read};
use super::weights::Weights;
use crate::kernels::{add_scaled, dot, row_mut, vectorized};

const MEAN_DECAY: f32 = 0.9;
const EPSILON: f32 = 1e-8;
/// How much of a row's past squared gradients is kept each time that the row is used.
const ROW_DECAY: f32 = 0.999;
/// The numbers that a thread takes at once.
const CHUNK: usize = 1 << 16;

/// Running statistics of the gradients.
pub(super) struct Optimizer {
    /// For each var, the mean of each weight's gradient.
    pub means: Vec<Var>,
    /// For each var, the mean of each weight's squared gradient.
    pub squares: Vec<Var>,
    /// For each table, one sum of squared gradients a row. Only the rows in a batch are touched.
    pub row_squares: Vec<Vec<f32>>,
}

/// The factors of one AdamW update.
#[derive(Clone, Copy)]
struct Update {
    clip: f32,
    square_decay: f32,
    rate: f32,
    epsilon: f32,
    /// What decay leaves of a weight.
    kept: f32,
}

impl Optimizer {
    pub fn new(weights: &Weights) -> Result<Self> {
        let zeros = || -> Result<_> {
            weights.vars().map(|var| Var::zeros(var.shape(), var.dtype(), var.device())).collect()
        };
        let row_squares = weights.blueprint.tables.iter().map(|table| vec![0.0; table.rows]);
        Ok(Self { means: zeros()?, squares: zeros()?, row_squares: row_squares.collect() })
    }

    /// Makes update number `step`, counted from 1, which completes the fraction `done` of the run.
    /// It gives the gradient norm before clipping.
    pub fn update(
        &mut self,
        weights: &mut Weights,
        gradients: Gradients,
        schedule: &Schedule,
        step: usize,
        done: f32,
    ) -> Result<f32> {
        let share = schedule.share(done);
        let tables = weights.tables.par_iter_mut().zip(&mut self.row_squares).enumerate();
        tables.for_each(|(index, (table, squares))| {
            for rows in gradients.rows.iter().filter(|rows| rows.table.0 == index) {
                update_rows(
                    table,
                    squares,
                    rows,
                    share * schedule.table_rate,
                    schedule.table_floor,
                );
            }
        });

        let is_fused = weights.device == Device::Cpu;
        let length = length(gradients.vars.iter().flatten().collect(), is_fused)?;
        let rate = share * schedule.learning_rate;
        let steps = step.min(1 << 20) as i32;
        let unbiased = (1.0 - f64::from(schedule.square_decay).powi(steps)).sqrt() as f32;
        let update = Update {
            clip: schedule.longest_gradient / length.max(schedule.longest_gradient),
            square_decay: schedule.square_decay,
            rate: rate * unbiased / (1.0 - MEAN_DECAY.powi(steps)),
            epsilon: EPSILON * unbiased,
            kept: 1.0 - rate * schedule.weight_decay,
        };
        let vars: Vec<&Var> = weights.vars().collect();
        let parts = (vars, gradients.vars, &self.means, &self.squares);
        parts.into_par_iter().try_for_each(|(var, gradient, means, squares)| {
            let Some(gradient) = gradient else { return Ok(()) };
            let update = if var.rank() > 1 { update } else { Update { kept: 1.0, ..update } };
            let apply = if is_fused { Update::fused } else { Update::stock };
            apply(update, [var, means, squares], &gradient)
        })?;
        Ok(length)
    }
}

/// The length of all the gradients as one vector.
fn length(gradients: Vec<&Tensor>, is_fused: bool) -> Result<f32> {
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

impl Update {
    fn fused(self, [weights, means, squares]: [&Var; 3], gradient: &Tensor) -> Result<()> {
        change(weights, |weights| {
            change(means, |means| {
                change(squares, |squares| {
                    read(gradient, |gradient| {
                        let [weights, means, squares] =
                            [weights, means, squares].map(|part| part.par_chunks_mut(CHUNK));
                        let chunks = (weights, means, squares, gradient.par_chunks(CHUNK));
                        chunks.into_par_iter().for_each(|(w, m, s, g)| self.chunk(w, m, s, g));
                    })
                })
            })
        })
    }

    fn chunk(self, weights: &mut [f32], means: &mut [f32], squares: &mut [f32], gradient: &[f32]) {
        let all = weights.iter_mut().zip(gradient).zip(means.iter_mut().zip(squares));
        vectorized(
            #[inline(always)]
            move || {
                let Self { clip, square_decay, rate, epsilon, kept } = self;
                for ((weight, gradient), (mean, square)) in all {
                    let gradient = clip * gradient;
                    // The mean of a row that is seldom used would sink into slow subnormals.
                    let past = if mean.abs() < 1e-25 { 0.0 } else { *mean };
                    *mean = MEAN_DECAY * past + (1.0 - MEAN_DECAY) * gradient;
                    *square = square_decay * *square + (1.0 - square_decay) * gradient * gradient;
                    *weight = kept * *weight - rate * *mean / (square.sqrt() + epsilon);
                }
            },
        );
    }

    fn stock(self, [weights, means, squares]: [&Var; 3], gradient: &Tensor) -> Result<()> {
        let scaled = |x: &Tensor, factor: f32| x.detach() * f64::from(factor);
        let blend = |past: &Var, news: &Tensor, decay: f32| {
            past.set(&(scaled(past, decay)? + scaled(news, 1.0 - decay)?)?)
        };
        let gradient = scaled(gradient, self.clip)?;
        blend(means, &gradient, MEAN_DECAY)?;
        blend(squares, &gradient.sqr()?, self.square_decay)?;
        let step = (scaled(means, self.rate)? / (squares.sqrt()? + f64::from(self.epsilon))?)?;
        weights.set(&(scaled(weights, self.kept)? - step)?)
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
