use crate::jagged::Jagged;
use crate::packed_sequence::PackedSequence;
use crate::spec::{BiLstm, Embedding, Linear};

/// The operations that networks are made of, over one set of weights.
pub trait Backend {
    /// A matrix with a row for each item of a batch.
    type Matrix;
    /// What an operation can fail with.
    type Error;

    /// For each bag, the sum of the rows of `table` that it lists, as in PyTorch's `EmbeddingBag`.
    fn embedding_bag(
        &self,
        table: Embedding,
        bags: &Jagged<u32>,
    ) -> Result<Self::Matrix, Self::Error>;

    /// Layer norm over each row, with no gain or bias.
    fn layer_norm(&self, x: Self::Matrix) -> Result<Self::Matrix, Self::Error>;

    /// Inverted dropout at this rate. It does nothing in inference.
    fn dropout(&self, x: Self::Matrix, rate: f32) -> Result<Self::Matrix, Self::Error>;

    /// Applies a linear layer to each row.
    fn linear(&self, layer: Linear, x: &Self::Matrix) -> Result<Self::Matrix, Self::Error>;

    /// Runs an LSTM over each sequence in both directions, and joins the two outputs.
    ///
    /// `rows` gives each element's row of `x`. Elements that share a row share the work on it.
    fn bilstm(
        &self,
        layer: BiLstm,
        x: &Self::Matrix,
        rows: &[u32],
        steps: &PackedSequence,
    ) -> Result<Self::Matrix, Self::Error>;

    /// The listed rows of `x`, which may repeat.
    fn gather(&self, x: &Self::Matrix, rows: &[u32]) -> Result<Self::Matrix, Self::Error>;

    /// The sum of two matrices of one shape.
    fn add(&self, a: Self::Matrix, b: &Self::Matrix) -> Result<Self::Matrix, Self::Error>;

    /// Replaces negative numbers with 0.
    fn relu(&self, x: Self::Matrix) -> Result<Self::Matrix, Self::Error>;

    /// A column with the dot product of `a[i]` and `b[j]` for each pair `[i, j]`.
    fn dot(
        &self,
        a: &Self::Matrix,
        b: &Self::Matrix,
        pairs: &[[u32; 2]],
    ) -> Result<Self::Matrix, Self::Error>;
}
