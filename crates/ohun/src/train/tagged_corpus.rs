//! The text that a tagger learns from.

use std::collections::BTreeSet;

use ohun_text::{Orthography, Sentence, Task, iob2, spans};

use super::corpus::{Role, Source, ensure_dev};
use crate::error::Error;
use crate::model::SourceCredit;

/// The most labels that a task may have. Decoding takes time by their square.
const MAX_LABELS: usize = 256;

/// Tagged texts in one language, ready for training.
#[derive(Debug)]
pub struct TaggedCorpus {
    orthography: Orthography,
    tagged: Vec<(Source, Task, Vec<Sentence>)>,
    untagged: Vec<(Source, Vec<String>)>,
}

impl TaggedCorpus {
    /// An empty corpus. The orthography says what stripping a sentence means.
    pub fn new(orthography: Orthography) -> Self {
        Self { orthography, tagged: Vec::new(), untagged: Vec::new() }
    }

    /// Adds sentences as [`Role::Train`], [`Role::Dev`] or [`Role::Hints`]. Spans may be in any
    /// scheme. A training text needs at least two labels.
    pub fn add(
        &mut self,
        source: Source,
        task: Task,
        mut sentences: Vec<Sentence>,
    ) -> Result<(), Error> {
        let name = &source.name;
        if sentences.iter().any(|sentence| sentence.tokens.len() != sentence.tags.len()) {
            return Err(Error::Corpus(format!("{name} does not have one tag for each token")));
        }
        sentences.retain(|sentence| !sentence.tokens.is_empty());
        let labels: BTreeSet<_> = sentences.iter().flat_map(|sentence| &sentence.tags).collect();
        match (labels.len(), labels.first()) {
            (_, None) => return Err(Error::Corpus(format!("{name} holds no labels"))),
            (1, Some(label)) if source.role == Role::Train => {
                return Err(Error::Corpus(format!(
                    "{name} has only one label, {label}, so there is nothing to learn"
                )));
            }
            _ => {}
        }
        if task == Task::Ner {
            for Sentence { tags, .. } in &mut sentences {
                *tags = iob2(spans(tags), tags.len());
            }
        }
        self.tagged.push((source, task, sentences));
        Ok(())
    }

    /// Adds running text, from which the tagger learns which words usually have a capital.
    pub fn add_text(&mut self, source: Source, lines: Vec<String>) {
        self.untagged.push((Source { role: Role::Hints, ..source }, lines));
    }

    /// The orthography of the texts.
    pub fn orthography(&self) -> &Orthography {
        &self.orthography
    }

    /// The tasks that there is training text for. It is an error if there is none.
    pub fn tasks(&self) -> Result<Vec<Task>, Error> {
        let has_text = |&task: &Task| self.sentences(Role::Train, task).next().is_some();
        let tasks: Vec<_> = Task::ALL.into_iter().filter(has_text).collect();
        if tasks.is_empty() {
            Err(Error::Corpus("there is no tagged training text".to_owned()))
        } else {
            Ok(tasks)
        }
    }

    /// The training and dev sentences. With no dev text, some are held out or, if there are too
    /// few, all serve as both.
    pub fn split(&self, task: Task) -> Result<(Vec<&Sentence>, Vec<&Sentence>), Error> {
        let [mut training, mut dev] =
            [Role::Train, Role::Dev].map(|role| self.sentences(role, task).collect::<Vec<_>>());
        if training.is_empty() {
            return Err(Error::Corpus(format!("there is no {task} training text")));
        }
        ensure_dev(&mut training, &mut dev);
        Ok((training, dev))
    }

    /// The tags of a task's training sentences, in order.
    pub fn labels(&self, task: Task) -> Result<Vec<String>, Error> {
        let (training, _) = self.split(task)?;
        let labels: BTreeSet<_> = training.iter().flat_map(|sentence| &sentence.tags).collect();
        if labels.len() > MAX_LABELS {
            let fault = format!(
                "the {task} text has {} labels, and the limit is {MAX_LABELS}",
                labels.len()
            );
            return Err(Error::Corpus(format!("{fault}; are the tags in the last column?")));
        }
        Ok(labels.into_iter().cloned().collect())
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &Sentence> {
        self.sentences(Role::Hints, Task::Ner)
    }

    pub(crate) fn text(&self) -> impl Iterator<Item = &String> {
        self.untagged.iter().flat_map(|(_, lines)| lines)
    }

    pub(crate) fn credits(&self, task: Task) -> Vec<SourceCredit> {
        let used =
            self.tagged.iter().filter(|(source, of, _)| *of == task || source.role == Role::Hints);
        let tagged = used.map(|(source, _, sentences)| {
            source.credit(sentences.iter().map(|s| s.tokens.len()).sum())
        });
        let words =
            |lines: &[String]| lines.iter().map(|line| line.split_whitespace().count()).sum();
        tagged
            .chain(self.untagged.iter().map(|(source, lines)| source.credit(words(lines))))
            .collect()
    }

    fn sentences(&self, role: Role, task: Task) -> impl Iterator<Item = &Sentence> {
        let texts =
            self.tagged.iter().filter(move |(source, of, _)| source.role == role && *of == task);
        texts.flat_map(|(_, _, sentences)| sentences)
    }
}
