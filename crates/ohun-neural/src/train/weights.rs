//! A network's weights in full precision.

use candle_core::Device::Cpu;
use candle_core::{Error, Result, Var};
use fastrand::Rng;
use ohun_store::Archive;

use super::device::Device;
use super::tensor_data::{assign, values};
use crate::int8::{Int8Linear, QuantizedEmbedding};
use crate::spec::{EmbeddingKind, EmbeddingShape, LinearShape, NetworkSpec};

/// The largest starting value in a table.
const EMBEDDING_INIT_RANGE: f32 = 0.08;

pub(super) struct LinearVars {
    /// `inputs × outputs`.
    pub weights: Var,
    pub bias: Option<Var>,
}

impl LinearVars {
    fn iter(&self) -> impl Iterator<Item = &Var> {
        [&self.weights].into_iter().chain(&self.bias)
    }
}

/// The weights that training changes.
///
/// Tables are kept outside candle, whose gradient for a table is as large as the table.
pub struct Weights {
    pub(super) spec: NetworkSpec,
    pub(super) linears: Vec<LinearVars>,
    pub(super) tables: Vec<Vec<f32>>,
    /// Those of a network that has no [`NetworkSpec`].
    others: Vec<Var>,
    pub(super) device: Device,
}

impl Weights {
    /// The weights of a network that holds these matrices itself, on `device`.
    pub fn shared(others: Vec<Var>, device: Device) -> Self {
        let spec = NetworkSpec::default();
        Self { spec, linears: Vec::new(), tables: Vec::new(), others, device }
    }

    /// Moves the spec's linear layers to `device`. Tables stay in main memory.
    pub fn on(mut self, device: Device) -> std::result::Result<Self, super::error::Error> {
        device.check()?;
        for LinearVars { weights, bias } in &mut self.linears {
            for var in [weights].into_iter().chain(bias) {
                *var = Var::from_tensor(&device.weights(&var.as_detached_tensor())?)?;
            }
        }
        Ok(Self { device, ..self })
    }

    /// Random weights for a network that has yet to be trained.
    pub fn random(spec: &NetworkSpec, seed: u64) -> Result<Self> {
        let mut rng = Rng::with_seed(seed);
        let mut uniform = |count: usize, range: f32| -> Vec<f32> {
            (0..count).map(|_| (2.0 * rng.f32() - 1.0) * range).collect()
        };
        let mut linears = Vec::new();
        for shape in &spec.linears {
            let inputs = shape.inputs;
            let outputs = shape.outputs;
            let weights = uniform(inputs * outputs, (inputs as f32).sqrt().recip());
            let bias = || Var::from_vec(vec![0.0f32; outputs], (1, outputs), &Cpu);
            linears.push(LinearVars {
                weights: Var::from_vec(weights, (inputs, outputs), &Cpu)?,
                bias: shape.has_bias.then(bias).transpose()?,
            });
        }
        let tables = spec.tables.iter().map(|table| match table.kind {
            EmbeddingKind::Dense => uniform(table.rows * table.width, EMBEDDING_INIT_RANGE),
            EmbeddingKind::Sparse(_) | EmbeddingKind::Frozen => vec![0.0; table.rows * table.width],
        });
        let spec = spec.clone();
        let tables = tables.collect();
        Ok(Self { spec, linears, tables, others: Vec::new(), device: Device::Cpu })
    }

    /// The dequantised weights of a stored network.
    pub fn stored(spec: &NetworkSpec, archive: &Archive) -> Result<Self> {
        let mut weights = Self::random(spec, 0)?;
        weights.copy_from(archive, |name| Some(name))?;
        weights.tables =
            spec.tables.iter().map(|t| load_dequantized(t, archive)).collect::<Result<_>>()?;
        Ok(weights)
    }

    /// Takes from a stored network the frozen tables, and each linear layer for which `source`
    /// gives the name that it has there.
    pub fn copy_from(
        &mut self,
        archive: &Archive,
        source: impl Fn(&str) -> Option<&str>,
    ) -> Result<()> {
        for (shape, vars) in self.spec.linears.iter().zip(&self.linears) {
            let Some(name) = source(&shape.name) else { continue };
            let shape = LinearShape { name: name.to_owned(), ..*shape };
            let parts = Int8Linear::load_dequantized(&shape, archive).map_err(Error::wrap)?;
            for (var, part) in vars.iter().zip(parts) {
                assign(var, part)?;
            }
        }
        for (shape, values) in self.spec.tables.iter().zip(&mut self.tables) {
            if shape.kind == EmbeddingKind::Frozen {
                *values = load_dequantized(shape, archive)?;
            }
        }
        Ok(())
    }

    /// Adds the weights to `archive` as [`Int8`](crate::Int8) loads them.
    pub fn quantize(&self, archive: &mut Archive) -> Result<()> {
        for (shape, vars) in self.spec.linears.iter().zip(&self.linears) {
            let bias = vars.bias.as_deref().map(values).transpose()?.unwrap_or_default();
            Int8Linear::store(shape, &values(&vars.weights)?, &bias, archive);
        }
        for (shape, values) in self.spec.tables.iter().zip(&self.tables) {
            QuantizedEmbedding::store(shape, values, archive);
        }
        Ok(())
    }

    /// The weights that are not in tables, always in the same order.
    pub fn vars(&self) -> impl Iterator<Item = &Var> {
        self.linears.iter().flat_map(LinearVars::iter).chain(&self.others)
    }

    pub(super) fn vars_and_tables(&mut self) -> (impl Iterator<Item = &Var>, &mut [Vec<f32>]) {
        (self.linears.iter().flat_map(LinearVars::iter).chain(&self.others), &mut self.tables)
    }

    /// A copy of every weight: the vars, then the tables.
    pub(super) fn snapshot(&self) -> Result<Vec<Vec<f32>>> {
        self.vars().map(|var| values(var)).chain(self.tables.iter().cloned().map(Ok)).collect()
    }

    pub(super) fn restore(&mut self, snapshot: Vec<Vec<f32>>) -> Result<()> {
        let mut parts = snapshot.into_iter();
        for (var, part) in self.vars().zip(&mut parts) {
            assign(var, part)?;
        }
        self.tables = parts.collect();
        Ok(())
    }
}

fn load_dequantized(shape: &EmbeddingShape, archive: &Archive) -> Result<Vec<f32>> {
    let table = QuantizedEmbedding::load(shape, archive).map_err(Error::wrap)?;
    Ok(table.embedding_bag(&(0..shape.rows as u32).map(|row| [row]).collect()).into_values())
}
