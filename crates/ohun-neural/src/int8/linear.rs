//! The int8 linear layer.

use ohun_store::{Archive, Error};
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmUninitOptions, PackedBMatrix};
use rten_tensor::NdTensorView;

use super::Matrix;
use super::gemv::GemvWeights;
use crate::kernels::{largest_magnitude, vectorized};
use crate::spec::LinearShape;

/// The zero point of quantised activations.
pub(super) const ZERO_POINT: u8 = 128;
/// The quantisation levels from the zero point to the largest activation of a row.
pub(super) const ACTIVATION_RANGE: f32 = 127.0;

/// The quantisation levels from 0 to an output's largest weight. AVX2 adds pairs of products in 16
/// bits, and 2 × 255 × 63 is the most that fits there.
#[cfg(feature = "train")]
const WEIGHT_RANGE: f32 = 63.0;

/// Up to this many rows go to the GEMV kernel.
const MAX_GEMV_ROWS: usize = 8;

thread_local! {
    /// Making one asks the processor for its features, which is slow in a virtual machine.
    static GEMM: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
}

/// Activations quantised to bytes, with a scale for each row.
pub(crate) struct Quantized {
    pub bytes: Vec<u8>,
    pub scales: Vec<f32>,
}

impl Quantized {
    pub fn new(values: &[f32], width: usize) -> Self {
        Self::within(ACTIVATION_RANGE, values, width)
    }

    fn within(range: f32, values: &[f32], width: usize) -> Self {
        let mut bytes = vec![0; values.len()];
        let mut scales = vec![0.0; values.len() / width];
        let rows = values.chunks_exact(width).zip(bytes.chunks_exact_mut(width));
        vectorized(
            #[inline(always)]
            || {
                for ((row, bytes), scale) in rows.zip(&mut scales) {
                    *scale = largest_magnitude(row).max(1e-12) / range;
                    quantize(row, *scale, bytes);
                }
            },
        );
        Self { bytes, scales }
    }
}

#[inline(always)]
pub(super) fn quantize(values: &[f32], scale: f32, bytes: &mut [u8]) {
    // Adding 1.5 × 2²³ rounds to an integer and leaves it in the low bits. Unlike `as u8`, which
    // must saturate, this vectorises.
    const ROUNDER: f32 = 12_582_912.0 + ZERO_POINT as f32;
    let factor = scale.recip();
    for (byte, value) in bytes.iter_mut().zip(values) {
        *byte = (value * factor + ROUNDER).to_bits() as u8;
    }
}

fn pack(weights: NdTensorView<'_, i8, 2>) -> PackedBMatrix<i8> {
    GEMM.with(|gemm| gemm.prepack_b(weights))
}

/// Weights packed for the processor's kernel, with a scale for each output.
pub(crate) struct Int8Linear {
    weights: PackedBMatrix<i8>,
    gemv: Option<GemvWeights>,
    scales: Vec<f32>,
    /// The zero-point correction: the product for an input of zeros.
    offsets: Vec<i32>,
    bias: Vec<f32>,
}

impl Int8Linear {
    /// Quantises a row-major `inputs × outputs` matrix into the archive.
    #[cfg(feature = "train")]
    pub fn store(shape: &LinearShape, weights: &[f32], bias: &[f32], archive: &mut Archive) {
        let LinearShape { name, outputs, .. } = shape;
        let mut scales = vec![1e-12f32; *outputs];
        for (at, weight) in weights.iter().enumerate() {
            scales[at % outputs] = scales[at % outputs].max(weight.abs() / WEIGHT_RANGE);
        }
        let steps = weights.iter().zip(scales.iter().cycle()).map(|(w, s)| (w / s).round() as i8);
        archive.put_array(&format!("{name}.weights"), &steps.collect());
        archive.put_array(&format!("{name}.scales"), &scales.into_iter().collect());
        archive.put_array(&format!("{name}.bias"), &bias.iter().copied().collect());
    }

    /// Quantises a row-major `outputs × inputs` matrix, for batches of many rows.
    #[cfg(feature = "train")]
    pub fn from_rows(weights: &[f32], bias: Vec<f32>) -> Self {
        let shape = [bias.len(), weights.len() / bias.len()];
        let Quantized { bytes, scales } = Quantized::within(WEIGHT_RANGE, weights, shape[1]);
        let steps: Vec<i8> =
            bytes.into_iter().map(|byte| byte.wrapping_sub(ZERO_POINT) as i8).collect();
        let offset =
            |row: &[i8]| i32::from(ZERO_POINT) * row.iter().map(|&w| i32::from(w)).sum::<i32>();
        Self {
            weights: pack(NdTensorView::from_data(shape, &steps[..]).transposed()),
            gemv: None,
            offsets: steps.chunks_exact(shape[1]).map(offset).collect(),
            scales,
            bias,
        }
    }

    /// The dequantised weights, and the bias.
    #[cfg(feature = "train")]
    pub fn load_dequantized(
        shape: &LinearShape,
        archive: &Archive,
    ) -> Result<[Vec<f32>; 2], Error> {
        let Self { scales, bias, .. } = Self::load(shape, archive)?;
        let steps = archive.array::<i8>(&format!("{}.weights", shape.name), |_| true)?;
        Ok([
            steps
                .iter()
                .zip(scales.iter().cycle())
                .map(|(step, scale)| f32::from(step) * scale)
                .collect(),
            bias,
        ])
    }

    pub fn load(shape: &LinearShape, archive: &Archive) -> Result<Self, Error> {
        let &LinearShape { ref name, inputs, outputs, has_bias } = shape;
        let floats = |part: &str, length: usize| {
            let array = archive.array(&format!("{name}.{part}"), |a| a.len() == length)?;
            Ok::<Vec<f32>, Error>(array.iter().collect())
        };
        let weights = archive.array(&format!("{name}.weights"), |a| a.len() == inputs * outputs)?;
        let weights: Vec<i8> = weights.iter().collect();

        let mut offsets = vec![0; outputs];
        for row in weights.chunks_exact(outputs) {
            for (offset, &weight) in offsets.iter_mut().zip(row) {
                *offset += i32::from(ZERO_POINT) * i32::from(weight);
            }
        }
        let mut bias = floats("bias", if has_bias { outputs } else { 0 })?;
        bias.resize(outputs, 0.0);
        Ok(Self {
            weights: pack(NdTensorView::from_data([inputs, outputs], &weights[..])),
            gemv: GemvWeights::new(&weights, inputs, outputs),
            scales: floats("scales", outputs)?,
            offsets,
            bias,
        })
    }

    pub(super) fn inputs(&self) -> usize {
        self.weights.rows()
    }

    pub fn outputs(&self) -> usize {
        self.scales.len()
    }

    pub fn apply(&self, x: &Quantized) -> Matrix {
        let mut out = Matrix::zeros(x.scales.len(), self.outputs());
        let mut buffer = Vec::new();
        let products = self.multiply(&x.bytes, &mut buffer).chunks_exact(out.width);
        vectorized(
            #[inline(always)]
            || {
                let rows = out.values.chunks_exact_mut(out.width);
                for ((row, products), &scale) in rows.zip(products).zip(&x.scales) {
                    for (out, value) in row.iter_mut().zip(self.dequantize(products, scale)) {
                        *out = value;
                    }
                }
            },
        );
        out
    }

    /// The integer products for rows of quantised inputs, which `buffer` makes room for.
    pub(super) fn multiply<'a>(&self, bytes: &[u8], buffer: &'a mut Vec<i32>) -> &'a [i32] {
        let rows = bytes.len() / self.inputs();
        let length = rows * self.outputs();
        buffer.clear();
        buffer.reserve(length);
        if let Some(gemv) = self.gemv.as_ref().filter(|_| rows <= MAX_GEMV_ROWS) {
            gemv.multiply(bytes, buffer);
            return buffer;
        }
        let out = &mut buffer.spare_capacity_mut()[..length];
        let inputs = GemmInputA::Unpacked(NdTensorView::from_data([rows, self.inputs()], bytes));
        let weights = GemmInputB::Packed(&self.weights);
        GEMM.with(|gemm| gemm.gemm_uninit(out, inputs, weights, GemmUninitOptions::default()))
            .expect("the shapes come from the weights")
    }

    /// One row's outputs, given its products and the scale of its inputs.
    #[inline(always)]
    pub(super) fn dequantize(&self, products: &[i32], scale: f32) -> impl Iterator<Item = f32> {
        let columns = self.offsets.iter().zip(&self.scales).zip(&self.bias);
        products.iter().zip(columns).map(
            #[inline(always)]
            move |(product, ((offset, step), bias))| {
                (product - offset) as f32 * (step * scale) + bias
            },
        )
    }
}
