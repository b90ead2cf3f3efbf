//! CSV and TSV. Each cell is a paragraph.

use std::ops::Range;

use super::{Scanner, lines};
use crate::columns::csv::{Start, content, is_quoted};
use crate::columns::header::{Header, SAMPLE};
use crate::error::Fault;
use crate::layout::Selection;
use crate::part::Cell;
use crate::prose::Prose;

pub struct Csv {
    /// The separator that the file's name suggests.
    expected: u8,
    wanted: Selection,
    start: Option<Start>,
    rows_read: usize,
}

impl Csv {
    pub fn new(expected: u8, wanted: Selection) -> Self {
        Self { expected, wanted, start: None, rows_read: 0 }
    }
}

impl Scanner for Csv {
    fn scan(&mut self, source: &str, is_last: bool, prose: &mut Prose) -> Result<usize, Fault> {
        let mut at = 0;
        let Start { rows, header, .. } = match &mut self.start {
            Some(start) => start,
            None => {
                let end = lines(source).nth(SAMPLE - 1).map(|line| line.end);
                let Some(end) = end.or(is_last.then_some(source.len())) else { return Ok(0) };
                let start = Start::find(&source[..end], self.expected, &self.wanted)?;
                (at, self.rows_read) = start.skipped;
                self.start.insert(start)
            }
        };
        while let Some(row) = rows.read(source, at, is_last)? {
            let is_filled = |cell: &&Range<usize>| !content(&source[(*cell).clone()]).is_empty();
            let surplus = row.cells.iter().skip(header.width).find(is_filled);
            let loses_text = header.row.is_some() || matches!(self.wanted, Selection::All);
            if let Some(cell) = surplus.filter(|_| loses_text) {
                let fault = "this row has more cells than the header; put quotes around a cell that holds the separator";
                return Err(Fault::at(cell.start, fault));
            }
            // With one column, an empty line is a row whose cell is empty.
            for gap in (1..=row.gap).filter(|_| header.width == 1) {
                push_row(source, &[], self.rows_read + gap, header, prose);
            }
            self.rows_read += row.gap + 1;
            push_row(source, &row.cells, self.rows_read, header, prose);
            at = row.end;
        }
        Ok(if is_last { source.len() } else { at })
    }
}

fn push_row(source: &str, cells: &[Range<usize>], row: usize, header: &Header, prose: &mut Prose) {
    for (&column, name) in &header.chosen {
        let bytes = cells.get(column).cloned().unwrap_or_default();
        let cell = Cell { sheet: None, row, field: Some(name.clone()) };
        prose.in_cell(cell, |prose| push_cell(source, bytes, prose));
    }
}

fn push_cell(source: &str, Range { mut start, mut end }: Range<usize>, prose: &mut Prose) {
    let cell = &source[start..end];
    let is_formula = content(cell).starts_with('=');
    if is_formula {
        return;
    }
    if is_quoted(cell) {
        (start, end) = (start + 1, end - 1);
        while let Some(at) = source[start..end].find("\"\"").map(|at| start + at) {
            prose.push_wrapped(source, start..at + 1);
            start = at + 2;
        }
    }
    prose.push_wrapped(source, start..end);
}
