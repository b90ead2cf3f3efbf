//! Spells a name in one way, whatever its sentence.
//!
//! A name is put to the engine alone, or found in the model's list. Within a line or a document, a
//! spelling that the writer has typed carries to the name's bare uses.

use foldhash::HashMap;
use ohun_text::{Form, Orthography};

use crate::engine::{Candidates, Case, Item, Passage};
use crate::preprocess::{KnownNames, WordClass};

/// The probability that a listed name is spelt as the list has it.
const LISTED_TRUST: f32 = 0.9;
/// The probability that a name which only other languages' text has is to stay bare.
const FOREIGN_NAME: f32 = 0.6;
/// The same for one that is also a common word, in a line of names. It makes the word doubtful.
const MAYBE_FOREIGN_NAME: f32 = 0.35;

/// Spellings with their probabilities.
pub(super) type Spellings = Vec<(Vec<Form>, f32)>;

/// How a line or a document uses the words that it has with a capital, by their bare hashes.
#[derive(Debug, Default)]
pub(super) struct NameUses(HashMap<u64, Uses>);

#[derive(Debug, Default)]
struct Uses {
    capitals: usize,
    is_inside: bool,
    is_lower: bool,
    /// The spellings that were typed with marks, in order of appearance, with their counts.
    marked: Vec<(Vec<Form>, usize)>,
}

impl NameUses {
    /// Those of one line.
    pub fn of(orthography: &Orthography, known: Option<&KnownNames>, passage: &Passage) -> Self {
        let key = |&token: &usize| passage.items()[token].key;
        let capitals = &passage.capitals;
        let is_repeated =
            |(nth, token)| capitals[..nth].iter().any(|other| key(other) == key(token));
        let mut uses = Self::default();
        if capitals.iter().enumerate().any(is_repeated) {
            uses.add(orthography, known, passage, 0..passage.len());
        }
        uses
    }

    pub fn add(
        &mut self,
        orthography: &Orthography,
        known: Option<&KnownNames>,
        passage: &Passage,
        tokens: std::ops::Range<usize>,
    ) {
        for token in tokens.filter(|&token| !passage.letters(token).is_empty()) {
            let key = passage.items()[token].key;
            let letters = passage.letters(token);
            let uses = self.0.entry(key).or_default();
            if passage.capitals.binary_search(&token).is_err() {
                uses.is_lower = true;
                continue;
            }
            uses.capitals += 1;
            uses.is_inside |= passage.is_capital_inside(token)
                || known.is_some_and(|known| !known.class(key).is_common());
            match uses.marked.iter_mut().find(|(spelling, _)| spelling == letters) {
                Some((_, count)) => *count += 1,
                None if orthography.marks_in(letters).is_empty() => {}
                None => uses.marked.push((letters.to_vec(), 1)),
            }
        }
    }

    /// Whether a word is used more than once, and only as a name.
    pub fn is_name(&self, key: u64) -> bool {
        self.0.get(&key).is_some_and(|uses| uses.capitals > 1 && uses.is_inside && !uses.is_lower)
    }

    /// The marked spelling of a name that was typed most often, or else first.
    pub fn typed(&self, key: u64) -> Option<&[Form]> {
        let uses = self.0.get(&key).filter(|_| self.is_name(key))?;
        let commonest = uses.marked.iter().rev().max_by_key(|(_, count)| count);
        commonest.map(|(spelling, _)| &spelling[..])
    }
}

/// Where the spellings of a name come from.
pub(super) enum NameSource {
    Listed(Spellings),
    /// The engine's answer for this passage, which holds only the name, and the probability that it
    /// is to stay as it is typed all the same.
    Alone(Passage, f32),
}

/// The open words of `passage` that are names, in order.
pub(super) fn find_names(
    orthography: &Orthography,
    known: Option<&KnownNames>,
    uses: &NameUses,
    passage: &Passage,
) -> Vec<(usize, NameSource)> {
    let key = |token: usize| passage.items()[token].key;
    let class = |token| known.map_or(WordClass::Common, |known| known.class(key(token)));
    let listed = |token, typed: &[Form]| {
        known.map(|known| known.spellings(orthography, key(token), typed)).unwrap_or_default()
    };
    let may_be_name = |&token: &usize| {
        class(token) != WordClass::Common || !listed(token, passage.letters(token)).is_empty()
    };
    let is_list_of_names =
        passage.capitals.len() == passage.word_count() && passage.capitals.iter().all(may_be_name);

    let mut names = Vec::new();
    for &token in passage.capitals.iter().filter(|&&token| passage.is_open(token)) {
        let is_common = class(token).is_common();
        if is_common && !is_list_of_names && !uses.is_name(key(token)) {
            continue;
        }
        let typed = passage.letters(token);
        let carried = uses.typed(key(token)).filter(|_| orthography.marks_in(typed).is_empty());
        let typed = carried.unwrap_or(typed);
        let mut spellings = listed(token, typed);
        if !spellings.is_empty() && (!is_common || is_list_of_names) {
            spellings.iter_mut().for_each(|(_, share)| *share *= LISTED_TRUST);
            names.push((token, NameSource::Listed(spellings)));
            continue;
        }
        let item = passage.items()[token];
        let case = if item.case == Case::Upper { Case::Upper } else { Case::Capital };
        let mut alone = Passage::default();
        alone.push(orthography, Item { case, ..item }, typed);
        let stays = match class(token) {
            WordClass::ForeignName => FOREIGN_NAME,
            WordClass::CommonOrForeignName if is_list_of_names => MAYBE_FOREIGN_NAME,
            _ => 0.0,
        };
        names.push((token, NameSource::Alone(alone, stays)));
    }
    names
}

/// Whether the words on both sides of a name are foreign, so that it is too.
pub(super) fn is_among_foreign(passage: &Passage, weighed: &Candidates, token: usize) -> bool {
    let is_plain_word =
        |other: &usize| passage.is_open(*other) && passage.capitals.binary_search(other).is_err();
    let before = (0..token).rev().find(is_plain_word);
    let after = (token + 1..passage.len()).find(is_plain_word);
    let is_foreign = |other: usize| weighed.foreign(other) > 0.5;
    is_foreign(token)
        && before.or(after).is_some()
        && before.into_iter().chain(after).all(is_foreign)
}
