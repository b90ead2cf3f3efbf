//! Counts spellings, and makes a lexicon of them.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use ohun_store::Archive;
use ohun_text::{Form, Orthography};

use super::{COUNT_BITS, Lexicon};
use crate::engine::{Passage, bare_key};
use crate::hash;

/// A spelling with a smaller share of its word's occurrences is taken for a typo.
const MIN_SHARE: f32 = 0.002;
/// Against a stored spelling, each use in a house's own text counts this many times.
const HOUSE_WEIGHT: f32 = 3.0;
/// A spelling is against a house's style if it is the model's usual guess in the house's text, and
/// is guessed this many times for each that it is right. Counts alone never outweigh the trigram.
const SHUNNED: f32 = 12.0;

/// The count of each spelling, by its bare word's hash and its letters.
pub(crate) struct SpellingCounts(BTreeMap<(u64, Vec<Form>), f32>);

impl From<BTreeMap<(u64, Vec<Form>), f32>> for SpellingCounts {
    fn from(counts: BTreeMap<(u64, Vec<Form>), f32>) -> Self {
        Self(counts)
    }
}

impl SpellingCounts {
    /// Counts the spellings of passages, each with its weight. A spelling that only `guessed` has,
    /// and only once, is left out.
    pub fn new<'a>(
        marked: impl Iterator<Item = (&'a Passage, f32)>,
        guessed: impl Iterator<Item = (&'a Passage, f32)>,
    ) -> Self {
        let mut tally = HashMap::<(u64, &[Form]), (f32, bool)>::default();
        for ((passage, weight), is_sure) in
            marked.map(|p| (p, true)).chain(guessed.map(|p| (p, false)))
        {
            for token in passage.open_tokens() {
                let word = (passage.items[token].key, passage.letters(token));
                match tally.get_mut(&word) {
                    Some((count, is_kept)) => {
                        *count += weight;
                        *is_kept = true;
                    }
                    None => {
                        tally.insert(word, (weight, is_sure));
                    }
                }
            }
        }
        let sure = tally.into_iter().filter(|&(_, (_, is_sure))| is_sure);
        Self(sure.map(|((key, spelling), (count, _))| ((key, spelling.to_vec()), count)).collect())
    }

    /// Makes these counts, which are of a house's own text, part of a stored lexicon's. `guessed`
    /// counts what the stored model makes of that text when it is bare.
    pub fn add_to(&mut self, orthography: &Orthography, lexicon: &Lexicon, guessed: &Self) {
        let mut totals = HashMap::<u64, f32>::default();
        for (&(key, _), count) in &guessed.0 {
            *totals.entry(key).or_default() += count;
        }
        let is_shunned = |word: &(u64, Vec<Form>)| {
            let [own, guessed] = [&*self, guessed].map(|t| t.0.get(word).copied().unwrap_or(0.0));
            guessed >= SHUNNED * own.max(1.0) && 2.0 * guessed > totals[&word.0]
        };
        let stored = (0..lexicon.len()).map(|entry| {
            let spelling: Vec<_> = lexicon.spelling(entry).collect();
            ((bare_key(orthography, &spelling), spelling), lexicon.count(entry))
        });
        let stored: Vec<_> = stored.filter(|(word, _)| !is_shunned(word)).collect();
        let known: HashSet<u64> = stored.iter().map(|&((key, _), _)| key).collect();
        let rivals = self.0.iter_mut().filter(|((key, _), _)| known.contains(key));
        rivals.for_each(|(_, count)| *count *= HOUSE_WEIGHT);
        for (word, count) in stored {
            *self.0.entry(word).or_default() += count;
        }
    }

    /// The lexicon of the words that count for more than `floor`.
    pub fn lexicon(&self, floor: f32) -> Lexicon {
        let mut tally: Vec<_> =
            self.0.iter().map(|((key, spelling), &count)| (*key, count, spelling)).collect();
        tally.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)).then(a.2.cmp(b.2)));

        let total = |word: &[(u64, f32, _)]| word.iter().map(|entry| entry.1).sum::<f32>();
        let words = tally.chunk_by(|a, b| a.0 == b.0).filter(|word| total(word) > floor);
        let mut slots = vec![0; words.clone().count() * 3 / 2 + 1];
        let mut bounds = vec![0];
        let mut letters = Vec::new();
        let mut counts = Vec::new();
        for word in words {
            let floor = MIN_SHARE * total(word);
            let kept =
                word.partition_point(|entry| entry.1 >= floor).clamp(1, (1 << COUNT_BITS) - 1);
            let free = hash::probe(word[0].0, slots.len()).find(|&slot| slots[slot] == 0);
            slots[free.expect("a third of the slots stay free")] =
                (counts.len() << COUNT_BITS | kept) as u32;
            for (_, count, spelling) in &word[..kept] {
                letters.extend(spelling.iter().map(|form| form.0));
                bounds.push(letters.len() as u32);
                counts.push(*count);
            }
        }
        Lexicon {
            slots: slots.into_iter().collect(),
            bounds: bounds.into_iter().collect(),
            letters: letters.into_iter().collect(),
            counts: counts.into_iter().collect(),
        }
    }
}

impl Lexicon {
    /// The number of spellings.
    pub fn len(&self) -> usize {
        self.counts.len()
    }

    pub fn store(&self, archive: &mut Archive) {
        self.store_as(archive, "lexicon");
    }

    pub fn store_as(&self, archive: &mut Archive, name: &str) {
        archive.put_array(&format!("{name}.slots"), &self.slots);
        archive.put_array(&format!("{name}.bounds"), &self.bounds);
        archive.put_array(&format!("{name}.letters"), &self.letters);
        archive.put_array(&format!("{name}.counts"), &self.counts);
    }
}
