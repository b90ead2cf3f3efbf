//! Corpora: running text, CoNLL, CoNLL-U, and JSON Lines or Parquet as Hugging Face exports them.
//!
//! ```no_run
//! let file = ohun_corpus::TaggedFile::open("train.conll".as_ref(), &[])?;
//! println!("{} sentences", file.task(None)?.sentences.len());
//! # Ok::<(), ohun_corpus::Error>(())
//! ```

mod check;
mod content;
mod error;
mod file;
mod garbled;
mod shared;
mod table;

pub use check::{Checked, CorpusFinding, FindingKind, Shared, check};
pub use content::{Content, CorpusReader, even_sample};
pub use error::{Error, Note};
pub use file::{CorpusFormat, TaggedFile, TaggedText};
