//! The loss of a linear-chain CRF.

use candle_core::{Result, Tensor};

use super::fused::{Forward, Fused, Node, View, on_host};
use crate::crf::Crf;
use crate::jagged::Jagged;

/// The negative log-likelihood of all the `paths`, as a 1 × 1 matrix on the CPU. The scores are
/// laid out as a [`Crf`]'s are, with one sequence after another.
pub fn crf_loss(emissions: &Tensor, transitions: &Tensor, paths: &Jagged<usize>) -> Result<Tensor> {
    on_host(emissions)?
        .apply_op2(&on_host(transitions)?, Node::new(CrfLoss { paths: paths.clone() }))
}

struct CrfLoss {
    paths: Jagged<usize>,
}

impl Fused<2> for CrfLoss {
    const NAME: &'static str = "crf";
    /// The gradient of the loss with respect to each score.
    type Saved = [Vec<f32>; 2];

    fn forward(&self, [emissions, transitions]: [View<'_>; 2]) -> Forward<Self::Saved> {
        let labels = transitions.rows - 1;
        let width = transitions.width;
        let mut grad_emissions = vec![0.0; emissions.values.len()];
        let mut grad_transitions = vec![0.0; transitions.values.len()];
        let mut loss = 0.0;
        for (sequence, path) in self.paths.iter().enumerate() {
            let rows = self.paths.span(sequence);
            let cells = rows.start * width..rows.end * width;
            let crf = Crf {
                labels,
                width,
                emissions: &emissions.values[cells.clone()],
                transitions: transitions.values,
            };
            let marginals = crf.marginals();
            let grad_emissions = &mut grad_emissions[cells];
            loss += marginals.log_partition() as f32;

            for (at, &right) in path.iter().enumerate() {
                for label in 0..labels {
                    let probability = marginals.path_probability(at, &[label]) as f32;
                    // A label this unlikely has a negligible gradient.
                    if probability < 1e-6 {
                        continue;
                    }
                    grad_emissions[at * width + label] = probability;
                    if at == 0 {
                        grad_transitions[labels * width + label] += probability;
                        continue;
                    }
                    for previous in 0..labels {
                        grad_transitions[previous * width + label] +=
                            marginals.path_probability(at - 1, &[previous, label]) as f32;
                    }
                }
                let previous = if at == 0 { labels } else { path[at - 1] };
                let step = previous * width + right;
                loss -= crf.emissions[at * width + right] + crf.transitions[step];
                grad_emissions[at * width + right] -= 1.0;
                grad_transitions[step] -= 1.0;
            }
        }
        Forward { values: vec![loss], width: 1, saved: [grad_emissions, grad_transitions] }
    }

    fn backward(&self, _: [View<'_>; 2], grads: &Self::Saved, gradient: &[f32]) -> [Vec<f32>; 2] {
        grads.each_ref().map(|grads| grads.iter().map(|grad| grad * gradient[0]).collect())
    }
}
