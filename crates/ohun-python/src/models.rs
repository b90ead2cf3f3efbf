//! Models, restorers and taggers.

use std::path::PathBuf;

use ohun::{FallibleRestorer, FallibleTagger, ModelRef};
use ohun_calls::{Error, Rewrite, annotate, check_text};
use ohun_jobs::{LoadedModel, Loader, Purpose};
use pyo3::prelude::*;

use crate::convert::{self, each_as_json, exception, invalid, json};
use crate::documents::with_document;
use crate::threads::run;

#[pyclass(frozen)]
pub struct Model {
    loaded: LoadedModel,
    /// Whether it has connections and threads of its own, which a fork breaks.
    #[pyo3(get)]
    is_remote: bool,
}

impl Model {
    pub fn file(&self) -> PyResult<&ohun::Model> {
        let fault = || invalid(format!("{} is not a model file", self.loaded));
        self.loaded.as_file().ok_or_else(fault)
    }
}

impl From<ohun::Model> for Model {
    fn from(model: ohun::Model) -> Self {
        Self { loaded: model.into(), is_remote: false }
    }
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn builtin(py: Python<'_>, lang: &str) -> PyResult<Self> {
        let open = || Loader::new(Some(lang)).open(&ModelRef::default(), Purpose::Any);
        Ok(Self { loaded: py.detach(open).map_err(exception)?, is_remote: false })
    }

    #[staticmethod]
    fn open(name: PathBuf, lang: Option<&str>, options: &Bound<'_, PyAny>) -> PyResult<Self> {
        let loader = Loader { options: convert::options(options)?, ..Loader::new(lang) };
        let model = ModelRef::new(name);
        loader.check_options(&model).map_err(exception)?;
        let loaded = run(options.py(), || loader.open(&model, Purpose::Any))?.map_err(exception)?;
        Ok(Self { loaded, is_remote: matches!(model, ModelRef::Chat(_)) })
    }

    #[staticmethod]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        ohun::Model::from_bytes(bytes.to_vec()).map(Self::from).map_err(exception)
    }

    #[getter]
    fn name(&self) -> String {
        self.loaded.to_string()
    }

    #[getter]
    fn is_file(&self) -> bool {
        self.loaded.as_file().is_some()
    }

    fn to_bytes(&self) -> PyResult<Vec<u8>> {
        Ok(self.file()?.to_bytes())
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        let model = self.file()?;
        py.detach(|| model.save(path)).map_err(exception)
    }

    fn card(&self) -> PyResult<String> {
        Ok(json(self.file()?.card()))
    }

    fn check_language(&self, lang: &str) -> PyResult<()> {
        ohun::check_language(&self.name(), self.loaded.orthography(), lang).map_err(exception)
    }
}

#[pyclass(frozen)]
pub struct Restorer(FallibleRestorer);

#[pymethods]
impl Restorer {
    #[new]
    fn new(model: &Model, lexicon: &str, options: &Bound<'_, PyAny>) -> PyResult<Self> {
        let restorer = run(options.py(), || model.loaded.restorer())?.map_err(exception)?;
        let restorer = restorer.with_options(convert::options(options)?).map_err(exception)?;
        options.py().detach(|| restorer.with_lexicon(lexicon)).map(Self).map_err(exception)
    }

    fn restore(&self, text: &Bound<'_, PyAny>) -> PyResult<Vec<String>> {
        let texts = convert::texts(text, "text")?;
        run(text.py(), || Rewrite::Restore(&self.0, &[]).texts(&texts))?.map_err(exception)
    }

    fn annotate(
        &self,
        text: &Bound<'_, PyAny>,
        pins: Option<Vec<Vec<[usize; 2]>>>,
    ) -> PyResult<Vec<String>> {
        let texts = convert::texts(text, "text")?;
        let spans =
            |pins: Vec<[usize; 2]>| pins.into_iter().map(|[start, end]| start..end).collect();
        let pins = pins.map(|lists| Vec::from_iter(lists.into_iter().map(spans)));
        let annotate = || annotate(&self.0, &texts, pins.as_deref()).map(each_as_json);
        run(text.py(), annotate)?.map_err(exception)
    }

    fn check(&self, text: &Bound<'_, PyAny>) -> PyResult<Vec<String>> {
        let texts = convert::texts(text, "text")?;
        let check = |text: &str| check_text(&self.0, text).map(|findings| json(&findings));
        let all = || texts.iter().map(|text| check(text)).collect::<Result<_, _>>();
        run(text.py(), all)?.map_err(exception)
    }

    fn restore_document(
        &self,
        file: &Bound<'_, PyAny>,
        layout: &Bound<'_, PyAny>,
    ) -> PyResult<Vec<u8>> {
        let rewrite = Rewrite::Restore(&self.0, &[]);
        with_document(file, layout, |file, layout| file.rewrite(layout, rewrite))
    }

    fn check_document(
        &self,
        file: &Bound<'_, PyAny>,
        layout: &Bound<'_, PyAny>,
    ) -> PyResult<String> {
        with_document(file, layout, |file, layout| Ok(json(&file.check(layout, &self.0)?)))
    }
}

#[pyclass(frozen)]
pub struct Tagger(FallibleTagger);

#[pymethods]
impl Tagger {
    #[new]
    fn new(py: Python<'_>, model: &Model, task: Option<&str>) -> PyResult<Self> {
        let task = convert::task(task)?;
        run(py, || model.loaded.tagger(task))?.map(Self).map_err(exception)
    }

    fn tag(&self, text: &Bound<'_, PyAny>) -> PyResult<Vec<String>> {
        let texts = convert::texts(text, "text")?;
        let taggings = run(text.py(), || self.0.try_tag_all(&texts).map(each_as_json))?;
        taggings.map_err(Error::from).map_err(exception)
    }

    fn tag_tokens(&self, sentences: &Bound<'_, PyAny>) -> PyResult<Vec<String>> {
        let tokens = convert::lists(sentences, "sentences")?;
        let taggings = run(sentences.py(), || self.0.try_tag_sentences(&tokens).map(each_as_json))?;
        taggings.map_err(Error::from).map_err(exception)
    }
}
