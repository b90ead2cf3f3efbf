//! The tagger that cannot fail.

use std::ops::Deref;

use ohun_text::{Sentence, Task};

use super::{FallibleTagger, Tagging};
use crate::error::Error;
use crate::model::Model;

const IN_MEMORY: &str = "the engines of a model file run in memory, and never fail";

/// Finds names and parts of speech. It is cheap to clone, and can be shared between threads.
///
/// It is a [`FallibleTagger`] with the engines of a model file, and has that type's methods too.
#[derive(Clone, Debug)]
pub struct Tagger(FallibleTagger);

impl Tagger {
    /// A tagger with the built-in model for a language, such as `yor`, `ibo` or `fon`.
    pub fn builtin(language: &str) -> Result<Self, Error> {
        Self::new(&Model::builtin(language)?)
    }

    /// A tagger for all the tasks of a stored model.
    pub fn new(model: &Model) -> Result<Self, Error> {
        Ok(Self(FallibleTagger { engines: model.tag_engines(None)? }))
    }

    /// A tagger for one task of a stored model, which is faster than one for two.
    pub fn for_task(model: &Model, task: Task) -> Result<Self, Error> {
        Ok(Self(FallibleTagger { engines: model.tag_engines(Some(task))? }))
    }

    /// This tagger with the tasks of `other`, whose engines take the place of any that it has.
    pub fn and(self, other: Self) -> Self {
        Self(self.0.and(other.0))
    }

    /// This tagger for one of its tasks alone.
    pub fn only(&self, task: Task) -> Option<Self> {
        self.0.only(task).map(Self)
    }

    /// Tags raw text, which is tokenized as the training data was. Offsets count from the start of
    /// `text`.
    ///
    /// ```
    /// let tagging = ohun::Tagger::builtin("yor")?.tag("Ade lo si ilu Ibadan.");
    /// let place = tagging.entities.last().unwrap();
    /// assert_eq!((place.text.as_str(), place.label.as_str()), ("Ibadan", "LOC"));
    /// # Ok::<(), ohun::Error>(())
    /// ```
    pub fn tag(&self, text: &str) -> Tagging {
        self.try_tag(text).expect(IN_MEMORY)
    }

    /// Tags each of `texts`, which is faster than one at a time if they are short.
    pub fn tag_all(&self, texts: &[impl AsRef<str>]) -> Vec<Tagging> {
        self.try_tag_all(texts).expect(IN_MEMORY)
    }

    /// Tags pre-tokenized sentences. Each one's text is its tokens, with a space between them.
    pub fn tag_sentences<S: AsRef<str>>(&self, sentences: &[Vec<S>]) -> Vec<Tagging> {
        self.try_tag_sentences(sentences).expect(IN_MEMORY)
    }

    /// `sentences` with the tagger's own tags, if it does `task`. Spans are in IOB2.
    pub fn retag(&self, task: Task, sentences: &[Sentence]) -> Option<Vec<Sentence>> {
        self.try_retag(task, sentences).expect(IN_MEMORY)
    }
}

impl Deref for Tagger {
    type Target = FallibleTagger;

    fn deref(&self) -> &FallibleTagger {
        &self.0
    }
}

impl From<Tagger> for FallibleTagger {
    fn from(tagger: Tagger) -> Self {
        tagger.0
    }
}
