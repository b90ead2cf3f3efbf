//! The text that a job learns from.

use std::borrow::Cow;

use ohun::Model;
use ohun::text::{Orthography, Task};
use ohun::train::{
    Corpus, PreprocessorText, Role, Source, TaggedCorpus, adapt_preprocessor, train_preprocessor,
};
use ohun_corpus::Content;

use super::kind::JobKind;
use crate::error::Error;

/// Texts join a corpus in this order, however they were given.
const ROLES: [Role; 5] = [Role::Train, Role::ModelMarked, Role::Foreign, Role::Dev, Role::Hints];

/// One text, and what it is for.
#[derive(Clone, Debug)]
pub struct TrainingText {
    /// Its name and its role.
    pub source: Source,
    /// Its lines or tagged sentences.
    pub content: Content,
}

/// Tells a word that lacks some of its marks.
type WordTest = Box<dyn Fn(&str) -> bool + Send + Sync>;

/// All that a job learns from.
pub struct TrainingData {
    /// The orthography of the texts.
    pub orthography: Orthography,
    pub(super) base: Option<Model>,
    /// The texts.
    pub texts: Vec<TrainingText>,
    /// Marked text on which a tagger's network is first trained as a restorer.
    pub pretraining: Vec<TrainingText>,
    /// The one task that a tagger learns, if its texts have more.
    pub task: Option<Task>,
    /// The words of marked text for which this holds are only context.
    pub is_unfinished: WordTest,
    /// Whether a new restorer gets a preprocessor from them.
    pub trains_preprocessor: bool,
}

impl TrainingData {
    pub(super) fn new(orthography: Orthography, base: Option<Model>) -> Self {
        Self {
            orthography,
            base,
            texts: Vec::new(),
            pretraining: Vec::new(),
            task: None,
            is_unfinished: Box::new(|_| false),
            trains_preprocessor: true,
        }
    }

    /// Refuses text that `kind` would not learn from.
    pub(super) fn check(&self, kind: JobKind) -> Result<(), Error> {
        let has = |role| self.texts.iter().any(|text| text.source.role == role);
        let restorers = &[JobKind::Compact, JobKind::Ngram, JobKind::Preprocessor];
        kind.check(&[
            ("foreign", has(Role::Foreign), restorers),
            ("model-marked", has(Role::ModelMarked), restorers),
            ("names", has(Role::Names), restorers),
            ("hints", has(Role::Hints), &[JobKind::Tagger]),
            ("pretrain", !self.pretraining.is_empty(), &[JobKind::Tagger]),
        ])
    }

    pub(super) fn marked_corpus(&self, texts: &[TrainingText]) -> Result<Corpus, Error> {
        let mut corpus = Corpus::new(self.orthography.clone());
        for text in by_role(texts) {
            let is_foreign = text.source.role == Role::Foreign;
            let is_unfinished = |word: &str| !is_foreign && (self.is_unfinished)(word);
            corpus.add_partly_marked(text.source.clone(), &text.lines()?, is_unfinished)?;
        }
        Ok(corpus)
    }

    /// `model` with a preprocessor that has learnt from the texts.
    pub(super) fn with_preprocessor(&self, mut model: Model, seed: u64) -> Result<Model, Error> {
        if self.trains_preprocessor {
            self.preprocess(|texts| train_preprocessor(&mut model, texts, seed))?;
        }
        Ok(model)
    }

    /// `model` with names spelt as the texts spell them.
    pub(super) fn with_own_names(&self, mut model: Model) -> Result<Model, Error> {
        self.preprocess(|texts| adapt_preprocessor(&mut model, texts))?;
        Ok(model)
    }

    fn preprocess(
        &self,
        train: impl FnOnce(&[PreprocessorText<'_>]) -> Result<(), ohun::Error>,
    ) -> Result<(), Error> {
        let names = self.texts.iter().filter(|text| text.source.role == Role::Names);
        let all = Vec::from_iter(by_role(&self.texts).chain(names));
        let lines: Vec<_> = all.iter().map(|text| text.lines()).collect::<Result<_, _>>()?;
        let texts = all
            .iter()
            .zip(&lines)
            .map(|(text, lines)| PreprocessorText { source: &text.source, lines });
        Ok(train(&Vec::from_iter(texts))?)
    }

    pub(super) fn tagged_corpus(&self) -> Result<TaggedCorpus, Error> {
        let mut corpus = TaggedCorpus::new(self.orthography.clone());
        for text @ TrainingText { source, content } in by_role(&self.texts) {
            let is_hints = source.role == Role::Hints;
            match content {
                Content::Lines(lines) if is_hints => corpus.add_text(source.clone(), lines.clone()),
                Content::Lines(_) => return Err(text.is_not("tagged text")),
                Content::Tagged(tasks) => {
                    let is_wanted = |task| is_hints || self.task.is_none_or(|only| only == task);
                    for tagged in tasks.iter().filter(|tagged| is_wanted(tagged.task)) {
                        corpus.add(source.clone(), tagged.task, tagged.sentences.clone())?;
                    }
                }
            }
        }
        for text in &self.pretraining {
            corpus.add_text(text.source.clone(), text.lines()?.to_vec());
        }
        Ok(corpus)
    }

    /// The lines of all the texts that have `role`.
    #[cfg(feature = "transformers")]
    pub(super) fn lines(&self, role: Role) -> Result<Vec<String>, Error> {
        let texts = self.texts.iter().filter(|text| text.source.role == role);
        Ok(texts.map(TrainingText::lines).collect::<Result<Vec<_>, _>>()?.concat())
    }
}

fn by_role(texts: &[TrainingText]) -> impl Iterator<Item = &TrainingText> {
    ROLES.iter().flat_map(|&role| texts.iter().filter(move |text| text.source.role == role))
}

impl TrainingText {
    fn lines(&self) -> Result<Cow<'_, [String]>, Error> {
        match &self.content {
            Content::Lines(lines) => Ok(lines.into()),
            // The tags of another language do not matter.
            Content::Tagged(tasks) if self.source.role == Role::Foreign => {
                let sentences = tasks.iter().take(1).flat_map(|task| &task.sentences);
                Ok(sentences.map(|sentence| sentence.tokens.join(" ")).collect())
            }
            Content::Tagged(_) => Err(self.is_not("running text")),
        }
    }

    fn is_not(&self, wanted: &str) -> Error {
        ohun::Error::Corpus(format!("{} is not {wanted}", self.source.name)).into()
    }
}
