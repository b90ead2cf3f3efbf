//! The built-in Arabic model of ohun, made by `recipes/ara.toml`.
//!
//! The model learnt from text under GPL and unstated terms. Its card, which
//! `ohun models` prints, lists each source.

#![no_std]

/// The bytes of the model file.
pub static MODEL: &[u8] = include_bytes!("../ara.ohun");
