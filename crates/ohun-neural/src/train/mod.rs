//! Training on candle: fused ops, the optimiser, and the one loop that every task runs in.

mod checkpoint;
mod fit;
mod graph;
pub mod ops;
mod optimizer;
mod weights;

use std::io;
use std::path::PathBuf;

pub use candle_core::{Error as TensorError, Tensor};
pub use checkpoint::Checkpoints;
pub use fit::{Event, Schedule, Task, fit, shards};
pub use graph::{Gradients, Graph};
pub use weights::Weights;

/// Why training stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A tensor operation failed.
    #[error(transparent)]
    Tensor(#[from] TensorError),
    /// The loss is no longer a number.
    #[error("training diverged in epoch {0}; try a lower learning rate")]
    Diverged(usize),
    /// A checkpoint could not be read, written or removed.
    #[error("cannot use the checkpoint {path}: {cause}")]
    CheckpointIo {
        /// The checkpoint.
        path: PathBuf,
        /// What the system reported.
        cause: io::Error,
    },
    /// A checkpoint is damaged.
    #[error("cannot resume from {path}: {cause}")]
    BadCheckpoint {
        /// The checkpoint.
        path: PathBuf,
        /// What is wrong with it.
        cause: ohun_store::Error,
    },
    /// A checkpoint belongs to another run.
    #[error("{0} is from a run with other text or settings; repeat those, or delete it")]
    OtherRun(PathBuf),
}
