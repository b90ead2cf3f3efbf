//! JSON and JSON Lines. Each line of a string is a paragraph.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::value::RawValue;

use super::Scanner;
use crate::columns::json::{is_within, line_records, records, strings};
use crate::error::{Fault, listing};
use crate::layout::Selection;
use crate::part::{Cell, line_ends};
use crate::prose::Prose;
use crate::splice::{Escape, span};

/// A field that none of this many lines has is taken to be misspelt.
const SAMPLE: usize = 1000;

pub struct Json {
    has_lines: bool,
    wanted: Selection,
    are_found: bool,
    lines_read: usize,
}

impl Json {
    pub fn new(has_lines: bool, wanted: Selection) -> Self {
        Self { has_lines, wanted, are_found: false, lines_read: 0 }
    }

    /// Whether the first records have text in the fields. Until they do, nothing is written.
    fn finds_fields(
        &self,
        source: &str,
        records: &[(usize, &RawValue)],
        is_last: bool,
    ) -> Result<bool, Fault> {
        let mut missing = match &self.wanted {
            Selection::All => return Ok(true),
            Selection::Unsaid => None,
            Selection::Named(names) | Selection::Among(names) => Some(names.clone()),
        };
        let spare = match &self.wanted {
            Selection::Among(names) => names.len() - 1,
            _ => 0,
        };
        let sample = if self.has_lines { SAMPLE } else { usize::MAX };
        let mut known = BTreeSet::new();
        for (_, record) in records.iter().take(sample) {
            for (field, _) in strings(source, record, &|_| true)? {
                missing.iter_mut().for_each(|names| names.retain(|name| !is_within(&field, name)));
                known.insert(field);
            }
            if missing.as_ref().is_some_and(|names| names.len() <= spare) {
                return Ok(true);
            }
        }
        match missing {
            _ if records.is_empty() => Ok(is_last),
            None => Err(Fault::NoFields(listing(known))),
            Some(_) if records.len() < sample && !is_last => Ok(false),
            Some(names) => Err(Fault::new(format!(
                "no record has text in a field {:?}; the fields are {}",
                names[0],
                listing(known)
            ))),
        }
    }

    fn read_record(
        &self,
        source: &str,
        row: usize,
        record: &RawValue,
        prose: &mut Prose,
    ) -> Result<(), Fault> {
        let is_among = |holds: &dyn Fn(&str) -> bool| match &self.wanted {
            Selection::Named(names) | Selection::Among(names) => {
                names.iter().any(|name| holds(name))
            }
            _ => true,
        };
        let may_hold =
            |field: &str| is_among(&|name| is_within(field, name) || is_within(name, field));
        let mut found = strings(source, record, &may_hold)?;
        found.retain(|(field, _)| is_among(&|name| is_within(field, name)));
        if found.is_empty() {
            prose.in_cell(Cell { sheet: None, row, field: None }, |_| {});
        }
        for (field, string) in found {
            let Range { start, end } = span(source, string);
            let cell = Cell { sheet: None, row, field: (!field.is_empty()).then(|| field.into()) };
            prose.in_cell(cell, |prose| push_string(source, start + 1..end - 1, prose));
        }
        Ok(())
    }
}

impl Scanner for Json {
    fn scan(&mut self, source: &str, is_last: bool, prose: &mut Prose) -> Result<usize, Fault> {
        let records = match (self.has_lines, is_last) {
            (true, _) => line_records(source).collect(),
            (false, true) => records(source),
            (false, false) => return Ok(0),
        };
        let records = records.into_iter().map(|(row, record)| Ok((self.lines_read + row, record?)));
        let records = records.collect::<Result<Vec<_>, Fault>>()?;
        self.are_found = self.are_found || self.finds_fields(source, &records, is_last)?;
        if !self.are_found {
            return Ok(0);
        }
        let escapes_letters = |json: &str| json.is_ascii() && json.contains("\\u");
        for (row, record) in records {
            self.read_record(source, row, record, prose)?;
            if self.has_lines && escapes_letters(record.get()) {
                prose.escape_from(span(source, record.get()).start, Escape::Json);
            }
        }
        if !self.has_lines && escapes_letters(source) {
            prose.escape_from(0, Escape::Json);
        }
        self.lines_read += line_ends(source);
        Ok(source.len())
    }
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
}
