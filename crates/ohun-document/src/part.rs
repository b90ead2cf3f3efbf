//! A run of whole paragraphs.

use std::sync::Arc;

use serde::Serialize;

use crate::prose::Prose;

/// Some whole paragraphs of a document.
#[derive(Debug)]
pub struct Part {
    /// It is empty in a packed document, where people never see it.
    pub(crate) source: String,
    pub(crate) prose: Prose,
    pub(crate) lines_before: usize,
    pub(crate) paragraphs_before: usize,
    pub(crate) is_one_work: bool,
}

/// Where something is in a file. In a workbook, a line is a row. In any other packed document, it
/// is a paragraph that holds text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Location {
    /// Counted from 1.
    pub line: usize,
    /// In code points, counted from 1.
    pub column: usize,
}

/// Where a paragraph comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Origin {
    /// A table or JSON.
    Cell(Cell),
    /// Any other document.
    Paragraph {
        /// Its place among those that hold text, counted from 1.
        paragraph: usize,
    },
}

/// A cell of a table, or a string of a JSON record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Cell {
    /// The sheet of a workbook.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<Arc<str>>,
    /// The row as a spreadsheet numbers it, the line of JSON Lines, or the item of a JSON list.
    pub row: usize,
    /// The name of the column or the field.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<Arc<str>>,
}

impl Part {
    /// The running text, with a paragraph on each line.
    pub fn text(&self) -> &str {
        &self.prose.text
    }

    /// Whether it is all of a document whose paragraphs belong together.
    pub fn is_one_work(&self) -> bool {
        self.is_one_work
    }

    /// Where this line of [`text`](Self::text), counted from 0, comes from.
    pub fn origin(&self, line: usize) -> Origin {
        match self.prose.cells.get(line) {
            Some(cell) => Origin::Cell(cell.clone()),
            None => Origin::Paragraph { paragraph: self.paragraphs_before + line + 1 },
        }
    }

    /// Where each of these bytes of [`text`](Self::text) is in the file. They must be in order.
    pub fn locate(
        &self,
        bytes: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = (Location, Origin)> {
        let mut in_text = Cursor::new(self.text());
        let mut in_source = Cursor::new(&self.source);
        bytes.map(move |byte| {
            let location = in_text.advance(byte);
            let origin = self.origin(location.line - 1);
            let location = match &origin {
                _ if !self.source.is_empty() => {
                    let location = in_source.advance(self.prose.source_of(byte));
                    Location { line: self.lines_before + location.line, ..location }
                }
                Origin::Cell(cell) => Location { line: cell.row, ..location },
                Origin::Paragraph { .. } => location,
            };
            (location, origin)
        })
    }
}

/// Counts lines and columns on its way through a text.
struct Cursor<'a> {
    text: &'a str,
    passed: usize,
    location: Location,
}

impl<'a> Cursor<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, passed: 0, location: Location { line: 1, column: 1 } }
    }

    fn advance(&mut self, byte: usize) -> Location {
        let between = &self.text[self.passed..self.text.floor_char_boundary(byte).max(self.passed)];
        if let Some(end) = between.rfind(['\r', '\n']) {
            self.location.line += line_ends(between);
            self.location.column = between[end..].chars().count();
        } else {
            self.location.column += between.chars().count();
        }
        self.passed += between.len();
        self.location
    }
}

/// LF, CRLF and CR each end a line.
pub(crate) fn line_ends(text: &str) -> usize {
    let lone_crs = text.match_indices('\r').filter(|&(at, _)| !text[at + 1..].starts_with('\n'));
    text.bytes().filter(|&byte| byte == b'\n').count() + lone_crs.count()
}
