//! Finds a table's header and the columns that are asked for. CSV, TSV and Excel share these rules.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;

use crate::error::{Fault, listing};
use crate::layout::Selection;

/// The header is looked for in this many rows.
pub const SAMPLE: usize = 100;

/// One of the first rows of a table that are not blank.
pub struct SampleRow {
    pub cells: Vec<String>,
    /// Whether a blank row stands before it.
    pub follows_gap: bool,
}

pub struct Header {
    /// Which of the sample's rows it is. Without one, every row is data.
    pub row: Option<usize>,
    /// The number of columns.
    pub width: usize,
    /// Each column to read with its name or, if it has no name of its own, its number.
    pub chosen: BTreeMap<usize, Arc<str>>,
}

impl Header {
    /// If `is_certain`, the table is known to have a header.
    pub fn find(rows: &[SampleRow], wanted: &Selection, is_certain: bool) -> Result<Self, Fault> {
        let first = first_full_row(rows);
        let first_cells = rows.get(first).map_or(&[][..], |row| &row.cells);
        let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let has_header = is_certain || looks_like_header(&rows[first..]);
        let guessed = (has_header && !rows.is_empty()).then_some(first);
        let names = match wanted {
            _ if rows.is_empty() => return Ok(Self::new(rows, None, [])),
            Selection::Unsaid => return Err(Fault::NoColumns(listing(first_cells))),
            Selection::All => return Ok(Self::new(rows, guessed, 0..width)),
            Selection::Named(names) => names.clone(),
            Selection::Among(names) => present(rows, names),
        };

        // A column's number is also the text of some cell, in any table that numbers its rows.
        let place =
            |name: &str| name.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < width);
        let (places, names): (Vec<_>, Vec<_>) =
            names.iter().partition(|name| place(name).is_some());
        let mut chosen = Vec::from_iter(places.iter().filter_map(|name| place(name)));
        if names.is_empty() {
            return Ok(Self::new(rows, guessed, chosen));
        }
        let Some(row) = naming_row(rows, &names) else {
            let is_unknown = |name: &&&String| !first_cells.iter().any(|cell| is_like(cell, name));
            let unknown = names.iter().find(is_unknown).unwrap_or(&names[0]);
            let known = listing(first_cells);
            return Err(Fault::new(format!(
                "there is no column {unknown:?}; the columns are {known}"
            )));
        };
        for name in names {
            chosen.push(column(&rows[row].cells, name)?);
        }
        Ok(Self::new(rows, Some(row), chosen))
    }

    fn new(
        rows: &[SampleRow],
        row: Option<usize>,
        chosen: impl IntoIterator<Item = usize>,
    ) -> Self {
        let names = row.map_or(&[][..], |row| &rows[row].cells);
        let is_own = |name: &&String| {
            !name.is_empty() && names.iter().filter(|other| other == name).count() == 1
        };
        let label =
            |at: usize| names.get(at).filter(is_own).cloned().unwrap_or((at + 1).to_string());
        let chosen = chosen.into_iter().map(|at| (at, label(at).into())).collect();
        let widest = || rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        Self { row, width: row.map_or_else(widest, |_| names.len()), chosen }
    }
}

impl SampleRow {
    /// The number of columns up to its last filled cell.
    fn reach(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

/// Those of `names` that are numbers or head a column or, if none does, all of them.
fn present(rows: &[SampleRow], names: &[String]) -> Vec<String> {
    let is_present =
        |name: &&String| name.parse::<usize>().is_ok() || naming_row(rows, &[name]).is_some();
    let present = Vec::from_iter(names.iter().filter(is_present).cloned());
    if present.is_empty() { names.to_vec() } else { present }
}

/// The row that has all of `names`. Only titles, which are narrower, and notes that a blank row sets
/// off can stand above it: under any other row, it is data that happens to hold the names.
fn naming_row(rows: &[SampleRow], names: &[&String]) -> Option<usize> {
    let has_all = |&at: &usize| {
        names.iter().all(|name| rows[at].cells.iter().any(|cell| is_like(cell, name)))
    };
    let is_at_top = |&at: &usize| {
        let block = (0..=at).rfind(|&row| rows[row].follows_gap).unwrap_or(0);
        rows[block..at].iter().all(|above| above.filled() < 2 || above.reach() < rows[at].reach())
    };
    let doubt = |&at: &usize| {
        let is_title = rows[at].filled() < 2 && rows[at].reach() < 2;
        let is_exact = names.iter().all(|name| rows[at].cells.contains(name));
        (is_title, is_set_off(rows, at), !is_exact && !is_title, Reverse(rows[at].reach()))
    };
    (0..rows.len()).filter(has_all).filter(is_at_top).min_by_key(doubt)
}

fn is_set_off(rows: &[SampleRow], at: usize) -> bool {
    rows.get(at + 1).is_some_and(|next| next.follows_gap)
}

/// The first row that is no title: it is as wide as most.
fn first_full_row(rows: &[SampleRow]) -> usize {
    let expected = commonest(rows.iter().map(SampleRow::reach)).unwrap_or(0);
    let is_full = |&at: &usize| rows[at].reach() >= expected || rows[at].filled() >= 3;
    let mut full = (0..rows.len()).filter(is_full);
    let first = full.next().unwrap_or(0);
    let second =
        full.next().filter(|&second| rows[second].follows_gap && !is_set_off(rows, second));
    second.unwrap_or(first)
}

/// What a cell looks like.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    Empty,
    /// A number, a date or an id.
    Code,
    AsciiWord,
    Word,
    Phrase,
    Sentence,
}

impl Shape {
    fn of(cell: &str) -> Self {
        match cell.split_whitespace().count() {
            0 => Self::Empty,
            1 if cell.contains(|c: char| c.is_ascii_digit()) => Self::Code,
            _ if cell.ends_with(['.', '?', '!', '؟']) && cell.len() > 4 => Self::Sentence,
            1 if cell.is_ascii() => Self::AsciiWord,
            1 => Self::Word,
            2 => Self::Phrase,
            3 | 4 if cell.is_ascii() => Self::Phrase,
            _ => Self::Sentence,
        }
    }
}

/// Whether the first of `rows` has only labels, and one of them is unlike the cells below it.
fn looks_like_header(rows: &[SampleRow]) -> bool {
    let Some((first, data)) = rows.split_first() else { return false };
    let mut is_unlike = false;
    for (column, cell) in first.cells.iter().enumerate() {
        let below = data.iter().filter_map(|row| row.cells.get(column)).map(|cell| Shape::of(cell));
        let Some(below) = commonest(below.filter(|&shape| shape != Shape::Empty)) else { continue };
        match (Shape::of(cell), below) {
            (Shape::Sentence, _) | (Shape::Code, Shape::Code) => return false,
            (_, Shape::Code) => is_unlike = true,
            (Shape::Code | Shape::AsciiWord | Shape::Word, Shape::Phrase | Shape::Sentence)
            | (Shape::AsciiWord, Shape::Word) => is_unlike = true,
            _ => {}
        }
    }
    is_unlike
}

/// The greatest of those that are commonest.
pub fn commonest<T: Copy + Ord>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable();
    values.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map(|run| run[0])
}

/// The column that has exactly this name or, failing that, one like it.
fn column(header: &[String], name: &String) -> Result<usize, Fault> {
    let is_exact = header.contains(name);
    let fits =
        |&at: &usize| if is_exact { header[at] == *name } else { is_like(&header[at], name) };
    match (0..header.len()).filter(fits).collect::<Vec<_>>()[..] {
        [at] => Ok(at),
        _ => {
            Err(Fault::new(format!("several columns are called {name:?}; give one by its number")))
        }
    }
}

/// Whether two names differ only in case, spacing or encoding.
fn is_like(a: &str, b: &str) -> bool {
    fn folded(name: &str) -> impl Iterator<Item = char> {
        name.nfd().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase)
    }
    folded(a).eq(folded(b))
}
