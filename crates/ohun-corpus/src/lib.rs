//! Tagged corpora: CoNLL, CoNLL-U, and JSON Lines or Parquet as Hugging Face exports them.
//!
//! ```no_run
//! let file = ohun_corpus::TaggedFile::open("train.conll".as_ref(), &[])?;
//! println!("{} sentences", file.task(None)?.sentences.len());
//! # Ok::<(), ohun_corpus::Error>(())
//! ```

mod check;
mod columns;
mod conll;
mod error;
mod file;
mod shared;
mod table;

pub use check::{Checked, Finding, FindingKind, Shared, check};
pub use columns::TextColumns;
pub use conll::{Block, ConllReader, Dialect, write_conll};
pub use error::{Error, Note};
pub use file::{Format, TaggedFile, TaggedText};
