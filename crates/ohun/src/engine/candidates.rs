//! The weighted spellings of a passage's tokens.

use std::ops::Range;

use ohun_text::Form;

use super::Passage;
use crate::hash;

/// One spelling of one token.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// The spelling's probability.
    pub weight: f32,
    /// What stands for the spelling in a language model.
    pub(crate) symbol: u64,
    letters: Range<u32>,
}

/// The candidates of each token of a [`Passage`], added token by token.
#[derive(Clone, Debug)]
pub struct Candidates {
    all: Vec<Candidate>,
    letters: Vec<Form>,
    /// Where each token's candidates start. The last entry is for the token being added.
    starts: Vec<u32>,
    /// The tokens that may be foreign, in order, with the probability that they are.
    foreign: Vec<(usize, f32)>,
}

impl Candidates {
    /// No candidates yet, but room for those of `passage`.
    pub fn new(passage: &Passage) -> Self {
        let mut starts = Vec::with_capacity(passage.len() + 1);
        starts.push(0);
        let all = 4 * passage.len();
        let letters = 4 * passage.letters.items().len();
        Self {
            all: Vec::with_capacity(all),
            letters: Vec::with_capacity(letters),
            starts,
            foreign: Vec::new(),
        }
    }

    /// Adds `weight` to a spelling of the current token.
    #[inline]
    pub fn add(&mut self, spelling: impl IntoIterator<Item = Form>, weight: f32) {
        let start = self.letters.len();
        self.letters.extend(spelling);
        let symbol = hash::spelling(self.letters[start..].iter().copied());
        let first = self.starts[self.len()] as usize;
        if let Some(known) = self.all[first..].iter_mut().find(|known| known.symbol == symbol) {
            known.weight += weight;
            self.letters.truncate(start);
        } else {
            let letters = start as u32..self.letters.len() as u32;
            self.all.push(Candidate { weight, symbol, letters });
        }
    }

    /// Adds `weight` to the current token as it was typed.
    #[inline]
    pub fn add_typed(&mut self, passage: &Passage, weight: f32) {
        match passage.letters(self.len()) {
            [] => self.all.push(Candidate {
                weight,
                symbol: passage.symbol(self.len()),
                letters: 0..0,
            }),
            letters => self.add(letters.iter().copied(), weight),
        }
    }

    /// Moves on to the next token.
    #[inline]
    pub fn end_token(&mut self) {
        self.starts.push(self.all.len() as u32);
    }

    /// The candidates of a token. One that was never added has none.
    #[inline]
    pub fn of(&self, token: usize) -> &[Candidate] {
        if token < self.len() { &self.all[self.span(token)] } else { &[] }
    }

    /// Records the probability that a token belongs to another language. Tokens come in order.
    #[inline]
    pub fn set_foreign(&mut self, token: usize, probability: f32) {
        if probability > 1e-3 {
            self.foreign.push((token, probability));
        }
    }

    /// The probability that a token belongs to another language, if the engine can tell.
    #[inline]
    pub fn foreign(&self, token: usize) -> f32 {
        let found = self.foreign.binary_search_by_key(&token, |&(token, _)| token);
        found.map_or(0.0, |at| self.foreign[at].1)
    }

    /// The letters of one of these candidates.
    #[inline]
    pub fn spelling(&self, candidate: &Candidate) -> &[Form] {
        &self.letters[candidate.letters.start as usize..candidate.letters.end as usize]
    }

    #[inline]
    pub(crate) fn of_mut(&mut self, token: usize) -> &mut [Candidate] {
        let span = self.span(token);
        &mut self.all[span]
    }

    /// The number of tokens that are complete.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    fn span(&self, token: usize) -> Range<usize> {
        self.starts[token] as usize..self.starts[token + 1] as usize
    }
}
