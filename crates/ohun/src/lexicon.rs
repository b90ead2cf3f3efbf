//! The spellings that the training text attests for each bare word.

use std::ops::Range;

use ohun_store::{Archive, Array, Error};
use ohun_text::{Form, Orthography};

use crate::hash;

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
        let counts: Array<f32> = archive.array("lexicon.counts", |_| true)?;
        let letters: Array<u16> = archive.array("lexicon.letters", |letters| {
            usize::from(letters.iter().max().unwrap_or(0)) < orthography.form_count()
        })?;
        let bounds = archive.array("lexicon.bounds", |bounds: &Array<u32>| {
            let ends_well = || bounds.at(counts.len()) as usize == letters.len();
            bounds.len() == counts.len() + 1 && ends_well() && bounds.iter().is_sorted()
        })?;
        let slots = archive.array("lexicon.slots", |slots: &Array<u32>| {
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
    pub fn spelling(&self, entry: usize) -> impl ExactSizeIterator<Item = Form> + Clone {
        let (start, end) = (self.bounds.at(entry), self.bounds.at(entry + 1));
        self.letters.range(start as usize..end as usize).map(Form)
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

#[cfg(feature = "train")]
impl Lexicon {
    /// A spelling with a smaller share of its word's occurrences is a slip.
    const RAREST_SHARE: f32 = 0.002;

    /// Counts the spellings of passages, each with its weight. A spelling that only `guessed` has,
    /// and only once, is left out.
    pub fn count_in<'a>(
        marked: impl Iterator<Item = (&'a crate::engine::Passage, f32)>,
        guessed: impl Iterator<Item = (&'a crate::engine::Passage, f32)>,
    ) -> Self {
        let mut tally = foldhash::HashMap::<(u64, &[Form]), (f32, bool)>::default();
        for ((passage, weight), is_sure) in
            marked.map(|p| (p, true)).chain(guessed.map(|p| (p, false)))
        {
            for (item, letters) in passage.items.iter().zip(passage.letters.iter()) {
                if !letters.is_empty() {
                    let again = |known: &mut (f32, bool)| *known = (known.0 + weight, true);
                    tally.entry((item.key, letters)).and_modify(again).or_insert((weight, is_sure));
                }
            }
        }
        let sure = tally.into_iter().filter(|&(_, (_, is_sure))| is_sure);
        let mut tally: Vec<_> =
            sure.map(|((key, spelling), (count, _))| (key, count, spelling)).collect();
        tally.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)).then(a.2.cmp(b.2)));

        let words = tally.chunk_by(|a, b| a.0 == b.0);
        let mut slots = vec![0; words.clone().count() * 3 / 2 + 1];
        let (mut bounds, mut letters, mut counts) = (vec![0], Vec::new(), Vec::new());
        for word in words {
            let floor = Self::RAREST_SHARE * word.iter().map(|entry| entry.1).sum::<f32>();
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
        Self {
            slots: slots.into_iter().collect(),
            bounds: bounds.into_iter().collect(),
            letters: letters.into_iter().collect(),
            counts: counts.into_iter().collect(),
        }
    }

    /// The number of spellings.
    pub fn len(&self) -> usize {
        self.counts.len()
    }

    pub fn store(&self, archive: &mut Archive) {
        archive.put_array("lexicon.slots", &self.slots);
        archive.put_array("lexicon.bounds", &self.bounds);
        archive.put_array("lexicon.letters", &self.letters);
        archive.put_array("lexicon.counts", &self.counts);
    }
}
