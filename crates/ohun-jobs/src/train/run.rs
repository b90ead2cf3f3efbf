//! Runs a job.

use std::path::PathBuf;
use std::time::Duration;

use ohun::Model;
use ohun::train::{
    Checkpoints, CompactSettings, Event, TaggerSettings, adapt_compact, train_compact, train_ngram,
    train_tagger,
};
use ohun_store::WriteRule;

use super::data::TrainingData;
use super::job::TrainJob;
use crate::error::Error;

/// Is told of each event, with the name of its stage if the job trains several networks.
pub type OnProgress<'a> = &'a mut dyn FnMut(Option<&str>, Event);

/// Where a job's model goes. Its checkpoints are kept beside it.
#[derive(Clone, Debug)]
pub struct Destination {
    /// The model file, or the transformer's folder.
    pub path: PathBuf,
    /// What may be replaced.
    pub rule: WriteRule,
    /// The time between checkpoints, if not the default.
    pub checkpoint_every: Option<Duration>,
}

/// What a job has made.
#[derive(Debug, Default)]
pub struct Trained {
    /// The model, which has not been saved. A transformer has none: its folder is already written.
    pub model: Option<Model>,
    /// The checkpoints, which are to be removed once the model is saved.
    pub checkpoints: Vec<Checkpoints>,
}

/// The networks of one job, which are trained in turn.
struct Stages<'a> {
    out: Option<&'a Destination>,
    on_progress: OnProgress<'a>,
    checkpoints: Vec<Checkpoints>,
}

impl TrainJob {
    /// Trains, and resumes from a checkpoint if `out` has one. A transformer needs `out`.
    pub fn run(
        &self,
        data: &TrainingData,
        out: Option<&Destination>,
        on_progress: OnProgress<'_>,
    ) -> Result<Trained, Error> {
        data.check(self.kind())?;
        let mut stages = Stages { out, on_progress, checkpoints: Vec::new() };
        let model = match self {
            Self::Ngram(settings) => {
                let model = train_ngram(&data.marked_corpus(&data.texts)?, *settings)?;
                data.with_preprocessor(model, CompactSettings::default().seed)?
            }
            Self::Preprocessor(_, seed) => {
                let fault = || ohun::Error::Setting("a preprocessor needs a restorer".into());
                data.with_preprocessor(data.base.clone().ok_or_else(fault)?, *seed)?
            }
            Self::Compact(_, settings) => stages.restorer(data, *settings)?,
            Self::Tagger(_, settings) => stages.taggers(data, *settings)?,
            #[cfg(feature = "transformers")]
            Self::Transformer(job) => {
                let fault = || ohun::Error::Setting("a transformer needs a folder to write".into());
                let on_progress = &mut |event| (stages.on_progress)(None, event);
                job.run(data, out.ok_or_else(fault)?, on_progress)?;
                return Ok(Trained::default());
            }
        };
        Ok(Trained { model: Some(model), checkpoints: stages.checkpoints })
    }

    /// Like [`run`](Self::run), and then saves the model and removes its checkpoints.
    pub fn run_and_save(
        &self,
        data: &TrainingData,
        out: &Destination,
        on_progress: OnProgress<'_>,
    ) -> Result<(), Error> {
        if !self.kind().is_transformer() {
            out.rule.check_model(&out.path)?;
        }
        let Trained { model, checkpoints } = self.run(data, Some(out), on_progress)?;
        if let Some(model) = model {
            // Training may have taken hours, in which something else may have been put there.
            out.rule.check_model(&out.path)?;
            model.save(&out.path)?;
        }
        Ok(checkpoints.iter().try_for_each(Checkpoints::remove).map_err(ohun::Error::from)?)
    }
}

impl Stages<'_> {
    fn restorer(&mut self, data: &TrainingData, settings: CompactSettings) -> Result<Model, Error> {
        let corpus = data.marked_corpus(&data.texts)?;
        let model = self.run(None, |checkpoints, on_progress| match &data.base {
            Some(base) => adapt_compact(base, &corpus, settings, checkpoints, on_progress),
            None => train_compact(&corpus, settings, checkpoints, on_progress),
        })?;
        drop(corpus);
        match data.base {
            Some(_) => data.with_own_names(model),
            None => data.with_preprocessor(model, settings.seed),
        }
    }

    fn taggers(&mut self, data: &TrainingData, settings: TaggerSettings) -> Result<Model, Error> {
        let corpus = data.tagged_corpus()?;
        let tasks = corpus.tasks()?;
        let mut model = data.base.clone();
        if !data.pretraining.is_empty() {
            let marked = data.marked_corpus(&data.pretraining)?;
            let TaggerSettings { seed, device, .. } = settings;
            let settings = CompactSettings { seed, device, ..CompactSettings::default() };
            model = Some(self.run(Some("restore"), |checkpoints, on_progress| {
                train_compact(&marked, settings, checkpoints, on_progress)
            })?);
        }
        for task in tasks {
            model = Some(self.run(Some(&task.to_string()), |checkpoints, on_progress| {
                train_tagger(&corpus, task, model.as_ref(), settings, checkpoints, on_progress)
            })?);
        }
        Ok(model.expect("a corpus has a task"))
    }

    fn run(
        &mut self,
        stage: Option<&str>,
        train: impl FnOnce(Option<&Checkpoints>, &mut dyn FnMut(Event)) -> Result<Model, ohun::Error>,
    ) -> Result<Model, Error> {
        if let Some(out) = self.out {
            let beside = Checkpoints::beside(&out.path.with_added_extension(stage.unwrap_or("")));
            let every = out.checkpoint_every.unwrap_or(beside.every);
            self.checkpoints.push(Checkpoints { every, ..beside });
        }
        Ok(train(self.checkpoints.last(), &mut |event| (self.on_progress)(stage, event))?)
    }
}
