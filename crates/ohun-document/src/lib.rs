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

mod columns;
pub mod conll;
mod document;
mod error;
mod format;
mod formats;
mod identify;
mod language;
mod layout;
mod package;
mod part;
mod prose;
mod splice;
mod xml;

pub use columns::Table;
pub use document::{Document, LARGEST};
pub use error::Error;
pub use format::Format;
pub use identify::other_kind;
pub use language::Language;
pub use layout::Layout;
pub use part::{Cell, Location, Origin, Part};
