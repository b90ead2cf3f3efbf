//! Digests of training data, which identify a run.

use ohun_text::{Form, Orthography, Sentence};

use crate::hash;

/// A 64-bit digest that is the same in every release and on every platform. Lists are added with
/// their lengths, so moving a boundary changes it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Digest(u64);

impl Digest {
    /// Adds a number.
    pub fn add(&mut self, number: u64) {
        self.0 = hash::mix(self.0, number);
    }

    /// Adds a list of numbers.
    pub fn add_numbers(&mut self, numbers: &[impl Copy + Into<u64>]) {
        self.add(numbers.len() as u64);
        numbers.iter().for_each(|&number| self.add(number.into()));
    }

    /// Adds a list of strings.
    pub fn add_texts(&mut self, texts: &[impl AsRef<str>]) {
        self.add(texts.len() as u64);
        self.0 = hash_texts(self.0, texts);
    }

    /// Adds a list of sentences, with their tags.
    pub fn add_sentences<'a>(&mut self, sentences: impl ExactSizeIterator<Item = &'a Sentence>) {
        self.add(sentences.len() as u64);
        for sentence in sentences {
            self.add_texts(&sentence.tokens);
            self.add_texts(&sentence.tags);
        }
    }

    /// Adds what training reads from an orthography, and not how its file is written.
    pub(crate) fn add_orthography(&mut self, orthography: &Orthography) {
        self.add_numbers(&[orthography.tones().0, orthography.shapes().0]);
        self.add(orthography.has_vowel_marks().into());
        self.add(orthography.form_count() as u64);
        for form in (0..orthography.form_count() as u16).map(Form) {
            self.add(orthography.plain(form).0.into());
            self.add(orthography.marks(form).0.into());
        }
    }

    /// The digest of all that was added.
    pub fn finish(self) -> u64 {
        self.0
    }
}

/// Extends the hash `start` with `texts`. It is the same in every release.
pub fn hash_texts(start: u64, texts: impl IntoIterator<Item = impl AsRef<str>>) -> u64 {
    texts
        .into_iter()
        .fold(start, |digest, text| hash::mix(digest, hash::text(text.as_ref().chars())))
}
