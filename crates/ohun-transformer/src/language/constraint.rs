//! The answers that a model may give: its draft, with marks added to the open words.
//!
//! The constraint is on bytes, since a marked letter is often several tokens, and a token several
//! letters.

use ohun::engine::Draft;
use ohun::text::{Orthography, clusters};
use unicode_normalization::UnicodeNormalization;

use super::vocabulary::Vocabulary;

/// An answer that is being written.
pub(super) struct Constraint {
    /// For each letter, the ways to write it. The first is as it was typed.
    letters: Vec<Vec<String>>,
    /// The places that the bytes so far may have led to. There are none only past the end.
    places: Vec<Place>,
    written: Vec<u8>,
}

/// The next byte of one way to write one letter, or else the end.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    letter: usize,
    way: usize,
    byte: usize,
}

/// The ways to write one letter with at least the marks that it has. Models differ in how they
/// have learnt to encode a letter, so each form comes in several encodings.
fn ways(orthography: &Orthography, letter: &str) -> Vec<String> {
    let mut ways = vec![letter.to_owned()];
    let mut typed = Vec::new();
    orthography.spell(letter, &mut typed);
    for form in typed.into_iter().flat_map(|typed| orthography.completions(typed)) {
        let mut written = String::new();
        orthography.write(&[form], letter, &mut written);
        for way in [written.nfc().collect(), written.nfd().collect(), written] {
            if !ways.contains(&way) {
                ways.push(way);
            }
        }
    }
    ways
}

/// The most tokens that a marked form of `text` can have, with a space before it and a stop after.
pub(super) fn longest_answer(orthography: &Orthography, text: &str) -> usize {
    let longest = |letter| ways(orthography, letter).iter().map(String::len).max();
    2 + clusters(text).flat_map(longest).sum::<usize>()
}

impl Constraint {
    pub fn new(orthography: &Orthography, Draft { text, open }: &Draft) -> Self {
        let fixed = |text: &str| Vec::from_iter(text.chars().map(|c| vec![c.to_string()]));
        // SentencePiece starts a text with a space.
        let mut letters = vec![vec![" ".to_owned()]];
        let mut done = 0;
        for word in open {
            letters.extend(fixed(&text[done..word.start]));
            letters.extend(clusters(&text[word.clone()]).map(|letter| ways(orthography, letter)));
            done = word.end;
        }
        letters.extend(fixed(&text[done..]));
        let mut constraint = Self { letters, places: Vec::new(), written: Vec::new() };
        constraint.places = constraint.starts(0).chain(constraint.starts(1)).collect();
        constraint
    }

    /// The tokens that can come next.
    pub fn allowed(&self, vocabulary: &Vocabulary) -> Vec<u32> {
        let mut allowed = Vec::new();
        // Each entry has the tokens that begin with some bytes, their number, and where they lead.
        let mut open = vec![(vocabulary.sorted(), 0, self.places.clone())];
        while let Some((ids, depth, places)) = open.pop() {
            let mut bytes: Vec<_> =
                places.iter().flat_map(|&place| self.next_byte(place)).collect();
            bytes.sort_unstable();
            bytes.dedup();
            for byte in bytes {
                let next = |id: &u32| vocabulary.bytes(*id).get(depth).copied();
                let ids = &ids[ids.partition_point(|id| next(id) < Some(byte))..];
                let ids = &ids[..ids.partition_point(|id| next(id) == Some(byte))];
                let (ended, longer) = ids
                    .split_at(ids.partition_point(|&id| vocabulary.bytes(id).len() == depth + 1));
                allowed.extend(ended);
                if !longer.is_empty() {
                    open.push((longer, depth + 1, self.after(&places, byte)));
                }
            }
        }
        allowed
    }

    /// Whether what is written is a whole answer. Its last letter may still gain marks.
    pub fn is_whole(&self) -> bool {
        self.places.iter().any(|place| place.letter == self.letters.len())
    }

    /// Writes the bytes of a token that is allowed.
    pub fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.places = self.after(&self.places, byte);
        }
        self.written.extend(bytes);
    }

    /// Writes the rest of a letter for which the vocabulary has no token.
    pub fn skip(&mut self) {
        let Place { letter, way, byte } = self
            .places
            .iter()
            .copied()
            .max_by_key(|place| (place.letter, std::cmp::Reverse(place.way)))
            .expect("an answer that is not whole can go on");
        self.written.extend(&self.letters[letter][way].as_bytes()[byte..]);
        self.places = self.starts(letter + 1).collect();
    }

    pub fn into_text(self) -> String {
        String::from_utf8_lossy(&self.written).trim_start().to_owned()
    }

    fn starts(&self, letter: usize) -> impl Iterator<Item = Place> + use<> {
        let ways = self.letters.get(letter).map_or(1, Vec::len);
        (0..ways).map(move |way| Place { letter, way, byte: 0 })
    }

    fn next_byte(&self, Place { letter, way, byte }: Place) -> Option<u8> {
        Some(self.letters.get(letter)?[way].as_bytes()[byte])
    }

    fn after(&self, places: &[Place], byte: u8) -> Vec<Place> {
        let mut after = Vec::new();
        for &place in places.iter().filter(|&&place| self.next_byte(place) == Some(byte)) {
            if place.byte + 1 < self.letters[place.letter][place.way].len() {
                after.push(Place { byte: place.byte + 1, ..place });
            } else {
                after.extend(self.starts(place.letter + 1));
            }
        }
        after.sort_unstable();
        after.dedup();
        after
    }
}
