//! CSV and TSV. Each cell is a paragraph.

mod header;
mod rows;

use std::ops::Range;

use super::{Scanner, lines};
use crate::error::Fault;
use crate::format::Format;
use crate::prose::Prose;
use header::Header;

/// The header is looked for in this many lines.
const SAMPLE: usize = 100;

pub struct Table {
    /// The separator that the file's name suggests.
    usual: u8,
    columns: Vec<String>,
    header: Option<Header>,
}

impl Table {
    pub fn new(usual: u8, columns: &[String]) -> Self {
        Self { usual, columns: columns.to_vec(), header: None }
    }
}

/// The cells of the row of a CSV or TSV text that is likeliest to be its header.
pub fn column_names(source: &str, format: Format) -> Vec<String> {
    let end = lines(source).nth(SAMPLE - 1).map_or(source.len(), |line| line.end);
    header::names(&source[..end], if format == Format::Tsv { b'\t' } else { b',' })
}

impl Scanner for Table {
    fn scan(&mut self, source: &str, is_last: bool, prose: &mut Prose) -> Result<usize, Fault> {
        let header = match &mut self.header {
            Some(header) => header,
            None => {
                let end = lines(source).nth(SAMPLE - 1).map(|line| line.end);
                let Some(end) = end.or(is_last.then_some(source.len())) else { return Ok(0) };
                self.header.insert(Header::find(&source[..end], self.usual, &self.columns)?)
            }
        };
        let mut at = std::mem::take(&mut header.end);
        while let Some(row) = header.rows.read(source, at, is_last)? {
            let is_filled = |cell: &Range<usize>| !rows::content(&source[cell.clone()]).is_empty();
            let surplus =
                header.width.and_then(|width| row.cells.iter().skip(width).find(|c| is_filled(c)));
            if let Some(cell) = surplus {
                let fault = "this row has more cells than the header; put quotes around a cell that holds the separator";
                return Err(Fault::at(cell.start, fault));
            }
            if header.chosen.is_empty() {
                row.cells.iter().for_each(|cell| push_cell(source, cell.clone(), prose));
            }
            for &column in &header.chosen {
                let cell = row.cells.get(column).cloned().unwrap_or_default();
                prose.at_least_a_line(|prose| push_cell(source, cell, prose));
            }
            at = row.end;
        }
        Ok(if is_last { source.len() } else { at })
    }
}

fn push_cell(source: &str, Range { mut start, mut end }: Range<usize>, prose: &mut Prose) {
    let cell = &source[start..end];
    if rows::content(cell).starts_with('=') {
        // A formula.
        return;
    }
    if rows::is_quoted(cell) {
        (start, end) = (start + 1, end - 1);
        while let Some(at) = source[start..end].find("\"\"").map(|at| start + at) {
            prose.push_wrapped(source, start..at + 1);
            start = at + 2;
        }
    }
    prose.push_wrapped(source, start..end);
    prose.end_paragraph();
}
