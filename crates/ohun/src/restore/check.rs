//! Finds the marks of a marked text that are missing, impossible or probably wrong.
//!
//! Each window is read twice. As it is typed, it shows what restoring would add. With its marks
//! hidden, it shows what the engine expects each word to be, which Bayes' rule then weighs against
//! the writer's own spelling.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use ohun_text::{Form, Marks, Strip, TokenKind, Window, non_words};
use rayon::prelude::*;
use serde::Serialize;

use super::choose::{Choices, FAINTEST};
use super::names::NameUses;
use super::pins::Pins;
use super::trust::right_if_unknown;
use super::{Alternative, FallibleRestorer};
use crate::batch::{batches, blocks};
use crate::engine::{Case, Item, Passage};
use crate::error::Error;

/// The odds that a writer puts one particular wrong spelling for the right one. They are about the
/// lowest that find three quarters of the errors put into Yorùbá dev text.
const SLIP: f32 = 0.035;
/// What a house spelling, or a name's usual one, is worth against marks that were typed: a finding,
/// and never a fix.
const HOUSE_DOUBT: f32 = 0.5;
/// A name is its owner's to spell, so the model's view of one counts for less.
const NAME_DOUBT: f32 = 0.8;
/// A writer who has marked a word may have meant to leave the rest bare, and many leave names
/// bare. With this, a fix at 0.9 changes under 0.7% of the words of finished Yorùbá dev text.
const MARKED_DOUBT: f32 = 0.95;

/// What is amiss with a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Fault {
    /// It lacks marks.
    Missing,
    /// It has a mark where the orthography has none.
    Impossible,
    /// Its marks are probably not those that it should have.
    Wrong,
    /// It is a name that its line or its document mostly spells in another way.
    Variant,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Missing => "missing",
            Self::Impossible => "impossible",
            Self::Wrong => "wrong",
            Self::Variant => "variant",
        })
    }
}

/// A word whose marks are in doubt.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The word's bytes in the text.
    #[serde(skip)]
    pub bytes: Range<usize>,
    /// The word as it is.
    pub word: String,
    /// What is amiss.
    pub kind: Fault,
    /// Other spellings, likeliest first.
    pub suggestions: Vec<Alternative>,
}

impl Finding {
    /// The first suggestion, if it has this probability.
    pub fn fix(&self, min_confidence: f32) -> Option<&str> {
        let first = self.suggestions.first().filter(|first| first.confidence >= min_confidence);
        first.map(|first| first.output.as_str())
    }
}

impl FallibleRestorer {
    /// See [`Restorer::check`](crate::Restorer::check). A restorer with a rewriter refuses.
    pub fn try_check(&self, text: &str) -> Result<Vec<Finding>, Error> {
        if self.guard.is_some() {
            return Err(Error::CannotCheck);
        }
        // The gaps that restoring lets pass in finished text are what a check is for.
        let strict = self.with_each(|restorer| Self { slip: None, ..restorer });
        let no_pins = Pins::default();
        let check = |batch: &[Window]| -> Vec<_> {
            let typed = strict.choose_by_language(batch.iter().map(|window| (window, &no_pins)));
            let is_same_language =
                |a: &Choices<'_>, b: &Choices<'_>| std::ptr::eq(a.restorer, b.restorer);
            typed.chunk_by(is_same_language).flat_map(|run| run[0].restorer.findings(run)).collect()
        };

        let mut findings = Vec::new();
        let mut answered = 0;
        for (_, windows) in blocks(&[text]) {
            let found: Vec<_> =
                batches(&windows, |w| w.tokens.len()).flat_map_iter(check).collect();
            for (window, found) in windows.iter().zip(found) {
                let origin = answered - window.own.start;
                findings.extend(found.into_iter().map(|finding| Finding {
                    bytes: origin + finding.bytes.start..origin + finding.bytes.end,
                    ..finding
                }));
                answered += window.own.len();
            }
        }
        Ok(findings)
    }

    /// The findings of each of some windows, given how they are restored as they are typed.
    fn findings(&self, typed: &[Choices<'_>]) -> Vec<Vec<Finding>> {
        let orthography = self.orthography();
        let judges_tones = !self.options.dots_only && self.knows_tones;
        let shown =
            orthography.shapes() | if judges_tones { Marks::NONE } else { orthography.tones() };
        // A name is judged on its own here, and against its other uses afterwards.
        let alone = Self { document_names: Some(Arc::default()), ..self.clone() };
        let hidden =
            alone.choose(typed.iter().map(|typed| (typed.window, self.hide(typed, shown))));
        let readings = typed.iter().zip(&hidden);
        readings
            .map(|(typed, hidden)| Readings { restorer: self, typed, hidden }.findings())
            .collect()
    }

    /// The passage with only the `shown` marks. Words whose marks are impossible gain letters.
    fn hide(&self, Choices { window, passage, .. }: &Choices<'_>, shown: Marks) -> Passage {
        let orthography = self.orthography();
        let mut hidden = passage.emptied();
        for (token, &item) in passage.items().iter().enumerate() {
            let hide = |&form: &Form| orthography.without(form, Marks::ALL.without(shown));
            let mut letters: Vec<_> = passage.letters(token).iter().map(hide).collect();
            let word = window.token(token);
            if item.kind == TokenKind::Word && !word.is_ascii() && letters.is_empty() {
                orthography.spell(&orthography.strip(word, Strip::Marks), &mut letters);
            }
            hidden.push(orthography, Item { pinned: false, ..item }, &letters);
        }
        hidden
    }
}

/// Spellings with their probabilities.
type Spellings<'a> = Vec<(&'a [Form], f32)>;

/// One window, as it is typed and with its marks hidden.
struct Readings<'a> {
    restorer: &'a FallibleRestorer,
    typed: &'a Choices<'a>,
    hidden: &'a Choices<'a>,
}

impl Readings<'_> {
    fn findings(&self) -> Vec<Finding> {
        let window = self.typed.window;
        let uses = self.restorer.name_uses(&self.typed.passage);
        let finding = |token: usize| {
            let (kind, mut spellings) = self.variant(&uses, token).or_else(|| self.judge(token))?;
            if kind == Fault::Missing && (self.is_marked(token) || self.is_bare_name(token)) {
                spellings.iter_mut().for_each(|(_, weight)| *weight *= MARKED_DOUBT);
            }
            spellings.sort_by(|a, b| b.1.total_cmp(&a.1));
            let suggest = |(spelling, weight): (&[Form], f32)| {
                let mut output = String::new();
                self.restorer.orthography().write_as_typed(
                    spelling,
                    window.token(token),
                    &mut output,
                );
                Alternative::new(output, weight)
            };
            let likely = spellings.into_iter().filter(|&(_, weight)| weight >= FAINTEST);
            Some(Finding {
                bytes: window.tokens[token].bytes.clone(),
                word: window.token(token).to_owned(),
                kind,
                suggestions: likely.map(suggest).collect(),
            })
        };
        let non_words = non_words(self.restorer.orthography(), &window.text, &window.tokens);
        let words = window.core.clone().filter(|token| non_words.binary_search(token).is_err());
        words.filter_map(finding).collect()
    }

    /// The usual spelling of a name, if this use has other marks.
    fn variant<'a>(&self, uses: &'a NameUses, token: usize) -> Option<(Fault, Spellings<'a>)> {
        let passage = &self.typed.passage;
        let usual = uses.typed(passage.items()[token].key)?;
        let is_variant =
            passage.is_open(token) && self.is_marked(token) && usual != passage.letters(token);
        is_variant.then(|| (Fault::Variant, vec![(usual, HOUSE_DOUBT)]))
    }

    fn is_bare_name(&self, token: usize) -> bool {
        self.typed.passage.is_open(token) && self.typed.passage.is_capital_inside(token)
    }

    fn is_marked(&self, token: usize) -> bool {
        let has_marks = |&form: &Form| self.restorer.orthography().marks(form) != Marks::NONE;
        self.typed.passage.letters(token).iter().any(has_marks)
    }

    /// What is amiss with a token, and the probabilities of its other spellings.
    fn judge(&self, token: usize) -> Option<(Fault, Spellings<'_>)> {
        let orthography = self.restorer.orthography();
        let typed = self.typed.passage.letters(token);
        let is_house = !self.hidden.passage.is_open(token);
        let foreign = self.hidden.candidates.foreign(token);
        let would_gain = self.typed.best(token) != 0;
        let missing =
            || would_gain.then(|| (Fault::Missing, self.typed.spellings(token).skip(1).collect()));
        if self.hidden.passage.letters(token).is_empty() || self.hidden.is_untouchable(token) {
            return None;
        }
        let mut expected: Vec<_> = self.hidden.spellings(token).collect();
        if typed.is_empty() {
            return (foreign < 0.5).then_some((Fault::Impossible, expected));
        }

        // A foreign word is right with whatever marks it has.
        let total = expected.iter().map(|(_, weight)| weight).sum::<f32>();
        expected[0].1 = (expected[0].1 - foreign).max(0.0);
        let agrees = |&mut (spelling, _): &mut (&[Form], f32)| {
            spelling == typed || would_gain && orthography.completes_word(typed, spelling)
        };
        let agreed: f32 = expected.extract_if(.., agrees).map(|(_, weight)| weight).sum();
        let right = agreed + foreign + right_if_unknown(total);
        let wrong = SLIP * expected.iter().map(|(_, weight)| weight).sum::<f32>();
        if right >= wrong {
            return missing();
        }
        let scale = match self.typed.passage.items()[token].case {
            _ if is_house => HOUSE_DOUBT,
            Case::Lower => SLIP / (right + wrong),
            Case::Capital | Case::Upper => NAME_DOUBT * SLIP / (right + wrong),
        };
        expected.iter_mut().for_each(|(_, weight)| *weight *= scale);
        let (best, _) = expected.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let only_adds = orthography.completes_word(typed, best);
        Some((if only_adds { Fault::Missing } else { Fault::Wrong }, expected))
    }
}
