//! Tagged text.

use std::ops::Range;

use ohun_text::{CharOffset, Position, Span, Window, iob2};
use serde::Serialize;

/// A text with its entities and its tokens.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Tagging {
    /// The text, as it was given.
    pub text: String,
    /// The entities, in order. They do not overlap.
    pub entities: Vec<Entity>,
    /// The tokens, in order.
    pub tokens: Vec<TaggedToken>,
}

impl Tagging {
    /// Each entity with the tokens that it touches. The two tasks may cut text differently, so a
    /// token can reach beyond its entity. One that touches two entities goes to the first.
    pub fn entity_tokens(&self) -> impl Iterator<Item = (Range<usize>, &Entity)> {
        let mut taken = 0;
        self.entities.iter().filter_map(move |entity| {
            let start = self.tokens.partition_point(|token| token.end <= entity.start).max(taken);
            taken = self.tokens.partition_point(|token| token.start < entity.end).max(taken);
            (start < taken).then_some((start..taken, entity))
        })
    }

    /// The entities as an IOB2 tag for each token.
    pub fn entity_tags(&self) -> Vec<String> {
        let spans =
            self.entity_tokens().map(|(tokens, entity)| Span { tokens, label: &entity.label });
        iob2(spans, self.tokens.len())
    }
}

/// A name, a date, or a span of any other type that the model knows.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Entity {
    /// Where it starts.
    pub start: CharOffset,
    /// Where it ends, exclusive.
    pub end: CharOffset,
    /// Its text.
    pub text: String,
    /// Its type, such as `PER`.
    pub label: String,
    /// The probability that exactly this span has this type.
    pub confidence: f32,
}

/// A word or a punctuation mark.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TaggedToken {
    /// Where it starts.
    pub start: CharOffset,
    /// Where it ends, exclusive.
    pub end: CharOffset,
    /// Its text.
    pub text: String,
    /// Its part of speech, if the tagger gives them.
    pub pos: Option<String>,
    /// Whether it is the last token of its sentence.
    #[serde(skip)]
    pub ends_sentence: bool,
}

/// The tagging of a line or, if the line is long, of its next part.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Piece {
    /// The part's text, with the line end if it has one, and what starts in it.
    pub tagging: Tagging,
    /// Where that text starts.
    pub start: CharOffset,
    /// Whether this is the line's last part.
    pub ends_line: bool,
}

impl Piece {
    pub(super) fn new(window: &Window, offset: fn(Position) -> CharOffset) -> Self {
        Self {
            tagging: Tagging {
                text: window.text[window.own.clone()].to_owned(),
                ..Tagging::default()
            },
            start: offset(window.start.after(&window.text[..window.own.start])),
            ends_line: window.ends_line,
        }
    }
}
