//! A network's weights in full precision.

use candle_core::{Device, Result, Tensor, Var};
use fastrand::Rng;
use ohun_store::Archive;

use crate::blueprint::Blueprint;
use crate::int8::{Int8Linear, QuantizedTable};

/// The largest starting value in a table.
const TABLE_SPREAD: f32 = 0.08;

pub(super) struct LinearVars {
    /// `inputs × outputs`.
    pub weights: Var,
    pub bias: Option<Var>,
}

/// The weights that training changes.
///
/// Tables are kept outside candle, whose gradient for a table is as large as the table.
pub struct Weights {
    pub(super) blueprint: Blueprint,
    pub(super) linears: Vec<LinearVars>,
    pub(super) tables: Vec<Vec<f32>>,
}

impl Weights {
    /// Random weights for a network that has yet to be trained.
    pub fn random(blueprint: &Blueprint, seed: u64) -> Result<Self> {
        let mut rng = Rng::with_seed(seed);
        let mut uniform = |count: usize, spread: f32| -> Vec<f32> {
            (0..count).map(|_| (2.0 * rng.f32() - 1.0) * spread).collect()
        };
        let mut linears = Vec::new();
        for shape in &blueprint.linears {
            let (inputs, outputs) = (shape.inputs, shape.outputs);
            let weights = uniform(inputs * outputs, (inputs as f32).sqrt().recip());
            let bias = || Var::from_vec(vec![0.0f32; outputs], (1, outputs), &Device::Cpu);
            linears.push(LinearVars {
                weights: Var::from_vec(weights, (inputs, outputs), &Device::Cpu)?,
                bias: shape.has_bias.then(bias).transpose()?,
            });
        }
        let tables = blueprint.tables.iter().map(|t| uniform(t.rows * t.width, TABLE_SPREAD));
        Ok(Self { blueprint: blueprint.clone(), linears, tables: tables.collect() })
    }

    /// Adds the weights to `archive` as [`Int8`](crate::Int8) loads them.
    pub fn quantize(&self, archive: &mut Archive) -> Result<()> {
        for (shape, vars) in self.blueprint.linears.iter().zip(&self.linears) {
            let bias = vars.bias.as_deref().map(values).transpose()?.unwrap_or_default();
            Int8Linear::store(shape, &values(&vars.weights)?, &bias, archive);
        }
        for (shape, values) in self.blueprint.tables.iter().zip(&self.tables) {
            QuantizedTable::store(shape, values, archive);
        }
        Ok(())
    }

    /// The weights that are not in tables, always in the same order.
    pub fn vars(&self) -> impl Iterator<Item = &Var> {
        self.linears.iter().flat_map(|linear| [&linear.weights].into_iter().chain(&linear.bias))
    }

    /// A copy of every number: the vars, then the tables.
    pub(super) fn snapshot(&self) -> Result<Vec<Vec<f32>>> {
        self.vars().map(|var| values(var)).chain(self.tables.iter().cloned().map(Ok)).collect()
    }

    pub(super) fn restore(&mut self, snapshot: Vec<Vec<f32>>) -> Result<()> {
        let mut parts = snapshot.into_iter();
        for (var, part) in self.vars().zip(&mut parts) {
            var.set(&Tensor::from_vec(part, var.shape(), var.device())?)?;
        }
        self.tables = parts.collect();
        Ok(())
    }
}

pub(super) fn values(tensor: &Tensor) -> Result<Vec<f32>> {
    tensor.flatten_all()?.to_vec1()
}
