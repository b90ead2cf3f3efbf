//! Running text, with the bytes of the source that each piece of it stands for.

use std::ops::Range;

use crate::part::Cell;
use crate::splice::Escape;

#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub text: Range<usize>,
    pub source: Range<usize>,
    pub escape: Escape,
}

/// A paragraph on each line. The spaces and line ends that stand for markup belong to no piece.
#[derive(Debug, Default)]
pub(crate) struct Prose {
    pub text: String,
    /// In a table or in JSON, where each paragraph is.
    pub cells: Vec<Cell>,
    /// What the user should know about text that was left out.
    pub notes: Vec<String>,
    pieces: Vec<Piece>,
    /// Further places where the source has some of the same text, which change with it.
    copies: Vec<Piece>,
    /// Whether a space is due before more text.
    has_gap: bool,
}

impl Prose {
    /// Adds `text`, which the source has, or writes in its own way, at these bytes.
    pub fn push(&mut self, text: &str, source: Range<usize>) {
        if text.is_empty() {
            return;
        }
        if std::mem::take(&mut self.has_gap) && !text.starts_with(' ') {
            self.text.push(' ');
        }
        let start = self.text.len();
        self.text.push_str(text);
        self.pieces.push(Piece { text: start..self.text.len(), source, escape: Escape::None });
    }

    /// Adds what an escape of the source stands for.
    pub fn push_escaped(&mut self, text: &str, source: Range<usize>) {
        if text.contains(['\r', '\n']) { self.space() } else { self.push(text, source) }
    }

    /// Adds these bytes of `source`, in which a line break and its indentation are one space.
    pub fn push_wrapped(&mut self, source: &str, bytes: Range<usize>) {
        let mut at = bytes.start;
        for line in source[bytes].split_inclusive(['\r', '\n']) {
            let is_broken = line.ends_with(['\r', '\n']);
            let text = if is_broken { line.trim_ascii_end() } else { line };
            let end = at + text.len();
            let text = if self.has_gap || !self.in_paragraph() || self.text.ends_with(' ') {
                text.trim_ascii_start()
            } else {
                text
            };
            self.push(text, end - text.len()..end);
            if is_broken {
                self.space();
            }
            at += line.len();
        }
    }

    /// Says how the source writes the text from this byte of it to here.
    pub fn escape_from(&mut self, byte: usize, escape: Escape) {
        let pieces = self.pieces.iter_mut().rev().take_while(|piece| piece.source.start >= byte);
        pieces.for_each(|piece| piece.escape = escape);
    }

    /// Ends a word.
    pub fn space(&mut self) {
        self.has_gap = self.in_paragraph() && !self.text.ends_with(' ');
    }

    pub fn end_paragraph(&mut self) {
        self.has_gap = false;
        if self.in_paragraph() {
            self.text.push('\n');
        }
    }

    /// Adds the paragraphs that `read` adds or, if it adds none, an empty one, so that every cell
    /// has a result.
    pub fn in_cell(&mut self, cell: Cell, read: impl FnOnce(&mut Self)) {
        let before = self.text.len();
        read(self);
        self.end_paragraph();
        if self.text.len() == before {
            self.text.push('\n');
        }
        let paragraphs = self.text[before..].matches('\n').count();
        self.cells.extend(std::iter::repeat_n(cell, paragraphs));
    }

    /// Adds the paragraphs of `other`, whose source starts at byte `origin` of this one's.
    pub fn append(&mut self, mut other: Self, origin: usize) {
        other.end_paragraph();
        let shift = self.text.len();
        let moved = |Piece { text, source, escape }| Piece {
            text: text.start + shift..text.end + shift,
            source: source.start + origin..source.end + origin,
            escape,
        };
        self.text.push_str(&other.text);
        self.pieces.extend(other.pieces.into_iter().map(moved));
        self.copies.extend(other.copies.into_iter().map(moved));
    }

    /// Says that the source has all this text a second time, as `copy`.
    pub fn add_copy(&mut self, copy: Self) {
        self.copies.extend(copy.pieces.into_iter().chain(copy.copies));
    }

    /// Says that the source has the last piece a second time, at these bytes.
    pub fn repeat_last(&mut self, source: Range<usize>) {
        self.copies.extend(self.pieces.last().map(|last| Piece { source, ..last.clone() }));
    }

    pub fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.pieces.iter().chain(&self.copies)
    }

    fn in_paragraph(&self) -> bool {
        !self.text.is_empty() && !self.text.ends_with('\n')
    }

    /// The byte of the source that a byte of the text comes from.
    pub fn source_of(&self, byte: usize) -> usize {
        let piece = self.pieces.get(self.pieces.partition_point(|piece| piece.text.end <= byte));
        piece.map_or(0, |Piece { text, source, .. }| {
            source.start
                + if text.len() == source.len() { byte.saturating_sub(text.start) } else { 0 }
        })
    }
}
