//! Restores text with any engine, and keeps the promises that hold for all of them.

mod check;
mod choose;
mod house;
mod options;
mod pins;
mod restoration;
mod stream;
mod trust;

use std::fmt;
use std::sync::Arc;

use ohun_text::{Orthography, Window};
use rayon::prelude::*;

use crate::batch::{batches, blocks};
use crate::engine::{Engine, Passage};
use crate::error::Error;
use crate::model::Model;
pub use check::{Fault, Finding};
use choose::{Choices, Question};
use house::HouseLexicon;
pub use options::Options;
pub use pins::Pin;
use pins::Pins;
pub use restoration::{Alternative, Restoration, Word};

/// Puts marks back. It is cheap to clone, and can be shared between threads.
#[derive(Clone)]
pub struct Restorer {
    engine: Arc<dyn Engine>,
    options: Options,
    lexicon: Arc<HouseLexicon>,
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
        Self { engine, options: Options::default(), lexicon: Arc::default() }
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
        let (mut restored, none) = (vec![String::new(); texts.len()], Pins::default());
        for (owners, windows) in blocks(texts) {
            for (owner, text) in
                owners.into_iter().zip(self.map(&windows, |_| &none, Choices::text))
            {
                restored[owner].push_str(&text);
            }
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
        self.annotate_all(&[text], &[pins]).remove(0)
    }

    /// Annotates each of `texts`. `pins` has those of each text, for as far as it goes.
    pub fn annotate_all(&self, texts: &[impl AsRef<str>], pins: &[&[Pin]]) -> Vec<Restoration> {
        let pins_of = |text| Pins::new(pins.get(text).copied().unwrap_or_default());
        let pins: Vec<_> = (0..texts.len()).map(pins_of).collect();
        let mut restorations = vec![Restoration::default(); texts.len()];
        for (owners, windows) in blocks(texts) {
            let report = |choices: &Choices<'_>| (choices.text(), choices.words(|at| at.offset));
            let parts = self.map(&windows, |window| &pins[owners[window]], report);
            for (&owner, (text, words)) in owners.iter().zip(parts) {
                restorations[owner].text.push_str(&text);
                restorations[owner].words.extend(words);
            }
        }
        restorations
    }

    /// Runs the engine on `windows` in parallel, and gives what `render` makes of each.
    fn map<'a, T: Send>(
        &'a self,
        windows: &'a [Window],
        pins: impl Fn(usize) -> &'a Pins + Sync,
        render: impl Fn(&Choices<'a>) -> T + Sync,
    ) -> Vec<T> {
        let windows: Vec<_> = windows.iter().enumerate().collect();
        let restore = |batch: &[(usize, &'a Window)]| -> Vec<T> {
            let read = batch.iter().map(|&(at, window)| (window, self.read(window, pins(at))));
            self.choose(read).iter().map(&render).collect()
        };
        batches(&windows, |(_, window)| window.tokens.len()).flat_map_iter(restore).collect()
    }

    fn read(&self, window: &Window, pins: &Pins) -> Passage {
        let mut passage = Passage::read(self.orthography(), &window.text, &window.tokens);
        if !pins.is_empty() {
            for (item, span) in passage.items.iter_mut().zip(window.spans()) {
                item.pinned = pins.touch(&span);
            }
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
