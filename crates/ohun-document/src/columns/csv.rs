//! Cuts CSV and TSV into rows and cells.

use std::cmp::Reverse;
use std::ops::Range;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use super::header::{Header, SampleRow, commonest};
use crate::error::Fault;
use crate::layout::Selection;
use crate::part::line_ends;

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// Stands for the separator of a table with one column, whose cells may hold any of the others.
const NO_SEPARATOR: u8 = 0x1F;

pub struct Rows {
    separator: u8,
    /// The number of columns, as far as it is known.
    width: usize,
    quoted: Reader,
    /// Many files with tabs never quote a cell, and have quotes in their text.
    unquoted: Reader,
}

pub struct Row {
    /// The bytes of each cell, with its quotes.
    pub cells: Vec<Range<usize>>,
    /// The empty lines before it.
    pub gap: usize,
    pub end: usize,
}

/// The first rows of a table as one separator would cut them.
struct Sample {
    separator: u8,
    rows: Vec<SampleRow>,
    /// The byte at which each ends, and its number.
    ends: Vec<(usize, usize)>,
}

/// How a table starts.
pub struct Start {
    pub rows: Rows,
    pub header: Header,
    /// The bytes and the rows before its data.
    pub skipped: (usize, usize),
}

impl Start {
    /// `expected` is the separator that the file's name suggests.
    pub fn find(source: &str, expected: u8, wanted: &Selection) -> Result<Self, Fault> {
        let others = SEPARATORS.into_iter().filter(|&separator| separator != expected);
        let samples = [expected].into_iter().chain(others).map(|s| Sample::new(source, s));
        let mut samples: Vec<_> = samples.collect();
        samples.sort_by_cached_key(|sample| Reverse(sample.regularity()));

        let mut starts = samples.iter().map(|sample| sample.start(expected, wanted));
        let likeliest = starts.next().expect("there are separators");
        let is_named = |start: &Self| start.header.row.is_some();
        likeliest.or_else(|fault| starts.flatten().find(is_named).ok_or(fault))
    }
}

impl Sample {
    fn new(source: &str, separator: u8) -> Self {
        let line_widths = source.lines().map(|line| line.split(char::from(separator)).count());
        let mut reader = Rows::new(separator, commonest(line_widths).unwrap_or(1));
        let mut sample = Self { separator, rows: Vec::new(), ends: Vec::new() };
        let mut at = 0;
        let mut number = 0;
        let mut follows_gap = false;
        while let Ok(Some(row)) = reader.read(source, at, true) {
            at = row.end;
            number += row.gap + 1;
            follows_gap |= row.gap > 0;
            let cells = row.cells.into_iter().map(|cell| content(&source[cell]).to_owned());
            let cells = Vec::from_iter(cells);
            let is_blank = cells.iter().all(String::is_empty);
            if !is_blank {
                sample.rows.push(SampleRow { cells, follows_gap });
                sample.ends.push((at, number));
            }
            follows_gap = is_blank;
        }
        sample
    }

    /// How many rows have the commonest width, or 0 if that is one cell.
    fn regularity(&self) -> usize {
        let widths = || self.rows.iter().map(|row| row.cells.len());
        let expected = commonest(widths()).filter(|&width| width > 1);
        widths().filter(|&width| Some(width) == expected).count()
    }

    fn start(&self, expected: u8, wanted: &Selection) -> Result<Start, Fault> {
        let header = Header::find(&self.rows, wanted, false)?;
        let is_one_column = header.row.is_some() && header.width == 1 && expected != b'\t';
        let separator = if is_one_column { NO_SEPARATOR } else { self.separator };
        let skipped = header.row.map_or((0, 0), |row| self.ends[row]);
        Ok(Start { rows: Rows::new(separator, header.width), header, skipped })
    }
}

impl Rows {
    fn new(separator: u8, width: usize) -> Self {
        let reader = |quoting| ReaderBuilder::new().delimiter(separator).quoting(quoting).build();
        Self { separator, width, quoted: reader(true), unquoted: reader(false) }
    }

    /// The row that starts at byte `at`, if all of it has arrived.
    pub fn read(&mut self, source: &str, at: usize, is_last: bool) -> Result<Option<Row>, Fault> {
        let Some(row) = read(&mut self.quoted, source, at, is_last) else { return Ok(None) };
        let is_open = |cell: &str| cell.starts_with('"') && !is_quoted(cell.trim_end_matches(' '));
        if self.separator != b'\t' {
            let runs_on = |cell: &&Range<usize>| {
                let cell = &source[(*cell).clone()];
                is_open(cell) && cell.contains(['\r', '\n'])
            };
            return match row.cells.iter().find(runs_on) {
                Some(cell) => {
                    Err(Fault::at(cell.start, "the quote that opens this cell is never closed"))
                }
                None => Ok(Some(row)),
            };
        }
        // Quotes are text if they are not closed, or if each line that they span is a whole row.
        let is_whole_row = |line: &str| line.is_empty() || line.split('\t').count() == self.width;
        let has_stray_quote = |cell: &Range<usize>| {
            let cell = &source[cell.clone()];
            is_open(cell) && cell.contains(['\t', '\r', '\n'])
                || cell.contains('\t') && source[at..row.end].split(['\r', '\n']).all(is_whole_row)
        };
        if row.cells.iter().any(has_stray_quote) {
            return Ok(read(&mut self.unquoted, source, at, is_last));
        }
        Ok(Some(row))
    }
}

fn read(reader: &mut Reader, source: &str, at: usize, is_last: bool) -> Option<Row> {
    let mut start = source.len() - source[at..].trim_start_matches(['\r', '\n']).len();
    let gap = line_ends(&source[at..start]);
    let mut end = start;
    let mut cells = Vec::new();
    let mut unescaped = [0; 1024];
    reader.reset();
    while is_last || end < source.len() {
        let (result, length, _) = reader.read_field(&source.as_bytes()[end..], &mut unescaped);
        end += length;
        match result {
            ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
            ReadFieldResult::End => break,
            ReadFieldResult::Field { record_end } => {
                // A cell is read with the byte that ends it, unless the file does.
                cells.push(start..end - length.min(1));
                start = end;
                if record_end {
                    let crlf = source[..end].ends_with('\r') && source[end..].starts_with('\n');
                    return Some(Row { cells, gap, end: end + usize::from(crlf) });
                }
            }
        }
    }
    None
}

pub fn is_quoted(cell: &str) -> bool {
    cell.len() > 1 && cell.starts_with('"') && cell.ends_with('"')
}

/// A cell without the spaces and quotes around it.
pub fn content(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '"' | '\u{FEFF}' | '\u{200B}'))
}
