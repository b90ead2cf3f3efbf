//! The steps that train a model.

use ohun_jobs::train::{Destination, TrainJob, TrainRequest, Trained, TrainingData, TrainingText};
use ohun_store::WriteRule;

use super::options::model_path;
use super::record::Journal;
use super::state::Run;
use crate::data::select;
use crate::error::Error;
use crate::recipe::Step;

impl Run<'_> {
    /// What a step that trains asks for, with the run's seed and device.
    pub(super) fn request(&self, step: &Step) -> TrainRequest {
        let mut request = step.request(|name| self.find(name)).unwrap_or_default();
        request.options.seed = self.seed.or(request.options.seed);
        request.device = self.options.device;
        request
    }

    /// Runs the `job` of a step, and saves its model.
    pub(super) fn train(
        &self,
        step: &Step,
        job: &TrainJob,
        journal: &mut Journal<'_>,
    ) -> Result<(), Error> {
        let name = step.name();
        let path = model_path(self.options.out, name, step.makes_a_file());
        journal.made(&path, self.options.out);
        let rule = WriteRule::new(self.options.overwrite || self.out.has(&path));
        let out = Destination { path, rule, checkpoint_every: None };
        let data = self.training_data(step, job)?;
        let Trained { model, checkpoints } =
            job.run(&data, Some(&out), &mut |stage, event| match stage {
                Some(stage) => journal.log(&format!("{name} ({stage})"), event),
                None => journal.log(name, event),
            })?;
        journal.checkpoints = checkpoints;
        let Some(mut model) = model else { return Ok(()) };
        if let Step::TrainRestorer(step) = step {
            model.card_mut().notes.clone_from(&step.notes);
        }
        self.save(name, model)
    }

    fn training_data(&self, step: &Step, job: &TrainJob) -> Result<TrainingData, Error> {
        let mut data = job.empty_data(&self.loader())?;
        for (role, sets) in step.training_sets() {
            for text in select(&self.texts, sets) {
                let content = text.content.clone();
                data.texts.push(TrainingText { source: text.source_as(role), content });
            }
        }
        if let Step::TrainRestorer(step) = step {
            data.trains_preprocessor = step.preprocessor.unwrap_or(true);
            if let Some(pattern) = step.unfinished.clone() {
                data.is_unfinished = Box::new(move |word| pattern.0.is_match(word));
            }
        }
        Ok(data)
    }
}
