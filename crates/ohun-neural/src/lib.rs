//! The neural parts of ohun. Nothing here knows about text.
//!
//! A network is written once, as code that is generic over a [`Backend`]. [`Int8`] runs it for
//! inference. With the `train` feature, `train::Graph` runs it on candle and `train::fit` trains
//! it.

mod backend;
mod crf;
mod int8;
mod jagged;
mod kernels;
mod packed_sequence;
mod spec;
#[cfg(feature = "train")]
pub mod train;

pub use backend::Backend;
pub use crf::{Crf, Marginals};
pub use int8::{Int8, Matrix};
pub use jagged::Jagged;
pub use kernels::softmax;
pub use packed_sequence::PackedSequence;
pub use spec::{BiLstm, Embedding, EmbeddingBits, EmbeddingKind, Linear, NetworkSpec};
