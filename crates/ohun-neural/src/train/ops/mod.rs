//! Operations on candle matrices. On the CPU each is fused, and has its own backward pass.
//! Elsewhere it is made of candle's small operations.
//!
//! candle's own fused ops, such as its layer norm, cut gradients without a word, and on a CPU a
//! layer built from its small ops is several times slower to train.

mod adapted;
mod attention;
mod attention_config;
mod choice;
mod crf;
mod dropout;
mod dropout_mask;
mod fused;
mod gated;
mod gelu;
mod halves;
mod linear;
mod lstm;
mod memory;
mod norm;
mod packed;
mod product;
mod rotary;
mod rows;
mod stock;
#[cfg(test)]
mod tests;
mod weight_layout;

pub use attention::attention;
pub use attention_config::{Distances, Pattern, Sequences};
pub use choice::{Choice, cross_entropy, dot, row_cross_entropy};
pub use crf::crf_loss;
pub use dropout::{dropout, residual};
pub use dropout_mask::Mask;
pub use gated::Gate;
pub use gelu::gelu;
pub use linear::linear;
pub use lstm::lstm;
pub use memory::{Memory, recall};
pub use norm::{layer_norm, rms_norm};
pub use packed::{Packed, Precision};
pub use rotary::rotate;
pub use rows::gather;
pub use weight_layout::RowPer;
