//! Picks a spelling for each word, and writes the result.

use ohun_text::{CharOffset, Form, Position, TokenKind, Window};

use super::restoration::{Alternative, Word, rounded};
use super::{FallibleRestorer, WordCounts};
use crate::engine::{Candidates, Case, Passage};

/// A less likely spelling is not offered as an alternative.
pub(super) const FAINTEST: f32 = 0.01;
/// A rewriter's share of the probability of a word's spellings. It gives no probabilities of its
/// own, so it gets just enough to win, and a word on which the engine disagrees shows as doubtful.
const REWRITER_SHARE: f32 = 0.51;

/// The ranked spellings of each word of one window.
pub(super) struct Choices<'a> {
    pub restorer: &'a FallibleRestorer,
    pub window: &'a Window,
    pub passage: Passage,
    /// For each token, the passage's spelling first, and then others that only add marks to it.
    pub candidates: Candidates,
    untouchable: Vec<usize>,
    /// The tokens that the writer has more likely than not finished, in order.
    finished: Vec<usize>,
}

impl<'a> Choices<'a> {
    pub fn new(
        restorer: &'a FallibleRestorer,
        window: &'a Window,
        passage: Passage,
        candidates: Candidates,
        untouchable: Vec<usize>,
        finished: Vec<usize>,
    ) -> Self {
        Self { restorer, window, passage, candidates, untouchable, finished }
    }

    /// The words that the window answers for, and those of them that are of another language.
    pub fn word_counts(&self) -> WordCounts {
        let is_word = |&token: &usize| self.passage.items()[token].kind == TokenKind::Word;
        let is_foreign = |&token: &usize| {
            self.passage.letters(token).is_empty() || self.candidates.foreign(token) >= 0.5
        };
        let words = self.window.core.clone().filter(is_word);
        WordCounts { all: words.clone().count(), foreign: words.filter(is_foreign).count() }
    }

    /// The part of the text that the window answers for, restored.
    pub fn text(&self) -> String {
        let Window { text, tokens, core, own, .. } = self.window;
        let mut out = String::with_capacity(own.len() + own.len() / 2);
        let mut copied = own.start;
        for token in core.clone() {
            let best = self.best(token);
            let bytes = &tokens[token].bytes;
            if best != 0 || self.is_respelt(token) {
                out.push_str(&text[copied..bytes.start]);
                self.write(token, best, &mut out);
                copied = bytes.end;
            }
        }
        out + &text[copied..own.end]
    }

    /// A report on each word that the window answers for, with the offsets that `offset` gives.
    pub fn words(&self, offset: fn(Position) -> CharOffset) -> Vec<Word> {
        let spans = self.window.spans().enumerate();
        let words = spans.filter(|(token, _)| {
            self.window.core.contains(token) && self.passage.items()[*token].kind == TokenKind::Word
        });
        let report = |(token, span): (usize, std::ops::Range<Position>)| {
            let options = self.candidates.of(token);
            let best = self.best(token);
            let spelt = |option: usize| {
                let mut output = String::new();
                self.write(token, option, &mut output);
                Alternative::new(output, options[option].weight)
            };
            let others = (0..options.len()).filter(|&o| o != best && options[o].weight >= FAINTEST);
            let mut alternatives: Vec<_> = others.map(spelt).collect();
            alternatives.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
            let Alternative { output, confidence } = spelt(best);
            let syllables = || self.restorer.orthography().split_syllables(&output);
            Word {
                start: offset(span.start),
                end: offset(span.end),
                input: self.window.token(token).to_owned(),
                syllables: self.restorer.options.syllables.then(syllables),
                output,
                confidence,
                alternatives,
            }
        };
        words.map(report).collect()
    }

    /// The likeliest of a token's candidates, if it is likely enough. The typed spelling wins a tie.
    pub fn best(&self, token: usize) -> usize {
        let options = self.candidates.of(token);
        let best = (1..options.len())
            .fold(0, |best, o| if options[o].weight > options[best].weight { o } else { best });
        if rounded(options[best].weight) < self.restorer.options.min_confidence { 0 } else { best }
    }

    /// A token's spellings with their probabilities, the passage's own first.
    pub fn spellings(&self, token: usize) -> impl Iterator<Item = (&[Form], f32)> {
        let options = self.candidates.of(token).iter();
        options.map(|option| (self.candidates.spelling(option), option.weight))
    }

    /// Whether the house lexicon says that a token is never to be touched.
    pub fn is_untouchable(&self, token: usize) -> bool {
        self.untouchable.contains(&token)
    }

    /// For each token, whether the window answers for it and it is a word that may lack marks. Where
    /// most words are foreign or finished, only those that the engine would mark are.
    pub fn undecided(&self) -> Vec<bool> {
        let is_settled = |&token: &usize| {
            self.candidates.foreign(token) >= 0.5 || self.finished.binary_search(&token).is_ok()
        };
        let open = || self.passage.open_tokens();
        let is_mostly_settled = 2 * open().filter(is_settled).count() > open().count();
        let mut undecided = vec![false; self.passage.len()];
        for token in open().filter(|token| self.window.core.contains(token) && !is_settled(token)) {
            undecided[token] = !is_mostly_settled || self.best(token) != 0;
        }
        undecided
    }

    /// Puts first the spelling that a rewriter gives for each token, where it gives one.
    pub fn prefer(&mut self, spellings: Vec<Option<Vec<Form>>>) {
        let mut candidates = Candidates::new(&self.passage);
        for (token, preferred) in spellings.into_iter().enumerate() {
            let share = if preferred.is_some() { 1.0 - REWRITER_SHARE } else { 1.0 };
            for (spelling, weight) in self.spellings(token) {
                candidates.add(spelling.iter().copied(), share * weight);
            }
            if let Some(mut spelling) = preferred {
                self.restorer.style(self.window, token, self.passage.letters(token), &mut spelling);
                candidates.add(spelling, REWRITER_SHARE);
            }
            candidates.end_token();
            candidates.set_foreign(token, self.candidates.foreign(token));
        }
        self.candidates = candidates;
    }

    /// Writes one candidate. The typed spelling keeps its bytes, unless it is to be respelt.
    pub fn write(&self, token: usize, option: usize, out: &mut String) {
        if self.is_respelt(token) {
            return self.write_standard(token, option, out);
        }
        let word = self.window.token(token);
        if option == 0 {
            return out.push_str(word);
        }
        let spelling = self.candidates.spelling(&self.candidates.of(token)[option]);
        self.restorer.orthography().write_as_typed(spelling, word, out);
    }

    /// Writes one candidate in the standard letters.
    pub fn write_standard(&self, token: usize, option: usize, out: &mut String) {
        let spelling = self.candidates.spelling(&self.candidates.of(token)[option]);
        self.restorer.orthography().write_respelt(spelling, self.window.token(token), out);
    }

    /// Whether a token is a word of the language that was typed in other letters than its own.
    pub fn is_loosely_typed(&self, token: usize) -> bool {
        let letters = self.passage.letters(token);
        let mut strict = Vec::new();
        let is_standard = self.restorer.orthography().spell(self.window.token(token), &mut strict)
            && strict == letters;
        !letters.is_empty() && !is_standard && self.candidates.foreign(token) < 0.5
    }

    /// A name in plain letters that gains no mark may well be foreign, as `Washington` is.
    fn is_respelt(&self, token: usize) -> bool {
        if !self.restorer.options.respell || !self.is_loosely_typed(token) {
            return false;
        }
        let word = self.window.token(token);
        let is_plain_name = word.is_ascii() && self.passage.items()[token].case != Case::Lower;
        self.best(token) != 0 || self.passage.is_open(token) && !is_plain_name
    }
}
