//! Picks a spelling for each word, and writes the result.

use ohun_text::{CharOffset, Form, Position, TokenKind, Window};

use super::FallibleRestorer;
use super::house::Ruling;
use super::restoration::{Alternative, Word, rounded};
use super::trust::{trust_the_keyboard, trust_the_writer};
use crate::engine::{Candidates, Passage};

/// A less likely spelling is not offered as an alternative.
pub(super) const FAINTEST: f32 = 0.01;
/// A rewriter's share of the probability of a word's spellings. It gives no probabilities of its
/// own, so it gets just enough to win, and a word on which the engine disagrees shows as doubtful.
const REWRITER_SHARE: f32 = 0.51;

/// A window that has been put to the engine.
pub(super) struct Question<'a> {
    restorer: &'a FallibleRestorer,
    window: &'a Window,
    /// The tokens that the house lexicon has settled, each with its letters as they were typed.
    settled: Vec<(usize, Ruling<'a>, Vec<Form>)>,
}

impl<'a> Question<'a> {
    /// Also gives what the engine is to see: the house spellings are written in and pinned, so
    /// that their neighbours are chosen to fit them.
    pub fn new(
        restorer: &'a FallibleRestorer,
        window: &'a Window,
        mut passage: Passage,
    ) -> (Self, Passage) {
        let orthography = restorer.orthography();
        let is_capital = |token| window.token(token).starts_with(char::is_uppercase);
        let mut settled = Vec::new();
        for (token, ruling) in restorer.lexicon.settle(orthography, &passage, is_capital) {
            let letters = &mut passage.letters[token];
            settled.push((token, ruling, letters.to_vec()));
            match ruling {
                Ruling::Spelling(spelling) => letters.copy_from_slice(spelling),
                Ruling::Stem(stem) if stem.letters.len() == letters.len() => {
                    stem.write_into(orthography, letters);
                }
                // With letters around a stem, the engine must first say whether they are clitics.
                Ruling::Stem(_) | Ruling::Untouchable => {}
            }
            passage.items[token].pinned = !matches!(ruling, Ruling::Stem(_));
        }
        (Self { restorer, window, settled }, passage)
    }

    /// Keeps what is admissible of the engine's candidates, as the options would have it written.
    pub fn answer(self, mut passage: Passage, weighed: &Candidates) -> Choices<'a> {
        let Self { restorer, window, .. } = self;
        let orthography = restorer.orthography();
        let spellings_of = |token| {
            let likely = weighed.of(token).iter().filter(|option| option.weight > 1e-4);
            likely.map(|option| (weighed.spelling(option), option.weight))
        };
        let mut untouchable = Vec::new();
        let mut house = Vec::new();
        for &(token, ruling, ref typed) in &self.settled {
            passage.letters[token].copy_from_slice(typed);
            let spellings = match ruling {
                Ruling::Spelling(spelling) => vec![(spelling.to_vec(), 1.0)],
                Ruling::Stem(stem) => stem.inflect(orthography, typed, spellings_of(token)),
                Ruling::Untouchable => {
                    untouchable.push(token);
                    continue;
                }
            };
            if !spellings.is_empty() {
                passage.items[token].pinned = true;
                house.push((token, spellings));
            }
        }

        let mut house = house.iter().peekable();
        let mut candidates = Candidates::new(&passage);
        let mut styled = Vec::new();
        for token in 0..passage.len() {
            let typed = passage.letters(token);
            let house = house.next_if(|(settled, _)| *settled == token);
            let is_fixed = !passage.is_open(token) && house.is_none();
            candidates.add_typed(&passage, f32::from(is_fixed));
            let mut add = |spelling: &[Form], weight| {
                if orthography.completes_word(typed, spelling) {
                    spelling.clone_into(&mut styled);
                    restorer.style(window, token, typed, &mut styled);
                    candidates.add(styled.iter().copied(), weight);
                }
            };
            if let Some((_, spellings)) = house {
                spellings.iter().for_each(|(spelling, weight)| add(spelling, *weight));
            } else if !is_fixed {
                spellings_of(token).for_each(|(spelling, weight)| add(spelling, weight));
            }
            candidates.end_token();
            candidates.set_foreign(token, weighed.foreign(token));
        }
        trust_the_keyboard(orthography, &passage, &mut candidates);
        let finished = trust_the_writer(orthography, &passage, &mut candidates);
        Choices { restorer, window, passage, candidates, untouchable, finished }
    }
}

/// The ranked spellings of each word of one window.
pub(super) struct Choices<'a> {
    restorer: &'a FallibleRestorer,
    pub window: &'a Window,
    pub passage: Passage,
    /// For each token, the passage's spelling first, and then others that only add marks to it.
    pub candidates: Candidates,
    untouchable: Vec<usize>,
    /// The tokens that the writer has more likely than not finished, in order.
    finished: Vec<usize>,
}

impl Choices<'_> {
    /// The part of the text that the window answers for, restored.
    pub fn text(&self) -> String {
        let Window { text, tokens, core, own, .. } = self.window;
        let mut out = String::with_capacity(own.len() + own.len() / 2);
        let mut copied = own.start;
        for token in core.clone() {
            let best = self.best(token);
            let bytes = &tokens[token].bytes;
            if best != 0 {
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

    /// Writes one candidate. The typed spelling keeps its bytes.
    pub fn write(&self, token: usize, option: usize, out: &mut String) {
        if option == 0 {
            out.push_str(self.window.token(token));
        } else {
            let spelling = self.candidates.spelling(&self.candidates.of(token)[option]);
            self.restorer.orthography().write(spelling, self.window.token(token), out);
        }
    }
}
