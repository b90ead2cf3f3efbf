//! How ohun keeps things on disk: checksummed archives whose arrays are read in place, files that
//! are replaced whole or not at all, and the rule for what a job may replace.

mod archive;
mod array;
mod atomic;
mod error;
mod folder;
mod identity;
mod rule;

pub use archive::{Archive, ArchiveFormat, ArchiveWriter};
pub use array::{Array, Scalar};
pub use atomic::{AtomicFile, discard_unfinished, write_atomically};
pub use error::Error;
pub use folder::OutputFolder;
pub use identity::{FileId, Version};
pub use rule::{MODEL_MAGIC, WriteError, WriteRule};
