//! Picks a spelling for each word, and writes the result.

use ohun_text::{CharOffset, Form, Marks, Orthography, Position, TokenKind, Window};

use super::restoration::{Alternative, Word};
use super::trust::{trust_the_keyboard, trust_the_writer};
use crate::engine::{Candidates, Passage};

/// A less likely spelling is not offered as an alternative.
const FAINTEST: f32 = 0.01;

/// The ranked spellings of each word of one window.
pub(super) struct Choices<'a> {
    orthography: &'a Orthography,
    pub window: &'a Window,
    passage: Passage,
    /// For each token, the typed spelling first, and then others that only add marks to it.
    candidates: Candidates,
}

impl<'a> Choices<'a> {
    /// Keeps what is admissible of an engine's candidates, less the `withheld` marks.
    pub fn new(
        orthography: &'a Orthography,
        window: &'a Window,
        passage: Passage,
        weighed: &Candidates,
        withheld: Marks,
    ) -> Self {
        let mut candidates = Candidates::new(&passage);
        for token in 0..passage.len() {
            let typed = passage.letters(token);
            candidates.add_typed(&passage, if passage.is_open(token) { 0.0 } else { 1.0 });
            for option in
                weighed.of(token).iter().filter(|o| passage.is_open(token) && o.weight > 1e-4)
            {
                let spelling = weighed.spelling(option);
                let pairs = typed.iter().copied().zip(spelling.iter().copied());
                if spelling.len() != typed.len()
                    || !pairs.clone().all(|(t, f)| orthography.completes(t, f))
                {
                    continue;
                }
                let allowed = |(typed, form): (Form, Form)| {
                    if withheld.is_empty() {
                        return form;
                    }
                    let form =
                        orthography.without(form, withheld.without(orthography.marks(typed)));
                    if orthography.completes(typed, form) { form } else { typed }
                };
                candidates.add(pairs.map(allowed), option.weight);
            }
            candidates.end_token();
        }
        trust_the_keyboard(orthography, &passage, &mut candidates);
        trust_the_writer(orthography, &passage, &mut candidates);
        Self { orthography, window, passage, candidates }
    }

    /// The part of the text that the window answers for, restored.
    pub fn text(&self) -> String {
        let Window { text, tokens, core, own, .. } = self.window;
        let mut out = String::with_capacity(own.len() + own.len() / 2);
        let mut copied = own.start;
        for token in core.clone() {
            let (best, bytes) = (self.best(token), &tokens[token].bytes);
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
            let spelt = |option: usize| {
                let mut output = String::new();
                self.write(token, option, &mut output);
                let weight = self.candidates.of(token)[option].weight.min(1.0);
                Alternative { output, confidence: (weight * 1e4).round() / 1e4 }
            };
            let (options, best) = (self.candidates.of(token), self.best(token));
            let others = (0..options.len()).filter(|&o| o != best && options[o].weight >= FAINTEST);
            let mut alternatives: Vec<_> = others.map(spelt).collect();
            alternatives.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
            let Alternative { output, confidence } = spelt(best);
            let (start, end) = (offset(span.start), offset(span.end));
            Word {
                start,
                end,
                input: self.typed(token).to_owned(),
                output,
                confidence,
                alternatives,
            }
        };
        words.map(report).collect()
    }

    /// The likeliest of a token's candidates. The typed spelling wins a tie.
    fn best(&self, token: usize) -> usize {
        let options = self.candidates.of(token);
        (1..options.len())
            .fold(0, |best, o| if options[o].weight > options[best].weight { o } else { best })
    }

    fn typed(&self, token: usize) -> &str {
        &self.window.text[self.window.tokens[token].bytes.clone()]
    }

    /// Writes one candidate. The typed spelling keeps its bytes.
    fn write(&self, token: usize, option: usize, out: &mut String) {
        if option == 0 {
            out.push_str(self.typed(token));
        } else {
            let spelling = self.candidates.spelling(&self.candidates.of(token)[option]);
            self.orthography.write(spelling, self.typed(token), out);
        }
    }
}
