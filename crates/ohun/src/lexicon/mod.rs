//! The spellings that the training text attests for each bare word.

#[cfg(feature = "train")]
mod counts;

use std::ops::Range;

use ohun_store::{Archive, Array, Error};
use ohun_text::{Form, Orthography};

use crate::hash;
#[cfg(feature = "train")]
pub(crate) use counts::SpellingCounts;

/// A slot holds a word's first spelling above this many bits, and its number of spellings in them.
const COUNT_BITS: u32 = 6;

/// A hash table from bare words to their spellings, read in place from the model file.
#[derive(Clone)]
pub(crate) struct Lexicon {
    slots: Array<u32>,
    /// Where each spelling starts in `letters`, and where the last one ends.
    bounds: Array<u32>,
    letters: Array<u16>,
    counts: Array<f32>,
}

impl Lexicon {
    pub fn load(archive: &Archive, orthography: &Orthography) -> Result<Self, Error> {
        Self::load_as(archive, "lexicon", orthography)
    }

    /// Loads the one whose sections start with `name`.
    pub fn load_as(
        archive: &Archive,
        name: &str,
        orthography: &Orthography,
    ) -> Result<Self, Error> {
        let counts: Array<f32> = archive.array(&format!("{name}.counts"), |_| true)?;
        let letters: Array<u16> = archive.array(&format!("{name}.letters"), |letters| {
            usize::from(letters.iter().max().unwrap_or(0)) < orthography.form_count()
        })?;
        let bounds = archive.array(&format!("{name}.bounds"), |bounds: &Array<u32>| {
            let ends_well = || bounds.at(counts.len()) as usize == letters.len();
            bounds.len() == counts.len() + 1 && ends_well() && bounds.iter().is_sorted()
        })?;
        let slots = archive.array(&format!("{name}.slots"), |slots: &Array<u32>| {
            slots.iter().map(|slot| entries(slot).end).max() <= Some(counts.len())
        })?;
        Ok(Self { slots, bounds, letters, counts })
    }

    /// The entries that only add marks to `typed`, commonest first. `key` is the bare word's hash.
    #[inline]
    pub fn completions<'a>(
        &'a self,
        orthography: &'a Orthography,
        key: u64,
        typed: &'a [Form],
    ) -> impl Iterator<Item = usize> + Clone {
        let fits = move |entry: usize, fit: fn(&Orthography, Form, Form) -> bool| {
            let spelling = self.spelling(entry);
            spelling.len() == typed.len()
                && spelling.zip(typed).all(|(form, &typed)| fit(orthography, typed, form))
        };
        let words = hash::probe(key, self.slots.len()).map(|slot| entries(self.slots.at(slot)));
        let mut words = words.take_while(|entries| !entries.is_empty());
        let word = words.find(|word| fits(word.start, |o, a, b| o.plain(a) == o.plain(b)));
        let is_bare = orthography.marks_in(typed).is_empty();
        word.unwrap_or(0..0).filter(move |&entry| is_bare || fits(entry, Orthography::completes))
    }

    #[inline]
    pub fn spelling(
        &self,
        entry: usize,
    ) -> impl ExactSizeIterator<Item = Form> + DoubleEndedIterator + Clone {
        let start = self.bounds.at(entry);
        let end = self.bounds.at(entry + 1);
        self.letters.range(start as usize..end as usize).map(Form)
    }

    /// Whether more than stray words of the training text have tones, judged by a sample.
    pub fn has_tones(&self, orthography: &Orthography) -> bool {
        let sample = (0..self.counts.len()).step_by(self.counts.len() / 512 + 1);
        let is_tone = |form| !(orthography.marks(form) & orthography.tones()).is_empty();
        let toned = sample.clone().filter(|&entry| self.spelling(entry).any(is_tone));
        5 * toned.count() > sample.count()
    }

    /// How often the training text has this spelling, with each source counted by its weight.
    #[inline]
    pub fn count(&self, entry: usize) -> f32 {
        self.counts.at(entry)
    }
}

#[inline]
fn entries(slot: u32) -> Range<usize> {
    let first = (slot >> COUNT_BITS) as usize;
    first..first + (slot % (1 << COUNT_BITS)) as usize
}
