//! Strips and normalises people's own text, in which not everything is a word of the language.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::cluster::{ANY_LETTER, Cluster, clusters};
use super::{Form, Orthography, Strip};
use crate::non_words::code_in;
use crate::tokens::{TokenKind, tokenize};

impl Orthography {
    /// Like [`strip`](Self::strip), but links, paths and placeholders stay as they are.
    pub fn strip_prose(&self, text: &str, strip: Strip) -> String {
        around_code(text, |prose| self.strip(prose, strip))
    }

    /// Like [`normalize`](Self::normalize), but links, paths and placeholders stay as they are,
    /// variants become the standard letters, and a foreign word keeps a letter that only looks like one of ours: `Muñoz`, `Ayşe`.
    pub fn normalize_prose(&self, text: &str) -> String {
        around_code(text, |prose| {
            self.rewrite(&prose.nfc().collect::<String>(), |word, spelling, out| match spelling {
                _ if let Some(standard) = self.without_variants(word) => out.push_str(&standard),
                Some(spelling) if !self.looks_foreign(word, spelling) => {
                    self.write(spelling, word, out);
                }
                _ => self.rewrite_letters(word, out, |_| true),
            })
        })
    }

    /// Whether a word has a letter of another alphabet that may well be meant as it is.
    fn looks_foreign(&self, word: &str, spelling: &[Form]) -> bool {
        let is_borrowed = |letter: &str| {
            let of_letters = self.lookalikes.iter().filter(|rule| rule.typed.base != ANY_LETTER);
            !self.by_text.contains_key(letter)
                && Cluster::read(letter, of_letters) != Cluster::read(letter, [])
        };
        let Some(at) = clusters(word).position(is_borrowed) else { return false };
        let is_vowel = |at: usize| spelling.get(at).is_some_and(|&form| self.entry(form).is_vowel);
        let ends_syllable = |at: usize| is_vowel(at) || self.entry(spelling[at]).is_syllabic;
        let is_in_open_syllable = is_vowel(at)
            || (at == 0 || ends_syllable(at - 1)) && (is_vowel(at + 1) || ends_syllable(at));
        if self.has_open_syllables && !(is_in_open_syllable && ends_syllable(spelling.len() - 1)) {
            return true;
        }
        let is_name = word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
        let has_our_marks = clusters(word)
            .any(|letter| letter.chars().count() > 1 || !letter.is_ascii() && !is_borrowed(letter));
        let is_another_script = !clusters(word)
            .nth(at)
            .is_some_and(|letter| letter.starts_with(crate::verbatim::is_latin));
        is_name && at > 0 && !has_our_marks && !is_another_script
    }
}

/// `text` with what `edit` makes of each stretch between links, paths and placeholders. Hashtags
/// and words that are joined by underscores are still words.
fn around_code(text: &str, edit: impl Fn(&str) -> String) -> String {
    let mut out = String::with_capacity(text.len());
    for line in text.split_inclusive(['\r', '\n']) {
        let mut copied = 0;
        for Range { start, end } in marked_code(line) {
            out.push_str(&edit(&line[copied..start.max(copied)]));
            out.push_str(&line[start.max(copied)..end.max(copied)]);
            copied = end.max(copied);
        }
        out.push_str(&edit(&line[copied..]));
    }
    out
}

/// The bytes of the code in `line` that an edit could change, in order of their starts.
fn marked_code(line: &str) -> Vec<Range<usize>> {
    let is_code = |text: &str| {
        !text.is_ascii() && text.trim_end_matches('.').contains(['.', '/', '\\', '%', '$', '@'])
    };
    let mut code = code_in(line);
    if line.split(' ').any(is_code) {
        let verbatim = tokenize(line).into_iter().filter(|token| token.kind == TokenKind::Verbatim);
        code.extend(
            verbatim.map(|token| token.bytes).filter(|bytes| is_code(&line[bytes.clone()])),
        );
    }
    code.sort_by_key(|bytes| bytes.start);
    code
}
