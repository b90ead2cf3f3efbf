//! Does one step of any kind.

use super::options::model_path;
use super::record::Journal;
use super::state::{Made, Run};
use crate::error::Error;
use crate::growth::{Growth, LearningCurve};
use crate::recipe::Step;

impl Run<'_> {
    /// Does a step or, if it is finished, takes up what it made.
    pub(super) fn perform(&mut self, step: &Step, journal: &mut Journal<'_>) -> Result<(), Error> {
        let is_new = !journal.record.is_finished;
        match step {
            Step::Restore(step) => self.restore(step, journal)?,
            Step::Respell(step) => self.respell(step)?,
            Step::Score(step) => self.score(step, journal)?,
            Step::LearningCurve(step) if is_new => {
                journal.record.growth = Some(self.measure(step)?)
            }
            Step::LearningCurve(_) => {}
            Step::Consult(step) => {
                self.made.insert(step.model.clone(), Made::Restorer(self.consult(step)?));
            }
            Step::TrainRestorer(_)
            | Step::TrainPreprocessor(_)
            | Step::TrainTagger(_)
            | Step::TrainEncoder(_) => {
                if is_new {
                    self.train(step, &self.request(step).resolve()?, journal)?;
                }
                self.take_up_model(step)?;
            }
        }
        Ok(())
    }

    /// Lets later steps use the model that `step` has saved.
    pub(super) fn take_up_model(&mut self, step: &Step) -> Result<(), Error> {
        let path = model_path(self.options.out, step.name(), step.makes_a_file());
        let made = if step.makes_a_file() {
            Made::File(path)
        } else {
            self.out.add_folder(&path)?;
            Made::Folder(path)
        };
        self.made.insert(step.name().to_owned(), made);
        Ok(())
    }

    pub(super) fn measure(&self, step: &LearningCurve) -> Result<Growth, Error> {
        let texts = [self.lines(&step.train)?, self.lines(&step.dev)?, self.lines(&step.test)?];
        Growth::measure(step, &self.recipe.orthography, texts, self.seed.unwrap_or(1))
    }
}
