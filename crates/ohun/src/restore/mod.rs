//! Restores text with any engine, and keeps the promises that hold for all of them.

mod align;
mod check;
mod choose;
mod guard;
mod house;
mod infallible;
mod languages;
mod names;
mod options;
mod pins;
mod question;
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
use crate::preprocess::Preprocessor;
pub use check::{Fault, Finding};
use choose::Choices;
pub use guard::Fallbacks;
use guard::Guard;
use house::{HouseLexicon, Ruling};
pub use infallible::Restorer;
use languages::WordCounter;
pub use languages::WordCounts;
use names::NameUses;
pub use options::Options;
pub use pins::Pin;
use pins::Pins;
use question::Question;
pub use restoration::{Alternative, Restoration, Word};

/// A restorer that may ask a language model, and so can fail. It is cheap to clone, and can be
/// shared between threads. Every [`Restorer`] is one.
#[derive(Clone)]
pub struct FallibleRestorer {
    engine: Arc<dyn Engine>,
    /// What the engine says, which takes some time to find out.
    knows_tones: bool,
    /// See [`Orthography::slip`].
    slip: Option<f32>,
    preprocessor: Arc<Preprocessor>,
    options: Options,
    lexicon: Arc<HouseLexicon>,
    guard: Option<Arc<Guard>>,
    /// Without these, each line has names of its own.
    document_names: Option<Arc<NameUses>>,
    /// The restorers that get the lines which are in their languages.
    other_languages: Arc<[Self]>,
    counter: Option<Arc<WordCounter>>,
}

impl FallibleRestorer {
    /// A restorer with these options, if its language has what they need.
    pub fn with_options(self, options: Options) -> Result<Self, Error> {
        if self.orthographies().all(|orthography| options.check(orthography).is_err()) {
            options.check(self.orthography())?;
        }
        Ok(self.with_each(|restorer| {
            let syllables = options.syllables && restorer.orthography().names_tones();
            Self { options: Options { syllables, ..options }, ..restorer }
        }))
    }

    /// A restorer for the lines of `text`, as the paragraphs of one document: each of its names gets
    /// one spelling, which is the writer's if one was typed.
    #[must_use]
    pub fn for_document(&self, text: &str) -> Self {
        self.with_each(|restorer| {
            let orthography = restorer.orthography();
            let known = restorer.preprocessor.names.as_ref();
            let mut uses = NameUses::default();
            for (_, windows) in blocks(&[text]) {
                let read = |window: &Window| {
                    Passage::read_as_typed(orthography, &window.text, &window.tokens)
                };
                let passages: Vec<_> = windows.par_iter().map(read).collect();
                for (window, passage) in windows.iter().zip(&passages) {
                    uses.add(orthography, known, passage, window.core.clone());
                }
            }
            Self { document_names: Some(Arc::new(uses)), ..restorer }
        })
    }

    /// See [`Restorer::with_lexicon`].
    pub fn with_lexicon(self, lexicon: &str) -> Result<Self, Error> {
        if !self.other_languages.is_empty() && !lexicon.trim().is_empty() {
            return Err(Error::Setting("a lexicon is of one language, which must be named".into()));
        }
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

    /// The orthography that the restorer writes or, if it has several, the first.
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
            self.choose_by_language(batch.iter().map(|&(at, window)| (window, pins(at))))
        });
        let Some(guard) = &self.guard else {
            return Ok(chosen.map(|choices| render(&choices)).collect());
        };
        let mut all: Vec<_> = chosen.collect();
        guard.consult(&mut all)?;
        Ok(all.iter().map(render).collect())
    }

    /// Puts each window of one batch to the restorer of its language.
    fn choose_by_language<'a>(
        &'a self,
        batch: impl Iterator<Item = (&'a Window, &'a Pins)>,
    ) -> Vec<Choices<'a>> {
        let batch =
            Vec::from_iter(batch.map(|(window, pins)| (self.language_of(window), window, pins)));
        let choose = |(nth, restorer): (usize, &'a Self)| {
            let own = batch.iter().filter(|&&(language, ..)| language == nth);
            restorer
                .choose(own.map(|&(_, window, pins)| (window, restorer.read(window, pins))))
                .into_iter()
        };
        let mut chosen = Vec::from_iter(self.languages().enumerate().map(choose));
        let all =
            Vec::from_iter(batch.iter().filter_map(|&(language, ..)| chosen[language].next()));
        if let Some(counter) = &self.counter {
            all.iter().for_each(|choices| counter.add(choices.word_counts()));
        }
        all
    }

    /// The window's words in the letters that were meant, with the marks that were typed.
    fn read(&self, window: &Window, pins: &Pins) -> Passage {
        let orthography = self.orthography();
        let mut passage = Passage::read_as_typed(orthography, &window.text, &window.tokens);
        if !pins.is_empty() {
            for (item, span) in passage.items.iter_mut().zip(window.spans()) {
                item.pinned = pins.touch(&span);
            }
        }
        for token in non_words(orthography, &window.text, &window.tokens) {
            passage.items[token].pinned = true;
        }
        if let Some(respeller) = &self.preprocessor.respeller {
            let settled = self.settle(window, &passage);
            let is_unsettled = |token| settled.iter().all(|&(settled, _)| settled != token);
            respeller.respell(orthography, &mut passage, is_unsettled);
        }
        passage
    }

    /// How the document uses its names or, outside one, how this line does.
    fn name_uses(&self, line: &Passage) -> Arc<NameUses> {
        let known = self.preprocessor.names.as_ref();
        let in_line = || Arc::new(NameUses::of(self.orthography(), known, line));
        self.document_names.clone().unwrap_or_else(in_line)
    }

    /// What the house lexicon says of the tokens that it covers.
    fn settle(&self, window: &Window, passage: &Passage) -> Vec<(usize, Ruling<'_>)> {
        let is_capital = |token| window.token(token).starts_with(char::is_uppercase);
        self.lexicon.settle(self.orthography(), passage, is_capital)
    }

    /// Runs the engine on one batch of windows, each with the passage that it is read as.
    fn choose<'a>(
        &'a self,
        batch: impl Iterator<Item = (&'a Window, Passage)>,
    ) -> Vec<Choices<'a>> {
        let mut asked = Vec::new();
        let ask = |(window, passage)| Question::new(self, window, passage, &mut asked);
        let questions = Vec::from_iter(batch.map(ask));
        if questions.is_empty() {
            return Vec::new();
        }
        let weighed = self.engine.weigh(&asked);
        let mut answers = weighed.iter();
        questions.into_iter().map(|question| question.answer(&mut answers)).collect()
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
