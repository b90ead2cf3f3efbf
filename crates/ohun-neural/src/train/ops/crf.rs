//! The loss of a linear-chain CRF.

use candle_core::{Result, Tensor};

use super::fused::{Fused, Node, Output, View, on_host};
use crate::chain::Chain;
use crate::jagged::Jagged;

/// The negative log-likelihood of all the `paths`, as a 1 × 1 matrix on the CPU. The scores are
/// laid out as a [`Chain`]'s are, with one sequence after another.
pub fn crf_loss(emissions: &Tensor, transitions: &Tensor, paths: &Jagged<usize>) -> Result<Tensor> {
    on_host(emissions)?.apply_op2(&on_host(transitions)?, Node::new(Crf { paths: paths.clone() }))
}

struct Crf {
    paths: Jagged<usize>,
}

impl Fused<2> for Crf {
    const NAME: &'static str = "crf";
    /// The slope of the loss along each score.
    type Saved = [Vec<f32>; 2];

    fn forward(&self, [emissions, transitions]: [View<'_>; 2]) -> Output<Self::Saved> {
        let labels = transitions.rows - 1;
        let width = transitions.width;
        let mut of_emissions = vec![0.0; emissions.values.len()];
        let mut of_transitions = vec![0.0; transitions.values.len()];
        let mut loss = 0.0;
        for (sequence, path) in self.paths.iter().enumerate() {
            let rows = self.paths.span(sequence);
            let cells = rows.start * width..rows.end * width;
            let chain = Chain {
                labels,
                width,
                emissions: &emissions.values[cells.clone()],
                transitions: transitions.values,
            };
            let marginals = chain.marginals();
            let of_emissions = &mut of_emissions[cells];
            loss += marginals.log_total() as f32;

            for (at, &right) in path.iter().enumerate() {
                for label in 0..labels {
                    let probability = marginals.of_run(at, &[label]) as f32;
                    // A label this unlikely teaches nothing.
                    if probability < 1e-6 {
                        continue;
                    }
                    of_emissions[at * width + label] = probability;
                    if at == 0 {
                        of_transitions[labels * width + label] += probability;
                        continue;
                    }
                    for previous in 0..labels {
                        of_transitions[previous * width + label] +=
                            marginals.of_run(at - 1, &[previous, label]) as f32;
                    }
                }
                let previous = if at == 0 { labels } else { path[at - 1] };
                let step = previous * width + right;
                loss -= chain.emissions[at * width + right] + chain.transitions[step];
                of_emissions[at * width + right] -= 1.0;
                of_transitions[step] -= 1.0;
            }
        }
        Output { values: vec![loss], width: 1, saved: [of_emissions, of_transitions] }
    }

    fn backward(&self, _: [View<'_>; 2], slopes: &Self::Saved, gradient: &[f32]) -> [Vec<f32>; 2] {
        slopes.each_ref().map(|slopes| slopes.iter().map(|slope| slope * gradient[0]).collect())
    }
}
