//! Runs a recipe's steps in order.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use ohun::train::{
    Checkpoints, CompactSettings, Corpus, Event, Role, TaggedCorpus, adapt_compact, train_compact,
    train_ngram, train_tagger,
};
use ohun::{Model, Restorer};
use ohun_corpus::Note;
use rayon::prelude::*;

use crate::conditions::Condition;
use crate::content::Content;
use crate::data::{self, Text, select};
use crate::error::Error;
use crate::eval::Evaluation;
use crate::outcome::Outcomes;
use crate::recipe::{Recipe, Respell, Restore, Score, Step, Train, TrainTagger};
use crate::system::System;

/// News from a run.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    /// A row of a tagged file was skipped.
    Skipped(&'a Note),
    /// Sentences were dropped from a text because another set has them.
    Dropped {
        /// The text.
        text: &'a str,
        /// How many.
        sentences: usize,
    },
    /// The training of this model starts.
    Training(&'a str),
    /// News from that training.
    Trained(Event),
    /// A model is run on this text.
    Reading(&'a str),
}

/// Runs `recipe` on the files under `data`. It leaves in `out` each model as `NAME.ohun`, their
/// outputs under `predictions`, and the outcomes as `scores.json`. Checkpoints stay there too, so
/// that running the recipe again repeats no training of a network.
pub fn run(
    recipe: &Recipe,
    data: &Path,
    out: &Path,
    report: &mut dyn FnMut(Progress<'_>),
) -> Result<Outcomes, Error> {
    let texts = data::load(recipe, data, report)?;
    fs::create_dir_all(out).map_err(|cause| Error::Write { path: out.to_owned(), cause })?;
    let mut run =
        Run { recipe, out, report, texts, models: BTreeMap::new(), outcomes: Outcomes::default() };
    for step in &recipe.steps {
        match step {
            Step::TrainRestorer(step) => run.train_restorer(step)?,
            Step::TrainTagger(step) => run.train_tagger(step)?,
            Step::Restore(step) => run.restore(step)?,
            Step::Respell(step) => run.respell(step)?,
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
    outcomes: Outcomes,
}

impl Run<'_> {
    fn train_restorer(&mut self, step: &Train) -> Result<(), Error> {
        (self.report)(Progress::Training(&step.model));
        let mut corpus = Corpus::new(self.recipe.orthography.clone());
        for (role, sets) in [
            (Role::Train, &step.train),
            (Role::ModelMarked, &step.model_marked),
            (Role::Foreign, &step.foreign),
            (Role::Dev, &step.dev),
        ] {
            for text in select(&self.texts, sets) {
                let unfinished = step.unfinished.as_ref().filter(|_| role != Role::Foreign);
                corpus.add_partly_marked(text.source_as(role), text.lines()?, |word| {
                    unfinished.is_some_and(|pattern| pattern.0.is_match(word))
                })?;
            }
        }
        let mut model = match step.ngram {
            Some(settings) => train_ngram(&corpus, settings)?,
            None => {
                let checkpoints = Checkpoints::beside(&self.path(&step.model));
                let mut report = |event| (self.report)(Progress::Trained(event));
                match step.from.as_ref().map(|name| &self.models[name]) {
                    Some(base) => {
                        let settings = step.compact.unwrap_or_else(CompactSettings::for_adapting);
                        adapt_compact(base, &corpus, settings, Some(&checkpoints), &mut report)?
                    }
                    None => {
                        let settings = step.compact.unwrap_or_default();
                        train_compact(&corpus, settings, Some(&checkpoints), &mut report)?
                    }
                }
            }
        };
        model.card_mut().notes.clone_from(&step.notes);
        self.keep(&step.model, model)
    }

    fn train_tagger(&mut self, step: &TrainTagger) -> Result<(), Error> {
        let mut corpus = TaggedCorpus::new(self.recipe.orthography.clone());
        for (role, sets) in
            [(Role::Train, &step.train), (Role::Dev, &step.dev), (Role::Hints, &step.hints)]
        {
            for text in select(&self.texts, sets) {
                if let (Role::Hints, Ok(lines)) = (role, text.lines()) {
                    corpus.add_text(text.source_as(role), lines.to_vec());
                    continue;
                }
                for tagged in text.tagged()? {
                    corpus.add(text.source_as(role), tagged.task, tagged.sentences.clone())?;
                }
            }
        }
        let mut model = step.from.as_ref().map(|name| self.models[name].clone());
        for task in corpus.tasks()? {
            (self.report)(Progress::Training(&format!("{} ({task})", step.model)));
            let checkpoints =
                Checkpoints::beside(&self.path(&step.model).with_added_extension(task.to_string()));
            let mut report = |event| (self.report)(Progress::Trained(event));
            model = Some(train_tagger(
                &corpus,
                task,
                model.as_ref(),
                step.compact,
                Some(&checkpoints),
                &mut report,
            )?);
        }
        model.map_or(Ok(()), |model| self.keep(&step.model, model))
    }

    fn restore(&mut self, step: &Restore) -> Result<(), Error> {
        let restorer = Restorer::new(&self.models[&step.model])?;
        let mut restored = Vec::new();
        for text in select(&self.texts, &step.text) {
            (self.report)(Progress::Reading(&text.source.name));
            let lines =
                restorer.restore(&text.lines()?.join("\n")).lines().map(str::to_owned).collect();
            restored.push(Text {
                set: step.set.clone(),
                source: text.source.clone(),
                content: Content::Lines(lines),
            });
        }
        self.texts.extend(restored);
        Ok(())
    }

    fn respell(&mut self, step: &Respell) -> Result<(), Error> {
        let respell = |line: &String| -> Vec<String> {
            let line = self.recipe.orthography.normalize(line);
            let line = step.rules.iter().fold(line, |line, (pattern, replacement)| {
                pattern.0.replace_all(&line, replacement).into_owned()
            });
            line.lines().map(str::to_owned).collect()
        };
        for text in self.texts.iter_mut().filter(|text| step.text.contains(&text.set)) {
            text.content =
                Content::Lines(text.lines()?.par_iter().flat_map_iter(respell).collect());
        }
        Ok(())
    }

    fn score(&mut self, step: &Score) -> Result<(), Error> {
        let mut model = self.models[&step.model].clone();
        let evaluation = Evaluation {
            system: &System::Model(Box::new(model.clone())),
            sample: None,
            name: &step.model,
            out: self.out,
            seed: 1,
        };
        for Text { source, content, .. } in select(&self.texts, &step.test) {
            (self.report)(Progress::Reading(&source.name));
            let usual: &[_] = match content {
                Content::Lines(_) => &[Condition::Stripped],
                Content::Tagged(_) => &[Condition::Clean, Condition::Stripped],
            };
            for test in content.tests() {
                for &condition in step.conditions.as_deref().unwrap_or(usual) {
                    let outcome = evaluation.run(&source.name, test, condition)?.remove(0);
                    let (metric, value) = outcome.headline();
                    model.card_mut().scores.push(ohun::Score {
                        task: outcome.task.clone(),
                        test: source.name.clone(),
                        condition: condition.to_string(),
                        metric: metric.to_owned(),
                        value,
                    });
                    self.outcomes.0.push(outcome);
                }
            }
        }
        self.outcomes.save(self.out)?;
        self.keep(&step.model, model)
    }

    fn keep(&mut self, name: &str, mut model: Model) -> Result<(), Error> {
        model.card_mut().recipe = Some(self.recipe.source.clone());
        model.save(self.path(name))?;
        self.models.insert(name.to_owned(), model);
        Ok(())
    }

    fn path(&self, model: &str) -> PathBuf {
        self.out.join(format!("{model}.ohun"))
    }
}
