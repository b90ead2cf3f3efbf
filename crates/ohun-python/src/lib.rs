//! `ohun._native`, which the Python code in `python/ohun` wraps.
//!
//! Results cross as JSON, which is written here without the GIL. They are then the very values
//! that the command line and the service give.

mod convert;
mod documents;
mod models;
mod text;
mod threads;
mod train;

use pyo3::prelude::*;

/// As in the `ohun` program. Python's own memory is not touched by it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::models::{Model, Restorer, Tagger};
    #[pymodule_export]
    use crate::text::{Orthography, document_text, read_text, score_tags};
    #[pymodule_export]
    use crate::train::{train_restorer, train_tagger};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs a command line, and gives its exit code.
    #[pyfunction]
    fn run(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| ohun_cli::run(arguments))
    }
}
