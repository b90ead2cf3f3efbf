//! Cuts words into syllables, and names their tones.

use std::collections::BTreeMap;

use serde::Serialize;

use super::cluster::{Cluster, clusters};
use super::file::list;
use super::{Form, Marks, Orthography};

/// A part of a word.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Syllable {
    /// Its letters, with their marks.
    pub text: String,
    /// The name of its tone, such as `H`, `M` or `L`, if the orthography names it.
    pub tone: Option<String>,
}

/// What an orthography says about how syllables sound.
#[derive(Clone, Debug, Default)]
pub(super) struct Sounds {
    /// Each tone's mark, if it has one, and its name.
    tones: Vec<(Option<char>, String)>,
    /// A vowel without its tone, and the consonant that only makes it nasal.
    nasal_vowels: Vec<Vec<Form>>,
}

impl Sounds {
    pub fn parse(
        orthography: &Orthography,
        tones: &BTreeMap<String, String>,
        nasal_vowels: &str,
    ) -> Result<Self, String> {
        let mut sounds = Self::default();
        for (name, marks) in tones {
            let marks = list(marks)?.into_iter().map(|tone| tone.marks.first().copied());
            sounds.tones.extend(marks.map(|mark| (mark, name.clone())));
        }
        // A vowel has the unwritten tone only if it has no other.
        sounds.tones.sort_by_key(|(mark, _)| mark.is_none());
        for text in nasal_vowels.split_whitespace() {
            let mut spelling = Vec::new();
            if !orthography.spell(text, &mut spelling) || spelling.len() != 2 {
                return Err(format!("the nasal vowel {text:?} is not two letters of the alphabet"));
            }
            sounds.nasal_vowels.push(spelling);
        }
        Ok(sounds)
    }
}

/// One letter of a word.
#[derive(Clone, Copy)]
struct Letter<'a> {
    text: &'a str,
    /// Its form without its tone, if it is in the alphabet.
    form: Option<Form>,
    is_vowel: bool,
    has_tone: bool,
}

impl Orthography {
    /// Whether [`split_syllables`](Self::split_syllables) can name tones.
    pub fn names_tones(&self) -> bool {
        !self.sounds.tones.is_empty()
    }

    /// The number of syllables in a marked word.
    pub fn syllables(&self, word: &str) -> usize {
        self.nuclei(&self.sounds_of(word)).count()
    }

    /// The syllables of a marked word, which together make up all of it. There is one for each
    /// vowel, and one for each syllabic consonant that bears a tone or belongs to no vowel. A word
    /// with neither has none.
    ///
    /// ```
    /// let yoruba = ohun_text::Orthography::builtin("yor")?;
    /// let syllables = yoruba.split_syllables("Abímbọ́lá");
    /// let texts: Vec<_> = syllables.iter().map(|syllable| &syllable.text).collect();
    /// assert_eq!(texts, ["A", "bí", "m", "bọ́", "lá"]);
    /// assert_eq!(syllables[1].tone.as_deref(), Some("H"));
    /// # Ok::<(), ohun_text::Error>(())
    /// ```
    pub fn split_syllables(&self, word: &str) -> Vec<Syllable> {
        let letters = self.sounds_of(word);
        let mut nuclei = self.nuclei(&letters).peekable();
        let mut syllables = Vec::new();
        let mut start = 0;
        while let Some(nucleus) = nuclei.next() {
            let end = match nuclei.peek() {
                Some(_) => nucleus + 1 + usize::from(self.is_coda(&letters, nucleus + 1)),
                None => letters.len(),
            };
            let marks = Cluster::read(letters[nucleus].text, &self.lookalikes).marks;
            let mut tones = self.sounds.tones.iter();
            let tone = tones.find(|(mark, _)| mark.is_none_or(|mark| marks.contains(&mark)));
            syllables.push(Syllable {
                text: letters[start..end].iter().map(|letter| letter.text).collect(),
                tone: tone.map(|(_, name)| name.clone()),
            });
            start = end;
        }
        syllables
    }

    fn sounds_of<'a>(&self, word: &'a str) -> Vec<Letter<'a>> {
        let letter = |text| {
            let read = self.letters(text).next();
            let form =
                read.and_then(|(plain, marks)| self.with_marks(plain, marks.without(self.tones)));
            // Tones such as the macron of `n̄` are outside the alphabet's forms.
            let has_tone = read.is_some_and(|(_, marks)| marks & self.tones != Marks::NONE)
                || form.is_some() && self.form_of(text).is_none();
            Letter { text, form, is_vowel: form.is_some_and(|f| self.entry(f).is_vowel), has_tone }
        };
        clusters(word).map(letter).collect()
    }

    fn nuclei(&self, letters: &[Letter<'_>]) -> impl Iterator<Item = usize> {
        (0..letters.len()).filter(|&at| {
            let letter = letters[at];
            let is_free =
                || letter.has_tone || !is_onset(letters, at) && !self.is_coda(letters, at);
            letter.is_vowel || letter.form.is_some_and(|f| self.entry(f).is_syllabic) && is_free()
        })
    }

    /// Whether this letter is a nasal that belongs to the vowel before it. Any does, where the
    /// orthography lists no nasal vowels.
    fn is_coda(&self, letters: &[Letter<'_>], at: usize) -> bool {
        let Some(&[vowel, nasal]) = letters.get(at.wrapping_sub(1)..=at) else { return false };
        let (Some(first), Some(second)) = (vowel.form, nasal.form) else { return false };
        let known = &self.sounds.nasal_vowels;
        vowel.is_vowel
            && self.entry(second).is_syllabic
            && !nasal.has_tone
            && !is_onset(letters, at)
            && (known.is_empty() || known.iter().any(|pair| *pair == [first, second]))
    }
}

fn is_onset(letters: &[Letter<'_>], at: usize) -> bool {
    letters.get(at + 1).is_some_and(|next| next.is_vowel)
}
