//! What needs no model: stripping, normalising and scoring.

use std::path::PathBuf;

use ohun::text::{self, Sentence, Task, TextReader};
use ohun_calls::{Rewrite, StripOptions};
use ohun_score::Mode;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::convert::{self, exception, invalid, json};
use crate::documents::with_document;
use crate::threads::run;

#[pyclass(frozen)]
pub struct Orthography(text::Orthography);

#[pymethods]
impl Orthography {
    #[new]
    fn new(lang: &str) -> PyResult<Self> {
        text::Orthography::find(lang).map(Self).map_err(exception)
    }

    fn strip(&self, text: &Bound<'_, PyAny>, options: &Bound<'_, PyAny>) -> PyResult<Vec<String>> {
        rewrite(text, self.stripping(options)?)
    }

    fn normalize(&self, text: &Bound<'_, PyAny>) -> PyResult<Vec<String>> {
        rewrite(text, Rewrite::Normalize(&self.0))
    }

    fn strip_document(
        &self,
        file: &Bound<'_, PyAny>,
        layout: &Bound<'_, PyAny>,
        options: &Bound<'_, PyAny>,
    ) -> PyResult<Vec<u8>> {
        let rewrite = self.stripping(options)?;
        with_document(file, layout, |file, layout| file.rewrite(layout, rewrite))
    }

    fn normalize_document(
        &self,
        file: &Bound<'_, PyAny>,
        layout: &Bound<'_, PyAny>,
    ) -> PyResult<Vec<u8>> {
        with_document(file, layout, |file, layout| {
            file.rewrite(layout, Rewrite::Normalize(&self.0))
        })
    }

    fn score_marks(
        &self,
        reference: &Bound<'_, PyAny>,
        hypothesis: &Bound<'_, PyAny>,
    ) -> PyResult<String> {
        let gold = convert::texts(reference, "reference")?;
        let output = convert::texts(hypothesis, "hypothesis")?;
        let scores = run(reference.py(), || ohun_score::score_marks(&self.0, &gold, &output))?;
        Ok(json(&scores.map_err(invalid)?))
    }
}

impl Orthography {
    fn stripping(&self, options: &Bound<'_, PyAny>) -> PyResult<Rewrite<'_>> {
        convert::options::<StripOptions>(options)?.rewrite(&self.0).map_err(exception)
    }
}

fn rewrite(text: &Bound<'_, PyAny>, rewrite: Rewrite<'_>) -> PyResult<Vec<String>> {
    let rewritten = match &convert::texts(text, "text")?[..] {
        // Waking a thread would take longer than one sentence does.
        [one] => text.py().detach(|| rewrite.text(one)).map(|text| vec![text]),
        many => run(text.py(), || rewrite.texts(many))?,
    };
    rewritten.map_err(exception)
}

#[pyfunction]
pub fn document_text(
    file: &Bound<'_, PyAny>,
    layout: &Bound<'_, PyAny>,
    orthography: Option<&Orthography>,
) -> PyResult<String> {
    with_document(file, layout, |file, layout| file.text(layout, orthography.map(|own| &own.0)))
}

#[pyfunction]
pub fn score_tags(
    y_true: &Bound<'_, PyAny>,
    y_pred: &Bound<'_, PyAny>,
    task: Option<&str>,
    strict: bool,
) -> PyResult<String> {
    let (gold, output) = convert::paired_lists([y_true, y_pred], ["y_true", "y_pred"])?;
    let untokened = |lists: &[Vec<PyBackedStr>]| -> Vec<_> {
        lists.iter().map(|tags| sentence(std::iter::repeat(""), tags)).collect()
    };
    let gold = untokened(&gold);
    let output = untokened(&output);
    let task = convert::task(task)?.unwrap_or_else(|| Task::of(&gold));
    let mode = if strict && task == Task::Ner { Mode::Strict } else { task.into() };
    let scores = run(y_true.py(), || ohun_score::score_tags(&gold, &output, mode))?;
    Ok(json(&scores.map_err(invalid)?))
}

pub fn sentence<'a>(tokens: impl Iterator<Item = &'a str>, tags: &[PyBackedStr]) -> Sentence {
    let mut sentence = Sentence::default();
    tokens.zip(tags).for_each(|(token, tag)| sentence.push(token, tag, 0));
    sentence
}

/// A text file, read as the command line reads it.
#[pyfunction]
pub fn read_text(path: PathBuf) -> PyResult<String> {
    TextReader::open(&path).and_then(TextReader::into_string).map_err(exception)
}
