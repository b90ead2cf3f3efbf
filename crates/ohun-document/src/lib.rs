//! Finds the running text of a document, and puts it back with other marks. Everything else in
//! the file stays as it was.
//!
//! ```
//! use ohun_document::{Document, Format, Layout};
//! use ohun_text::TextWriter;
//!
//! let page = "<p title='oja'>o<b>ja</b></p>";
//! let document = Document::open("page", page.as_bytes(), &Layout::of(Format::Html))?;
//! let mut out = Vec::new();
//! document.rewrite(&mut TextWriter::new(&mut out), |part| part.text().replace("oja", "ọjà"))?;
//! assert_eq!(out, "<p title='oja'>ọ<b>jà</b></p>".as_bytes());
//! # Ok::<(), ohun_document::Error>(())
//! ```

mod document;
mod error;
mod format;
mod formats;
mod part;
mod prose;

pub use document::{Document, LARGEST};
pub use error::Error;
pub use format::{Format, Layout};
pub use formats::column_names;
pub use part::{Part, Place};
