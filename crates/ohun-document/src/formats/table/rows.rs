//! Cuts a table into rows and cells.

use std::ops::Range;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use crate::error::Fault;

pub struct Rows {
    separator: u8,
    quoted: Reader,
    /// Many files with tabs never quote a cell, and have quotes in their text.
    unquoted: Reader,
}

pub struct Row {
    /// The bytes of each cell, with its quotes.
    pub cells: Vec<Range<usize>>,
    pub end: usize,
}

impl Rows {
    pub fn new(separator: u8) -> Self {
        let reader = |quoting| ReaderBuilder::new().delimiter(separator).quoting(quoting).build();
        Self { separator, quoted: reader(true), unquoted: reader(false) }
    }

    /// The row that starts at byte `at`, if all of it has arrived.
    pub fn read(&mut self, source: &str, at: usize, is_last: bool) -> Result<Option<Row>, Fault> {
        let Some(row) = read(&mut self.quoted, source, at, is_last) else { return Ok(None) };
        let has_tabs = self.separator == b'\t';
        let runs_on = |cell: &&Range<usize>| {
            let cell = &source[(*cell).clone()];
            let is_open = cell.starts_with('"') && !is_quoted(cell.trim_end_matches(' '));
            is_open && cell.contains(['\r', '\n']) || has_tabs && cell.contains('\t')
        };
        match row.cells.iter().find(runs_on) {
            None => Ok(Some(row)),
            Some(_) if has_tabs => Ok(read(&mut self.unquoted, source, at, is_last)),
            Some(cell) => {
                Err(Fault::at(cell.start, "the quote that opens this cell is never closed"))
            }
        }
    }
}

fn read(reader: &mut Reader, source: &str, at: usize, is_last: bool) -> Option<Row> {
    let mut start = source.len() - source[at..].trim_start_matches(['\r', '\n']).len();
    let (mut cells, mut end, mut unescaped) = (Vec::new(), start, [0; 1024]);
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
                    return Some(Row { cells, end: end + usize::from(crlf) });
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
