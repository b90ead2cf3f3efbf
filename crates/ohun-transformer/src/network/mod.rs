//! The networks: one encoder for every family, and the heads that go on it.

mod embeddings;
mod encoder;
mod layers;
mod loader;
mod masked_lm;
mod tagging;
mod weight_mode;
mod windows;

pub(crate) use embeddings::WordEmbeddings;
pub(crate) use encoder::EncoderInput;
pub(crate) use layers::{DropoutState, LinearLayer};
pub(crate) use loader::Loader;
pub(crate) use masked_lm::MaskedLm;
pub(crate) use tagging::{Loaders, TagNetwork};
pub(crate) use weight_mode::WeightMode;
pub(crate) use windows::{EncodedWindow, windows};
