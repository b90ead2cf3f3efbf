//! AdamW for linear layers, and an adaptive step for each row of a table.

use candle_core::{Result, Var};
use rayon::prelude::*;

use super::graph::{Gradients, RowGradients};
use super::weights::{Weights, assign, values};
use crate::kernels::{add_scaled, dot, row_mut, vectorized};

const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.98;
const LONGEST_GRADIENT: f32 = 1.0;
/// How much of a row's past squared gradients is kept each time that the row is used.
const ROW_DECAY: f32 = 0.999;

/// The sizes of one update.
#[derive(Clone, Copy)]
pub(super) struct Rates {
    pub linear: f32,
    pub table: f32,
    pub table_floor: f32,
    pub weight_decay: f32,
}

/// Running statistics of the gradients.
pub(super) struct Optimizer {
    /// For each var, the mean of each weight's gradient.
    pub means: Vec<Vec<f32>>,
    /// For each var, the mean of each weight's squared gradient.
    pub squares: Vec<Vec<f32>>,
    /// For each table, one sum of squared gradients a row. Only the rows in a batch are touched.
    pub row_squares: Vec<Vec<f32>>,
}

impl Optimizer {
    pub fn new(weights: &Weights) -> Self {
        let zeros: Vec<_> = weights.vars().map(|var| vec![0.0; var.elem_count()]).collect();
        let row_squares = weights.blueprint.tables.iter().map(|table| vec![0.0; table.rows]);
        Self { means: zeros.clone(), squares: zeros, row_squares: row_squares.collect() }
    }

    /// Makes update number `step`, counted from 1, with the sum of the shards' gradients.
    pub fn update(
        &mut self,
        weights: &mut Weights,
        shards: &[Gradients],
        rates: Rates,
        step: usize,
    ) -> Result<()> {
        let tables = weights.tables.par_iter_mut().zip(&mut self.row_squares).enumerate();
        tables.for_each(|(index, (table, squares))| {
            let gradients = shards.iter().flat_map(|shard| &shard.rows);
            for gradients in gradients.filter(|gradients| gradients.table.0 == index) {
                update_rows(table, squares, gradients, rates);
            }
        });

        let vars: Vec<&Var> = weights.vars().collect();
        let sum = |index: usize| {
            let mut parts = shards.iter().filter_map(|shard| shard.vars[index].as_ref());
            let mut sum = parts.next()?.clone();
            parts.for_each(|part| add_scaled(&mut sum, 1.0, part));
            Some((dot(&sum, &sum), sum))
        };
        let sums: Vec<_> = (0..vars.len()).into_par_iter().map(sum).collect();
        let length = sums.iter().flatten().map(|(square, _)| square).sum::<f32>().sqrt();
        let clip = LONGEST_GRADIENT / length.max(LONGEST_GRADIENT);

        let steps = step.min(1 << 20) as i32;
        let rate =
            rates.linear * (1.0 - SQUARE_DECAY.powi(steps)).sqrt() / (1.0 - MEAN_DECAY.powi(steps));
        let kept = 1.0 - rates.linear * rates.weight_decay;
        let parts = (vars, sums, &mut self.means, &mut self.squares);
        parts.into_par_iter().try_for_each(|(var, sum, means, squares)| {
            let Some((_, gradient)) = sum else { return Ok(()) };
            let mut weights = values(var)?;
            let all = weights.iter_mut().zip(gradient).zip(means.iter_mut().zip(squares));
            vectorized(
                #[inline(always)]
                || {
                    for ((weight, gradient), (mean, square)) in all {
                        let gradient = clip * gradient;
                        *mean = MEAN_DECAY * *mean + (1.0 - MEAN_DECAY) * gradient;
                        *square =
                            SQUARE_DECAY * *square + (1.0 - SQUARE_DECAY) * gradient * gradient;
                        *weight = kept * *weight - rate * *mean / (square.sqrt() + 1e-9);
                    }
                },
            );
            assign(var, weights)
        })
    }
}

fn update_rows(table: &mut [f32], squares: &mut [f32], gradients: &RowGradients, rates: Rates) {
    let width = table.len() / squares.len();
    vectorized(
        #[inline(always)]
        || {
            for (&index, gradient) in
                gradients.rows.iter().zip(gradients.values.chunks_exact(width))
            {
                let square = &mut squares[index as usize];
                *square = ROW_DECAY * *square + dot(gradient, gradient) / width as f32;
                let step = rates.table / (*square + rates.table_floor).sqrt();
                add_scaled(row_mut(table, width, index), -step, gradient);
            }
        },
    );
}
