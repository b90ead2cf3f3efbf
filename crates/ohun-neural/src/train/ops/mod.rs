//! Fused operations on candle matrices, each with its own backward pass.
//!
//! candle's stock fused ops, such as its layer norm, cut gradients without a word, and a layer
//! built from its small ops is several times slower to train.

mod choice;
mod crf;
mod fused;
mod linear;
mod lstm;
mod rowwise;

pub use choice::{Choice, cross_entropy, dot};
pub use crf::crf_loss;
pub use linear::linear;
pub use lstm::lstm;
pub use rowwise::{dropout, normalize};
