//! How the losses of several tasks add up.

use std::str::FromStr;

use candle_core::{DType, Result, Tensor, Var};
use ohun::text::Task;
use ohun::train::Device;
use ohun_neural::softmax;
use ohun_neural::train::values;
use serde::{Deserialize, Serialize};

/// The higher it is, the nearer dynamic weights stay to 1. This is the standard value.
const TEMPERATURE: f32 = 2.0;

/// How the losses of NER and POS add up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Weighting {
    /// Each counts once.
    #[default]
    Sum,
    /// That of NER and that of POS are multiplied by these.
    Fixed([f32; 2]),
    /// The dynamic weight average: a task counts for more, the less its loss fell in the last
    /// epoch. Both count once in the first two.
    Dynamic,
}

impl FromStr for Weighting {
    type Err = &'static str;

    /// Reads `sum`, `dynamic`, or two weights such as `0.5,0.5`.
    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let weight =
            |text: &str| text.trim().parse().ok().filter(|w: &f32| w.is_normal() && *w > 0.0);
        let fixed = text.split_once(',').and_then(|(ner, pos)| Some([weight(ner)?, weight(pos)?]));
        match text {
            "sum" => Ok(Self::Sum),
            "dynamic" => Ok(Self::Dynamic),
            _ => fixed
                .map(Self::Fixed)
                .ok_or("expected sum, dynamic, or two weights above 0 such as 0.5,0.5"),
        }
    }
}

/// Applies a [`Weighting`], and tracks the losses that a dynamic one needs.
pub(super) struct LossWeighter {
    weighting: Weighting,
    /// Each task's loss in this epoch so far, in the last, and in the one before. It is a var so
    /// that checkpoints hold it. No gradient reaches it, so the optimiser leaves it alone.
    pub losses: Var,
}

impl LossWeighter {
    pub fn new(weighting: Weighting, tasks: usize, device: Device) -> Result<Self> {
        let zeros = Tensor::zeros((3, Task::ALL.len()), DType::F32, &candle_core::Device::Cpu)?;
        let weighting = if tasks > 1 { weighting } else { Weighting::Sum };
        Ok(Self { weighting, losses: Var::from_tensor(&device.weights(&zeros)?)? })
    }

    /// A batch's `loss` with the weight of its task. Batches must come one at a time.
    pub fn weigh(&self, task: Task, loss: Tensor) -> Result<Tensor> {
        let weights = match self.weighting {
            Weighting::Sum => return Ok(loss),
            Weighting::Fixed(weights) => weights,
            Weighting::Dynamic => {
                let mut losses = values(&self.losses)?;
                losses[task as usize] += values(&loss)?[0];
                self.store(&losses)?;
                let mut ratios =
                    [0, 1].map(|task| losses[2 + task] / losses[4 + task] / TEMPERATURE);
                if ratios.iter().any(|ratio| !ratio.is_finite()) {
                    return Ok(loss);
                }
                softmax(&mut ratios);
                ratios.map(|share| 2.0 * share)
            }
        };
        loss * f64::from(weights[task as usize])
    }

    pub fn end_epoch(&self) -> Result<()> {
        self.store(&[&[0.0; 2], &values(&self.losses)?[..4]].concat())
    }

    fn store(&self, losses: &[f32]) -> Result<()> {
        self.losses.set(&Tensor::from_slice(losses, self.losses.shape(), self.losses.device())?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_task_whose_loss_fell_less_counts_for_more() {
        let weighter = LossWeighter::new(Weighting::Dynamic, 2, Device::Cpu).unwrap();
        let epoch = |losses: [f32; 2]| {
            let weights = Task::ALL.map(|task| {
                let loss =
                    Tensor::new(&[[losses[task as usize]]], &candle_core::Device::Cpu).unwrap();
                values(&weighter.weigh(task, loss).unwrap()).unwrap()[0] / losses[task as usize]
            });
            weighter.end_epoch().unwrap();
            weights
        };
        assert_eq!([epoch([4.0, 2.0]), epoch([1.0, 2.0])], [[1.0; 2]; 2]);
        // The ratios are 0.25 and 1, and 2 / (1 + e^0.375) is 0.8147.
        let [ner, pos] = epoch([1.0, 1.0]);
        assert!((ner - 0.8147).abs() < 1e-3 && (ner + pos - 2.0).abs() < 1e-6);
    }
}
