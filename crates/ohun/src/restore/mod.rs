//! Restores text with any engine, and keeps the promises that hold for all of them.

mod choose;
mod restoration;
mod stream;
mod trust;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use ohun_text::{CharOffset, Cutter, Marks, Orthography, Position, Window};
use rayon::prelude::*;

use crate::batch::batches;
use crate::engine::{Engine, Passage};
use crate::error::Error;
use crate::model::Model;
use choose::Choices;
pub use restoration::{Alternative, Restoration, Word};

/// A span that must stay as it is typed. The words around it are chosen to fit it.
///
/// Mid tone is unwritten, so this is the only way to say that a bare word is right. A word is
/// pinned if any part of it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pin {
    line: Option<usize>,
    span: Range<CharOffset>,
}

impl Pin {
    /// Pins these code points of the whole text.
    pub fn new(span: Range<usize>) -> Self {
        Self { line: None, span: CharOffset(span.start)..CharOffset(span.end) }
    }

    /// Pins these code points of one line. The first line is 0.
    pub fn in_line(line: usize, span: Range<usize>) -> Self {
        Self { line: Some(line), ..Self::new(span) }
    }

    fn overlaps(&self, Range { start, end }: &Range<Position>) -> bool {
        let (start, end) = match self.line {
            None => (start.offset, end.offset),
            Some(line) if line == start.line => (start.column, end.column),
            Some(_) => return false,
        };
        start.max(self.span.start) < end.min(self.span.end)
    }
}

/// Puts marks back. It is cheap to clone, and can be shared between threads.
#[derive(Clone)]
pub struct Restorer {
    engine: Arc<dyn Engine>,
    /// The marks that are never added.
    withheld: Marks,
}

impl Restorer {
    /// A restorer with the built-in model for a language, such as `yor`, `yo` or `Yorùbá`.
    pub fn builtin(language: &str) -> Result<Self, Error> {
        Self::new(&Model::builtin(language)?)
    }

    /// A restorer with a stored model.
    pub fn new(model: &Model) -> Result<Self, Error> {
        Ok(Self::with_engine(model.engine()?))
    }

    /// A restorer with any engine.
    pub fn with_engine(engine: Arc<dyn Engine>) -> Self {
        Self { engine, withheld: Marks::NONE }
    }

    /// A restorer that adds no tones. Tones that were typed are still kept and used.
    #[must_use]
    pub fn dots_only(self) -> Self {
        Self { withheld: self.orthography().tones(), ..self }
    }

    /// The orthography that the restorer writes.
    pub fn orthography(&self) -> &Orthography {
        self.engine.orthography()
    }

    /// `text` with its marks restored, line by line. Nothing but marks changes.
    pub fn restore(&self, text: &str) -> String {
        let mut restored = String::with_capacity(text.len() + text.len() / 2);
        for windows in Cutter::blocks(text) {
            restored.extend(self.map(&windows, &[], |choices| choices.text()));
        }
        restored
    }

    /// Restores `text` around its `pins`, and reports on each word. Offsets count from the start
    /// of `text`.
    ///
    /// ```
    /// # use ohun::{Pin, Restorer};
    /// let restoration = Restorer::builtin("yor")?.annotate("Ade lo si oja", &[Pin::new(0..3)]);
    /// assert_eq!(restoration.text, "Ade lọ sí ọjà");
    /// assert!(restoration.words[3].confidence > 0.5);
    /// # Ok::<(), ohun::Error>(())
    /// ```
    pub fn annotate(&self, text: &str, pins: &[Pin]) -> Restoration {
        let mut whole = Restoration::default();
        for windows in Cutter::blocks(text) {
            for (text, words) in self.map(&windows, pins, |c| (c.text(), c.words(|at| at.offset))) {
                whole.text.push_str(&text);
                whole.words.extend(words);
            }
        }
        whole
    }

    /// Runs the engine on `windows` in parallel, and gives what `render` makes of each.
    fn map<'a, T: Send>(
        &'a self,
        windows: &'a [Window],
        pins: &[Pin],
        render: impl Fn(Choices<'a>) -> T + Sync,
    ) -> Vec<T> {
        let restore = |batch: &'a [Window]| {
            let passages: Vec<_> = batch.iter().map(|window| self.read(window, pins)).collect();
            let weighed = self.engine.weigh(&passages);
            assert_eq!(weighed.len(), batch.len(), "an engine answers for every passage");
            let all = batch.iter().zip(passages).zip(weighed);
            all.map(|((window, passage), candidates)| {
                render(Choices::new(
                    self.orthography(),
                    window,
                    passage,
                    &candidates,
                    self.withheld,
                ))
            })
            .collect::<Vec<T>>()
        };
        batches(windows, |window| window.tokens.len()).flat_map_iter(restore).collect()
    }

    fn read(&self, window: &Window, pins: &[Pin]) -> Passage {
        let mut passage = Passage::read(self.orthography(), &window.text, &window.tokens);
        if !pins.is_empty() {
            for (item, span) in passage.items.iter_mut().zip(window.spans()) {
                item.pinned = pins.iter().any(|pin| pin.overlaps(&span));
            }
        }
        passage
    }
}

impl fmt::Debug for Restorer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Restorer")
            .field("language", &self.orthography().code())
            .finish_non_exhaustive()
    }
}
