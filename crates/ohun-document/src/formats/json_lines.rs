//! JSON Lines. Each line of a string is a paragraph.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde_json::value::RawValue;

use super::{Scanner, lines, listing};
use crate::error::Fault;
use crate::prose::{Escape, Prose};

/// A field that none of this many records has is taken to be misspelt.
const SAMPLE: usize = 1000;
/// The most objects and lists that are entered in search of strings.
const DEEPEST: usize = 32;

type Object<'a> = BTreeMap<String, &'a RawValue>;

pub struct JsonLines {
    fields: Vec<String>,
    are_found: bool,
}

impl JsonLines {
    pub fn new(fields: &[String]) -> Self {
        Self { fields: fields.to_vec(), are_found: fields.is_empty() }
    }

    /// Whether the first records have text in every field. Until they do, nothing is written.
    fn finds_fields(&self, source: &str, is_last: bool) -> Result<bool, Fault> {
        let (mut wanted, mut names, mut count) = (self.fields.clone(), BTreeSet::new(), 0);
        for record in records(source).take(SAMPLE) {
            let (record, line) = record?;
            wanted.retain(|field| {
                let mut found = Vec::new();
                select(record, field).inspect(|value| strings(value, DEEPEST, &mut found));
                found.is_empty()
            });
            if wanted.is_empty() {
                return Ok(true);
            }
            let not_an_object =
                || Fault::at(line.start, "it is not a JSON object, so it has no fields");
            names.extend(object(record).ok_or_else(not_an_object)?.into_keys());
            count += 1;
        }
        if count == 0 || count < SAMPLE && !is_last {
            return Ok(is_last);
        }
        let (field, known) = (&wanted[0], listing(names.iter()));
        Err(Fault::new(format!("no record has text in a field {field:?}; the fields are {known}")))
    }
}

impl Scanner for JsonLines {
    fn scan(&mut self, source: &str, is_last: bool, prose: &mut Prose) -> Result<usize, Fault> {
        self.are_found = self.are_found || self.finds_fields(source, is_last)?;
        if !self.are_found {
            return Ok(0);
        }
        let mut found = Vec::new();
        for record in records(source) {
            let (record, line) = record?;
            let chosen = self.fields.iter().filter_map(|field| select(record, field));
            for value in chosen.chain(self.fields.is_empty().then_some(record)) {
                strings(value, DEEPEST, &mut found);
            }
            found.sort_by_key(|string| string.as_ptr());
            found.dedup_by_key(|string| string.as_ptr());
            prose.at_least_a_line(|prose| {
                for string in found.drain(..) {
                    let start = string.as_ptr().addr() - source.as_ptr().addr();
                    push_string(source, start + 1..start + string.len() - 1, prose);
                }
            });
            let (start, line) = (line.start, &source[line]);
            if line.is_ascii() && line.contains("\\u") {
                prose.escape_from(start, Escape::Json);
            }
        }
        Ok(source.len())
    }
}

/// The value on each line that is not blank, and the line's bytes.
fn records(source: &str) -> impl Iterator<Item = Result<(&RawValue, Range<usize>), Fault>> {
    lines(source).filter(|line| !source[line.clone()].trim().is_empty()).map(|line| {
        match serde_json::from_str(source[line.clone()].trim_end()) {
            Ok(record) => Ok((record, line)),
            Err(error) => {
                let cause = error.to_string().replace("line 1 ", "");
                Err(Fault::at(line.start, format!("it is not one whole JSON value: {cause}")))
            }
        }
    })
}

fn object(value: &RawValue) -> Option<Object<'_>> {
    serde_json::from_str(value.get()).ok()
}

/// A name that has a dot in it comes before a path.
fn select<'a>(value: &'a RawValue, field: &str) -> Option<&'a RawValue> {
    let object = object(value)?;
    object.get(field).copied().or_else(|| {
        let (outer, inner) = field.split_once('.')?;
        select(object.get(outer)?, inner)
    })
}

/// Finds the strings that are values in `value`, each with its quotes.
fn strings<'a>(value: &'a RawValue, depth: usize, found: &mut Vec<&'a str>) {
    let inner: Vec<&RawValue> = match value.get().as_bytes() {
        [b'"', ..] => return found.push(value.get()),
        [b'[', ..] if depth > 0 => serde_json::from_str(value.get()).unwrap_or_default(),
        [b'{', ..] if depth > 0 => object(value).unwrap_or_default().into_values().collect(),
        _ => return,
    };
    inner.into_iter().for_each(|value| strings(value, depth - 1, found));
}

fn push_string(source: &str, Range { mut start, end }: Range<usize>, prose: &mut Prose) {
    while let Some(at) = source[start..end].find('\\').map(|at| start + at) {
        prose.push(&source[start..at], start..at);
        // A surrogate pair is the longest escape.
        let decode = |length| {
            let escape = source[..end].get(at..at + length)?;
            Some((serde_json::from_str::<char>(&format!("\"{escape}\"")).ok()?, length))
        };
        let (meant, length) = if source[at..].starts_with("\\u") {
            decode(6).or_else(|| decode(12)).unwrap_or((char::REPLACEMENT_CHARACTER, 6))
        } else {
            decode(2).unwrap_or((char::REPLACEMENT_CHARACTER, 2))
        };
        start = at + length;
        match meant {
            '\r' | '\n' => prose.end_paragraph(),
            _ => prose.push(meant.encode_utf8(&mut [0; 4]), at..start),
        }
    }
    prose.push(&source[start..end], start..end);
    prose.end_paragraph();
}
