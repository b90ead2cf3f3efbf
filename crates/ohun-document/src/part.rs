//! A run of whole paragraphs.

use crate::prose::Prose;

/// Some whole paragraphs of a document.
#[derive(Debug)]
pub struct Part {
    pub(crate) source: String,
    pub(crate) prose: Prose,
    /// The lines of the document before this part.
    pub(crate) lines_before: usize,
    /// Whether people never see the source, so that places are given in the running text.
    pub(crate) is_packed: bool,
}

/// Where something is in a file. In a Word document, a line is a paragraph that holds text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// Counted from 1.
    pub line: usize,
    /// In code points, counted from 1.
    pub column: usize,
}

impl Part {
    /// The running text, with a paragraph on each line.
    pub fn text(&self) -> &str {
        &self.prose.text
    }

    /// Where each of these bytes of [`text`](Self::text) is in the file. They must be in order.
    pub fn places(&self, bytes: impl Iterator<Item = usize>) -> impl Iterator<Item = Place> {
        let (shown, mut passed) = (self.shown(), 0);
        let mut place = Place { line: self.lines_before + 1, column: 1 };
        bytes.map(move |byte| {
            let byte = if self.is_packed { byte } else { self.prose.source_of(byte) };
            let between = &shown[passed..shown.floor_char_boundary(byte).max(passed)];
            if let Some(end) = between.rfind(['\r', '\n']) {
                let column = between[end..].chars().count();
                place = Place { line: place.line + line_ends(between), column };
            } else {
                place.column += between.chars().count();
            }
            passed += between.len();
            place
        })
    }

    /// What lines are counted in.
    pub(crate) fn shown(&self) -> &str {
        if self.is_packed { self.text() } else { &self.source }
    }
}

/// LF, CRLF and CR each end a line.
pub(crate) fn line_ends(text: &str) -> usize {
    let lone_crs = text.match_indices('\r').filter(|&(at, _)| !text[at + 1..].starts_with('\n'));
    text.bytes().filter(|&byte| byte == b'\n').count() + lone_crs.count()
}
