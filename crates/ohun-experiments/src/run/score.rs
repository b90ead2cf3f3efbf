//! The step that scores a model.

use std::num::NonZeroUsize;

use ohun_transformer::Generation;

use super::Run;
use super::record::Journal;
use crate::conditions::Condition;
use crate::data::select;
use crate::error::Error;
use crate::eval::Evaluation;
use crate::recipe::Score;

impl<'a> Run<'a> {
    pub(super) fn score(
        &mut self,
        step: &'a Score,
        journal: &mut Journal<'_>,
    ) -> Result<(), Error> {
        if !journal.record.is_finished {
            self.evaluate(step, journal)?;
        }
        for file in &journal.record.files {
            self.predictions.reserve(&self.places.out.join(file));
        }
        let Some(mut model) = self.model(&step.model).cloned() else { return Ok(()) };
        let scores = &mut model.card_mut().scores;
        for outcome in &journal.record.outcomes {
            let ((metric, value), condition) = (outcome.headline(), outcome.condition.to_string());
            let (task, test) = (outcome.task.clone(), outcome.test.clone());
            scores
                .retain(|old| (&old.task, &old.test, &old.condition) != (&task, &test, &condition));
            scores.push(ohun::Score { task, test, condition, metric: metric.to_owned(), value });
        }
        self.made.insert(&step.model, self.keep(&step.model, model)?);
        Ok(())
    }

    fn evaluate(&mut self, step: &Score, journal: &mut Journal<'_>) -> Result<(), Error> {
        let is_for_tags = select(&self.texts, &step.test).any(|text| text.tagged().is_ok());
        let asking = Generation {
            instruction: step.prompt.clone(),
            examples: self.lines(&step.examples)?,
            ..Generation::default()
        };
        let (name, system) = &self.system(&step.model, asking, is_for_tags)?;
        let evaluation =
            Evaluation { system, name, seed: 1, sample: NonZeroUsize::new(step.sample) };
        for text in select(&self.texts, &step.test) {
            let usual: &[_] = if text.tagged().is_ok() {
                &[Condition::Clean, Condition::Stripped]
            } else {
                &[Condition::Stripped]
            };
            for test in text.content.tests() {
                for &condition in step.conditions.as_deref().unwrap_or(usual) {
                    let outcomes = evaluation.run(
                        &text.source.name,
                        test,
                        condition,
                        &mut self.predictions,
                    )?;
                    journal.record.outcomes.extend(outcomes);
                }
            }
        }
        for path in self.predictions.save(self.out)? {
            journal.made(&path, self.places.out);
        }
        Ok(())
    }
}
