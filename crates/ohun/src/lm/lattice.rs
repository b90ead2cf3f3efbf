//! Decodes a whole passage with a language model.

use super::{LmState, NgramLm};
use crate::engine::{Candidate, Candidates};

/// A path that is this much less likely than the best one so far is not followed further.
const BEAM: f64 = 0.002;

/// Buffers for the forward-backward algorithm, reused from passage to passage.
#[derive(Default)]
pub(crate) struct Lattice {
    nodes: Vec<LatticeNode>,
    edges: Vec<Edge>,
    /// For each token, where its arcs start and what their weights were scaled by.
    tokens: Vec<(usize, f64)>,
}

struct LatticeNode {
    state: LmState,
    forward: f64,
    backward: f64,
}

struct Edge {
    from: u32,
    to: u32,
    candidate: u32,
    weight: f64,
}

impl Lattice {
    /// Decodes with a model of words, to which each candidate is one symbol.
    pub fn decode_words(&mut self, model: &NgramLm, candidates: &mut Candidates) {
        self.decode(model, candidates, |state, _, candidate| {
            let (probability, next) = model.advance(state, candidate.symbol);
            (probability.into(), next)
        });
    }

    /// Replaces each candidate's weight with its probability given the whole passage, where a path
    /// weighs the product of its candidates' weights and of what `advance` gives for them.
    ///
    /// Each token needs a candidate whose weight is above 0.
    pub fn decode(
        &mut self,
        model: &NgramLm,
        candidates: &mut Candidates,
        advance: impl Fn(&LmState, &Candidates, &Candidate) -> (f64, LmState),
    ) {
        let Self { nodes, edges, tokens } = self;
        nodes.clear();
        edges.clear();
        tokens.clear();
        nodes.push(LatticeNode { state: model.start(), forward: 1.0, backward: 0.0 });

        let mut live = 0..1;
        for token in 0..candidates.len() {
            let first_edge = edges.len();
            for from in live.clone() {
                let LatticeNode { state, forward, .. } = nodes[from];
                if forward < BEAM {
                    continue;
                }
                let options = candidates.of(token).iter().zip(0..);
                for (option, candidate) in options.filter(|(option, _)| option.weight > 0.0) {
                    let (probability, state) = advance(&state, candidates, option);
                    let weight = (probability * f64::from(option.weight)).max(1e-290);
                    let known = nodes[live.end..]
                        .iter()
                        .position(|n| n.state.context_id() == state.context_id());
                    let to = known.map_or(nodes.len(), |known| live.end + known);
                    if known.is_none() {
                        nodes.push(LatticeNode { state, forward: 0.0, backward: 0.0 });
                    }
                    nodes[to].forward += forward * weight;
                    edges.push(Edge { from: from as u32, to: to as u32, candidate, weight });
                }
            }
            live = live.end..nodes.len();
            let scale = nodes[live.clone()].iter().fold(0.0, |best, n| n.forward.max(best)).recip();
            nodes[live.clone()].iter_mut().for_each(|node| node.forward *= scale);
            tokens.push((first_edge, scale));
        }

        let mut total = 0.0;
        for node in &mut nodes[live] {
            node.backward = model.end(&node.state).into();
            total += node.forward * node.backward;
        }
        for (token, &(first_edge, scale)) in tokens.iter().enumerate().rev() {
            let options = candidates.of_mut(token);
            options.iter_mut().for_each(|option| option.weight = 0.0);
            for Edge { from, to, candidate, weight } in edges.drain(first_edge..) {
                let onwards = weight * scale * nodes[to as usize].backward;
                let from = &mut nodes[from as usize];
                from.backward += onwards;
                options[candidate as usize].weight += (from.forward * onwards / total) as f32;
            }
        }
    }
}
