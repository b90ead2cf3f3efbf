//! The calls that every front end makes. Nothing here opens a file, speaks HTTP or starts a thread.
//!
//! ```
//! use ohun_calls::{Models, Request, answer_all};
//! use serde_json::json;
//!
//! let mut models = Models::default();
//! models.add(&ohun::Model::builtin("yor")?)?;
//! let request = json!({"lang": "yor", "text": "awon omo", "dots_only": true});
//! let request = Request::Restore(serde_json::from_value(request)?);
//! let response = answer_all(&models, &[request]).remove(0)?;
//! assert_eq!(json!(response)["text"], "awọn ọmọ");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A front end that holds its own restorer calls the functions behind the requests.

mod answer;
mod check;
mod document;
mod error;
mod labels;
mod models;
mod request;
mod response;
mod rewrite;

pub use answer::{annotate, answer_all};
pub use check::{
    Fixed, Fixing, LocatedFinding, SpanFinding, check_document, check_text, fix_document,
};
pub use document::DocumentFile;
pub use error::Error;
pub use labels::{Label, read_paragraphs};
pub use models::{ModelListing, Models};
pub use request::{
    CheckRequest, DocumentCall, DocumentRequest, NormalizeRequest, OneOrMany, Request,
    RestoreRequest, StripRequest, TagRequest, named_fields,
};
pub use response::{Findings, Response, Text};
pub use rewrite::{Rewrite, StripOptions, for_part};
