//! The text that a restorer learns from.

use ohun_store::Archive;
use ohun_text::{Cutter, Orthography};
use rayon::prelude::*;

use crate::engine::Passage;
use crate::error::Error;
use crate::hash;
use crate::model::{Model, RESTORE, RestorerConfig, SourceCredit};

/// With no dev text, one passage in this many is held out.
const HOLD_OUT_EVERY: usize = 25;
/// A corpus with fewer passages than this cannot spare any.
const MIN_TO_SPLIT: usize = 500;
/// The most times that an epoch may show one source.
const MAX_WEIGHT: f32 = 100.0;

/// What a text is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Fully marked or tagged text to learn from.
    Train,
    /// Text that another model has marked. The network learns from it, and the spellings that it
    /// repeats enter the lexicon. It stays out of n-grams, so the n-gram engine ignores it.
    ModelMarked,
    /// Text in other languages, which the model learns to leave alone.
    Foreign,
    /// Text like the training text, for fitting weights and choosing an epoch.
    Dev,
    /// Text from which a tagger learns which words are names. It may be in another language.
    Hints,
    /// Names with their marks, one on each line, for a restorer's preprocessor.
    Names,
}

/// Where a text comes from, and how it is used.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    /// The text's name, for messages and the card.
    pub name: String,
    /// What it is used for.
    pub role: Role,
    /// How much each of its lines counts: 2 is twice as much as the default.
    pub weight: f32,
    /// Who made it.
    pub makers: Option<String>,
    /// Its licence, as its source states it.
    pub licence: Option<String>,
}

impl Source {
    /// A source of weight 1 whose makers and licence are not recorded.
    pub fn new(name: impl Into<String>, role: Role) -> Self {
        Self { name: name.into(), role, weight: 1.0, makers: None, licence: None }
    }

    pub(crate) fn credit(&self, words: usize) -> SourceCredit {
        let role = match self.role {
            Role::Train => "training text",
            Role::ModelMarked => "model-labelled training text",
            Role::Foreign => "foreign text",
            Role::Dev => "dev text",
            Role::Hints => "hints about names",
            Role::Names => "list of names",
        };
        let Self { name, makers, licence, .. } = self.clone();
        SourceCredit { name, role: role.to_owned(), words, makers, licence }
    }
}

/// Takes some of `training` to stand in for dev text, if it can spare any.
fn hold_out<T>(training: &mut Vec<T>) -> Vec<T> {
    if training.len() < MIN_TO_SPLIT {
        return Vec::new();
    }
    let mut held_out = Vec::new();
    for (number, item) in (1usize..).zip(std::mem::take(training)) {
        if number.is_multiple_of(HOLD_OUT_EVERY) {
            held_out.push(item);
        } else {
            training.push(item);
        }
    }
    held_out
}

/// If `dev` is empty, fills it with some of `training` or, if that can spare none, a copy of all.
pub fn ensure_dev<T: Clone>(training: &mut Vec<T>, dev: &mut Vec<T>) {
    if dev.is_empty() {
        *dev = hold_out(training);
    }
    if dev.is_empty() {
        dev.clone_from(training);
    }
}

/// Texts in one orthography, ready for training.
#[derive(Debug)]
pub struct Corpus {
    orthography: Orthography,
    texts: Vec<(Source, Vec<Passage>)>,
}

/// The marked passages of a corpus, with their weights.
pub(crate) struct Split<'a> {
    pub training: Vec<(&'a Passage, f32)>,
    /// Training passages that stand in for dev text.
    pub held_out: Vec<(&'a Passage, f32)>,
    /// The dev text or, if there is none, the held-out passages.
    pub dev: Vec<&'a Passage>,
}

impl Corpus {
    /// An empty corpus.
    pub fn new(orthography: Orthography) -> Self {
        Self { orthography, texts: Vec::new() }
    }

    /// Adds a text. One that has no words, or no marks where they are needed, is refused.
    pub fn add(&mut self, source: Source, lines: &[impl AsRef<str> + Sync]) -> Result<(), Error> {
        self.add_partly_marked(source, lines, |_| false)
    }

    /// Like [`add`](Self::add), for a text whose writers left some words without all their marks.
    /// Those are read as context, and never learnt or scored as spellings.
    pub fn add_partly_marked(
        &mut self,
        source: Source,
        lines: &[impl AsRef<str> + Sync],
        is_unfinished: impl Fn(&str) -> bool + Sync,
    ) -> Result<(), Error> {
        let Source { name, role, weight, .. } = &source;
        if !(f32::MIN_POSITIVE..=MAX_WEIGHT).contains(weight) {
            return Err(Error::Setting(format!(
                "{name}: a weight must be above 0 and at most {MAX_WEIGHT}"
            )));
        }
        let passages: Vec<_> = lines
            .par_iter()
            .flat_map_iter(|line| self.read(line.as_ref(), &is_unfinished))
            .collect();
        let letters = || passages.iter().map(|passage| passage.letters.items());
        let language = self.orthography.name();
        if letters().all(<[_]>::is_empty) {
            return Err(Error::Corpus(format!(
                "{name} holds no words in the letters of {language}"
            )));
        }
        if *role != Role::Foreign && letters().all(|l| self.orthography.marks_in(l).is_empty()) {
            return Err(Error::Corpus(format!("{name} holds no {language} marks to learn from")));
        }
        self.texts.push((source, passages));
        Ok(())
    }

    /// The orthography of the texts.
    pub fn orthography(&self) -> &Orthography {
        &self.orthography
    }

    pub(crate) fn split(&self) -> Result<Split<'_>, Error> {
        let mut training: Vec<_> = self.passages(Role::Train).collect();
        let mut dev: Vec<_> = self.passages(Role::Dev).map(|(passage, _)| passage).collect();
        if training.is_empty() {
            return Err(Error::Corpus("there is no training text".to_owned()));
        }
        let held_out = if dev.is_empty() { hold_out(&mut training) } else { Vec::new() };
        dev.extend(held_out.iter().map(|&(passage, _)| passage));
        Ok(Split { training, held_out, dev })
    }

    pub(crate) fn model_marked(&self) -> impl Iterator<Item = (&Passage, f32)> {
        self.passages(Role::ModelMarked)
    }

    pub(crate) fn foreign(&self) -> impl Iterator<Item = &Passage> + Clone {
        self.passages(Role::Foreign).map(|(passage, _)| passage)
    }

    /// Extends the hash `start` with every text, role and weight.
    pub(crate) fn hash_passages(&self, start: u64) -> u64 {
        let mut digest = start;
        let mut add = |value: u64| digest = hash::mix(digest, value);
        for (source, passages) in &self.texts {
            add(source.role as u64);
            add(source.weight.to_bits().into());
            for passage in passages {
                add(passage.len() as u64);
                passage
                    .items()
                    .iter()
                    .for_each(|item| add(item.case as u64 | u64::from(item.pinned) << 8));
                (0..passage.len()).for_each(|token| add(passage.symbol(token)));
            }
        }
        digest
    }

    /// The model of a restorer that was trained on this corpus, and that `engine` describes.
    pub(crate) fn model(&self, engine: String, config: &RestorerConfig, archive: Archive) -> Model {
        let mut model = Model::empty(self.orthography.clone());
        *model.archive_mut() = archive;
        model.add_task(RESTORE, engine, self.credits(), config);
        model
    }

    pub(crate) fn credits(&self) -> Vec<SourceCredit> {
        let credit = |(source, passages): &(Source, Vec<Passage>)| {
            source.credit(passages.iter().map(Passage::word_count).sum())
        };
        self.texts.iter().map(credit).collect()
    }

    fn passages(&self, role: Role) -> impl Iterator<Item = (&Passage, f32)> + Clone {
        let texts = self.texts.iter().filter(move |(source, _)| source.role == role);
        texts.flat_map(|(source, passages)| passages.iter().map(|passage| (passage, source.weight)))
    }

    /// A line as one passage or, if it is long, as several.
    fn read(
        &self,
        line: &str,
        is_unfinished: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = Passage> {
        let windows = Cutter::blocks(line).flatten().filter(|window| !window.core.is_empty());
        windows.map(move |window| {
            let tokens = &window.tokens[window.core.clone()];
            let mut passage = Passage::read(&self.orthography, &window.text, tokens);
            for (item, token) in passage.items.iter_mut().zip(tokens) {
                item.pinned = is_unfinished(&window.text[token.bytes.clone()]);
            }
            passage
        })
    }
}
