//! The networks: one encoder for every family, and the heads that go on it.

mod encoder;
mod layers;
mod loader;
mod masked_lm;
mod tagging;
mod weight_mode;
mod windows;
mod words;

pub(crate) use encoder::Input;
pub(crate) use layers::{Dense, Noise};
pub(crate) use loader::Loader;
pub(crate) use masked_lm::MaskedLm;
pub(crate) use tagging::{Loaders, TagNetwork};
pub(crate) use weight_mode::Holding;
pub(crate) use windows::{Window, windows};
pub(crate) use words::WordTable;
