//! Cuts JSON and JSON Lines into records, and finds their strings.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use crate::error::Fault;
use crate::formats::lines;
use crate::splice::span;

/// The most objects and lists that are entered in search of strings.
const DEEPEST: usize = 64;

/// A record, or why it is none, with its number.
pub type Record<'a> = (usize, Result<&'a RawValue, Fault>);

/// The value on each line that is not blank, with the line's number.
pub fn line_records(source: &str) -> impl Iterator<Item = Record<'_>> {
    let filled =
        (1..).zip(lines(source)).filter(|(_, line)| !source[line.clone()].trim().is_empty());
    filled.map(|(number, line)| {
        let record = serde_json::from_str(source[line.clone()].trim_end()).map_err(|error| {
            let cause = error.to_string().replace("line 1 ", "");
            Fault::at(line.start, format!("it is not one whole JSON value: {cause}"))
        });
        (number, record)
    })
}

/// The items of a JSON list, or else the one value. Many a `.json` file is JSON Lines.
pub fn records(source: &str) -> Vec<Record<'_>> {
    let whole = match serde_json::from_str::<&RawValue>(source) {
        Ok(whole) => whole,
        Err(_) if line_records(source).next().is_none_or(|(_, first)| first.is_ok()) => {
            return line_records(source).collect();
        }
        Err(error) => return vec![(1, Err(Fault::new(format!("it is not valid JSON: {error}"))))],
    };
    let items = serde_json::from_str(whole.get()).unwrap_or_else(|_| vec![whole]);
    (1..).zip(items.into_iter().map(Ok)).collect()
}

/// The strings of a record in `source` that are values, in order, each with its quotes and with its
/// field: the keys on the way to it, with dots between. Only the fields that may hold what
/// `is_wanted` are entered.
pub fn strings<'a>(
    source: &str,
    record: &'a RawValue,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Result<Vec<(String, &'a str)>, Fault> {
    let mut found = Vec::new();
    let mut pending = vec![(String::new(), record, 0)];
    while let Some((field, value, depth)) = pending.pop() {
        let json = value.get();
        let fault = |why: String| Fault::at(span(source, json).start, why);
        let invalid = |error| fault(format!("it is not valid JSON: {error}"));
        match json.as_bytes()[0] {
            b'"' => found.push((field, json)),
            b'[' | b'{' if depth == DEEPEST => {
                return Err(fault(format!("it is nested over {DEEPEST} deep")));
            }
            b'[' => {
                let items: Vec<&RawValue> = serde_json::from_str(json).map_err(invalid)?;
                pending.extend(items.into_iter().map(|item| (field.clone(), item, depth + 1)));
            }
            b'{' => {
                let object: BTreeMap<String, _> = serde_json::from_str(json).map_err(invalid)?;
                let inner =
                    object.into_iter().map(|(key, value)| (nested(&field, &key), value, depth + 1));
                pending.extend(inner.filter(|(field, ..)| is_wanted(field)));
            }
            _ => {}
        }
    }
    found.sort_by_key(|(_, string)| string.as_ptr());
    Ok(found)
}

pub fn nested(field: &str, key: &str) -> String {
    if field.is_empty() { key.to_owned() } else { format!("{field}.{key}") }
}

/// Whether `field` is `outer` or lies inside it.
pub fn is_within(field: &str, outer: &str) -> bool {
    field.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
