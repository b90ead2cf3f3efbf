//! What needs no model: stripping, normalising and scoring.

use std::path::PathBuf;

use ohun::text::{self, Sentence, Strip, Task, TextReader};
use ohun_score::Mode;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use rayon::prelude::*;

use crate::convert::{self, exception, invalid, json};
use crate::threads::run;

#[pyclass(frozen)]
pub struct Orthography(text::Orthography);

#[pymethods]
impl Orthography {
    #[new]
    fn new(lang: &str) -> PyResult<Self> {
        text::Orthography::find(lang).map(Self).map_err(exception)
    }

    fn strip(
        &self,
        text: &Bound<'_, PyAny>,
        tones_only: bool,
        plain: bool,
    ) -> PyResult<Vec<String>> {
        let strip = match (tones_only, plain) {
            (true, true) => return Err(invalid("tones_only and plain do not go together")),
            (true, false) => Strip::Tones,
            (false, true) => Strip::Plain,
            (false, false) => Strip::Marks,
        };
        rewrite(text, |text| self.0.strip_prose(text, strip))
    }

    fn normalize(&self, text: &Bound<'_, PyAny>) -> PyResult<Vec<String>> {
        rewrite(text, |text| self.0.normalize_prose(text))
    }

    fn score_marks(
        &self,
        reference: &Bound<'_, PyAny>,
        hypothesis: &Bound<'_, PyAny>,
    ) -> PyResult<String> {
        let (gold, output) =
            (convert::texts(reference, "reference")?, convert::texts(hypothesis, "hypothesis")?);
        let scores = run(reference.py(), || ohun_score::score_marks(&self.0, &gold, &output))?;
        Ok(json(&scores.map_err(invalid)?))
    }
}

fn rewrite(text: &Bound<'_, PyAny>, edit: impl Fn(&str) -> String + Sync) -> PyResult<Vec<String>> {
    let texts = convert::texts(text, "text")?;
    match &texts[..] {
        // Waking a thread would take longer than one sentence does.
        [one] => Ok(vec![text.py().detach(|| edit(one))]),
        many => run(text.py(), || many.par_iter().map(|text| edit(text)).collect()),
    }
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
    let (gold, output) = (untokened(&gold), untokened(&output));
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
