//! Finds the lines that one text shares with another, so that test text stays out of training.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use crate::orthography::{Orthography, Strip};
use crate::tokens::{TokenKind, sentences, tokenize};

/// A shared run of this many words is the same passage, however it was cut into lines.
const RUN: usize = 10;
/// A shared sentence with fewer words than this may be a stock phrase.
const SHORTEST_SENTENCE: usize = 4;

/// The passages of a text, compared without marks, case or punctuation.
#[derive(Debug)]
pub struct Overlap<'a> {
    orthography: &'a Orthography,
    passages: HashSet<u64>,
}

impl<'a> Overlap<'a> {
    /// Remembers the passages of `lines`.
    pub fn new(orthography: &'a Orthography, lines: impl Iterator<Item: AsRef<str>>) -> Self {
        let passages = lines.flat_map(|line| passages(orthography, line.as_ref())).collect();
        Self { orthography, passages }
    }

    /// Whether `line` shares a sentence of four words or more, or any run of ten words.
    pub fn touches(&self, line: &str) -> bool {
        passages(self.orthography, line).iter().any(|passage| self.passages.contains(passage))
    }
}

fn passages(orthography: &Orthography, line: &str) -> Vec<u64> {
    let bare = orthography.strip(line, Strip::Plain);
    let words = |text: &str| -> Vec<u64> {
        let words = tokenize(text).into_iter().filter(|token| token.kind == TokenKind::Word);
        words.map(|word| FixedState::default().hash_one(text[word.bytes].to_lowercase())).collect()
    };
    let all = words(&bare);
    let sentences: Vec<_> = sentences(&bare).map(|sentence| words(&bare[sentence])).collect();
    let wholes = sentences.iter().chain([&all]).filter(|words| words.len() >= SHORTEST_SENTENCE);
    let passages = wholes.map(Vec::as_slice).chain(all.windows(RUN));
    passages.map(|passage| FixedState::default().hash_one(passage)).collect()
}
