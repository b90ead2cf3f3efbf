//! What a caller can ask for.

use std::ops::Range;

use ohun::Options;
use ohun::text::Task;
use ohun_document::Layout;
use serde::{Deserialize, Deserializer, Serialize};

use crate::document::DocumentFile;
use crate::rewrite::StripOptions;

/// One call.
#[derive(Debug)]
pub enum Request {
    /// Restores texts, and reports on each word.
    Restore(RestoreRequest),
    /// Finds the doubtful marks of texts.
    Check(CheckRequest),
    /// Tags texts.
    Tag(TagRequest),
    /// Removes marks.
    Strip(StripRequest),
    /// Gives marks one encoding.
    Normalize(NormalizeRequest),
    /// Works on a file.
    Document(DocumentCall, DocumentFile, DocumentRequest),
}

/// A single item, or a batch. A response has the shape that its request's texts had.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub enum OneOrMany<T> {
    /// A single item.
    One(T),
    /// A batch.
    Many(Vec<T>),
}

#[derive(Debug, Deserialize)]
#[serde(
    untagged,
    expecting = "expected a list of {start, end}, or such a list for each text of a batch"
)]
enum PinLists {
    One(Vec<Range<usize>>),
    Many(Vec<Vec<Range<usize>>>),
}

/// `lang` and `text`, with any `pins`, `lexicon` and [`Options`].
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RestoreRequest {
    pub(crate) lang: String,
    pub(crate) text: OneOrMany<String>,
    pins: Option<PinLists>,
    pub(crate) lexicon: Option<OneOrMany<String>>,
    #[serde(flatten, deserialize_with = "named_fields")]
    pub(crate) options: Options,
}

/// `lang` and `text`, with any `lexicon` and [`Options`].
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CheckRequest {
    pub(crate) lang: String,
    pub(crate) text: OneOrMany<String>,
    pub(crate) lexicon: Option<OneOrMany<String>>,
    #[serde(flatten, deserialize_with = "named_fields")]
    pub(crate) options: Options,
}

/// `lang` and `text`, with any `task`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TagRequest {
    pub(crate) lang: String,
    pub(crate) text: OneOrMany<String>,
    pub(crate) task: Option<Task>,
}

/// `lang` and `text`, with any [`StripOptions`].
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StripRequest {
    pub(crate) lang: String,
    pub(crate) text: OneOrMany<String>,
    #[serde(flatten, deserialize_with = "named_fields")]
    pub(crate) options: StripOptions,
}

/// `lang` and `text`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NormalizeRequest {
    pub(crate) lang: String,
    pub(crate) text: OneOrMany<String>,
}

/// What is to be done with a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DocumentCall {
    /// Gives its running text.
    Text,
    /// Gives it with its marks.
    Restore,
    /// Gives its doubtful marks.
    Check,
    /// Gives it without marks.
    Strip,
    /// Gives it with one encoding for its marks.
    Normalize,
}

/// The fields that go with a file: `lang`, a [`Layout`], and the options of its call.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DocumentRequest {
    pub(crate) lang: Option<String>,
    pub(crate) lexicon: String,
    /// The running text with the marks that it is to have, in place of the model's.
    pub(crate) marked: Option<String>,
    #[serde(flatten, deserialize_with = "named_fields")]
    pub(crate) layout: Layout,
    #[serde(flatten, deserialize_with = "named_fields")]
    pub(crate) options: Options,
    #[serde(flatten, deserialize_with = "named_fields")]
    pub(crate) strip: StripOptions,
}

/// Deserializes a flattened struct, whose errors would otherwise not name their field.
pub fn named_fields<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    serde_path_to_error::deserialize(deserializer).map_err(serde::de::Error::custom)
}

impl<T> OneOrMany<T> {
    pub(crate) fn all(&self) -> &[T] {
        match self {
            Self::One(item) => std::slice::from_ref(item),
            Self::Many(items) => items,
        }
    }

    /// The next of `results` for each item, in the same shape.
    pub(crate) fn shaped<U>(&self, results: impl IntoIterator<Item = U>) -> OneOrMany<U> {
        let mut own = Vec::from_iter(results.into_iter().take(self.all().len()));
        match self {
            Self::One(_) => OneOrMany::One(own.remove(0)),
            Self::Many(_) => OneOrMany::Many(own),
        }
    }
}

impl RestoreRequest {
    /// The pinned spans of each text, if any are given.
    pub(crate) fn pins(&self) -> Option<&[Vec<Range<usize>>]> {
        match self.pins.as_ref()? {
            PinLists::One(spans) if spans.is_empty() => None,
            PinLists::One(spans) => Some(std::slice::from_ref(spans)),
            PinLists::Many(lists) => Some(lists),
        }
    }
}
