//! Tests of the library through its public interface.

mod cases;
mod promises;
mod stored;
mod tagging;
mod training;
