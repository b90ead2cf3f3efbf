//! A whole LSTM recurrence as one operation.

use std::ops::Range;

use candle_core::{Result, Tensor};
use rten_gemm::GemmInputB;

use super::fused::{Forward, Fused, Node, View, can_fuse};
use super::matmul::{Gemm, add_matmul, matmul, matrix};
use super::reference;
use crate::kernels::{add_scaled, lstm_cell, row, row_mut, split_gates, vectorized};
use crate::packed_sequence::PackedSequence;

/// The outputs of an LSTM in one direction, given the input projection of its gates.
pub fn lstm(
    gates: &Tensor,
    recurrent: &Tensor,
    steps: &PackedSequence,
    backwards: bool,
) -> Result<Tensor> {
    let order = steps.order[usize::from(backwards)].clone();
    if !can_fuse(gates) {
        return reference::lstm(gates, recurrent, &order, &steps.spans);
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

    fn forward(&self, [inputs, recurrent]: [View<'_>; 2]) -> Forward<Trace> {
        let hidden = recurrent.rows;
        let gate_width = recurrent.width;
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
                trace.gates.extend_from_slice(row(inputs.values, gate_width, visit));
            }
            let gates = &mut trace.gates[span.start * gate_width..];
            add_matmul(gates, matrix(&states[..live], hidden), GemmInputB::Packed(&weights));
            vectorized(
                #[inline(always)]
                || {
                    for (sequence, &visit) in (0..).zip(visits) {
                        let state = row_mut(&mut states, hidden, sequence);
                        let cell = row_mut(&mut cells, hidden, sequence);
                        lstm_cell(row_mut(gates, gate_width, sequence), cell, state);
                        row_mut(&mut values, hidden, visit).copy_from_slice(state);
                    }
                },
            );
        }
        Forward { values, width: hidden, saved: trace }
    }

    fn backward(
        &self,
        [_, recurrent]: [View<'_>; 2],
        trace: &Trace,
        gradient: &[f32],
    ) -> [Vec<f32>; 2] {
        let hidden = recurrent.rows;
        let gate_width = recurrent.width;
        let weights = Gemm::new().prepack_b(recurrent.matrix().transposed());
        let mut grad_gates = trace.gates.clone();
        let mut grad_inputs = vec![0.0; grad_gates.len()];
        let mut grad_states = vec![0.0; self.spans.first().map_or(0, Range::len) * hidden];
        let mut grad_cells = grad_states.clone();

        for span in self.spans.iter().rev() {
            let gates = &mut grad_gates[span.start * gate_width..span.end * gate_width];
            let cells_before = &trace.cells_before[span.start * hidden..];
            vectorized(
                #[inline(always)]
                || {
                    for (sequence, &visit) in (0..).zip(&self.order[span.clone()]) {
                        let grad_state = row_mut(&mut grad_states, hidden, sequence);
                        add_scaled(grad_state, 1.0, row(gradient, hidden, visit));
                        let gates = row_mut(gates, gate_width, sequence);
                        let [forget, output, candidate] = split_gates(gates);
                        let before = row(cells_before, hidden, sequence);
                        let grad_cell = row_mut(&mut grad_cells, hidden, sequence);
                        cell_backward(forget, output, candidate, before, grad_state, grad_cell);
                        row_mut(&mut grad_inputs, gate_width, visit).copy_from_slice(gates);
                    }
                },
            );
            let grad_states = &mut grad_states[..span.len() * hidden];
            grad_states.fill(0.0);
            add_matmul(grad_states, matrix(gates, gate_width), GemmInputB::Packed(&weights));
        }
        let states = matrix(&trace.states_before, hidden);
        [grad_inputs, matmul(states.transposed(), matrix(&grad_gates, gate_width))]
    }
}

/// Replaces the activated gates with the gradients of their pre-activations, and moves `grad_cell`
/// a step back. The gates are separate arguments so that the compiler knows that they do not
/// overlap.
#[inline(always)]
fn cell_backward(
    forget: &mut [f32],
    output: &mut [f32],
    candidate: &mut [f32],
    before: &[f32],
    grad_state: &[f32],
    grad_cell: &mut [f32],
) {
    for unit in 0..before.len() {
        let f = forget[unit];
        let o = output[unit];
        let g = candidate[unit];
        let through_cell = grad_cell[unit] + grad_state[unit] * o;
        forget[unit] = through_cell * (before[unit] - g) * f * (1.0 - f);
        output[unit] = grad_state[unit] * (g + f * (before[unit] - g)) * o * (1.0 - o);
        candidate[unit] = through_cell * (1.0 - f) * (1.0 - g * g);
        grad_cell[unit] = through_cell * f;
    }
}
