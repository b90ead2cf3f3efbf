use std::io;
use std::path::PathBuf;

use candle_core::Error as TensorError;

/// Why training stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A tensor operation failed.
    #[error(transparent)]
    Tensor(TensorError),
    /// The loss or its gradient is not finite.
    #[error("training diverged in epoch {0}; try a lower learning rate")]
    Diverged(usize),
    /// A GPU was asked of a program that was built without CUDA.
    #[error("this build has no CUDA support; use the CPU, or build with `--features cuda`")]
    NoCudaSupport,
    /// A GPU was asked for, and none could be opened.
    #[error("no CUDA GPU can be used; check `nvidia-smi`, or use the CPU")]
    NoGpu(#[source] &'static TensorError),
    /// A checkpoint could not be read, written or removed.
    #[error("cannot use the checkpoint {path}")]
    CheckpointIo {
        /// The checkpoint.
        path: PathBuf,
        /// What the system reported.
        #[source]
        cause: io::Error,
    },
    /// A checkpoint is damaged.
    #[error("cannot resume from {path}")]
    BadCheckpoint {
        /// The checkpoint.
        path: PathBuf,
        /// What is wrong with it.
        #[source]
        cause: ohun_store::Error,
    },
    /// A checkpoint belongs to another run.
    #[error("{0} is from a run with other text or settings; repeat those, or delete it")]
    OtherRun(PathBuf),
}

impl From<TensorError> for Error {
    fn from(cause: TensorError) -> Self {
        Self::Tensor(without_backtrace(cause))
    }
}

/// Drops the backtrace that candle puts in its message when `RUST_BACKTRACE` is set.
pub fn without_backtrace(error: TensorError) -> TensorError {
    match error {
        TensorError::WithBacktrace { inner, .. } => without_backtrace(*inner),
        error => error,
    }
}
