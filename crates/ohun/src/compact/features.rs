//! The hashed features of tokens, spellings and letters. Stored models depend on all of this.

use ohun_text::{Form, Marks, Orthography};

use super::sizes::Sizes;
use crate::engine::Item;
use crate::hash::{self, mix, mix_forms};

/// The first features of a token name the word. Two rows make a collision of both unlikely.
#[cfg(feature = "train")]
pub(super) const IDENTITY_FEATURES: usize = 2;
/// The longest prefix or suffix, and the length of inner runs.
const AFFIX: usize = 4;
/// Windows around a letter, as the bare letters before and after it.
const BARE_WINDOWS: [(usize, usize); 10] =
    [(0, 0), (0, 1), (0, 2), (0, 3), (1, 1), (1, 2), (1, 4), (2, 1), (2, 3), (3, 2)];
/// Windows whose left side carries the marks that have been chosen.
const MARKED_WINDOWS: [(usize, usize); 8] =
    [(1, 0), (2, 0), (3, 0), (4, 0), (2, 1), (2, 2), (4, 1), (5, 2)];
/// The windows of a network with a speller, which sees further by itself.
const SHORT_BARE_WINDOWS: [(usize, usize); 6] = [(0, 0), (0, 1), (1, 0), (1, 1), (1, 2), (2, 1)];
const SHORT_MARKED_WINDOWS: [(usize, usize); 3] = [(1, 0), (1, 1), (2, 0)];
/// A stem has at least this many letters.
const MIN_STEM: usize = 3;
/// Stands for the places beyond the ends of a word.
const EDGE: Form = Form(u16::MAX);

/// Keeps the hashes of different kinds of feature apart.
#[derive(Clone, Copy)]
#[repr(u64)]
enum FeatureKind {
    Identity = 100,
    SecondIdentity,
    Shape,
    Prefix,
    Suffix,
    Inner,
    Spelling,
    MarkSet,
    FirstMarks,
    LastMarks,
    MarkPattern,
    BareWindow,
    MarkedWindow,
    Position,
    TypedLetter,
    Stem,
    OpeningMarks,
    ClosingMarks,
}

impl FeatureKind {
    #[inline]
    fn of(self, value: u64) -> u64 {
        mix(self as u64, value)
    }
}

/// Finds the table rows for one orthography and one size of network.
#[derive(Clone, Copy)]
pub(crate) struct Features<'a> {
    pub orthography: &'a Orthography,
    pub sizes: &'a Sizes,
}

impl Features<'_> {
    /// A token: the bare word, its shape, its affixes and inner runs, and the marks that it has.
    pub fn token(self, item: &Item, typed: &[Form], rows: &mut Vec<u32>) {
        let mut push = |hash| rows.push(hash::slot(hash, self.sizes.word_rows) as u32);
        push(FeatureKind::Identity.of(item.key));
        push(FeatureKind::SecondIdentity.of(item.key));
        push(mix(
            mix(FeatureKind::Shape.of(item.kind as u64), item.case as u64),
            typed.len().min(8) as u64,
        ));

        let plain = |form: &Form| self.orthography.plain(*form);
        let mut prefix = FeatureKind::Prefix as u64;
        let mut suffix = FeatureKind::Suffix as u64;
        for (first, last) in typed.iter().zip(typed.iter().rev()).take(AFFIX) {
            prefix = mix_forms(prefix, [plain(first)]);
            suffix = mix_forms(suffix, [plain(last)]);
            push(prefix);
            push(suffix);
        }
        let clitics = self.sizes.clitics;
        let length = typed.len();
        if clitics == 0 {
            for run in typed.windows(AFFIX).take(length.saturating_sub(AFFIX)).skip(1) {
                push(mix_forms(FeatureKind::Inner as u64, run.iter().map(plain)));
            }
        } else {
            for start in 0..=clitics {
                for end in length.saturating_sub(clitics).max(start + MIN_STEM)..=length {
                    push(mix_forms(FeatureKind::Stem as u64, typed[start..end].iter().map(plain)));
                }
            }
        }

        let marks = self.orthography.marks_in(typed);
        if !marks.is_empty() {
            push(mix_forms(FeatureKind::Spelling as u64, typed.iter().copied()));
            push(FeatureKind::MarkSet.of(marks.0.into()));
            self.ends(typed.iter().copied()).into_iter().for_each(push);
        }
    }

    /// The one feature of a token that training masks.
    #[cfg(feature = "train")]
    pub fn mask(self) -> u32 {
        hash::slot(FeatureKind::Shape.of(u64::MAX), self.sizes.word_rows) as u32
    }

    /// A whole spelling of `typed`: itself, its pattern of marks, and the kinds of mark it adds.
    pub fn spelling(
        self,
        spelling: impl DoubleEndedIterator<Item = Form> + Clone,
        typed: &[Form],
        rows: &mut Vec<u32>,
    ) {
        let marks = |form: Form| self.orthography.marks(form);
        let mut added = Marks::NONE;
        let mut mark_pattern = FeatureKind::MarkPattern as u64;
        for (form, &typed) in spelling.clone().zip(typed) {
            added = added | marks(form).without(marks(typed));
            if self.orthography.takes_marks(form) {
                mark_pattern = mix(mark_pattern, marks(form).0.into());
            }
        }
        let had = self.orthography.marks_in(typed);
        let identity = hash::spelling(spelling.clone());
        let [first, last] = self.ends(spelling.clone());
        let hashes = [
            FeatureKind::Identity.of(identity),
            FeatureKind::SecondIdentity.of(identity),
            mix(FeatureKind::MarkSet.of(added.0.into()), had.0.into()),
            mark_pattern,
            first,
            last,
        ];
        let mut push = |hash| rows.push(hash::slot(hash, self.sizes.spelling_rows) as u32);
        hashes.into_iter().for_each(&mut push);

        let mut opening = FeatureKind::OpeningMarks as u64;
        let mut closing = FeatureKind::ClosingMarks as u64;
        let ends = spelling.clone().zip(spelling.rev()).take(self.sizes.clitics);
        for (first, last) in ends {
            opening = mix(opening, marks(first).0.into());
            closing = mix(closing, marks(last).0.into());
            push(opening);
            push(closing);
        }
    }

    /// One of the forms that a letter may take. With a speller, all letters share what is learnt
    /// about their first form, their second, and so on.
    pub fn form(self, form: Form) -> impl Iterator<Item = u32> {
        let place = u32::from(form.0 - self.orthography.plain(form).0);
        let shared = (self.sizes.speller > 0).then(|| self.orthography.form_count() as u32 + place);
        [form.0.into()].into_iter().chain(shared)
    }

    /// A letter as the speller reads it, before any form is chosen.
    pub fn typed_letter(self, at: usize, typed: &[Form], rows: &mut Vec<u32>) {
        let mut push = |hash| rows.push(hash::slot(hash, self.sizes.letter_rows) as u32);
        self.windows(&typed[..at], typed, &SHORT_BARE_WINDOWS, &[], &mut push);
        push(position(at, typed.len()));
        push(FeatureKind::TypedLetter.of(self.orthography.marks(typed[at]).0.into()));
    }

    /// The letter of `typed` that follows `chosen`, the forms of the letters before it.
    pub fn letter(self, chosen: &[Form], typed: &[Form], rows: &mut Vec<u32>) {
        let mut push = |hash| rows.push(hash::slot(hash, self.sizes.letter_rows) as u32);
        if self.sizes.speller == 0 {
            self.windows(chosen, typed, &BARE_WINDOWS, &MARKED_WINDOWS, &mut push);
        } else {
            self.windows(chosen, typed, &[], &SHORT_MARKED_WINDOWS, &mut push);
        }
        let mut mark_pattern = FeatureKind::MarkPattern as u64;
        for &form in chosen.iter().rev().filter(|&&form| self.orthography.takes_marks(form)).take(3)
        {
            mark_pattern = mix(mark_pattern, self.orthography.marks(form).0.into());
            push(mark_pattern);
        }
        push(position(chosen.len(), typed.len()));
        let had = self.orthography.marks_in(typed);
        push(mix_forms(FeatureKind::TypedLetter.of(had.0.into()), [typed[chosen.len()]]));
    }

    /// Windows around the letter of `typed` that follows `chosen`.
    #[inline]
    fn windows(
        self,
        chosen: &[Form],
        typed: &[Form],
        bare_windows: &[(usize, usize)],
        marked_windows: &[(usize, usize)],
        mut push: impl FnMut(u64),
    ) {
        let at = chosen.len();
        let bare = |at: usize| typed.get(at).map_or(EDGE, |&form| self.orthography.plain(form));
        let marked = |at: usize| chosen.get(at).copied().unwrap_or(EDGE);

        // Each window joins a hash of its left side to a hash of the letter and its right side.
        let mut right = [0; 6];
        let mut bare_left = [0; 6];
        let mut marked_left = [0; 6];
        bare_left[0] = FeatureKind::BareWindow as u64;
        marked_left[0] = FeatureKind::MarkedWindow as u64;
        right[0] = hash::spelling([bare(at)]);
        for reach in 1..right.len() {
            right[reach] = mix_forms(right[reach - 1], [bare(at + reach)]);
            bare_left[reach] = mix_forms(bare_left[reach - 1], [bare(at.wrapping_sub(reach))]);
            marked_left[reach] =
                mix_forms(marked_left[reach - 1], [marked(at.wrapping_sub(reach))]);
        }
        bare_windows.iter().for_each(|&(l, r)| push(mix(bare_left[l], right[r])));
        marked_windows.iter().for_each(|&(l, r)| push(mix(marked_left[l], right[r])));
    }

    /// The marks of the first and the last marked letter, each with its distance from that end.
    fn ends(self, spelling: impl Iterator<Item = Form>) -> [u64; 2] {
        let mut first = None;
        let mut last = Marks::NONE;
        let mut since_last = 0;
        for (at, form) in (0..).zip(spelling) {
            let marks = self.orthography.marks(form);
            since_last += 1;
            if !marks.is_empty() {
                first.get_or_insert((marks, at));
                last = marks;
                since_last = 0;
            }
        }
        let (first, before_first) = first.unwrap_or((Marks::NONE, 0));
        [
            mix(FeatureKind::FirstMarks.of(first.0.into()), before_first.min(2)),
            mix(FeatureKind::LastMarks.of(last.0.into()), since_last.min(2)),
        ]
    }
}

/// A letter's distances from the two ends of its word.
fn position(at: usize, length: usize) -> u64 {
    mix(FeatureKind::Position.of(at.min(4) as u64), (length - at).min(6) as u64)
}
