//! Restores text with any engine, and keeps the promises that hold for all of them.

mod align;
mod check;
mod choose;
mod guard;
mod house;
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
use crate::model::Model;
pub use check::{Fault, Finding};
use choose::{Choices, Question};
pub use guard::Fallbacks;
use guard::Guard;
use house::HouseLexicon;
pub use options::Options;
pub use pins::Pin;
use pins::Pins;
pub use restoration::{Alternative, Restoration, Word};

const FALLIBLE: &str = "a restorer with a rewriter is used through its `try_` methods";

/// Puts marks back. It is cheap to clone, and can be shared between threads.
#[derive(Clone)]
pub struct Restorer {
    engine: Arc<dyn Engine>,
    options: Options,
    lexicon: Arc<HouseLexicon>,
    guard: Option<Arc<Guard>>,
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
        Self { engine, options: Options::default(), lexicon: Arc::default(), guard: None }
    }

    /// A restorer that adds no tones. Tones that were typed are still kept and used.
    #[must_use]
    pub fn dots_only(self) -> Self {
        Self { options: Options { dots_only: true, ..self.options }, ..self }
    }

    /// A restorer with these options, if its language has what they need.
    pub fn with_options(self, options: Options) -> Result<Self, Error> {
        options.check(self.orthography())?;
        Ok(Self { options, ..self })
    }

    /// A restorer with a house lexicon, given as the text of its file. Each line is a spelling or
    /// a phrase that wins over the model or, after `!`, one that is never touched.
    ///
    /// ```
    /// let restorer = ohun::Restorer::builtin("yor")?.with_lexicon("Adè\n!oja")?;
    /// assert_eq!(restorer.restore("Ade lo si oja"), "Adè lọ sí oja");
    /// # Ok::<(), ohun::Error>(())
    /// ```
    pub fn with_lexicon(self, lexicon: &str) -> Result<Self, Error> {
        let lexicon = HouseLexicon::parse(self.orthography(), lexicon)
            .map_err(|(line, fault)| Error::Lexicon { line, fault })?;
        Ok(Self { lexicon: Arc::new(lexicon), ..self })
    }

    /// A restorer that takes its marks from `rewriter`, and from its own engine only for the words
    /// that the rewriter changes or drops. Foreign and finished text is not put to the rewriter.
    ///
    /// A rewriter can fail. The methods that begin with `try_` or `stream_` then give its error,
    /// and the others panic. [`check`](Self::check) does not use it.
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

    /// `text` with its marks restored, line by line. Nothing but marks changes.
    pub fn restore(&self, text: &str) -> String {
        self.restore_all(&[text]).remove(0)
    }

    /// Restores each of `texts`, which is faster than one at a time if they are short.
    pub fn restore_all(&self, texts: &[impl AsRef<str>]) -> Vec<String> {
        self.try_restore_all(texts).expect(FALLIBLE)
    }

    /// Like [`restore`](Self::restore), for a restorer with a rewriter.
    pub fn try_restore(&self, text: &str) -> Result<String, Error> {
        Ok(self.try_restore_all(&[text])?.remove(0))
    }

    /// Like [`restore_all`](Self::restore_all), for a restorer with a rewriter.
    pub fn try_restore_all(&self, texts: &[impl AsRef<str>]) -> Result<Vec<String>, Error> {
        let (mut restored, none) = (vec![String::new(); texts.len()], Pins::default());
        for (owners, windows) in blocks(texts) {
            for (owner, text) in
                owners.into_iter().zip(self.map(&windows, |_| &none, Choices::text)?)
            {
                restored[owner].push_str(&text);
            }
        }
        Ok(restored)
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
        self.annotate_all(&[text], &[pins]).remove(0)
    }

    /// Annotates each of `texts`. `pins` has those of each text, for as far as it goes.
    pub fn annotate_all(&self, texts: &[impl AsRef<str>], pins: &[&[Pin]]) -> Vec<Restoration> {
        self.try_annotate_all(texts, pins).expect(FALLIBLE)
    }

    /// Like [`annotate_all`](Self::annotate_all), for a restorer with a rewriter.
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

impl fmt::Debug for Restorer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Restorer")
            .field("language", &self.orthography().code())
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}
