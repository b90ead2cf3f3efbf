//! Makes layers from a checkpoint's tensors, and keeps the record that saving them needs.

use std::collections::BTreeMap;
use std::f32::consts::TAU;
use std::sync::{Arc, Mutex, MutexGuard};

use candle_core::{Tensor, Var};
use fastrand::Rng;
use ohun::train::{Device, hash_texts};

use super::layers::{LayerNorm, LinearLayer};
use super::weight_mode::WeightMode;
use crate::checkpoint::{FACTORS, LazyTensor, Source, StateDict};
use crate::error::{Error, Result};

/// The standard deviation of a new matrix, as in BERT.
const INIT_STD: f32 = 0.02;

/// How a tensor that the checkpoint lacks is initialised.
#[derive(Clone, Copy)]
enum Init {
    Constant(f32),
    Normal,
    /// Within ±1/√inputs, as PEFT initialises an adapter.
    Uniform,
}

#[derive(Clone)]
pub(crate) struct Loader<'a> {
    pub source: &'a Source,
    pub tensors: &'a StateDict,
    pub weight_mode: WeightMode,
    pub device: Device,
    /// Initialises the tensors that the checkpoint lacks. Without it, to lack one is an error.
    pub seed: Option<u64>,
    /// The tensors that the network uses, with the var of each that is trained.
    entries: Arc<Mutex<BTreeMap<String, Option<Var>>>>,
}

impl<'a> Loader<'a> {
    pub fn new(
        source: &'a Source,
        tensors: &'a StateDict,
        weight_mode: WeightMode,
        device: Device,
    ) -> Self {
        Self { source, tensors, weight_mode, device, seed: None, entries: Default::default() }
    }

    /// This loader for a head, which is never quantised, and in training is trained and may be new.
    pub fn for_head(&self, seed: u64) -> Self {
        match self.weight_mode {
            WeightMode::Frozen(_) => Self { weight_mode: WeightMode::FLOAT, ..self.clone() },
            _ => Self { weight_mode: WeightMode::Trained, seed: Some(seed), ..self.clone() },
        }
    }

    /// A layer with a bias.
    pub fn dense(&self, name: &str, inputs: usize, outputs: usize) -> Result<LinearLayer> {
        self.linear(name, [inputs, outputs], true)
    }

    pub fn linear(
        &self,
        name: &str,
        [inputs, outputs]: [usize; 2],
        has_bias: bool,
    ) -> Result<LinearLayer> {
        let weights = self.matrix(&format!("{name}.weight"), outputs, inputs)?;
        let bias = has_bias.then(|| self.bias(&format!("{name}.bias"), outputs)).transpose()?;
        Ok(LinearLayer::new(weights, bias, self.weight_mode, self.device)?)
    }

    /// Like [`linear`](Self::linear), with an adapter if the network has one.
    pub fn adaptable(
        &self,
        name: &str,
        shape: [usize; 2],
        has_bias: bool,
        seed: u64,
    ) -> Result<LinearLayer> {
        let frozen = self.linear(name, shape, has_bias)?;
        let WeightMode::Adapted(lora, _) = self.weight_mode else { return Ok(frozen) };
        let new = self.for_head(seed);
        let [down, up] = FACTORS.map(|part| format!("{name}{part}"));
        let down = new.tensor(&down, &[lora.rank, shape[0]], Init::Uniform)?;
        let up = new.tensor(&up, &[shape[1], lora.rank], Init::Constant(0.0))?;
        Ok(LinearLayer::Adapted { frozen: Box::new(frozen), factors: [down, up], lora })
    }

    pub(super) fn norm(&self, name: &str, width: usize, epsilon: f32) -> Result<LayerNorm> {
        let gain = self.tensor(&format!("{name}.weight"), &[width], Init::Constant(1.0))?;
        Ok(LayerNorm { gain, bias: self.bias(&format!("{name}.bias"), width)?, epsilon })
    }

    pub(super) fn matrix(&self, name: &str, rows: usize, width: usize) -> Result<Tensor> {
        self.tensor(name, &[rows, width], Init::Normal)
    }

    pub fn bias(&self, name: &str, width: usize) -> Result<Tensor> {
        self.tensor(name, &[width], Init::Constant(0.0))
    }

    /// A tensor as a matrix. A vector becomes its one row.
    fn tensor(&self, name: &str, shape: &[usize], init: Init) -> Result<Tensor> {
        let tensor = match self.seed.filter(|_| !self.tensors.0.contains_key(name)) {
            Some(seed) => init.draw(shape, hash_texts(seed, [name]))?,
            None => self.stored(name, shape)?.whole()?,
        };
        let tensor = self.hold(name, &tensor.reshape(shape)?)?;
        Ok(if shape.len() == 1 { tensor.reshape((1, shape[0]))? } else { tensor })
    }

    /// Puts `tensor` on the device under this name, to be trained if all are.
    pub(super) fn hold(&self, name: &str, tensor: &Tensor) -> Result<Tensor> {
        let tensor = self.device.weights(tensor)?;
        let is_trained = self.weight_mode == WeightMode::Trained;
        let var = is_trained.then(|| Var::from_tensor(&tensor)).transpose()?;
        self.entries().insert(name.to_owned(), var.clone());
        Ok(var.map_or(tensor, Var::into_inner))
    }

    /// A tensor that the checkpoint must have, left where it is.
    pub fn stored(&self, name: &str, shape: &[usize]) -> Result<&'a LazyTensor> {
        let stored = self.tensors.0.get(name);
        let stored = stored.ok_or_else(|| Error::load(self.source, format!("it lacks {name}")))?;
        if stored.shape() != shape {
            let fault =
                format!("{name} is {:?}, but config.json implies {shape:?}", stored.shape());
            return Err(Error::load(self.source, fault));
        }
        self.entries().insert(name.to_owned(), None);
        Ok(stored)
    }

    /// The tensors that are trained, in the order of their names.
    pub fn vars(&self) -> Vec<(String, Var)> {
        self.entries().clone().into_iter().filter_map(|(name, var)| Some((name, var?))).collect()
    }

    /// Those tensors as they are now, in main memory.
    pub fn trained(&self) -> Result<BTreeMap<String, Tensor>> {
        let trained = |(name, var): (_, Var)| Ok((name, Device::Cpu.weights(&var.detach())?));
        self.vars().into_iter().map(trained).collect()
    }

    /// The names of the tensors that are used and not trained.
    pub fn frozen(&self) -> Vec<String> {
        let entries = self.entries().clone().into_iter();
        entries.filter_map(|(name, var)| var.is_none().then_some(name)).collect()
    }

    fn entries(&self) -> MutexGuard<'_, BTreeMap<String, Option<Var>>> {
        self.entries.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }
}

impl Init {
    fn draw(self, shape: &[usize], seed: u64) -> candle_core::Result<Tensor> {
        let mut rng = Rng::with_seed(seed);
        let bound = (shape[shape.len() - 1] as f32).powf(-0.5);
        let next = |_| match self {
            Self::Constant(value) => value,
            Self::Normal => {
                INIT_STD * (-2.0 * (1.0 - rng.f32()).ln()).sqrt() * (TAU * rng.f32()).cos()
            }
            Self::Uniform => bound * (2.0 * rng.f32() - 1.0),
        };
        Tensor::from_iter((0..shape.iter().product()).map(next), &candle_core::Device::Cpu)
    }
}
