//! The built-in Igbo model of ohun, made by `recipes/ibo.toml`.
//!
//! The model learnt from text under non-commercial and unstated terms. Its card, which
//! `ohun models` prints, lists each source.

#![no_std]

/// The bytes of the model file.
pub static MODEL: &[u8] = include_bytes!("../ibo.ohun");
