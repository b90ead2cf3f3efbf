//! A base character with its combining marks, in one canonical form.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::canonical_combining_class;

use crate::tokens::is_mark;

/// Stands for any letter in an orthography file.
pub(super) const ANY_LETTER: char = '◌';

/// Cuts text before each character that is not a combining mark, which gives each letter with its
/// marks.
pub fn clusters(mut word: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut chars = word.char_indices();
        chars.next()?;
        let end = chars.find(|&(_, c)| !is_mark(c)).map_or(word.len(), |(end, _)| end);
        let cluster;
        (cluster, word) = word.split_at(end);
        Some(cluster)
    })
}

/// A decomposed character, with its marks in canonical order and none of them twice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Cluster {
    pub base: char,
    pub marks: Vec<char>,
}

/// Something that people type, and what they mean by it.
#[derive(Clone, Debug)]
pub(super) struct Lookalike {
    pub typed: Cluster,
    pub meant: Cluster,
}

impl Cluster {
    /// Reads `text`, which is not empty, as what its writer meant.
    pub fn read<'a>(text: &str, lookalikes: impl IntoIterator<Item = &'a Lookalike>) -> Self {
        let mut chars = text.nfd();
        let mut cluster = Self { base: chars.next().unwrap_or_default(), marks: Vec::new() };
        cluster.add(chars);
        for Lookalike { typed, meant } in lookalikes {
            // A rule that changes only marks holds for capitals too. Greek `Ε` is no `Ɛ`.
            let keeps_base = typed.base == meant.base;
            let base = if keeps_base { cluster.lower_base() } else { cluster.base };
            let fits = [base, ANY_LETTER].contains(&typed.base);
            if fits && typed.marks.iter().all(|mark| cluster.marks.contains(mark)) {
                cluster.base = if keeps_base { cluster.base } else { meant.base };
                cluster.marks.retain(|mark| !typed.marks.contains(mark));
                cluster.add(meant.marks.iter().copied());
            }
        }
        cluster
    }

    pub fn lower_base(&self) -> char {
        self.base.to_lowercase().next().unwrap_or(self.base)
    }

    pub fn chars(&self) -> impl Iterator<Item = char> {
        [self.base].into_iter().chain(self.marks.iter().copied())
    }

    fn add(&mut self, marks: impl Iterator<Item = char>) {
        for mark in marks {
            if !self.marks.contains(&mark) {
                self.marks.push(mark);
            }
        }
        self.marks.sort_by_key(|&mark| canonical_combining_class(mark));
    }
}
