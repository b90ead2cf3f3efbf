//! The autograd backend, for training.

use std::cell::RefCell;

use candle_core::{Device, Error, Result, Tensor, Var};
use fastrand::Rng;
use rayon::prelude::*;

use super::ops;
use super::tensor_data::values;
use super::weights::Weights;
use crate::backend::Backend;
use crate::jagged::Jagged;
use crate::kernels::{EPSILON, add_scaled, row, vectorized};
use crate::packed_sequence::PackedSequence;
use crate::spec::{BiLstm, Embedding, EmbeddingKind, Linear};

/// One forward and backward pass.
pub struct Graph<'a> {
    weights: &'a Weights,
    /// Draws the dropout masks.
    rng: RefCell<Rng>,
    lookups: RefCell<Vec<Lookup>>,
}

/// Sums of table rows, which enter the graph as a leaf.
struct Lookup {
    table: Embedding,
    bags: Jagged<u32>,
    sums: Var,
}

/// The gradient of a loss.
pub struct Gradients {
    /// For each of [`Weights::vars`], its gradient if the loss depends on it.
    pub vars: Vec<Option<Tensor>>,
    pub(super) rows: Vec<RowGradients>,
}

/// The gradients of some rows of one table.
pub(super) struct RowGradients {
    pub table: Embedding,
    pub rows: Vec<u32>,
    pub values: Vec<f32>,
}

impl<'a> Graph<'a> {
    /// Starts a pass whose dropout comes from `rng`.
    pub fn new(weights: &'a Weights, rng: Rng) -> Self {
        Self { weights, rng: RefCell::new(rng), lookups: RefCell::default() }
    }

    /// A fresh dropout mask at this rate.
    pub fn mask(&self, rate: f32) -> ops::DropoutMask {
        ops::DropoutMask::new(rate, self.rng.borrow_mut().u32(..))
    }

    /// The gradient of `loss`, which this graph computed.
    pub fn backward(self, loss: &Tensor) -> Result<Gradients> {
        let store = loss.backward()?;
        let mut rows = Vec::new();
        for lookup in self.lookups.into_inner() {
            let width = self.weights.spec.tables[lookup.table.0].width;
            if let Some(gradient) = store.get(&lookup.sums) {
                rows.push(lookup.scatter_gradient(&values(gradient)?, width));
            }
        }
        let vars = self.weights.vars().map(|var| store.get(var).map(Tensor::detach)).collect();
        Ok(Gradients { vars, rows })
    }
}

impl Gradients {
    /// The gradient of the sum of two losses.
    pub(super) fn add(mut self, other: Self) -> Result<Self> {
        let sums = self.vars.into_par_iter().zip(other.vars).map(|pair| match pair {
            (Some(a), Some(b)) => (a + b).map(Some),
            (a, b) => Ok(a.or(b)),
        });
        self.rows.extend(other.rows);
        Ok(Self { vars: sums.collect::<Result<_>>()?, rows: self.rows })
    }
}

impl Lookup {
    /// Passes the gradient of each sum to the rows that went into it.
    fn scatter_gradient(&self, sums: &[f32], width: usize) -> RowGradients {
        let bags = self.bags.iter().zip(0..);
        let mut uses: Vec<(u32, u32)> =
            bags.flat_map(|(bag, sum)| bag.iter().map(move |&row| (row, sum))).collect();
        uses.sort_unstable();
        let by_row = uses.chunk_by(|a, b| a.0 == b.0);
        let rows: Vec<u32> = by_row.clone().map(|uses| uses[0].0).collect();
        let mut values = vec![0.0; rows.len() * width];
        vectorized(
            #[inline(always)]
            || {
                for (gradient, uses) in values.chunks_exact_mut(width).zip(by_row) {
                    for &(_, sum) in uses {
                        add_scaled(gradient, 1.0, row(sums, width, sum));
                    }
                }
            },
        );
        RowGradients { table: self.table, rows, values }
    }
}

impl Backend for Graph<'_> {
    type Matrix = Tensor;
    type Error = Error;

    fn embedding_bag(&self, table: Embedding, bags: &Jagged<u32>) -> Result<Tensor> {
        let width = self.weights.spec.tables[table.0].width;
        let mut sums = vec![0.0; bags.len() * width];
        vectorized(
            #[inline(always)]
            || {
                for (sum, bag) in sums.chunks_exact_mut(width).zip(bags.iter()) {
                    for &index in bag {
                        add_scaled(sum, 1.0, row(&self.weights.tables[table.0], width, index));
                    }
                }
            },
        );
        let sums = Tensor::from_vec(sums, (bags.len(), width), &Device::Cpu)?;
        if self.weights.spec.tables[table.0].kind == EmbeddingKind::Frozen {
            return self.weights.device.activations(&sums);
        }
        let sums = Var::from_tensor(&sums)?;
        self.lookups.borrow_mut().push(Lookup { table, bags: bags.clone(), sums: sums.clone() });
        self.weights.device.activations(&sums)
    }

    fn layer_norm(&self, x: Tensor) -> Result<Tensor> {
        // The next linear layer would only absorb a gain and a bias.
        let ones = Tensor::ones((1, x.dim(1)?), x.dtype(), x.device())?;
        ops::layer_norm(&x, &ones, &ones.zeros_like()?, EPSILON)
    }

    fn dropout(&self, x: Tensor, rate: f32) -> Result<Tensor> {
        ops::dropout(&x, self.mask(rate))
    }

    fn linear(&self, layer: Linear, x: &Tensor) -> Result<Tensor> {
        let vars = &self.weights.linears[layer.0];
        ops::linear(x, &vars.weights, vars.bias.as_deref(), ops::WeightLayout::InOut)
    }

    fn bilstm(
        &self,
        layer: BiLstm,
        x: &Tensor,
        rows: &[u32],
        steps: &PackedSequence,
    ) -> Result<Tensor> {
        let x = &self.gather(x, rows)?;
        let side = |side: usize| {
            let recurrent = &self.weights.linears[layer.recurrent[side].0].weights;
            ops::lstm(&self.linear(layer.input[side], x)?, recurrent, steps, side == 1)
        };
        Tensor::cat(&[side(0)?, side(1)?], 1)
    }

    fn gather(&self, x: &Tensor, rows: &[u32]) -> Result<Tensor> {
        ops::gather(x, rows)
    }

    fn add(&self, a: Tensor, b: &Tensor) -> Result<Tensor> {
        a + b
    }

    fn relu(&self, x: Tensor) -> Result<Tensor> {
        x.relu()
    }

    fn dot(&self, a: &Tensor, b: &Tensor, pairs: &[[u32; 2]]) -> Result<Tensor> {
        ops::dot(a, b, pairs)
    }
}
