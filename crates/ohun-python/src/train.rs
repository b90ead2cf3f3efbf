//! Trains on text that is in memory.

use std::path::PathBuf;

use ohun::text::{Sentence, Task};
use ohun::train::{Event, Role, Source};
use ohun_corpus::{Content, TaggedText};
use ohun_jobs::Loader;
use ohun_jobs::train::{Base, Destination, TrainRequest, TrainingText};
use ohun_store::WriteRule;
use pyo3::prelude::*;

use crate::convert::{self, exception};
use crate::models::Model;
use crate::text::sentence;
use crate::threads::run_with;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Training<'py> {
    /// The fields of a [`TrainRequest`].
    request: Bound<'py, PyAny>,
    lang: Option<String>,
    base: Option<Py<Model>>,
    out: Option<PathBuf>,
    overwrite: bool,
    /// Takes an epoch, the number of epochs and the dev score.
    progress: Option<Py<PyAny>>,
}

impl Training<'_> {
    /// Gives the model, unless it was saved. An exception from the progress function ends the run.
    fn run(self, texts: Vec<TrainingText>) -> PyResult<Option<Model>> {
        let mut request: TrainRequest = convert::options(&self.request)?;
        if let Some(base) = &self.base {
            request.from = Some(Base::Loaded(Box::new(base.get().file()?.clone())));
        }
        let job = request.resolve().map_err(exception)?;
        let mut data = job.empty_data(&Loader::new(self.lang.as_deref())).map_err(exception)?;
        data.texts = texts;
        let rule = WriteRule::new(self.overwrite);
        let out = self.out.map(|path| Destination { path, rule, checkpoint_every: None });

        let stop = ohun::Stop::default();
        let mut raised = None;
        let mut on_progress = |_: Option<&str>, event| {
            if let Event::Epoch { epoch, epochs, score } = event
                && let Some(progress) = &self.progress
                && let Err(error) = Python::attach(|py| progress.call1(py, (epoch, epochs, score)))
            {
                raised = Some(error);
                stop.request();
            }
        };
        let model = run_with(self.request.py(), &stop, || match &out {
            Some(out) => job.run_and_save(&data, out, &mut on_progress).map(|()| None),
            None => job.run(&data, None, &mut on_progress).map(|trained| trained.model),
        })?;
        if let Some(error) = raised {
            return Err(error);
        }
        Ok(model.expect("only an exception stops it").map_err(exception)?.map(Model::from))
    }
}

#[pyfunction]
pub fn train_restorer(
    text: &Bound<'_, PyAny>,
    dev: &Bound<'_, PyAny>,
    foreign: &Bound<'_, PyAny>,
    training: Training<'_>,
) -> PyResult<Option<Model>> {
    let mut texts = Vec::new();
    for (name, role, value) in
        [("text", Role::Train, text), ("foreign", Role::Foreign, foreign), ("dev", Role::Dev, dev)]
    {
        let lines = Vec::from_iter(convert::texts(value, name)?.iter().map(ToString::to_string));
        if role == Role::Train || !lines.is_empty() {
            let content = Content::Lines(lines);
            texts.push(TrainingText { source: Source::new(name, role), content });
        }
    }
    training.run(texts)
}

/// The tokens and the tags of some sentences.
type Tagged<'py> = (Bound<'py, PyAny>, Bound<'py, PyAny>);

#[pyfunction]
pub fn train_tagger(
    text: Tagged<'_>,
    dev: Option<Tagged<'_>>,
    task: Option<&str>,
    training: Training<'_>,
) -> PyResult<Option<Model>> {
    let sentences = read(&text, ["tokens", "tags"])?;
    let task = convert::task(task)?.unwrap_or_else(|| Task::of(&sentences));
    let tagged = |name, role, sentences| TrainingText {
        source: Source::new(name, role),
        content: Content::Tagged(vec![TaggedText { task, sentences }]),
    };
    let mut texts = vec![tagged("text", Role::Train, sentences)];
    if let Some(dev) = &dev {
        texts.push(tagged("dev", Role::Dev, read(dev, ["dev[0]", "dev[1]"])?));
    }
    training.run(texts)
}

fn read((tokens, tags): &Tagged<'_>, names: [&str; 2]) -> PyResult<Vec<Sentence>> {
    let (tokens, tags) = convert::paired_lists([tokens, tags], names)?;
    let pairs = tokens.iter().zip(&tags);
    Ok(pairs.map(|(tokens, tags)| sentence(tokens.iter().map(|token| &**token), tags)).collect())
}
