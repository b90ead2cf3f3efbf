//! How ohun keeps things on disk: checksummed archives whose arrays are read in place, and files
//! that are replaced whole or not at all.

mod archive;
mod array;
mod atomic;
mod error;

pub use archive::{Archive, ArchiveWriter, Format};
pub use array::{Array, Scalar};
pub use atomic::{AtomicFile, write_atomically};
pub use error::Error;
