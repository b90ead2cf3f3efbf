//! Trains compact models on text that is in memory.

use ohun::text::{Orthography, Sentence, Task};
use ohun::train::{
    self, CompactSettings, Corpus, Event, Role, Source, TaggedCorpus, TaggerSettings,
};
use pyo3::prelude::*;

use crate::convert::{self, exception, invalid};
use crate::models::Model;
use crate::text::sentence;
use crate::threads::{run, run_with};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Training {
    lang: Option<String>,
    base: Option<Py<Model>>,
    epochs: Option<usize>,
    learning_rate: Option<f32>,
    seed: u64,
    /// Takes an epoch, the number of epochs and the dev score.
    progress: Option<Py<PyAny>>,
}

impl Training {
    fn base(&self) -> Option<&ohun::Model> {
        self.base.as_ref().map(|base| &base.get().0)
    }

    fn orthography(
        &self,
        find: impl Fn(Option<&str>) -> PyResult<Orthography>,
    ) -> PyResult<Orthography> {
        self.base()
            .map_or_else(|| find(self.lang.as_deref()), |base| Ok(base.orthography().clone()))
    }

    /// Runs `train`, which an exception from the progress function ends.
    fn run(
        &self,
        py: Python<'_>,
        train: impl FnOnce(&mut dyn FnMut(Event)) -> Result<ohun::Model, ohun::Error> + Send,
    ) -> PyResult<Model> {
        let (mut raised, stop) = (None, ohun::Stop::default());
        let mut report = |event| {
            if let (Event::Epoch { epoch, epochs, score }, Some(progress)) = (event, &self.progress)
            {
                raised = Python::attach(|py| progress.call1(py, (epoch, epochs, score))).err();
                raised.iter().for_each(|_| stop.request());
            }
        };
        let model = run_with(py, &stop, || train(&mut report))?;
        match (model, raised) {
            (_, Some(error)) => Err(error),
            (model, None) => {
                model.expect("only an exception stops it").map(Model).map_err(exception)
            }
        }
    }
}

#[pyfunction]
pub fn train_restorer(
    text: &Bound<'_, PyAny>,
    dev: &Bound<'_, PyAny>,
    foreign: &Bound<'_, PyAny>,
    training: Training,
) -> PyResult<Model> {
    let mut corpus = Corpus::new(training.orthography(|lang| {
        Orthography::find(lang.ok_or_else(|| invalid("give lang, or a base to adapt"))?)
            .map_err(exception)
    })?);
    for (name, role, value) in
        [("text", Role::Train, text), ("foreign", Role::Foreign, foreign), ("dev", Role::Dev, dev)]
    {
        let lines = convert::texts(value, name)?;
        if role == Role::Train || !lines.is_empty() {
            run(text.py(), || corpus.add(Source::new(name, role), &lines))?.map_err(exception)?;
        }
    }
    let usual = if training.base.is_some() {
        CompactSettings::for_adapting()
    } else {
        CompactSettings::default()
    };
    let Training { epochs, learning_rate, seed, .. } = training;
    let settings = CompactSettings {
        epochs,
        seed,
        learning_rate: learning_rate.unwrap_or(usual.learning_rate),
        ..usual
    };
    training.run(text.py(), |report| match training.base() {
        Some(base) => train::adapt_compact(base, &corpus, settings, None, report),
        None => train::train_compact(&corpus, settings, None, report),
    })
}

/// The tokens and the tags of some sentences.
type Tagged<'py> = (Bound<'py, PyAny>, Bound<'py, PyAny>);

#[pyfunction]
pub fn train_tagger(
    text: Tagged<'_>,
    dev: Option<Tagged<'_>>,
    task: Option<&str>,
    mixed: bool,
    training: Training,
) -> PyResult<Model> {
    let mut corpus = TaggedCorpus::new(training.orthography(|lang| {
        Orthography::find_or_generic(lang.unwrap_or(Orthography::UNNAMED)).map_err(exception)
    })?);
    let sentences = read(&text, ["tokens", "tags"])?;
    let task = convert::task(task)?.unwrap_or_else(|| Task::of(&sentences));
    corpus.add(Source::new("text", Role::Train), task, sentences).map_err(exception)?;
    if let Some(dev) = &dev {
        corpus
            .add(Source::new("dev", Role::Dev), task, read(dev, ["dev[0]", "dev[1]"])?)
            .map_err(exception)?;
    }
    let (Training { epochs, learning_rate, seed, .. }, usual) =
        (&training, TaggerSettings::default());
    let learning_rate = learning_rate.unwrap_or(usual.learning_rate);
    let settings = TaggerSettings { epochs: *epochs, seed: *seed, learning_rate, mixed, ..usual };
    training.run(text.0.py(), |report| {
        train::train_tagger(&corpus, task, training.base(), settings, None, report)
    })
}

fn read((tokens, tags): &Tagged<'_>, names: [&str; 2]) -> PyResult<Vec<Sentence>> {
    let (tokens, tags) = convert::paired_lists([tokens, tags], names)?;
    Ok(tokens
        .iter()
        .zip(&tags)
        .map(|(tokens, tags)| sentence(tokens.iter().map(|t| &**t), tags))
        .collect())
}
