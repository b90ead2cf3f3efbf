//! Operations on candle matrices. On the CPU each is fused, and has its own backward pass.
//! Elsewhere its reference op runs, which is composed of candle's primitives.
//!
//! candle's own fused ops, such as its layer norm, cut gradients silently, and on a CPU a
//! layer built from its small ops is several times slower to train.

mod attention;
mod attention_config;
mod bf16;
mod crf;
mod cross_entropy;
mod dropout;
mod dropout_mask;
mod fused;
mod gated;
mod gelu;
mod kv_cache;
mod linear;
mod lora;
mod lstm;
mod matmul;
mod norm;
mod packed;
mod reference;
mod rotary;
mod rows;
#[cfg(test)]
mod tests;
mod weight_layout;

pub use attention::attention;
pub use attention_config::{AttentionConfig, RelativeBias, Sequences};
pub use crf::crf_loss;
pub use cross_entropy::{Target, cross_entropy, dot, row_cross_entropy};
pub use dropout::{dropout, residual};
pub use dropout_mask::DropoutMask;
pub use gated::Gate;
pub use gelu::gelu;
pub use kv_cache::{KvCache, cached_attention};
pub use linear::linear;
pub use lstm::lstm;
pub use norm::{layer_norm, rms_norm};
pub use packed::{PackedLinear, Precision};
pub use rotary::apply_rotary;
pub use rows::gather;
pub use weight_layout::WeightLayout;
