//! Training on candle: fused ops, the optimiser, and the one loop that every task runs in.

mod checkpoint;
mod device;
mod error;
mod fit;
mod graph;
mod hyperparameters;
pub mod ops;
mod optimizer;
mod run_id;
mod tensor_data;
mod weights;

pub use candle_core::{Error as TensorError, Tensor};
pub use checkpoint::Checkpoints;
pub use device::Device;
pub use error::{Error, without_backtrace};
pub use fit::{Event, Objective, fit, shards};
pub use graph::{Gradients, Graph};
pub use hyperparameters::Hyperparameters;
pub use run_id::RunId;
pub use tensor_data::values;
pub use weights::Weights;
