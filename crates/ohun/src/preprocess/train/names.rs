//! Sorts the words of the training text into common words and names.

use std::collections::BTreeMap;

use foldhash::HashMap;
use ohun_store::Archive;
use ohun_text::{Form, Orthography};

use super::ReadText;
use crate::engine::{Case, Passage, bare_key};
use crate::lexicon::SpellingCounts;
use crate::perfect_hash::PerfectHashMap;
use crate::preprocess::names::{CLASSES, KnownNames, LISTED, WordClass};
use crate::train::Role;

/// A smaller text lacks too many common words for its lack of one to show a name.
const FEWEST_WORDS: usize = 20_000;
/// A word is common if at least this share of its uses inside a sentence are in lower case.
const COMMON_SHARE: f32 = 0.25;
/// A name is foreign if other languages use it this often, and this one never.
const FOREIGN_USES: f32 = 5.0;
/// A common word is also a foreign name if other languages use it this often.
const FREQUENT_FOREIGN_USES: f32 = 30.0;
/// A list's spelling of a name counts for this many uses in marked text.
const LISTED_USES: f32 = 2.5;
/// A name that no list has is kept if it is used this often.
const REPEATED: f32 = 3.0;
/// What a use counts for in text that a model has marked.
const GUESSED_USE: f32 = 0.2;

/// How often a bare word was used inside a sentence.
#[derive(Default)]
struct Uses {
    lower: f32,
    capital: f32,
    /// With a capital, in the text of other languages.
    foreign: f32,
    /// In any place, in marked text or a list of names.
    is_attested: bool,
}

/// The counts of spellings, by their bare word's hash and their letters.
type Spellings = BTreeMap<(u64, Vec<Form>), f32>;

pub(super) fn train(orthography: &Orthography, texts: &[ReadText<'_>], archive: &mut Archive) {
    let mut listed = listed_in(orthography, texts);
    let uses = count_uses(texts);
    let words: usize = passages_of(texts, Role::Train).map(Passage::word_count).sum();
    let has_capitals = uses.values().any(|uses| uses.capital > 0.0);
    if listed.is_empty() && (words < FEWEST_WORDS || !has_capitals) {
        return;
    }

    let classes = uses.iter().filter_map(|(&key, uses)| Some((key, [uses.class()? as u8, 0])));
    PerfectHashMap::store(classes.collect(), archive, CLASSES);
    let in_lists = listed.clone();
    for (name, count) in names_in(texts) {
        let uses = &uses[&name.0];
        // Writers leave many a name bare, which says nothing against the marks that a list gives it.
        let is_kept = match has_word(&in_lists, name.0) {
            true => !orthography.marks_in(&name.1).is_empty(),
            false => uses.capital >= REPEATED,
        };
        if is_kept && !uses.class().is_some_and(WordClass::is_common) {
            *listed.entry(name).or_default() += count;
        }
    }
    SpellingCounts::from(listed).lexicon(0.0).store_as(archive, LISTED);
}

/// Lists the names of `texts` as they spell them, in the place of any that were listed.
pub(super) fn adapt(
    orthography: &Orthography,
    known: &KnownNames,
    texts: &[ReadText<'_>],
    archive: &mut Archive,
) {
    let mut own = names_in(texts);
    own.retain(|(key, _), _| !known.class(*key).is_common());
    own.extend(listed_in(orthography, texts));
    let mut listed = own.clone();
    for entry in 0..known.listed.len() {
        let spelling = Vec::from_iter(known.listed.spelling(entry));
        let key = bare_key(orthography, &spelling);
        if !has_word(&own, key) {
            listed.insert((key, spelling), known.listed.count(entry));
        }
    }
    SpellingCounts::from(listed).lexicon(0.0).store_as(archive, LISTED);
}

fn listed_in(orthography: &Orthography, texts: &[ReadText<'_>]) -> Spellings {
    let mut listed = Spellings::new();
    for passage in passages_of(texts, Role::Names) {
        for token in passage.open_tokens() {
            let letters = passage.letters(token);
            if !orthography.marks_in(letters).is_empty() {
                listed.insert((passage.items()[token].key, letters.to_vec()), LISTED_USES);
            }
        }
    }
    listed
}

fn has_word(spellings: &Spellings, key: u64) -> bool {
    spellings.range((key, Vec::new())..).next().is_some_and(|((first, _), _)| *first == key)
}

fn passages_of<'a>(texts: &'a [ReadText<'_>], role: Role) -> impl Iterator<Item = &'a Passage> {
    texts.iter().filter(move |text| text.source.role == role).flat_map(|text| &text.passages)
}

/// The words of marked text that have a capital inside a sentence.
fn names_in(texts: &[ReadText<'_>]) -> Spellings {
    let mut names = Spellings::new();
    for passage in passages_of(texts, Role::Train) {
        for token in passage.open_tokens().filter(|&token| passage.is_capital_inside(token)) {
            let name = (passage.items()[token].key, passage.letters(token).to_vec());
            *names.entry(name).or_default() += 1.0;
        }
    }
    names
}

fn count_uses(texts: &[ReadText<'_>]) -> HashMap<u64, Uses> {
    let mut all = HashMap::<u64, Uses>::default();
    for ReadText { source, passages } in texts {
        let weight = if source.role == Role::ModelMarked { GUESSED_USE } else { 1.0 };
        for passage in passages {
            for token in passage.open_tokens() {
                let item = &passage.items()[token];
                let uses = all.entry(item.key).or_default();
                uses.is_attested |= matches!(source.role, Role::Train | Role::Names);
                let is_capital = passage.is_capital_inside(token);
                match source.role {
                    Role::Foreign => uses.foreign += f32::from(is_capital),
                    Role::Names => {}
                    _ if is_capital => uses.capital += weight,
                    _ if item.case == Case::Lower && !passage.capitals.contains(&token) => {
                        uses.lower += weight;
                    }
                    _ => {}
                }
            }
        }
    }
    all
}

impl Uses {
    /// There is none for a name, which is what any other word is taken for.
    fn class(&self) -> Option<WordClass> {
        if self.lower >= 1.0 && self.lower >= COMMON_SHARE * (self.lower + self.capital) {
            let is_foreign_too = self.foreign >= FREQUENT_FOREIGN_USES;
            Some(if is_foreign_too { WordClass::CommonOrForeignName } else { WordClass::Common })
        } else {
            (!self.is_attested && self.foreign >= FOREIGN_USES).then_some(WordClass::ForeignName)
        }
    }
}
