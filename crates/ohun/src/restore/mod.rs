//! Restores text with any engine, and keeps the promises that hold for all of them.

mod align;
mod check;
mod choose;
mod guard;
mod house;
mod infallible;
mod options;
mod pins;
mod restoration;
mod stream;
mod style;
mod trust;

use std::fmt;
use std::sync::Arc;

use ohun_text::{Orthography, Window, non_words};
use rayon::prelude::*;

use crate::batch::{batches, blocks};
use crate::engine::{Engine, Passage, Rewriter};
use crate::error::Error;
pub use check::{Fault, Finding};
use choose::{Choices, Question};
pub use guard::Fallbacks;
use guard::Guard;
use house::HouseLexicon;
pub use infallible::Restorer;
pub use options::Options;
pub use pins::Pin;
use pins::Pins;
pub use restoration::{Alternative, Restoration, Word};

/// A restorer that may ask a language model, and so can fail. It is cheap to clone, and can be
/// shared between threads. Every [`Restorer`] is one.
#[derive(Clone)]
pub struct FallibleRestorer {
    engine: Arc<dyn Engine>,
    options: Options,
    lexicon: Arc<HouseLexicon>,
    guard: Option<Arc<Guard>>,
}

impl FallibleRestorer {
    /// A restorer with these options, if its language has what they need.
    pub fn with_options(self, options: Options) -> Result<Self, Error> {
        options.check(self.orthography())?;
        Ok(Self { options, ..self })
    }

    /// See [`Restorer::with_lexicon`].
    pub fn with_lexicon(self, lexicon: &str) -> Result<Self, Error> {
        let lexicon = HouseLexicon::parse(self.orthography(), lexicon)
            .map_err(|(line, fault)| Error::Lexicon { line, fault })?;
        Ok(Self { lexicon: Arc::new(lexicon), ..self })
    }

    /// A restorer that takes its marks from `rewriter`, and from its own engine only for the words
    /// that the rewriter changes or drops. Foreign and finished text is not put to the rewriter.
    #[must_use]
    pub fn with_rewriter(self, rewriter: Arc<dyn Rewriter>) -> Self {
        Self { guard: Some(Arc::new(Guard::new(rewriter))), ..self }
    }

    /// The words that this restorer and its clones have so far put to their rewriter.
    pub fn fallbacks(&self) -> Fallbacks {
        self.guard.as_deref().map(Guard::fallbacks).unwrap_or_default()
    }

    /// The orthography that the restorer writes.
    pub fn orthography(&self) -> &Orthography {
        self.engine.orthography()
    }

    /// See [`Restorer::restore`].
    pub fn try_restore(&self, text: &str) -> Result<String, Error> {
        Ok(self.try_restore_all(&[text])?.remove(0))
    }

    /// See [`Restorer::restore_all`].
    pub fn try_restore_all(&self, texts: &[impl AsRef<str>]) -> Result<Vec<String>, Error> {
        let mut restored = vec![String::new(); texts.len()];
        let no_pins = Pins::default();
        for (owners, windows) in blocks(texts) {
            let parts = self.map(&windows, |_| &no_pins, Choices::text)?;
            for (owner, text) in owners.into_iter().zip(parts) {
                restored[owner].push_str(&text);
            }
        }
        Ok(restored)
    }

    /// See [`Restorer::annotate_all`].
    pub fn try_annotate_all(
        &self,
        texts: &[impl AsRef<str>],
        pins: &[&[Pin]],
    ) -> Result<Vec<Restoration>, Error> {
        let pins_of = |text| Pins::new(pins.get(text).copied().unwrap_or_default());
        let pins: Vec<_> = (0..texts.len()).map(pins_of).collect();
        let mut restorations = vec![Restoration::default(); texts.len()];
        for (owners, windows) in blocks(texts) {
            let report = |choices: &Choices<'_>| (choices.text(), choices.words(|at| at.offset));
            let parts = self.map(&windows, |window| &pins[owners[window]], report)?;
            for (&owner, (text, words)) in owners.iter().zip(parts) {
                restorations[owner].text.push_str(&text);
                restorations[owner].words.extend(words);
            }
        }
        Ok(restorations)
    }

    /// Runs the engine on `windows` in parallel, and gives what `render` makes of each.
    fn map<'a, T: Send>(
        &'a self,
        windows: &'a [Window],
        pins: impl Fn(usize) -> &'a Pins + Sync,
        render: impl Fn(&Choices<'a>) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        let windows: Vec<_> = windows.iter().enumerate().collect();
        let chosen = batches(&windows, |(_, window)| window.tokens.len()).flat_map_iter(|batch| {
            self.choose(batch.iter().map(|&(at, window)| (window, self.read(window, pins(at)))))
        });
        let Some(guard) = &self.guard else {
            return Ok(chosen.map(|choices| render(&choices)).collect());
        };
        let mut all: Vec<_> = chosen.collect();
        guard.consult(self.orthography(), &mut all)?;
        Ok(all.iter().map(render).collect())
    }

    fn read(&self, window: &Window, pins: &Pins) -> Passage {
        let mut passage = Passage::read(self.orthography(), &window.text, &window.tokens);
        if !pins.is_empty() {
            for (item, span) in passage.items.iter_mut().zip(window.spans()) {
                item.pinned = pins.touch(&span);
            }
        }
        for token in non_words(self.orthography(), &window.text, &window.tokens) {
            passage.items[token].pinned = true;
        }
        passage
    }

    /// Runs the engine on one batch of windows, each with the passage that it is read as.
    fn choose<'a>(
        &'a self,
        batch: impl Iterator<Item = (&'a Window, Passage)>,
    ) -> Vec<Choices<'a>> {
        let (questions, passages): (Vec<_>, Vec<_>) =
            batch.map(|(window, passage)| Question::new(self, window, passage)).unzip();
        let weighed = self.engine.weigh(&passages);
        assert_eq!(weighed.len(), passages.len(), "an engine answers for every passage");
        let all = questions.into_iter().zip(passages).zip(weighed);
        all.map(|((question, passage), weighed)| question.answer(passage, &weighed)).collect()
    }
}

impl fmt::Debug for FallibleRestorer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Restorer")
            .field("language", &self.orthography().code())
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}
