//! Finds the lines that one text shares with another, so that test text stays out of training.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::quality::FixedState;
use unicode_normalization::UnicodeNormalization;

use crate::tokens::{TokenKind, is_mark, is_word_part, sentences, tokenize};

/// A shared run of this many words is the same passage, however it was cut into lines.
const RUN: usize = 10;
/// A shared sentence with fewer words than this may be a stock phrase.
const SHORTEST_SENTENCE: usize = 4;

/// The letters and digits of `text` in lower case, without marks, punctuation or spaces. It is for
/// telling whether two texts are the same, in any language.
pub fn letters_only(text: &str) -> String {
    if text.is_ascii() {
        return text
            .chars()
            .filter(char::is_ascii_alphanumeric)
            .map(|c| c.to_ascii_lowercase())
            .collect();
    }
    text.nfd().filter(|&c| is_word_part(c) && !is_mark(c)).flat_map(char::to_lowercase).collect()
}

/// The passages of a text, compared without marks, case or punctuation.
#[derive(Debug)]
pub struct Overlap(HashSet<u64>);

impl Overlap {
    /// Remembers the passages of `lines`.
    pub fn new(lines: impl Iterator<Item: AsRef<str>>) -> Self {
        Self(lines.flat_map(|line| passages(line.as_ref())).collect())
    }

    /// Whether `line` shares a sentence of four words or more, or any run of ten words.
    pub fn touches(&self, line: &str) -> bool {
        passages(line).iter().any(|passage| self.0.contains(passage))
    }
}

fn passages(line: &str) -> Vec<u64> {
    let words = |text: &str| -> Vec<u64> {
        let words = tokenize(text).into_iter().filter(|token| token.kind == TokenKind::Word);
        words.map(|word| FixedState::default().hash_one(letters_only(&text[word.bytes]))).collect()
    };
    let all = words(line);
    let sentences: Vec<_> = sentences(line).map(|sentence| words(&line[sentence])).collect();
    let wholes = sentences.iter().chain([&all]).filter(|words| words.len() >= SHORTEST_SENTENCE);
    let passages = wholes.map(Vec::as_slice).chain(all.windows(RUN));
    passages.map(|passage| FixedState::default().hash_one(passage)).collect()
}
