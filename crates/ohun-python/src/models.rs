//! Models, restorers and taggers.

use std::ops::Range;
use std::path::PathBuf;

use ohun::{Finding, Options, Pin};
use pyo3::prelude::*;
use serde::Serialize;

use crate::convert::{self, each_as_json, exception, invalid, json};
use crate::threads::run;

#[pyclass(frozen)]
pub struct Model(pub ohun::Model);

#[pymethods]
impl Model {
    #[staticmethod]
    fn builtin(py: Python<'_>, lang: &str) -> PyResult<Self> {
        py.detach(|| ohun::Model::builtin(lang)).map(Self).map_err(exception)
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| ohun::Model::open(path)).map(Self).map_err(exception)
    }

    #[staticmethod]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        ohun::Model::from_bytes(bytes.to_vec()).map(Self).map_err(exception)
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(exception)
    }

    fn card(&self) -> String {
        json(self.0.card())
    }

    fn check_language(&self, lang: &str) -> PyResult<()> {
        self.0.check_language(lang).map_err(exception)
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    dots_only: bool,
    no_case_endings: bool,
    pausal: bool,
    min_confidence: f32,
    syllables: bool,
    lexicon: String,
}

#[derive(Serialize)]
struct Placed {
    start: usize,
    end: usize,
    #[serde(flatten)]
    finding: Finding,
}

#[pyclass(frozen)]
pub struct Restorer(ohun::Restorer);

#[pymethods]
impl Restorer {
    #[new]
    fn new(py: Python<'_>, model: &Model, settings: Settings) -> PyResult<Self> {
        let Settings { dots_only, no_case_endings, pausal, min_confidence, syllables, lexicon } =
            settings;
        let options = Options { dots_only, no_case_endings, pausal, min_confidence, syllables };
        let restorer = run(py, || {
            ohun::Restorer::new(&model.0)?.with_options(options)?.with_lexicon(&lexicon)
        })?;
        restorer.map(Self).map_err(exception)
    }

    fn restore(&self, text: &Bound<'_, PyAny>) -> PyResult<Vec<String>> {
        let texts = convert::texts(text, "text")?;
        run(text.py(), || self.0.restore_all(&texts))
    }

    fn annotate(
        &self,
        text: &Bound<'_, PyAny>,
        pins: Option<Vec<Vec<[usize; 2]>>>,
    ) -> PyResult<Vec<String>> {
        let texts = convert::texts(text, "text")?;
        if pins.as_ref().is_some_and(|pins| pins.len() != texts.len()) {
            return Err(invalid("pins must have a list for each text"));
        }
        let pins = texts.iter().zip(pins.unwrap_or_default()).map(|(text, spans)| {
            Pin::all_in(text, spans.into_iter().map(|[start, end]| start..end).collect())
        });
        let pins: Vec<_> = pins.collect::<Result<_, _>>().map_err(exception)?;
        let pins: Vec<_> = pins.iter().map(Vec::as_slice).collect();
        run(text.py(), || each_as_json(self.0.annotate_all(&texts, &pins)))
    }

    fn check(&self, text: &Bound<'_, PyAny>) -> PyResult<String> {
        let (py, text) = (text.py(), convert::string(text, || "text".to_owned())?);
        let (mut passed, mut end) = (0, 0);
        let place = |finding: Finding| {
            let Range { start: first, end: last } = finding.bytes;
            let start = end + text[passed..first].chars().count();
            (passed, end) = (last, start + finding.word.chars().count());
            Placed { start, end, finding }
        };
        run(py, || json(&self.0.check(&text).into_iter().map(place).collect::<Vec<_>>()))
    }
}

#[pyclass(frozen)]
pub struct Tagger(ohun::Tagger);

#[pymethods]
impl Tagger {
    #[new]
    fn new(py: Python<'_>, model: &Model, task: Option<&str>) -> PyResult<Self> {
        let task = convert::task(task)?;
        let load = || {
            task.map_or_else(
                || ohun::Tagger::new(&model.0),
                |task| ohun::Tagger::for_task(&model.0, task),
            )
        };
        run(py, load)?.map(Self).map_err(exception)
    }

    fn tag(&self, text: &Bound<'_, PyAny>) -> PyResult<Vec<String>> {
        let texts = convert::texts(text, "text")?;
        run(text.py(), || each_as_json(self.0.tag_all(&texts)))
    }

    fn tag_tokens(&self, sentences: &Bound<'_, PyAny>) -> PyResult<Vec<String>> {
        let tokens = convert::lists(sentences, "sentences")?;
        run(sentences.py(), || each_as_json(self.0.tag_sentences(&tokens)))
    }
}
