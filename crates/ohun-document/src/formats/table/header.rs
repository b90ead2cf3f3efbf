//! Finds a table's separator, its header and the columns that are asked for.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;

use super::rows::{Rows, content};
use crate::error::Fault;
use crate::formats::listing;

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// Stands for the separator of a table with one column, whose cells may hold any of the others.
const NO_SEPARATOR: u8 = 0x1F;

pub struct Header {
    pub rows: Rows,
    /// Where the rows that are to be read start.
    pub end: usize,
    /// The number of columns, if a header gives it.
    pub width: Option<usize>,
    /// The columns to read. With none, all are.
    pub chosen: BTreeSet<usize>,
}

/// The first rows of a table as one separator would cut them: their cells, and where each ends.
struct Sample<'a> {
    separator: u8,
    rows: Vec<(Vec<&'a str>, usize)>,
}

impl Header {
    pub fn find(source: &str, usual: u8, columns: &[String]) -> Result<Self, Fault> {
        let samples = Sample::all(source, usual);
        let (likeliest, width) = (&samples[0], samples[0].regularity().1);
        // A column's number is also the text of some cell, in any table that numbers its rows.
        let is_a_place =
            |name: &String| name.parse().is_ok_and(|place| (1..=width).contains(&place));
        let has_names = !columns.iter().all(is_a_place);

        // A title may repeat a column's name, but the header is fuller.
        let rows =
            samples.iter().flat_map(|sample| sample.rows.iter().map(move |row| (sample, row)));
        let names_all =
            |cells: &[&str]| columns.iter().all(|name| cells.iter().any(|c| is_like(c, name)));
        let named = rows.filter(|(_, (cells, _))| has_names && names_all(cells)).min_by_key(
            |(_, (cells, _))| Reverse(cells.iter().filter(|cell| !cell.is_empty()).count()),
        );
        if let Some((sample, (cells, end))) = named {
            let separator =
                if cells.len() > 1 || usual == b'\t' { sample.separator } else { NO_SEPARATOR };
            let chosen =
                columns.iter().map(|name| column(cells, name)).collect::<Result<_, _>>()?;
            return Ok(Self {
                rows: Rows::new(separator),
                end: *end,
                width: Some(cells.len()),
                chosen,
            });
        }

        let header = likeliest.header();
        let number = |name: &String| {
            let is_there = |&number: &usize| number > 0 && (number <= width || header.is_empty());
            name.parse().ok().filter(is_there).map(|number| number - 1)
        };
        let chosen = match columns.iter().map(number).collect() {
            Some(chosen) => chosen,
            None if likeliest.rows.is_empty() => BTreeSet::new(),
            None => {
                let unknown = columns.iter().find(|name| !header.iter().any(|c| is_like(c, name)));
                let (unknown, known) = (unknown.unwrap_or(&columns[0]), listing(header.iter()));
                return Err(Fault::new(format!(
                    "there is no column {unknown:?}; the columns are {known}"
                )));
            }
        };
        Ok(Self { rows: Rows::new(likeliest.separator), end: 0, width: None, chosen })
    }
}

/// The cells of the row that is likeliest to be the header.
pub fn names(source: &str, usual: u8) -> Vec<String> {
    Sample::all(source, usual)[0].header().iter().map(|&name| name.to_owned()).collect()
}

impl<'a> Sample<'a> {
    /// One for each separator, the likeliest first.
    fn all(source: &'a str, usual: u8) -> Vec<Self> {
        let separators = [usual].into_iter().chain(SEPARATORS.into_iter().filter(|&s| s != usual));
        let mut samples: Vec<_> =
            separators.map(|separator| Self::new(source, separator)).collect();
        samples.sort_by_cached_key(|sample| Reverse(sample.regularity().0));
        samples
    }

    /// The first row that is as wide as most, and not nearly empty.
    fn header(&self) -> &[&'a str] {
        let width = self.regularity().1;
        let header = self.rows.iter().map(|(cells, _)| cells).find(|cells| {
            cells.len() >= width
                && cells.iter().filter(|cell| !cell.is_empty()).count() >= width.min(2)
        });
        header.map_or(&[], Vec::as_slice)
    }

    fn new(source: &'a str, separator: u8) -> Self {
        let (mut reader, mut rows, mut at) = (Rows::new(separator), Vec::new(), 0);
        while let Ok(Some(row)) = reader.read(source, at, true) {
            at = row.end;
            rows.push((row.cells.into_iter().map(|cell| content(&source[cell])).collect(), at));
        }
        Self { separator, rows }
    }

    /// How many rows have the commonest width, or 0 if that is one cell, and that width.
    fn regularity(&self) -> (usize, usize) {
        let mut widths: Vec<_> = self.rows.iter().map(|(cells, _)| cells.len()).collect();
        widths.sort_unstable();
        let commonest = widths.chunk_by(|a, b| a == b).max_by_key(|run| run.len());
        commonest.filter(|run| run[0] > 1).map_or((0, 1), |run| (run.len(), run[0]))
    }
}

/// The column that has exactly this name or, failing that, one like it.
fn column(header: &[&str], name: &str) -> Result<usize, Fault> {
    let is_exact = header.contains(&name);
    let fits = |&at: &usize| if is_exact { header[at] == name } else { is_like(header[at], name) };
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
