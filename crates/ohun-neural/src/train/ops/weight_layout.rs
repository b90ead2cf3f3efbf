/// How a linear layer's weight matrix is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WeightLayout {
    /// The matrix is `inputs × outputs`.
    InOut,
    /// The matrix is `outputs × inputs`, as PyTorch stores it.
    OutIn,
}
