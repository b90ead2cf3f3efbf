//! The built-in Yorùbá model of ohun, made by `recipes/yor.toml`.
//!
//! The model learnt from text under non-commercial, GPL and unstated terms. Its card, which
//! `ohun models` prints, lists each source.

#![no_std]

/// The bytes of the model file.
pub static MODEL: &[u8] = include_bytes!("../yor.ohun");
