//! Tests of the library through its public interface.

mod arabic;
mod as_typed;
mod cases;
mod non_words;
mod promises;
mod review;
mod stored;
mod tagging;
mod training;
