//! A whole LSTM recurrence as one operation.

use std::ops::Range;

use candle_core::{Result, Tensor};
use rten_gemm::GemmInputB;

use super::fused::{Fused, Node, Output, View, can_fuse};
use super::product::{Gemm, add_product, matrix, product};
use super::stock;
use crate::kernels::{add_scaled, lstm_cell, row, row_mut, split_gates, vectorized};
use crate::steps::Steps;

/// The outputs of an LSTM in one direction, given its inputs' share of the gates.
pub fn lstm(gates: &Tensor, recurrent: &Tensor, steps: &Steps, backwards: bool) -> Result<Tensor> {
    let order = steps.order[usize::from(backwards)].clone();
    if !can_fuse(gates) {
        return stock::lstm(gates, recurrent, &order, &steps.spans);
    }
    gates.apply_op2(recurrent, Node::new(Lstm { order, spans: steps.spans.clone() }))
}

struct Lstm {
    order: Vec<u32>,
    spans: Vec<Range<usize>>,
}

/// What each visit computed, in the order of the visits.
struct Trace {
    gates: Vec<f32>,
    states_before: Vec<f32>,
    cells_before: Vec<f32>,
}

impl Fused<2> for Lstm {
    const NAME: &'static str = "lstm";
    type Saved = Trace;

    fn forward(&self, [inputs, recurrent]: [View<'_>; 2]) -> Output<Trace> {
        let hidden = recurrent.rows;
        let wide = recurrent.width;
        let weights = Gemm::new().prepack_b(recurrent.matrix());
        let mut values = vec![0.0; inputs.rows * hidden];
        let mut states = vec![0.0; self.spans.first().map_or(0, Range::len) * hidden];
        let mut cells = states.clone();
        let mut trace = Trace {
            gates: Vec::with_capacity(inputs.values.len()),
            states_before: Vec::with_capacity(values.len()),
            cells_before: Vec::with_capacity(values.len()),
        };

        for span in &self.spans {
            let visits = &self.order[span.clone()];
            let live = span.len() * hidden;
            trace.states_before.extend_from_slice(&states[..live]);
            trace.cells_before.extend_from_slice(&cells[..live]);
            for &visit in visits {
                trace.gates.extend_from_slice(row(inputs.values, wide, visit));
            }
            let gates = &mut trace.gates[span.start * wide..];
            add_product(gates, matrix(&states[..live], hidden), GemmInputB::Packed(&weights));
            vectorized(
                #[inline(always)]
                || {
                    for (sequence, &visit) in (0..).zip(visits) {
                        let state = row_mut(&mut states, hidden, sequence);
                        let cell = row_mut(&mut cells, hidden, sequence);
                        lstm_cell(row_mut(gates, wide, sequence), cell, state);
                        row_mut(&mut values, hidden, visit).copy_from_slice(state);
                    }
                },
            );
        }
        Output { values, width: hidden, saved: trace }
    }

    fn backward(
        &self,
        [_, recurrent]: [View<'_>; 2],
        trace: &Trace,
        gradient: &[f32],
    ) -> [Vec<f32>; 2] {
        let hidden = recurrent.rows;
        let wide = recurrent.width;
        let weights = Gemm::new().prepack_b(recurrent.matrix().transposed());
        let mut of_gates = trace.gates.clone();
        let mut of_inputs = vec![0.0; of_gates.len()];
        let mut of_states = vec![0.0; self.spans.first().map_or(0, Range::len) * hidden];
        let mut of_cells = of_states.clone();

        for span in self.spans.iter().rev() {
            let gates = &mut of_gates[span.start * wide..span.end * wide];
            let cells_before = &trace.cells_before[span.start * hidden..];
            vectorized(
                #[inline(always)]
                || {
                    for (sequence, &visit) in (0..).zip(&self.order[span.clone()]) {
                        let of_state = row_mut(&mut of_states, hidden, sequence);
                        add_scaled(of_state, 1.0, row(gradient, hidden, visit));
                        let gates = row_mut(gates, wide, sequence);
                        let [forget, output, candidate] = split_gates(gates);
                        let before = row(cells_before, hidden, sequence);
                        let of_cell = row_mut(&mut of_cells, hidden, sequence);
                        cell_backward(forget, output, candidate, before, of_state, of_cell);
                        row_mut(&mut of_inputs, wide, visit).copy_from_slice(gates);
                    }
                },
            );
            let of_states = &mut of_states[..span.len() * hidden];
            of_states.fill(0.0);
            add_product(of_states, matrix(gates, wide), GemmInputB::Packed(&weights));
        }
        let states = matrix(&trace.states_before, hidden);
        [of_inputs, product(states.transposed(), matrix(&of_gates, wide))]
    }
}

/// Replaces the activated gates with the gradients of their sums, and moves `of_cell` a step back.
/// The gates are separate arguments so that the compiler knows that they do not overlap.
#[inline(always)]
fn cell_backward(
    forget: &mut [f32],
    output: &mut [f32],
    candidate: &mut [f32],
    before: &[f32],
    of_state: &[f32],
    of_cell: &mut [f32],
) {
    for unit in 0..before.len() {
        let f = forget[unit];
        let o = output[unit];
        let g = candidate[unit];
        let through_cell = of_cell[unit] + of_state[unit] * o;
        forget[unit] = through_cell * (before[unit] - g) * f * (1.0 - f);
        output[unit] = of_state[unit] * (g + f * (before[unit] - g)) * o * (1.0 - o);
        candidate[unit] = through_cell * (1.0 - f) * (1.0 - g * g);
        of_cell[unit] = through_cell * f;
    }
}
