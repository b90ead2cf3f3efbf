//! How large a compact network is, and which of its optional parts it has.

use serde::{Deserialize, Serialize};

/// The sizes of a compact network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Sizes {
    /// The width of a token's embedding.
    pub embedding: usize,
    /// The LSTM's units in each direction.
    pub hidden: usize,
    /// The LSTM's layers.
    pub layers: usize,
    /// The width of the vectors that spellings and letters are scored with.
    pub query: usize,
    /// The rows that the features of tokens are hashed into.
    pub word_rows: usize,
    /// The rows that the features of whole spellings are hashed into.
    pub spelling_rows: usize,
    /// The rows that the features of single letters are hashed into.
    pub letter_rows: usize,
    /// The units in each direction of a second LSTM, which reads the letters of rare words. With
    /// 0 there is none, which is enough where few letters take marks.
    pub speller: usize,
    /// The most letters that clitics and endings add at either end of a word. Above 0, words share
    /// features by their stems, and spellings by the marks at their ends.
    pub clitics: usize,
}

impl Default for Sizes {
    fn default() -> Self {
        Self {
            embedding: 96,
            hidden: 144,
            layers: 2,
            query: 64,
            word_rows: 32_768,
            spelling_rows: 16_384,
            letter_rows: 20_480,
            speller: 0,
            clitics: 0,
        }
    }
}

impl Sizes {
    /// Whether a network can have these sizes.
    pub(crate) fn are_valid(&self) -> bool {
        let is_width = |width: &usize| (2..=2048).contains(width) && width.is_multiple_of(2);
        let rows = [self.word_rows, self.spelling_rows, self.letter_rows];
        [self.embedding, self.hidden, self.query].iter().all(is_width)
            && rows.iter().all(|rows| (1..=1 << 22).contains(rows))
            && (1..=8).contains(&self.layers)
            && (self.speller == 0 || is_width(&self.speller))
            && self.clitics <= 8
    }
}
