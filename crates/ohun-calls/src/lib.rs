//! The calls that every front end makes. Nothing here opens a file, speaks HTTP or starts a thread.

mod check;
mod error;
mod results;
mod rewrite;

pub use check::{Fixed, Fixing, LocatedFinding, check_document, fix_document};
pub use error::Error;
pub use results::{Label, read_paragraphs};
pub use rewrite::Rewrite;
