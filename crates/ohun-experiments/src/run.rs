//! Runs a recipe's steps in order.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use ohun::text::Strip;
use ohun::train::{Checkpoints, Corpus, Event, Role, Source, train_compact, train_ngram};
use ohun::{Model, Restorer};
use ohun_score::{MarkScores, score_marks};
use serde::Serialize;

use crate::data::{self, Text, select};
use crate::error::Error;
use crate::recipe::{Recipe, Restore, Score, Step, Train};

/// News from a run.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    /// Lines were dropped from a text because another set has them.
    Dropped {
        /// The text.
        text: &'a str,
        /// How many.
        lines: usize,
    },
    /// The training of this model starts.
    Training(&'a str),
    /// News from that training.
    Trained(Event),
    /// A model marks this text.
    Restoring(&'a str),
}

/// How one model did on one test text.
#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    /// The model's name in the recipe.
    pub model: String,
    /// The text's path in the recipe.
    pub test: String,
    /// The scores on that text, restored from bare.
    pub scores: MarkScores,
}

/// Runs `recipe` on the files under `data`. It leaves in `out` each model as `NAME.ohun`, their
/// outputs under `predictions`, and the outcomes as `scores.json`. Checkpoints stay there too, so
/// that running the recipe again repeats no training of a network.
pub fn run(
    recipe: &Recipe,
    data: &Path,
    out: &Path,
    report: &mut dyn FnMut(Progress<'_>),
) -> Result<Vec<Outcome>, Error> {
    let texts = data::load(recipe, data, report)?;
    create_folder(out)?;
    let mut run = Run { recipe, out, report, texts, models: BTreeMap::new(), outcomes: Vec::new() };
    for step in &recipe.steps {
        match step {
            Step::TrainRestorer(step) => run.train(step)?,
            Step::Restore(step) => run.restore(step)?,
            Step::Score(step) => run.score(step)?,
        }
    }
    Ok(run.outcomes)
}

struct Run<'a> {
    recipe: &'a Recipe,
    out: &'a Path,
    report: &'a mut dyn FnMut(Progress<'_>),
    texts: Vec<Text>,
    models: BTreeMap<String, Model>,
    outcomes: Vec<Outcome>,
}

impl Run<'_> {
    fn train(&mut self, step: &Train) -> Result<(), Error> {
        (self.report)(Progress::Training(&step.model));
        let mut corpus = Corpus::new(self.recipe.orthography.clone());
        for (role, sets) in [
            (Role::Train, &step.train),
            (Role::ModelMarked, &step.model_marked),
            (Role::Foreign, &step.foreign),
            (Role::Dev, &step.dev),
        ] {
            for text in select(&self.texts, sets) {
                corpus.add(Source { role, ..text.source.clone() }, &text.lines)?;
            }
        }

        let path = model_path(self.out, &step.model);
        let mut model = match step.ngram {
            Some(settings) => train_ngram(&corpus, settings)?,
            None => {
                let (settings, checkpoints) =
                    (step.compact.unwrap_or_default(), Checkpoints::beside(&path));
                let mut report = |event| (self.report)(Progress::Trained(event));
                train_compact(&corpus, settings, Some(&checkpoints), &mut report)?
            }
        };
        model.card_mut().recipe = Some(self.recipe.source.clone());
        model.save(path)?;
        self.models.insert(step.model.clone(), model);
        Ok(())
    }

    fn restore(&mut self, step: &Restore) -> Result<(), Error> {
        let restorer = Restorer::new(&self.models[&step.model])?;
        let mut restored = Vec::new();
        for Text { source, lines, .. } in select(&self.texts, &step.text) {
            (self.report)(Progress::Restoring(&source.name));
            let lines = restorer.restore(&join(lines)).lines().map(str::to_owned).collect();
            restored.push(Text { set: step.set.clone(), source: source.clone(), lines });
        }
        self.texts.extend(restored);
        Ok(())
    }

    fn score(&mut self, step: &Score) -> Result<(), Error> {
        let orthography = &self.recipe.orthography;
        let model = self.models.get_mut(&step.model).expect("the recipe's names were checked");
        let restorer = Restorer::new(model)?;
        let folder = self.out.join("predictions").join(&step.model);
        create_folder(&folder)?;

        for Text { source: Source { name, .. }, lines, .. } in select(&self.texts, &step.test) {
            (self.report)(Progress::Restoring(name));
            let output = restorer.restore(&orthography.strip(&join(lines), Strip::Marks));
            write(folder.join(name.replace(['/', '\\', ':'], "-")), output.as_bytes())?;
            let scores = score_marks(orthography, lines, &output.lines().collect::<Vec<_>>())
                .map_err(|cause| Error::Score { name: name.clone(), cause })?;
            for (metric, value) in [("word_accuracy", scores.word_accuracy), ("der", scores.der)] {
                let score = ohun::Score { test: name.clone(), metric: metric.to_owned(), value };
                model.card_mut().scores.push(score);
            }
            self.outcomes.push(Outcome { model: step.model.clone(), test: name.clone(), scores });
        }
        model.save(model_path(self.out, &step.model))?;
        let json = serde_json::to_vec_pretty(&self.outcomes).expect("scores are plain numbers");
        write(self.out.join("scores.json"), &json)
    }
}

fn model_path(out: &Path, name: &str) -> PathBuf {
    out.join(format!("{name}.ohun"))
}

fn join(lines: &[String]) -> String {
    lines.iter().flat_map(|line| [line, "\n"]).collect()
}

fn create_folder(path: &Path) -> Result<(), Error> {
    fs::create_dir_all(path).map_err(|cause| Error::Write { path: path.to_owned(), cause })
}

fn write(path: PathBuf, bytes: &[u8]) -> Result<(), Error> {
    ohun_store::write_atomically(&path, bytes).map_err(|cause| Error::Write { path, cause })
}
