//! Training on candle: fused ops, the optimiser, and the one loop that every task runs in.

mod checkpoint;
mod device;
mod fit;
mod graph;
mod in_place;
pub mod ops;
mod optimizer;
mod schedule;
mod weights;

use std::io;
use std::path::PathBuf;

pub use candle_core::{Error as TensorError, Tensor};
pub use checkpoint::Checkpoints;
pub use device::Device;
pub use fit::{Event, Task, fit, shards};
pub use graph::{Gradients, Graph};
pub use schedule::Schedule;
pub use weights::{Weights, values};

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
    /// A GPU was asked of a program that was built without CUDA.
    #[error("this build has no CUDA support; use the CPU, or build with `--features cuda`")]
    NoCudaSupport,
    /// A GPU was asked for, and none answers.
    #[error("no CUDA GPU can be used ({0}); check `nvidia-smi`, or use the CPU")]
    NoGpu(String),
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
