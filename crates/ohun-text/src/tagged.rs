//! Tagged sentences, and the spans that their tags stand for.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::orthography::{Orthography, Strip};

/// The tag of a token that is in no span.
pub const OUTSIDE: &str = "O";

/// What a set of tags says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    /// Spans, such as named entities: `B-LOC I-LOC O`.
    Ner,
    /// One label for each token, such as its part of speech.
    Pos,
}

impl Task {
    /// Both tasks.
    pub const ALL: [Self; 2] = [Self::Ner, Self::Pos];

    /// The task that the tags look like: spans, if most are `O` or have a prefix.
    pub fn of(sentences: &[Sentence]) -> Self {
        let tags = sentences.iter().flat_map(|sentence| &sentence.tags);
        let span_tags = tags.clone().filter(|tag| Self::is_span_tag(tag));
        if 2 * span_tags.count() > tags.count() { Self::Ner } else { Self::Pos }
    }

    /// Whether a tag is `O`, or has a prefix such as `B-`.
    pub fn is_span_tag(tag: &str) -> bool {
        tag == OUTSIDE || Place::of(tag).is_some()
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Ner { "ner" } else { "pos" })
    }
}

/// A sentence with a tag for each token.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sentence {
    /// The tokens.
    pub tokens: Vec<String>,
    /// Their tags.
    pub tags: Vec<String>,
    /// The line of its file that each token is on, counted from 1. In a table, it is the row.
    pub lines: Vec<usize>,
}

impl Sentence {
    /// Adds a token with its tag.
    pub fn push(&mut self, token: &str, tag: &str, line: usize) {
        self.tokens.push(token.to_owned());
        self.tags.push(tag.to_owned());
        self.lines.push(line);
    }

    /// The same sentence without its marks.
    pub fn stripped(&self, orthography: &Orthography) -> Self {
        let tokens = self.tokens.iter().map(|token| orthography.strip(token, Strip::Marks));
        Self { tokens: tokens.collect(), ..self.clone() }
    }

    /// A line of running text, cut at white space, with no token in a span.
    pub fn untagged(text: &str, line: usize) -> Self {
        let mut sentence = Self::default();
        text.split_whitespace().for_each(|token| sentence.push(token, OUTSIDE, line));
        sentence
    }
}

/// A run of tokens with a type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Span<'a> {
    /// The tokens.
    pub tokens: Range<usize>,
    /// The type, such as `LOC`.
    pub label: &'a str,
}

/// Where a tag puts its token in a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// `B-`.
    Begin,
    /// `I-`.
    Inside,
    /// `E-` or `L-`.
    End,
    /// `S-` or `U-`.
    Single,
}

impl Place {
    /// The place and the type of a tag such as `B-ORG-GOV`, unless it is not that of a span.
    pub fn of(tag: &str) -> Option<(Self, &str)> {
        let (prefix, label) = tag.split_once('-').filter(|(_, label)| !label.is_empty())?;
        let place = match prefix {
            "B" => Self::Begin,
            "I" => Self::Inside,
            "E" | "L" => Self::End,
            "S" | "U" => Self::Single,
            _ => return None,
        };
        Some((place, label))
    }

    /// Whether a span starts here whatever came before.
    pub fn opens(self) -> bool {
        matches!(self, Self::Begin | Self::Single)
    }

    /// Whether a span ends here whatever comes next.
    pub fn closes(self) -> bool {
        matches!(self, Self::End | Self::Single)
    }
}

/// The spans of a sentence, as the CoNLL scorer reads them. This covers IOB1, IOB2, BIOES and
/// BILOU, and an `I-` that follows no `B-` starts a span.
pub fn spans(tags: &[impl AsRef<str>]) -> Vec<Span<'_>> {
    let mut spans = Vec::<Span<'_>>::new();
    let mut is_open = false;
    for (token, tag) in tags.iter().enumerate() {
        let Some((place, label)) = Place::of(tag.as_ref()) else {
            is_open = false;
            continue;
        };
        match spans.last_mut() {
            Some(span) if is_open && !place.opens() && span.label == label => span.tokens.end += 1,
            _ => spans.push(Span { tokens: token..token + 1, label }),
        }
        is_open = !place.closes();
    }
    spans
}

/// The IOB2 tags of `length` tokens that hold these spans.
pub fn iob2<'a>(spans: impl IntoIterator<Item = Span<'a>>, length: usize) -> Vec<String> {
    let mut tags = vec![OUTSIDE.to_owned(); length];
    for Span { tokens, label } in spans {
        for token in tokens.clone() {
            tags[token] = format!("{}-{label}", if token == tokens.start { 'B' } else { 'I' });
        }
    }
    tags
}
