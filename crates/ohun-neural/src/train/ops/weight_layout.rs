/// What each row of a layer's weights belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowPer {
    /// The matrix is `inputs × outputs`.
    Input,
    /// The matrix is `outputs × inputs`, as PyTorch stores it.
    Output,
}
