//! The restorer that cannot fail.

use std::ops::Deref;
use std::sync::Arc;

use super::{FallibleRestorer, Finding, Options, Pin, Restoration};
use crate::engine::{Engine, Rewriter};
use crate::error::Error;
use crate::model::Model;

const NO_REWRITER: &str = "only a rewriter fails, and a `Restorer` has none";

/// Puts marks back. It is cheap to clone, and can be shared between threads.
///
/// It is a [`FallibleRestorer`] without a rewriter, and has that type's methods too.
#[derive(Clone, Debug)]
pub struct Restorer(FallibleRestorer);

impl Restorer {
    /// What stands for a language where each line's is to be found.
    pub const AUTO: &str = "auto";

    /// A restorer with the built-in model for a language, such as `yor`, `yo` or `Yorùbá`. Given
    /// [`AUTO`](Self::AUTO), it finds each line's language among the built-in ones.
    pub fn builtin(language: &str) -> Result<Self, Error> {
        let mut languages = Model::builtin_languages();
        if language.eq_ignore_ascii_case(Self::AUTO)
            && let Some(first) = languages.next()
        {
            let others = languages.map(|language| Ok(Self::builtin(language)?.0));
            let others: Vec<_> = others.collect::<Result<_, Error>>()?;
            return Ok(Self(Self::builtin(first)?.0.among(others)));
        }
        Self::new(&Model::builtin(language)?)
    }

    /// A restorer with a stored model.
    pub fn new(model: &Model) -> Result<Self, Error> {
        let mut restorer = Self::with_engine(model.engine()?);
        restorer.0.preprocessor = Arc::new(model.preprocessor()?);
        Ok(restorer)
    }

    /// A restorer with any engine.
    pub fn with_engine(engine: Arc<dyn Engine>) -> Self {
        Self(FallibleRestorer {
            knows_tones: engine.knows_tones(),
            slip: engine.orthography().slip(),
            engine,
            preprocessor: Arc::default(),
            options: Options::default(),
            lexicon: Arc::default(),
            guard: None,
            document_names: None,
            other_languages: Arc::default(),
            counter: None,
        })
    }

    /// See [`FallibleRestorer::for_document`].
    #[must_use]
    pub fn for_document(&self, text: &str) -> Self {
        Self(self.0.for_document(text))
    }

    /// A restorer that adds no tones. Tones that were typed are still kept and used.
    #[must_use]
    pub fn dots_only(self) -> Self {
        Self(self.0.with_each(|mut restorer| {
            restorer.options.dots_only = true;
            restorer
        }))
    }

    /// A restorer with these options, if its language has what they need.
    pub fn with_options(self, options: Options) -> Result<Self, Error> {
        self.0.with_options(options).map(Self)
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
        self.0.with_lexicon(lexicon).map(Self)
    }

    /// See [`FallibleRestorer::with_rewriter`].
    #[must_use]
    pub fn with_rewriter(self, rewriter: Arc<dyn Rewriter>) -> FallibleRestorer {
        self.0.with_rewriter(rewriter)
    }

    /// `text` with its marks restored, line by line. Nothing but marks changes.
    pub fn restore(&self, text: &str) -> String {
        self.restore_all(&[text]).remove(0)
    }

    /// Restores each of `texts`, which is faster than one at a time if they are short.
    pub fn restore_all(&self, texts: &[impl AsRef<str>]) -> Vec<String> {
        self.try_restore_all(texts).expect(NO_REWRITER)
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
        self.try_annotate_all(texts, pins).expect(NO_REWRITER)
    }

    /// The words of marked `text` whose marks are in doubt, in order.
    ///
    /// ```
    /// let findings = ohun::Restorer::builtin("yor")?.check("Àwọn òmò náà ti lọ sí ilé");
    /// assert_eq!((findings[0].word.as_str(), findings[0].fix(0.5)), ("òmò", Some("ọmọ")));
    /// # Ok::<(), ohun::Error>(())
    /// ```
    pub fn check(&self, text: &str) -> Vec<Finding> {
        self.try_check(text).expect(NO_REWRITER)
    }
}

impl Deref for Restorer {
    type Target = FallibleRestorer;

    fn deref(&self) -> &FallibleRestorer {
        &self.0
    }
}

impl From<Restorer> for FallibleRestorer {
    fn from(restorer: Restorer) -> Self {
        restorer.0
    }
}
