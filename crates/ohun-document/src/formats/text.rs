//! Plain text.

use super::{Scanner, lines};
use crate::error::Fault;
use crate::prose::Prose;

/// Each line is a paragraph, and keeps its own line end.
pub struct Lines;

/// A blank line ends a paragraph.
pub struct Paragraphs;

impl Scanner for Lines {
    fn scan(&mut self, source: &str, _: bool, prose: &mut Prose) -> Result<usize, Fault> {
        prose.push(source, 0..source.len());
        Ok(source.len())
    }
}

impl Scanner for Paragraphs {
    fn scan(&mut self, source: &str, is_last: bool, prose: &mut Prose) -> Result<usize, Fault> {
        let blank = lines(source).filter(|line| source[line.clone()].trim().is_empty());
        let mut start = 0;
        for gap in blank.chain(is_last.then_some(source.len()..source.len())) {
            prose.push_wrapped(source, start..gap.start);
            prose.end_paragraph();
            start = gap.end;
        }
        Ok(start)
    }
}
