//! The int8 LSTM layer.

use super::Matrix;
use super::linear::{ACTIVATION_RANGE, Int8Linear, Quantized, ZERO_POINT, quantize};
use crate::kernels::{lstm_cell, row, row_mut, vectorized};
use crate::packed_sequence::PackedSequence;

/// An LSTM's output lies within ±1, so its scale need not be measured.
const STATE_SCALE: f32 = 1.0 / ACTIVATION_RANGE;

pub(super) fn bilstm(
    input: [&Int8Linear; 2],
    recurrent: [&Int8Linear; 2],
    x: &Matrix,
    rows: &[u32],
    steps: &PackedSequence,
) -> Matrix {
    let hidden = recurrent[0].inputs();
    let gate_width = recurrent[0].outputs();
    let mut out = Matrix::zeros(rows.len(), 2 * hidden);
    let x = Quantized::new(&x.values, x.width);
    let mut gates = vec![0.0; gate_width];
    let mut input_buffer = Vec::new();
    let mut state_buffer = Vec::new();

    for (side, order) in steps.order.iter().enumerate() {
        let input = input[side];
        let recurrent = recurrent[side];
        let from_input = input.multiply(&x.bytes, &mut input_buffer);
        let mut states = vec![ZERO_POINT; steps.width() * hidden];
        let mut cells = vec![0.0; steps.width() * hidden];
        for span in &steps.spans {
            let from_state = recurrent.multiply(&states[..span.len() * hidden], &mut state_buffer);
            vectorized(
                #[inline(always)]
                || {
                    for (sequence, &visit) in (0..).zip(&order[span.clone()]) {
                        let source = rows[visit as usize];
                        let from_input = input.dequantize(
                            row(from_input, gate_width, source),
                            x.scales[source as usize],
                        );
                        let from_state = recurrent
                            .dequantize(row(from_state, gate_width, sequence), STATE_SCALE);
                        for (gate, (from_input, from_state)) in
                            gates.iter_mut().zip(from_input.zip(from_state))
                        {
                            *gate = from_input + from_state;
                        }

                        let state = row_mut(&mut out.values, hidden, 2 * visit + side as u32);
                        lstm_cell(&mut gates, row_mut(&mut cells, hidden, sequence), state);
                        quantize(state, STATE_SCALE, row_mut(&mut states, hidden, sequence));
                    }
                },
            );
        }
    }
    out
}
