//! The curves of training loss and dev score.

use ohun::train::Event;
use serde::{Deserialize, Serialize};

/// A loss curve has a point for each of this many equal parts of its run.
const POINTS: f32 = 200.0;

/// How one network's training went.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Curve {
    pub name: String,
    /// The share of the run that was done, the mean loss of the steps there, and their number.
    pub losses: Vec<(f32, f32, u32)>,
    /// The share of the run that was done, and the dev score then.
    pub scores: Vec<(f32, f64)>,
}

impl Curve {
    pub fn add(&mut self, event: Event) {
        match event {
            Event::Step { done, loss } => {
                // A run that was stopped goes on from its checkpoint, or from the start.
                let part = ((done * POINTS).floor() + 0.5) / POINTS;
                self.losses.retain(|&(at, ..)| at <= part);
                self.scores.retain(|&(at, _)| at <= done);
                match self.losses.last_mut().filter(|(at, ..)| *at == part) {
                    Some((_, mean, steps)) => {
                        *steps += 1;
                        *mean += (loss - *mean) / *steps as f32;
                    }
                    None => self.losses.push((part, loss, 1)),
                }
            }
            Event::Epoch { epoch, epochs, score } => {
                self.scores.push((epoch as f32 / epochs as f32, score))
            }
            Event::Resumed { .. } | Event::Baseline { .. } => {}
        }
    }
}
