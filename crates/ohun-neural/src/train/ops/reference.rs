//! The reference ops, which a GPU runs. They are composed of candle's differentiable primitives.
//!
//! Weights come in 32 bits and are cast to the precision of the activations. Sums over a row and
//! an LSTM's cells are kept in 32 bits.

use std::ops::Range;

use candle_core::{D, DType, Result, Tensor};

use super::attention_config::{AttentionConfig, RelativeBias, Sequences};
use super::dropout_mask::DropoutMask;
use super::rows::gather;
use super::weight_layout::WeightLayout;
use crate::kernels::GATES;

pub(super) fn linear(
    x: &Tensor,
    weights: &Tensor,
    bias: Option<&Tensor>,
    rows: WeightLayout,
) -> Result<Tensor> {
    let weights = weights.to_dtype(x.dtype())?;
    let matmul = x.matmul(&if rows == WeightLayout::InOut { weights } else { weights.t()? })?;
    match bias {
        Some(bias) => matmul.broadcast_add(&bias.to_dtype(x.dtype())?),
        None => Ok(matmul),
    }
}

pub(super) fn layer_norm(x: &Tensor, gain: &Tensor, bias: &Tensor, epsilon: f32) -> Result<Tensor> {
    let [wide, gain, bias] = [x, gain, bias].map(|part| part.to_dtype(DType::F32));
    let wide = wide?;
    let centred = wide.broadcast_sub(&wide.mean_keepdim(1)?)?;
    let deviation = (centred.sqr()?.mean_keepdim(1)? + f64::from(epsilon))?.sqrt()?;
    centred
        .broadcast_div(&deviation)?
        .broadcast_mul(&gain?)?
        .broadcast_add(&bias?)?
        .to_dtype(x.dtype())
}

pub(super) fn rms_norm(x: &Tensor, gain: &Tensor, epsilon: f32) -> Result<Tensor> {
    let wide = x.to_dtype(DType::F32)?;
    let deviation = (wide.sqr()?.mean_keepdim(1)? + f64::from(epsilon))?.sqrt()?;
    wide.broadcast_div(&deviation)?.broadcast_mul(gain)?.to_dtype(x.dtype())
}

pub(super) fn apply_rotary(x: &Tensor, angles: [&Tensor; 2], heads: usize) -> Result<Tensor> {
    let (rows, all) = x.dims2()?;
    let pairs = angles[0].dim(1)?;
    let [cosines, sines] = [angles[0].unsqueeze(1)?, angles[1].unsqueeze(1)?];
    let x = x.reshape((rows, heads, all / heads))?;
    let width = all / heads;
    let a = x.narrow(2, 0, pairs)?;
    let b = x.narrow(2, pairs, pairs)?;
    let mut parts = vec![
        (a.broadcast_mul(&cosines)? - b.broadcast_mul(&sines)?)?,
        (b.broadcast_mul(&cosines)? + a.broadcast_mul(&sines)?)?,
    ];
    if width > 2 * pairs {
        parts.push(x.narrow(2, 2 * pairs, width - 2 * pairs)?);
    }
    Tensor::cat(&parts, 2)?.reshape((rows, all))
}

pub(super) fn dropout(x: &Tensor, DropoutMask { rate, .. }: DropoutMask) -> Result<Tensor> {
    if rate == 0.0 {
        return Ok(x.clone());
    }
    let stays = Tensor::rand(0f32, 1.0, x.shape(), x.device())?.ge(rate)?;
    (x * stays.to_dtype(x.dtype())?)? / f64::from(1.0 - rate)
}

pub(super) fn dot(a: &Tensor, b: &Tensor, pairs: &[[u32; 2]]) -> Result<Tensor> {
    let (grad_a, grad_b): (Vec<u32>, Vec<u32>) = pairs.iter().map(|&[i, j]| (i, j)).unzip();
    let products = (gather(a, &grad_a)? * gather(b, &grad_b)?)?;
    products.to_dtype(DType::F32)?.sum_keepdim(1)?.to_dtype(a.dtype())
}

pub(super) fn row_cross_entropy(scores: &Tensor, answers: &[u32]) -> Result<Tensor> {
    let scores = subtract_max(&scores.to_dtype(DType::F32)?)?;
    let right = scores.gather(&Tensor::new(answers, scores.device())?.unsqueeze(1)?, 1)?;
    (scores.exp()?.sum_keepdim(1)?.log()? - right)?.sum_keepdim(0)
}

/// Shifts each row so that its highest score is 0, which leaves its softmax unchanged.
fn subtract_max(scores: &Tensor) -> Result<Tensor> {
    scores.broadcast_sub(&scores.detach().max_keepdim(D::Minus1)?)
}

/// One large product is faster on a GPU than many small ones, so sequences are padded here alone.
pub(super) fn attention(
    [queries, keys, values]: [&Tensor; 3],
    [query_rows, key_rows]: [&Sequences; 2],
    AttentionConfig { heads, scale, is_causal }: AttentionConfig,
    bias: Option<&RelativeBias>,
    mask: DropoutMask,
) -> Result<Tensor> {
    let count = query_rows.0.len();
    let width = queries.dim(1)? / heads;
    let longest = |sequences: &Sequences| sequences.iter().map(|rows| rows.len()).max();
    let padded = |x: &Tensor, sequences: &Sequences| {
        let length = longest(sequences).unwrap_or(0);
        let pad = |rows: Range<usize>| {
            (rows.start..).take(length).map(move |row| row.min(rows.end.saturating_sub(1)) as u32)
        };
        let rows: Vec<_> = sequences.iter().flat_map(pad).collect();
        let own = x.dim(1)? / width;
        let x = gather(&x.contiguous()?, &rows)?.reshape((count, length, own, 1, width))?;
        let shared = x.broadcast_as((count, length, own, heads / own, width))?;
        shared.reshape((count, length, heads, width))?.transpose(1, 2)?.contiguous()
    };
    let scores = padded(queries, query_rows)?.matmul(&padded(keys, key_rows)?.t()?)?;
    let (_, _, asked, answers) = scores.dims4()?;

    // The additive mask and bias, which is broadcast along any axis that it does not vary on.
    let biased = if bias.is_some() { heads } else { 1 };
    let placed = if is_causal || bias.is_some() { asked } else { 1 };
    let mut added = Vec::with_capacity(count * biased * placed * answers);
    for (query_rows, key_rows) in query_rows.iter().zip(key_rows.iter()) {
        let first = key_rows.len().saturating_sub(query_rows.len());
        for (head, query) in (0..biased * placed).map(|at| (at / placed, first + at % placed)) {
            added.extend((0..answers).map(|key| {
                let is_hidden = key >= key_rows.len() || is_causal && key > query;
                if is_hidden { -1e9 } else { bias.map_or(0.0, |b| b.between(head, query, key)) }
            }));
        }
    }
    let added =
        Tensor::from_vec::<_, f32>(added, (count, biased, placed, answers), scores.device())?;
    let scores = (scores.to_dtype(DType::F32)? * f64::from(scale))?;
    let weights = subtract_max(&scores.broadcast_add(&added)?)?.exp()?;
    let weights =
        weights.broadcast_div(&weights.sum_keepdim(D::Minus1)?)?.to_dtype(values.dtype())?;

    let means = dropout(&weights, mask)?.matmul(&padded(values, key_rows)?)?;
    let real =
        |(n, rows): (usize, Range<usize>)| (n * asked..).take(rows.len()).map(|row| row as u32);
    let real: Vec<_> = query_rows.iter().enumerate().flat_map(real).collect();
    gather(&means.transpose(1, 2)?.reshape((count * asked, heads * width))?, &real)
}

pub(super) fn lstm(
    inputs: &Tensor,
    recurrent: &Tensor,
    order: &[u32],
    spans: &[Range<usize>],
) -> Result<Tensor> {
    let hidden = recurrent.dim(0)?;
    let precision = inputs.dtype();
    let recurrent = recurrent.to_dtype(precision)?;
    let inputs = gather(inputs, order)?;
    let sigmoid = |x: &Tensor| (x * 0.5)?.tanh()?.affine(0.5, 0.5);
    let sequences = spans.first().map_or(0, Range::len);
    let mut cells = Tensor::zeros((sequences, hidden), DType::F32, inputs.device())?;
    let mut states = vec![cells.to_dtype(precision)?];
    for (step, span) in spans.iter().enumerate() {
        let carried = states[step].narrow(0, 0, span.len())?.matmul(&recurrent)?;
        let gates = (inputs.narrow(0, span.start, span.len())? + carried)?;
        let gates = gates.to_dtype(DType::F32)?.chunk(GATES, 1)?;
        let before = cells.narrow(0, 0, span.len())?;
        let candidate = gates[2].tanh()?;
        cells = (&candidate + sigmoid(&gates[0])? * (before - &candidate)?)?;
        states.push((sigmoid(&gates[1])? * &cells)?.to_dtype(precision)?);
    }
    let mut visits = vec![0; order.len()];
    order.iter().zip(0..).for_each(|(&row, visit)| visits[row as usize] = visit);
    gather(&Tensor::cat(&states[1..], 0)?, &visits)
}
