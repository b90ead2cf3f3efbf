//! The built-in Fon model of ohun, made by `recipes/fon.toml`.
//!
//! The model learnt from text under non-commercial and unstated terms. Its card, which
//! `ohun models` prints, lists each source.

#![no_std]

/// The bytes of the model file.
pub static MODEL: &[u8] = include_bytes!("../fon.ohun");
