//! Tagged corpora: CoNLL, CoNLL-U, and JSON Lines or Parquet as Hugging Face exports them.
//!
//! ```no_run
//! let file = ohun_corpus::TaggedFile::open("train.conll".as_ref(), &[])?;
//! println!("{} sentences", file.task(None)?.sentences.len());
//! # Ok::<(), ohun_corpus::Error>(())
//! ```

mod check;
mod error;
mod file;
mod garbled;
mod shared;
mod table;

pub use check::{Checked, Finding, FindingKind, Shared, check};
pub use error::{Error, Note};
pub use file::{Format, TaggedFile, TaggedText};
pub use table::has_tags;
