//! Strips and normalises whole texts.

use unicode_normalization::UnicodeNormalization;

use super::cluster::{ANY_LETTER, Cluster, clusters};
use super::{Form, Marks, Orthography};
use crate::tokens::is_word_part;

/// Which marks to remove.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strip {
    /// Only the tones.
    Tones,
    /// Every mark that is added to a letter. Letters of another shape, such as Fon `ɛ`, stay.
    Marks,
    /// Everything that a plain keyboard lacks: Fon `ɛ` becomes `e`.
    Plain,
}

impl Orthography {
    /// Removes marks from the letters of this orthography. A word that loses none keeps its
    /// bytes, and so do other scripts.
    pub fn strip(&self, text: &str, strip: Strip) -> String {
        let unwanted = match strip {
            Strip::Tones => self.tones,
            Strip::Marks => Marks::ALL.without(self.shapes),
            Strip::Plain => Marks::ALL,
        };
        self.rewrite(text, |word, spelling, out| match spelling {
            Some(spelling) if (self.marks_in(spelling) & unwanted).is_empty() => out.push_str(word),
            Some(spelling) => {
                spelling.iter_mut().for_each(|form| *form = self.without(*form, unwanted));
                self.write(spelling, word, out);
            }
            None => self.rewrite_letters(word, out, |letter| self.strip_letter(letter, strip)),
        })
    }

    /// Gives each marked letter one encoding: NFC, with look-alikes replaced and doubled marks
    /// removed. Everything else becomes NFC.
    pub fn normalize(&self, text: &str) -> String {
        self.rewrite(&text.nfc().collect::<String>(), |word, spelling, out| match spelling {
            Some(spelling) => self.write(spelling, word, out),
            None => self.rewrite_letters(word, out, |_| true),
        })
    }

    /// The mark that `c` is, if any.
    pub fn mark(&self, c: char) -> Marks {
        self.marks.iter().position(|&mark| mark == c).map_or(Marks::NONE, |bit| Marks(1 << bit))
    }

    /// Copies `text`, handing each word that is not ASCII to `rewrite`, with its spelling if it
    /// has one in this orthography.
    pub(super) fn rewrite(
        &self,
        text: &str,
        mut rewrite: impl FnMut(&str, Option<&mut [Form]>, &mut String),
    ) -> String {
        let mut out = String::with_capacity(text.len());
        let mut spelling = Vec::new();
        let ends_word = |c: char| !is_word_part(c) || c.is_numeric();
        for piece in text.split_inclusive(ends_word) {
            let word = piece.strip_suffix(ends_word).unwrap_or(piece);
            if word.is_ascii() {
                out.push_str(word);
            } else {
                spelling.clear();
                let is_native = self.spell(word, &mut spelling);
                rewrite(word, is_native.then_some(&mut spelling), &mut out);
            }
            out.push_str(&piece[word.len()..]);
        }
        out
    }

    /// Copies a foreign or misspelt word, letting `edit` change those of its letters that are in
    /// the alphabet. `edit` says whether to write the letter anew.
    pub(super) fn rewrite_letters(
        &self,
        word: &str,
        out: &mut String,
        edit: impl Fn(&mut Cluster) -> bool,
    ) {
        // In such a word a Greek epsilon may be Greek, so only look-alike marks are replaced.
        let lookalikes = self.lookalikes.iter().filter(|rule| rule.typed.base == ANY_LETTER);
        for text in clusters(word) {
            let mut letter = Cluster::read(text, lookalikes.clone());
            let is_ours =
                self.form_of_char(letter.base).is_some() || self.typing.has_letter(letter.base);
            if !is_ours || !edit(&mut letter) {
                out.push_str(text);
            } else {
                let text: String = letter.chars().nfc().collect();
                match self.by_text.get(&text) {
                    Some(&form) => self.write(&[form], &text, out),
                    None => out.push_str(&text),
                }
            }
        }
    }

    pub(super) fn form_of_char(&self, c: char) -> Option<Form> {
        self.by_text.get(&*c.encode_utf8(&mut [0; 4])).copied()
    }

    /// Says whether `letter` had anything to strip.
    fn strip_letter(&self, letter: &mut Cluster, strip: Strip) -> bool {
        let before = letter.clone();
        let is_part_of_letter = |mark| {
            let composed: String = [before.base, mark].into_iter().nfc().collect();
            self.by_text.get(&composed).is_some_and(|&form| self.plain(form) == form)
        };
        letter.marks.retain(|&mark| match (strip, self.mark(mark)) {
            (Strip::Tones, known) => (known & self.tones).is_empty(),
            (_, Marks::NONE) => !matches!(mark, '\u{300}'..='\u{36F}') || is_part_of_letter(mark),
            _ => is_part_of_letter(mark),
        });
        if let (Strip::Plain, Some(form)) = (strip, self.form_of_char(letter.base)) {
            let plain = self.entry(self.plain(form));
            let text = if letter.base.is_uppercase() { &plain.upper } else { &plain.lower };
            letter.base = text.chars().next().unwrap_or(letter.base);
        }
        *letter != before
    }

    /// Each letter of `text` as its plain letter and its marks. Marks that this orthography does
    /// not know are ignored, and so are other scripts.
    pub fn letters(&self, text: &str) -> impl Iterator<Item = (Form, Marks)> {
        clusters(text).filter_map(|text| {
            if let Some(form) = self.form_of(text) {
                return Some((self.plain(form), self.marks(form)));
            }
            let letter = Cluster::read(text, &self.lookalikes);
            let base = self.form_of_char(letter.base)?;
            let marks = letter.marks.iter().fold(self.marks(base), |all, &c| all | self.mark(c));
            Some((self.plain(base), marks))
        })
    }
}
