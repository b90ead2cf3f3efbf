//! What a call gives.

use ohun::{Restoration, Tagging};
use serde::Serialize;

use crate::check::{LocatedFinding, SpanFinding};
use crate::request::OneOrMany;

/// The result of a [`Request`](crate::Request).
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Response {
    /// Restored texts, with their words.
    Restorations(OneOrMany<Restoration>),
    /// Tagged texts.
    Taggings(OneOrMany<Tagging>),
    /// The findings of texts.
    Findings(OneOrMany<Findings<SpanFinding>>),
    /// Those of a file.
    DocumentFindings(Findings<LocatedFinding>),
    /// Stripped or normalised texts, or the running text of a file.
    Texts(OneOrMany<Text>),
    /// A file with its marks changed.
    File(Vec<u8>),
}

/// The findings of one text or file.
#[derive(Debug, Serialize)]
pub struct Findings<T> {
    /// In order.
    pub findings: Vec<T>,
}

/// A result that is only text.
#[derive(Debug, Serialize)]
pub struct Text {
    /// The text.
    pub text: String,
}
