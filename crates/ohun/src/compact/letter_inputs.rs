//! The input of the network's letter head.

use ohun_neural::Jagged;
use ohun_text::Form;

use super::features::Features;

/// Words that are spelt out, letter by letter.
#[derive(Default)]
pub(super) struct LetterInputs {
    /// The token that each word is.
    pub tokens: Vec<u32>,
    /// For a network with a speller: each word's length, and each letter's word and features.
    pub lengths: Vec<usize>,
    pub words: Vec<u32>,
    pub letters: Jagged<u32>,
}

/// Where a word is in the result of the network's `letter_contexts`.
#[derive(Clone, Copy)]
pub(super) enum ContextRows {
    Word(u32),
    /// The row of its first letter, which the others follow.
    Letters(u32),
}

impl ContextRows {
    pub fn of_letter(self, at: usize) -> u32 {
        match self {
            Self::Word(row) => row,
            Self::Letters(first) => first + at as u32,
        }
    }
}

impl LetterInputs {
    pub fn add(&mut self, features: Features<'_>, token: u32, typed: &[Form]) -> ContextRows {
        let word = self.tokens.len() as u32;
        let first = self.words.len() as u32;
        self.tokens.push(token);
        if features.sizes.speller == 0 {
            return ContextRows::Word(word);
        }
        self.lengths.push(typed.len());
        for at in 0..typed.len() {
            self.words.push(word);
            self.letters.push_with(|rows| features.typed_letter(at, typed, rows));
        }
        ContextRows::Letters(first)
    }
}
