//! Does each step on a sample of its text, in a temporary folder, and scales its time up.

use std::collections::BTreeSet;
use std::fs;
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Instant;

use ohun::ModelRef;
use ohun::text::full_message;
use ohun::train::{Event, Role};
use ohun_jobs::Purpose;
use ohun_jobs::train::TrainJob;
use ohun_store::{OutputFolder, WriteError, WriteRule};

use super::options::RunOptions;
use super::plan::{Planned, plan};
use super::record::Journal;
use super::state::{Made, Run};
use crate::data::{Text, select};
use crate::error::Error;
use crate::growth::LearningCurve;
use crate::progress::Progress;
use crate::recipe::{Recipe, Score, Step};

/// The sentences that are run through a model file, or through a transformer.
const SENTENCES: usize = 1000;
const TRANSFORMER_SENTENCES: usize = 8;
/// The updates that a transformer is trained for.
const UPDATES: usize = 4;
/// The fewest sentences of one text, which must show its marks or its labels.
const FEWEST: usize = 8;

struct Trial<'a> {
    run: Run<'a>,
    /// Each text, and how many times as long it will be in the real run.
    texts: Vec<(Text, f64)>,
    /// The models that could not be made.
    missing: BTreeSet<&'a str>,
}

/// The seconds that each of the first `count` steps would take, or why that is not known.
pub(super) fn time_steps(
    recipe: &Recipe,
    options: RunOptions<'_>,
    texts: &[Text],
    count: usize,
    on_progress: &mut dyn FnMut(Progress<'_>),
) -> Result<Vec<Result<f64, String>>, Error> {
    let scratch = tempfile::tempdir().map_err(WriteError::at(Path::new("a temporary folder")))?;
    let out = OutputFolder::open(scratch.path(), &WriteRule::default(), None, Vec::new)?;
    let mut trial = Trial {
        run: Run::new(recipe, RunOptions { out: scratch.path(), ..options }, &out, None),
        texts: texts.iter().map(|text| (text.clone(), 1.0)).collect(),
        missing: BTreeSet::new(),
    };
    let steps = &plan(recipe, texts, options.data, None)[..count];
    let mut seconds = Vec::new();
    for (index, planned) in steps.iter().enumerate() {
        on_progress(Progress::Timing(&planned.label));
        let time = trial.time(planned).map_err(|error| full_message(&error));
        if time.is_err() && planned.step.trains() {
            trial.missing.insert(planned.step.name());
        }
        seconds.push(time);
        trial.free_disk(&steps[index + 1..]);
    }
    Ok(seconds)
}

impl Trial<'_> {
    fn time(&mut self, planned: &Planned<'_>) -> Result<f64, Error> {
        let step = planned.step;
        let models = step.models();
        if let Some(name) = models.iter().find(|name| self.missing.contains(name.as_str())) {
            return Err(Error::setting(format!("it needs {name}")));
        }
        let models = Vec::from_iter(models.iter().map(|name| self.run.find(name)));
        if models.iter().any(|model| matches!(model, ModelRef::Chat(_))) {
            return Err(Error::setting("it is up to the endpoint"));
        }
        let is_transformer = |model| matches!(model, &ModelRef::Folder(_) | &ModelRef::Hub(_));
        let sentences =
            if models.iter().any(is_transformer) { TRANSFORMER_SENTENCES } else { SENTENCES };
        match step {
            _ if step.trains() => self.time_training(planned),
            Step::Score(score) => self.time_scoring(score, sentences),
            Step::LearningCurve(curve) => self.time_learning_curve(curve),
            _ => self.time_text_step(planned, sentences),
        }
    }

    /// Trains for one epoch. Only the time between updates grows with the text and the epochs.
    fn time_training(&mut self, planned: &Planned<'_>) -> Result<f64, Error> {
        let step = planned.step;
        let mut request = self.run.request(step);
        let job = request.resolve()?;
        let sentences = match &job {
            TrainJob::Transformer(job) => {
                UPDATES * job.settings().batch_size * job.settings().accumulate
            }
            _ => SENTENCES,
        };
        let is_learnt = |&(role, _): &(Role, _)| !matches!(role, Role::Dev | Role::Hints);
        let learnt = step.training_sets().into_iter().filter(is_learnt);
        let learnt = Vec::from_iter(learnt.flat_map(|(_, sets)| sets).cloned());
        let [words, sampled] = self.sample(&learnt, sentences);
        if !matches!(job, TrainJob::Ngram(_) | TrainJob::Preprocessor(..)) {
            request.options.epochs = Some(1);
        }

        let mut clock = EpochClock::default();
        let mut on_progress = |progress: Progress<'_>| clock.note(progress);
        let mut journal = Journal::open(planned, self.run.options.out, &mut on_progress)?;
        let start = Instant::now();
        self.run.train(step, &request.resolve()?, &mut journal)?;
        let all = start.elapsed().as_secs_f64();
        journal.finish()?;
        self.run.take_up_model(step)?;

        let epoch = clock.seconds().unwrap_or(all);
        let epochs = job.epochs(words as usize) as f64;
        Ok((all - epoch).max(0.0) + epoch * epochs * words / sampled)
    }

    fn time_scoring(&mut self, step: &Score, sentences: usize) -> Result<f64, Error> {
        self.use_whole_texts();
        let wanted = NonZeroUsize::new(step.sample).map_or(usize::MAX, NonZeroUsize::get);
        let sample = Score { sample: wanted.min(sentences), ..step.clone() };
        let count = |most: usize| -> usize {
            select(&self.run.texts, &step.test).map(|text| text.content.len().min(most)).sum()
        };
        let scale = count(wanted) as f64 / count(sample.sample).max(1) as f64;
        let start = Instant::now();
        let (name, system) = self.run.scored_system(step)?;
        let loaded = Instant::now();
        self.run.evaluate(&sample, &name, &system)?;
        Ok((loaded - start).as_secs_f64() + scale * loaded.elapsed().as_secs_f64())
    }

    fn time_learning_curve(&mut self, step: &LearningCurve) -> Result<f64, Error> {
        self.use_whole_texts();
        let start = Instant::now();
        self.run.measure(&LearningCurve { stages: 2, ..step.clone() })?;
        Ok(start.elapsed().as_secs_f64() * step.stages as f64 / 2.0)
    }

    fn time_text_step(&mut self, planned: &Planned<'_>, sentences: usize) -> Result<f64, Error> {
        let [words, sampled] =
            self.sample(&Vec::from_iter(planned.step.sets().cloned()), sentences);
        let start = Instant::now();
        if let Step::Restore(step) = planned.step {
            self.run.system(&step.model, &self.run.loader(), Purpose::Restore)?;
        }
        let loading = start.elapsed().as_secs_f64();

        let mut ignore = |_: Progress<'_>| {};
        let mut journal = Journal::open(planned, self.run.options.out, &mut ignore)?;
        let start = Instant::now();
        self.run.perform(planned.step, &mut journal)?;
        let work = (start.elapsed().as_secs_f64() - loading).max(0.0);
        let made = self.run.texts.split_off(self.texts.len());
        self.texts.extend(made.into_iter().map(|text| (text, words / sampled)));
        Ok(loading + work * words / sampled)
    }

    /// Gives the run about this many `sentences` of `sets`, and as few of each other text. It says
    /// how many words `sets` will have in the real run, and how many they have now.
    fn sample(&mut self, sets: &[String], sentences: usize) -> [f64; 2] {
        let texts = self.texts.iter().filter(|(text, _)| sets.contains(&text.set)).count();
        let share = (sentences / texts.max(1)).max(FEWEST);
        let weighted = |text: &Text| f64::from(text.source.weight) * text.content.words() as f64;
        let mut words = 0.0;
        let mut sampled = 0.0;
        self.run.texts.clear();
        for (text, scale) in &self.texts {
            let sample = self.run.texts.push_mut(text.clone());
            sample.content.sample(NonZeroUsize::new(share).unwrap_or(NonZeroUsize::MIN));
            if sets.contains(&text.set) {
                words += scale * weighted(text);
                sampled += weighted(sample);
            }
        }
        [words, f64::max(sampled, 1.0)]
    }

    fn use_whole_texts(&mut self) {
        self.run.texts = self.texts.iter().map(|(text, _)| text.clone()).collect();
    }

    /// Removes the transformers that none of the `later` steps needs.
    fn free_disk(&self, later: &[Planned<'_>]) {
        for (name, made) in &self.run.made {
            let is_needed = later.iter().any(|planned| planned.step.models().contains(&name));
            if let (Made::Folder(folder), false) = (made, is_needed) {
                fs::remove_dir_all(folder).ok();
            }
        }
    }
}

/// Times an epoch by the updates in it.
#[derive(Default)]
struct EpochClock {
    /// When the last update of this epoch ended, and the fraction that was done then.
    last: Option<(Instant, f32)>,
    /// The time between updates, and the fraction of an epoch that it covers.
    seconds: f64,
    covered: f64,
    /// A job may train several networks, each for an epoch.
    networks: usize,
}

impl EpochClock {
    fn note(&mut self, progress: Progress<'_>) {
        match progress {
            Progress::Trained(Event::Step { done, .. }) => {
                if let Some((then, before)) = self.last.replace((Instant::now(), done)) {
                    self.seconds += then.elapsed().as_secs_f64();
                    self.covered += f64::from(done - before);
                }
            }
            Progress::Trained(Event::Epoch { .. }) => {
                self.last = None;
                self.networks += 1;
            }
            _ => {}
        }
    }

    fn seconds(&self) -> Option<f64> {
        (self.covered > 0.0).then(|| self.networks as f64 * self.seconds / self.covered)
    }
}
