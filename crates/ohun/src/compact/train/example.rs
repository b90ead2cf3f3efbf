//! Data augmentation: makes training examples by leaving marks out as writers do.

use fastrand::Rng;
use ohun_text::{Form, Marks, Orthography};

use crate::engine::{Case, Item, Passage};

/// The share of lines that have a foreign clause spliced in.
const SPLICED: f32 = 0.07;
/// The share of lines in which some words keep all their marks.
const PART_MARKED: f32 = 0.14;
/// The share of lines that are typed without capitals.
const LOWER_CASE: f32 = 0.1;

/// The training label of a token.
#[derive(Clone, Copy)]
pub(super) enum Label<'a> {
    /// It has lost marks, or had none to lose, and this is its spelling.
    Spelling(&'a [Form]),
    /// It has kept its marks, and is only evidence for its neighbours. Were it asked about, the
    /// network would learn to trust the bare words among marked ones, and that judgement is made
    /// later, for all engines alike. A word that the text itself left unfinished is the same.
    Finished,
    /// It belongs to another language.
    Foreign,
}

/// What a writer leaves out.
#[derive(Clone, Copy)]
enum TypingStyle {
    Omits(Marks),
    /// The tones are left out, and so is every mark of the letters whose bits are set here: some
    /// keyboards have `ẹ` and `ọ` but no `ṣ`.
    Lacks(u64),
    /// Each mark is left out with this probability.
    Careless(f32),
}

/// A passage as it was typed, and each token's label.
#[derive(Default)]
pub(super) struct Example<'a> {
    pub typed: Passage,
    pub labels: Vec<Label<'a>>,
}

impl<'a> Example<'a> {
    /// `gold` as a plain keyboard types it.
    pub fn bare(orthography: &Orthography, gold: &'a Passage) -> Self {
        let mut example = Self::default();
        for (&item, letters) in gold.items().iter().zip(gold.letters.iter()) {
            example.push(
                item,
                letters.iter().map(|&form| orthography.plain(form)),
                Label::Spelling(letters),
            );
        }
        example
    }

    /// `gold` as some writer might type it, perhaps with a clause from `foreign`.
    pub fn native(
        orthography: &Orthography,
        gold: &'a Passage,
        foreign: &[&Passage],
        rng: &mut Rng,
    ) -> Self {
        let style = match rng.u32(..100) {
            // Where the vowels are marks, writers add a few to settle a doubt, and seldom all.
            turn @ 0..15 if orthography.has_vowel_marks() => {
                if turn < 8 {
                    TypingStyle::Careless(0.5 + 0.5 * rng.f32())
                } else {
                    TypingStyle::Omits(Marks::ALL)
                }
            }
            0..9 => TypingStyle::Omits(orthography.tones()),
            9..13 => TypingStyle::Lacks(rng.u64(..)),
            13..15 => TypingStyle::Omits(Marks::ALL.without(orthography.tones())),
            15..20 => TypingStyle::Careless(0.1 + 0.8 * rng.f32()),
            // Letters of another shape are on some keyboards that have no marks.
            20..60 => TypingStyle::Omits(Marks::ALL.without(orthography.shapes())),
            _ => TypingStyle::Omits(Marks::ALL),
        };
        let part_marked =
            if orthography.has_vowel_marks() { PART_MARKED / 3.0 } else { PART_MARKED };
        let finished = if rng.f32() < part_marked { 0.95 * rng.f32().sqrt() } else { 0.0 };
        let splice = (!foreign.is_empty() && rng.f32() < SPLICED).then(|| match rng.u32(..5) {
            0 => 0,
            1 => gold.len(),
            _ => rng.usize(..=gold.len()),
        });

        let mut example = Self::default();
        for token in 0..=gold.len() {
            if splice == Some(token) {
                example.push_clause(orthography, foreign[rng.usize(..foreign.len())], rng);
            }
            let Some(&item) = gold.items().get(token) else { break };
            let letters = gold.letters(token);
            if rng.f32() < finished {
                example.push(item, letters.iter().copied(), Label::Finished);
            } else {
                let typed = letters.iter().map(|&form| style.type_letter(orthography, form, rng));
                let label = if item.pinned { Label::Finished } else { Label::Spelling(letters) };
                example.push(item, typed, label);
            }
        }
        example.forget_case(rng)
    }

    /// A line of another language, or a part of one.
    pub fn foreign(orthography: &Orthography, line: &Passage, rng: &mut Rng) -> Self {
        let mut example = Self::default();
        if rng.bool() {
            example.push_clause(orthography, line, rng);
        } else {
            example.push_foreign(orthography, line, 0..line.len(), rng);
        }
        example.forget_case(rng)
    }

    fn push_clause(&mut self, orthography: &Orthography, line: &Passage, rng: &mut Rng) {
        let length = rng.usize(2..=12).min(line.len());
        let start = if rng.u32(..3) == 0 { 0 } else { rng.usize(..=line.len() - length) };
        self.push_foreign(orthography, line, start..start + length, rng);
    }

    fn push_foreign(
        &mut self,
        orthography: &Orthography,
        line: &Passage,
        tokens: std::ops::Range<usize>,
        rng: &mut Rng,
    ) {
        // French is typed without its accents too.
        let omitted = if rng.bool() { Marks::ALL } else { Marks::NONE };
        for token in tokens {
            let typed = line.letters(token).iter().map(|&form| orthography.without(form, omitted));
            self.push(line.items()[token], typed, Label::Foreign);
        }
    }

    fn push(&mut self, item: Item, typed: impl Iterator<Item = Form>, label: Label<'a>) {
        self.typed.items.push(item);
        self.typed.letters.push(typed);
        self.labels.push(label);
    }

    fn forget_case(mut self, rng: &mut Rng) -> Self {
        if rng.f32() < LOWER_CASE {
            self.typed.items.iter_mut().for_each(|item| item.case = Case::Lower);
        }
        self
    }
}

impl TypingStyle {
    fn type_letter(self, orthography: &Orthography, form: Form, rng: &mut Rng) -> Form {
        let omitted = match self {
            Self::Omits(marks) => marks,
            Self::Lacks(letters) if letters >> (orthography.plain(form).0 % 64) & 1 == 1 => {
                Marks::ALL
            }
            Self::Lacks(_) => orthography.tones(),
            Self::Careless(rate) => {
                Marks((0..u32::BITS).fold(0, |bits, bit| bits | u32::from(rng.f32() < rate) << bit))
            }
        };
        orthography.without(form, omitted)
    }
}
