//! Counts syllables.

use super::Orthography;
use super::cluster::clusters;

impl Orthography {
    /// The number of syllables in a marked word: one for each vowel, and one for each syllabic
    /// consonant that bears a tone or has no vowel beside it.
    pub fn syllables(&self, word: &str) -> usize {
        let letters: Vec<_> =
            clusters(word).map(|text| self.form_of(text).map(|form| self.entry(form))).collect();
        let is_vowel = |at: usize| letters.get(at).is_some_and(|l| l.is_some_and(|l| l.is_vowel));
        let is_nucleus = |&at: &usize| {
            letters[at].is_some_and(|letter| {
                let stands_alone = !is_vowel(at.wrapping_sub(1)) && !is_vowel(at + 1);
                let has_tone = !(letter.marks & self.tones).is_empty();
                letter.is_vowel || letter.is_syllabic && (has_tone || stands_alone)
            })
        };
        (0..letters.len()).filter(is_nucleus).count()
    }
}
