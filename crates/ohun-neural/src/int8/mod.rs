//! Inference with quantised weights.
//!
//! Integer products are exact and activations are quantised row by row, so a row's result does not
//! depend on the rest of its batch.

mod embedding;
mod gemv;
mod linear;
mod lstm;

use std::convert::Infallible;

use ohun_store::Archive;

use crate::backend::Backend;
use crate::jagged::Jagged;
use crate::kernels::{self, vectorized};
use crate::packed_sequence::PackedSequence;
use crate::spec::{BiLstm, Embedding, Linear, NetworkSpec};
pub(crate) use embedding::QuantizedEmbedding;
pub(crate) use linear::{Int8Linear, Quantized};

/// Activations, with a row for each item of a batch.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    width: usize,
    values: Vec<f32>,
}

impl Matrix {
    /// The elements, in row-major order.
    pub fn into_values(self) -> Vec<f32> {
        self.values
    }

    fn zeros(rows: usize, width: usize) -> Self {
        Self { width, values: vec![0.0; rows * width] }
    }
}

/// A network's weights, ready for inference on the processor's widest vectors.
pub struct Int8 {
    linears: Vec<Int8Linear>,
    tables: Vec<QuantizedEmbedding>,
}

impl Int8 {
    /// Loads the weights that `spec` lists. Tables stay where they are in the archive.
    pub fn load(spec: &NetworkSpec, archive: &Archive) -> Result<Self, ohun_store::Error> {
        let linears = spec.linears.iter().map(|shape| Int8Linear::load(shape, archive));
        let tables = spec.tables.iter().map(|shape| QuantizedEmbedding::load(shape, archive));
        Ok(Self {
            linears: linears.collect::<Result<_, _>>()?,
            tables: tables.collect::<Result<_, _>>()?,
        })
    }
}

impl Backend for Int8 {
    type Matrix = Matrix;
    type Error = Infallible;

    fn embedding_bag(&self, table: Embedding, bags: &Jagged<u32>) -> Result<Matrix, Infallible> {
        Ok(self.tables[table.0].embedding_bag(bags))
    }

    fn layer_norm(&self, mut x: Matrix) -> Result<Matrix, Infallible> {
        vectorized(
            #[inline(always)]
            || {
                for row in x.values.chunks_exact_mut(x.width) {
                    let (mean, scale) = kernels::moments(row, kernels::EPSILON);
                    row.iter_mut().for_each(|x| *x = (*x - mean) * scale);
                }
            },
        );
        Ok(x)
    }

    fn dropout(&self, x: Matrix, _: f32) -> Result<Matrix, Infallible> {
        Ok(x)
    }

    fn linear(&self, layer: Linear, x: &Matrix) -> Result<Matrix, Infallible> {
        Ok(self.linears[layer.0].apply(&Quantized::new(&x.values, x.width)))
    }

    fn bilstm(
        &self,
        layer: BiLstm,
        x: &Matrix,
        rows: &[u32],
        steps: &PackedSequence,
    ) -> Result<Matrix, Infallible> {
        let weights = |layers: [Linear; 2]| layers.map(|layer| &self.linears[layer.0]);
        Ok(lstm::bilstm(weights(layer.input), weights(layer.recurrent), x, rows, steps))
    }

    fn gather(&self, x: &Matrix, rows: &[u32]) -> Result<Matrix, Infallible> {
        let mut values = Vec::with_capacity(rows.len() * x.width);
        rows.iter()
            .for_each(|&row| values.extend_from_slice(kernels::row(&x.values, x.width, row)));
        Ok(Matrix { width: x.width, values })
    }

    fn add(&self, mut a: Matrix, b: &Matrix) -> Result<Matrix, Infallible> {
        vectorized(
            #[inline(always)]
            || kernels::add_scaled(&mut a.values, 1.0, &b.values),
        );
        Ok(a)
    }

    fn relu(&self, mut x: Matrix) -> Result<Matrix, Infallible> {
        x.values.iter_mut().for_each(|x| *x = x.max(0.0));
        Ok(x)
    }

    fn dot(&self, a: &Matrix, b: &Matrix, pairs: &[[u32; 2]]) -> Result<Matrix, Infallible> {
        Ok(Matrix { width: 1, values: kernels::dot_pairs(&a.values, &b.values, a.width, pairs) })
    }
}
