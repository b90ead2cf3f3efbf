//! Running text, with the bytes of the source that each piece of it stands for.

use std::fmt::Write;
use std::ops::Range;

use ohun_text::clusters;

/// How the source writes letters beyond ASCII.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Escape {
    None,
    Html,
    Json,
}

#[derive(Clone, Debug)]
struct Piece {
    text: Range<usize>,
    source: Range<usize>,
    escape: Escape,
}

/// A paragraph on each line. The spaces and line ends that stand for markup belong to no piece.
#[derive(Debug, Default)]
pub(crate) struct Prose {
    pub text: String,
    pieces: Vec<Piece>,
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

    /// Adds what `read` adds or, if that is nothing, an empty line, so that results pair with rows.
    pub fn at_least_a_line(&mut self, read: impl FnOnce(&mut Self)) {
        let before = self.text.len();
        read(self);
        if self.text.len() == before {
            self.text.push('\n');
        }
    }

    /// Adds the paragraphs of `other`.
    pub fn append(&mut self, mut other: Self) {
        other.end_paragraph();
        let shift = self.text.len();
        self.text.push_str(&other.text);
        self.pieces.extend(other.pieces.into_iter().map(|piece| Piece {
            text: piece.text.start + shift..piece.text.end + shift,
            ..piece
        }));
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

    /// `source` with the marks of `marked`, which has the letters of this text one for one. A
    /// letter goes, with all its marks, to the piece that it starts in.
    pub fn rewrite(&self, source: &str, marked: &str) -> String {
        let mut letters = clusters(&self.text).zip(clusters(marked));
        let (mut old_end, mut new_end, mut is_same) = (0, 0, true);
        let mut follow = |byte: usize| {
            while old_end < byte {
                let (old, new) = letters.next().expect("only marks have changed");
                (old_end, new_end, is_same) =
                    (old_end + old.len(), new_end + new.len(), old == new);
            }
            if is_same { new_end - (old_end - byte) } else { new_end }
        };
        let mut edits = Vec::new();
        for piece in &self.pieces {
            let text = &marked[follow(piece.text.start)..follow(piece.text.end)];
            if *text != self.text[piece.text.clone()] {
                edits.push((piece, text));
            }
        }
        edits.sort_by_key(|(piece, _)| piece.source.start);

        let mut out =
            String::with_capacity(source.len() + marked.len().saturating_sub(self.text.len()));
        let mut copied = 0;
        for (piece, text) in edits {
            out.push_str(&source[copied..piece.source.start]);
            piece.escape.write(text, &mut out);
            copied = piece.source.end;
        }
        out + &source[copied..]
    }
}

impl Escape {
    fn write(self, text: &str, out: &mut String) {
        if self == Self::None {
            return out.push_str(text);
        }
        for c in text.chars() {
            let written = match self {
                _ if c.is_ascii() => out.write_char(c),
                Self::Html => write!(out, "&#{};", u32::from(c)),
                _ => c
                    .encode_utf16(&mut [0; 2])
                    .iter()
                    .try_for_each(|unit| write!(out, "\\u{unit:04x}")),
            };
            written.expect("a string takes any text");
        }
    }
}
