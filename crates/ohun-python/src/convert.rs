//! Values and errors on their way between Python and Rust.

use std::io;

use ohun::text::{Task, full_message};
use pyo3::exceptions::{PyOSError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyByteArray, PyBytes, PyString};
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

type Lists = Vec<Vec<PyBackedStr>>;

/// A string. `name` is asked for only if it is something else.
pub fn string(value: &Bound<'_, PyAny>, name: impl Fn() -> String) -> PyResult<PyBackedStr> {
    if !value.is_instance_of::<PyString>() {
        return Err(is_not(value, &name(), "str"));
    }
    value.extract().map_err(|cause: PyErr| {
        let error =
            PyValueError::new_err(format!("{} holds a lone surrogate, which is not text", name()));
        error.set_cause(value.py(), Some(cause));
        error
    })
}

/// A string, or the strings of an iterable.
pub fn texts(value: &Bound<'_, PyAny>, name: &str) -> PyResult<Vec<PyBackedStr>> {
    if value.is_instance_of::<PyString>() {
        return Ok(vec![string(value, || name.to_owned())?]);
    }
    each(value, name, "str or a list of str", |item, at| string(item, || format!("{name}[{at}]")))
}

/// Lists of strings, such as the tokens of sentences.
pub fn lists(value: &Bound<'_, PyAny>, name: &str) -> PyResult<Lists> {
    each(value, name, "a list of lists of str", |list, outer| {
        let name = format!("{name}[{outer}]");
        each(list, &name, "a list of str", |item, at| string(item, || format!("{name}[{at}]")))
    })
}

/// Two sets of lists, each of which is as long as its partner.
pub fn paired_lists(values: [&Bound<'_, PyAny>; 2], [a, b]: [&str; 2]) -> PyResult<(Lists, Lists)> {
    let first = lists(values[0], a)?;
    let second = lists(values[1], b)?;
    let length = |lists: &Lists, at: usize| lists.get(at).map(Vec::len);
    match (0..first.len().max(second.len())).find(|&at| length(&first, at) != length(&second, at)) {
        Some(at) => {
            Err(invalid(format!("{a}[{at}] and {b}[{at}] must both exist, and be of one length")))
        }
        None => Ok((first, second)),
    }
}

/// Strings and bytes can be iterated over too, which is never what was meant.
fn each<T>(
    value: &Bound<'_, PyAny>,
    name: &str,
    wanted: &str,
    read: impl Fn(&Bound<'_, PyAny>, usize) -> PyResult<T>,
) -> PyResult<Vec<T>> {
    let is_flat = value.is_instance_of::<PyString>()
        || value.is_instance_of::<PyBytes>()
        || value.is_instance_of::<PyByteArray>();
    let items =
        value.try_iter().ok().filter(|_| !is_flat).ok_or_else(|| is_not(value, name, wanted))?;
    items.enumerate().map(|(at, item)| read(&item?, at)).collect()
}

fn is_not(value: &Bound<'_, PyAny>, name: &str, wanted: &str) -> PyErr {
    let kind = value.get_type().name().map_or("unknown".to_owned(), |kind| kind.to_string());
    PyTypeError::new_err(format!("{name} must be {wanted}, not {kind}"))
}

pub fn task(name: Option<&str>) -> PyResult<Option<Task>> {
    let Some(name) = name else { return Ok(None) };
    match Task::ALL.into_iter().find(|task| task.to_string() == name) {
        Some(task) => Ok(Some(task)),
        None => Err(invalid(format!("unknown task {name:?}; the known ones are ner and pos"))),
    }
}

/// Keyword arguments as a struct. An unknown one, or one that it cannot hold, is a `TypeError`.
pub fn options<T: DeserializeOwned>(keywords: &Bound<'_, PyAny>) -> PyResult<T> {
    let mut deserializer = pythonize::Depythonizer::from_object(keywords);
    let options = ohun_calls::named_fields(&mut deserializer);
    options.map_err(|error| PyTypeError::new_err(error.to_string()))
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("results hold only text and numbers")
}

pub fn each_as_json(values: Vec<impl Serialize + Send>) -> Vec<String> {
    values.into_par_iter().map(|value| json(&value)).collect()
}

pub fn invalid(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// An `OSError` if a file, a device or an endpoint failed, and otherwise a `ValueError`.
pub fn exception(error: impl std::error::Error + 'static) -> PyErr {
    let message = full_message(&error);
    let error: &(dyn std::error::Error + 'static) = &error;
    let mut chain = std::iter::successors(Some(error), |error| error.source());
    if let Some(cause) = chain.find_map(|error| error.downcast_ref::<io::Error>()) {
        return io::Error::new(cause.kind(), message).into();
    }
    if error.downcast_ref().is_some_and(ohun_calls::Error::is_model_failure) {
        return PyOSError::new_err(message);
    }
    invalid(message)
}
