//! Tests of the library through its public interface.

mod arabic;
mod cases;
mod promises;
mod review;
mod stored;
mod tagging;
mod training;
