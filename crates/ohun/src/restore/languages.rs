//! Restores text whose lines are in several languages, and counts the words that are in none.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use ohun_text::{Orthography, Window};

use super::FallibleRestorer;
use crate::engine::Passage;

/// How much of its text a restorer has found to be in another language.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WordCounts {
    /// The words that it has read.
    pub all: usize,
    /// Those that it has left alone as foreign.
    pub foreign: usize,
}

#[derive(Default)]
pub(super) struct WordCounter {
    all: AtomicUsize,
    foreign: AtomicUsize,
}

impl WordCounter {
    pub fn add(&self, counts: WordCounts) {
        self.all.fetch_add(counts.all, Relaxed);
        self.foreign.fetch_add(counts.foreign, Relaxed);
    }
}

impl FallibleRestorer {
    /// A restorer that counts the words which it and its clones read, starting from none.
    #[must_use]
    pub fn counting(&self) -> Self {
        Self { counter: Some(Arc::default()), ..self.clone() }
    }

    /// The words that it has read since [`counting`](Self::counting).
    pub fn word_counts(&self) -> WordCounts {
        let count = |counter: &WordCounter| WordCounts {
            all: counter.all.load(Relaxed),
            foreign: counter.foreign.load(Relaxed),
        };
        self.counter.as_deref().map(count).unwrap_or_default()
    }

    /// A restorer that puts each line to whichever of it and `others` knows its language best.
    #[must_use]
    pub fn among(self, others: impl IntoIterator<Item = Self>) -> Self {
        Self { other_languages: others.into_iter().collect(), ..self }
    }

    /// Whether it can tell its language from others, as [`among`](Self::among) needs.
    pub fn identifies_language(&self) -> bool {
        self.preprocessor.identifier.is_some() && self.guard.is_none()
    }

    /// The orthography of each language that it restores.
    pub fn orthographies(&self) -> impl Iterator<Item = &Orthography> {
        self.languages().map(Self::orthography)
    }

    /// It, and the restorer of each other language that it chooses among.
    pub(super) fn languages(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.other_languages.iter())
    }

    /// A restorer with a change made for each of its languages.
    pub(super) fn with_each(&self, change: impl Fn(Self) -> Self) -> Self {
        let other_languages = self.other_languages.iter().cloned().map(&change).collect();
        Self { other_languages, ..change(self.clone()) }
    }

    /// Which of [`languages`](Self::languages) a window is likeliest to be in.
    pub(super) fn language_of(&self, window: &Window) -> usize {
        if self.other_languages.is_empty() {
            return 0;
        }
        let log_odds = |restorer: &Self| {
            let orthography = restorer.orthography();
            let passage = Passage::read_as_typed(orthography, &window.text, &window.tokens);
            let identifier = restorer.preprocessor.identifier.as_ref()?;
            passage.open_tokens().next()?;
            Some(
                identifier
                    .evidence(orthography, &passage)
                    .iter()
                    .map(|(_, odds)| odds)
                    .sum::<f32>(),
            )
        };
        let scored = self.languages().enumerate().filter_map(|(nth, r)| Some((nth, log_odds(r)?)));
        scored.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(nth, _)| nth)
    }
}
