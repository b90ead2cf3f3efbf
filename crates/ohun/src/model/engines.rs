//! Each task of a model is a section of its file that names an engine and holds its settings.

use std::collections::BTreeMap;
use std::sync::Arc;

use ohun_text::Task;
use serde::{Deserialize, Serialize};

use super::Model;
use crate::compact::{self, Compact};
use crate::compact_tagger::{self, CompactTagger};
use crate::engine::{Engine, TagEngine};
use crate::error::Error;
use crate::ngram::{self, Ngram};
use crate::preprocess::Preprocessor;

pub(crate) const RESTORE: &str = "restore";

#[derive(Serialize, Deserialize)]
#[serde(tag = "engine", rename_all = "kebab-case")]
pub(crate) enum RestorerConfig {
    Compact(compact::CompactConfig),
    Ngram(ngram::NgramConfig),
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "engine", rename_all = "kebab-case")]
pub(crate) enum TaggerConfig {
    Compact(compact_tagger::CompactTaggerConfig),
}

impl Model {
    /// The engine that the model restores with.
    pub fn engine(&self) -> Result<Arc<dyn Engine>, Error> {
        if !self.card.tasks.contains_key(RESTORE) {
            return Err(self.cannot("restore marks".to_owned()));
        }
        let orthography = self.orthography.clone();
        let archive = &self.archive;
        let load = || -> Result<Arc<dyn Engine>, ohun_store::Error> {
            Ok(match archive.json(RESTORE)? {
                RestorerConfig::Compact(config) => {
                    Arc::new(Compact::load(config, orthography, archive)?)
                }
                RestorerConfig::Ngram(config) => {
                    Arc::new(Ngram::load(config, orthography, archive)?)
                }
            })
        };
        load().map_err(|cause| self.damaged(cause))
    }

    pub(crate) fn preprocessor(&self) -> Result<Preprocessor, Error> {
        Preprocessor::load(&self.archive, &self.orthography).map_err(|cause| self.damaged(cause))
    }

    /// The engines for `only`, or for all tagging tasks. There is at least one.
    pub(crate) fn tag_engines(
        &self,
        only: Option<Task>,
    ) -> Result<BTreeMap<Task, Arc<dyn TagEngine>>, Error> {
        let load = |task: Task| -> Result<(Task, Arc<dyn TagEngine>), ohun_store::Error> {
            let TaggerConfig::Compact(config) = self.archive.json(&task.to_string())?;
            Ok((
                task,
                Arc::new(CompactTagger::load(
                    task,
                    config,
                    self.orthography.clone(),
                    &self.archive,
                )?),
            ))
        };
        let tasks = Task::ALL.into_iter().filter(|&task| only.is_none_or(|only| only == task));
        let engines =
            tasks.filter(|task| self.card.tasks.contains_key(&task.to_string())).map(load);
        let engines: BTreeMap<_, _> =
            engines.collect::<Result<_, _>>().map_err(|cause| self.damaged(cause))?;
        if engines.is_empty() {
            return Err(self.cannot(only.map_or("tag".to_owned(), |task| format!("tag {task}"))));
        }
        Ok(engines)
    }

    fn cannot(&self, wanted: String) -> Error {
        let tasks: Vec<_> = self.card.tasks.keys().map(String::as_str).collect();
        Error::NoSuchTask { name: self.name.clone(), wanted, tasks: tasks.join(", ") }
    }
}

#[cfg(feature = "train")]
impl Model {
    pub(crate) fn empty(orthography: ohun_text::Orthography) -> Self {
        let language = orthography.code().to_owned();
        let name = orthography.name().to_owned();
        let card = super::Card { language, name, ..super::Card::default() };
        Self { name: "the new model".to_owned(), card, orthography, archive: Default::default() }
    }

    /// Records a task whose weights are in the archive. The scores and the recipe that it outdates
    /// leave the card.
    pub(crate) fn add_task(
        &mut self,
        task: &str,
        engine: String,
        sources: Vec<super::SourceCredit>,
        config: &impl Serialize,
    ) {
        self.archive.put_json(task, config);
        let card = &mut self.card;
        card.tasks.insert(task.to_owned(), engine);
        card.scores.retain(|score| score.task != task);
        card.recipe = None;
        self.credit(sources);
    }

    /// Adds to the card the sources that it does not yet have in that role.
    pub(crate) fn credit(&mut self, sources: impl IntoIterator<Item = super::SourceCredit>) {
        for source in sources {
            if !self.card.sources.contains(&source) {
                self.card.sources.push(source);
            }
        }
    }

    pub(crate) fn archive(&self) -> &ohun_store::Archive {
        &self.archive
    }

    pub(crate) fn archive_mut(&mut self) -> &mut ohun_store::Archive {
        &mut self.archive
    }

    /// The settings of the restorer, if it is a compact network.
    pub(crate) fn compact_config(&self) -> Option<compact::CompactConfig> {
        match self.archive.json(RESTORE) {
            Ok(RestorerConfig::Compact(config)) => Some(config),
            _ => None,
        }
    }

    /// Adds to `digest` what tells this model's compact restorer from another. Adapting one leaves
    /// its embeddings frozen, but changes its lexicon and its layers.
    pub(crate) fn add_restorer_to(&self, digest: &mut crate::train::Digest) {
        for section in [compact::WORDS, "layer.0.output.weights", "lexicon.counts"] {
            if let Ok(bytes) = self.archive.array::<u8>(section, |_| true) {
                digest.add_numbers(bytes.as_bytes());
            }
        }
    }

    /// The name of the hints that the model's taggers have.
    pub(crate) fn hints(&self) -> Option<String> {
        let configs =
            Task::ALL.into_iter().filter_map(|task| self.archive.json(&task.to_string()).ok());
        configs.into_iter().find_map(|TaggerConfig::Compact(config)| config.hints)
    }
}
