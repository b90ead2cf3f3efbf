//! The step that scores a model.

use std::num::NonZeroUsize;

use ohun::Model;
use ohun_jobs::Purpose;

use super::record::Journal;
use super::state::{Made, Run};
use crate::conditions::Condition;
use crate::data::{Text, select};
use crate::error::Error;
use crate::eval::{Evaluation, Test};
use crate::outcome::Outcome;
use crate::recipe::Score;
use crate::system::System;

impl Run<'_> {
    /// Scores a model and, if it is a file of this run, puts the scores on its card.
    pub(super) fn score(&mut self, step: &Score, journal: &mut Journal<'_>) -> Result<(), Error> {
        if !journal.record.is_finished {
            let (name, system) = self.scored_system(step)?;
            journal.record.outcomes = self.evaluate(step, &name, &system)?;
            for path in self.predictions.save(self.out)? {
                journal.made(&path, self.options.out);
            }
        }
        for file in &journal.record.files {
            self.predictions.reserve(&self.options.out.join(file));
        }
        let Some(Made::File(path)) = self.made.get(&step.model) else { return Ok(()) };
        let mut model = Model::open(path)?;
        for outcome in &journal.record.outcomes {
            add_score(&mut model.card_mut().scores, outcome);
        }
        self.save(&step.model, model)
    }

    /// Loads the system that a step scores, and gives the name to show for it.
    pub(super) fn scored_system(&self, step: &Score) -> Result<(String, System), Error> {
        let has_tags = select(&self.texts, &step.test).any(Text::is_tagged);
        let mut loader = self.loader();
        loader.options.generation.prompt.clone_from(&step.prompt);
        loader.examples = self.lines(&step.examples)?;
        self.system(&step.model, &loader, if has_tags { Purpose::Tag } else { Purpose::Restore })
    }

    pub(super) fn evaluate(
        &mut self,
        step: &Score,
        name: &str,
        system: &System,
    ) -> Result<Vec<Outcome>, Error> {
        let evaluation =
            Evaluation { system, name, seed: 1, sample: NonZeroUsize::new(step.sample) };
        let mut outcomes = Vec::new();
        for text in select(&self.texts, &step.test) {
            let conditions = match &step.conditions {
                Some(conditions) => conditions,
                None if text.is_tagged() => &[Condition::Clean, Condition::Stripped][..],
                None => &[Condition::hardest(system.orthography())],
            };
            for test in Test::all_in(&text.content) {
                for &condition in conditions {
                    let test_name = &text.source.name;
                    let predictions = &mut self.predictions;
                    outcomes.extend(evaluation.run(test_name, test, condition, predictions)?);
                }
            }
        }
        Ok(outcomes)
    }
}

/// Any score of the same task, test and condition is replaced.
fn add_score(scores: &mut Vec<ohun::Score>, outcome: &Outcome) {
    let (metric, value) = outcome.headline();
    let new = ohun::Score {
        task: outcome.task.clone(),
        test: outcome.test.clone(),
        condition: outcome.condition.to_string(),
        metric: metric.to_owned(),
        value,
    };
    scores.retain(|old| {
        old.task != new.task || old.test != new.test || old.condition != new.condition
    });
    scores.push(new);
}
