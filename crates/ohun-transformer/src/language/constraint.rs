//! Constrained decoding: the model may write only its draft, with marks added to the open words.
//!
//! The constraint is on bytes, since a marked letter is often several tokens, and a token several
//! letters.

use ohun::engine::Draft;
use ohun::text::{Orthography, clusters};
use unicode_normalization::UnicodeNormalization;

use super::vocabulary::Vocabulary;

/// A nondeterministic automaton over the allowed answers, with the bytes written so far.
pub(super) struct Constraint {
    /// For each letter, the ways to write it. The first is as it was typed.
    letters: Vec<Vec<String>>,
    /// The states that the bytes so far may have led to. There are none only past the end.
    states: Vec<NfaState>,
    written: Vec<u8>,
}

/// The next byte of one variant of one letter, or else the accepting state.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct NfaState {
    letter: usize,
    variant: usize,
    byte: usize,
}

/// The ways to write one letter with at least the marks that it has. Models differ in how they
/// have learnt to encode a letter, so each form comes in several encodings.
fn variants(orthography: &Orthography, letter: &str) -> Vec<String> {
    let mut variants = vec![letter.to_owned()];
    let mut typed = Vec::new();
    orthography.spell(letter, &mut typed);
    for form in typed.into_iter().flat_map(|typed| orthography.completions(typed)) {
        let mut written = String::new();
        orthography.write(&[form], letter, &mut written);
        for variant in [written.nfc().collect(), written.nfd().collect(), written] {
            if !variants.contains(&variant) {
                variants.push(variant);
            }
        }
    }
    variants
}

/// The most tokens that a marked form of `text` can have, with a space before it and an EOS token
/// after.
pub(super) fn longest_answer(orthography: &Orthography, text: &str) -> usize {
    let longest = |letter| variants(orthography, letter).iter().map(String::len).max();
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
            letters
                .extend(clusters(&text[word.clone()]).map(|letter| variants(orthography, letter)));
            done = word.end;
        }
        letters.extend(fixed(&text[done..]));
        let mut constraint = Self { letters, states: Vec::new(), written: Vec::new() };
        constraint.states = constraint.starts(0).chain(constraint.starts(1)).collect();
        constraint
    }

    /// The tokens that can come next.
    pub fn allowed(&self, vocabulary: &Vocabulary) -> Vec<u32> {
        let mut allowed = Vec::new();
        // Each entry has the tokens that begin with some bytes, their number, and where they lead.
        let mut open = vec![(vocabulary.sorted(), 0, self.states.clone())];
        while let Some((ids, depth, states)) = open.pop() {
            let mut bytes: Vec<_> =
                states.iter().flat_map(|&state| self.next_byte(state)).collect();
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
                    open.push((longer, depth + 1, self.after(&states, byte)));
                }
            }
        }
        allowed
    }

    /// Whether the automaton accepts what is written. Its last letter may still gain marks.
    pub fn is_complete(&self) -> bool {
        self.states.iter().any(|state| state.letter == self.letters.len())
    }

    /// Writes the bytes of a token that is allowed.
    pub fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.states = self.after(&self.states, byte);
        }
        self.written.extend(bytes);
    }

    /// Writes the rest of a letter for which the vocabulary has no token.
    pub fn skip(&mut self) {
        let NfaState { letter, variant, byte } = self
            .states
            .iter()
            .copied()
            .max_by_key(|state| (state.letter, std::cmp::Reverse(state.variant)))
            .expect("an answer that is not whole can go on");
        self.written.extend(&self.letters[letter][variant].as_bytes()[byte..]);
        self.states = self.starts(letter + 1).collect();
    }

    pub fn into_text(self) -> String {
        String::from_utf8_lossy(&self.written).trim_start().to_owned()
    }

    fn starts(&self, letter: usize) -> impl Iterator<Item = NfaState> + use<> {
        let variants = self.letters.get(letter).map_or(1, Vec::len);
        (0..variants).map(move |variant| NfaState { letter, variant, byte: 0 })
    }

    fn next_byte(&self, NfaState { letter, variant, byte }: NfaState) -> Option<u8> {
        Some(self.letters.get(letter)?[variant].as_bytes()[byte])
    }

    fn after(&self, states: &[NfaState], byte: u8) -> Vec<NfaState> {
        let mut after = Vec::new();
        for &state in states.iter().filter(|&&state| self.next_byte(state) == Some(byte)) {
            if state.byte + 1 < self.letters[state.letter][state.variant].len() {
                after.push(NfaState { byte: state.byte + 1, ..state });
            } else {
                after.extend(self.starts(state.letter + 1));
            }
        }
        after.sort_unstable();
        after.dedup();
        after
    }
}
