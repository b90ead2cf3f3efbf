//! Cuts a stream of text into the windows that engines read.

use std::ops::Range;

use crate::offsets::{CharOffset, Position};
use crate::tokens::{Token, TokenKind, is_space, tokenize_range};

/// The most bytes that are cut at once.
pub(crate) const BLOCK: usize = 1 << 17;
/// The tokens that each window of a long line answers for.
const CORE: usize = 232;
/// The tokens on either side that it reads as context.
const CONTEXT: usize = 24;

/// A line, or a part of a long line with some context on either side.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    /// The window's text, context included.
    pub text: String,
    /// The tokens of `text`.
    pub tokens: Vec<Token>,
    /// The tokens that this window answers for.
    pub core: Range<usize>,
    /// The bytes of `text` that it answers for. Those of all windows make up the whole input.
    pub own: Range<usize>,
    /// Where `text` starts in the input.
    pub start: Position,
    /// Whether this is the last window of its line. If so, `text` holds the line end.
    pub ends_line: bool,
}

impl Window {
    /// A pre-tokenized line, with a space between its tokens.
    pub fn of_tokens(given: &[impl AsRef<str>]) -> Self {
        let mut text = String::new();
        let mut tokens = Vec::new();
        for token in given.iter().map(AsRef::as_ref) {
            text.push_str(if tokens.is_empty() { "" } else { " " });
            tokens.push(Token {
                kind: TokenKind::Verbatim,
                bytes: text.len()..text.len() + token.len(),
            });
            text.push_str(token);
        }
        let core = 0..tokens.len();
        let own = 0..text.len();
        Self { text, tokens, core, own, start: Position::default(), ends_line: true }
    }

    /// The text of a token.
    #[inline]
    pub fn token(&self, token: usize) -> &str {
        &self.text[self.tokens[token].bytes.clone()]
    }

    /// Where each token starts and ends in the input.
    pub fn spans(&self) -> impl Iterator<Item = Range<Position>> {
        self.tokens.iter().scan((self.start, 0), |(position, byte), token| {
            let start = position.after(&self.text[*byte..token.bytes.start]);
            (*position, *byte) = (start.after(&self.text[token.bytes.clone()]), token.bytes.end);
            Some(start..*position)
        })
    }
}

/// Turns text that arrives in pieces into windows.
///
/// Windows are placed by counting tokens from the start of the line, so they depend neither on
/// where the pieces end nor on how the marks are encoded. LF, CRLF and CR all end a line.
#[derive(Debug, Default)]
pub struct Cutter {
    /// What is still needed of the current line.
    line: String,
    /// Where `line` starts in the input.
    start: Position,
    /// The tokens of `line[..scanned]`.
    tokens: Vec<Token>,
    scanned: usize,
    /// How many of `tokens` an earlier window has answered for.
    done: usize,
}

impl Cutter {
    /// The windows of a whole text, a block at a time.
    pub fn blocks(mut text: &str) -> impl Iterator<Item = Vec<Window>> {
        let mut cutter = Some(Self::default());
        std::iter::from_fn(move || {
            let block;
            (block, text) = text.split_at(text.floor_char_boundary(BLOCK));
            let mut windows = cutter.as_mut()?.push(block);
            windows.extend(cutter.take_if(|_| text.is_empty()).into_iter().flat_map(Self::finish));
            Some(windows)
        })
    }

    /// Takes the next piece of the input and gives the windows that it completes.
    pub fn push(&mut self, text: &str) -> Vec<Window> {
        let mut windows = Vec::new();
        for piece in text.split_inclusive(['\n', '\r']) {
            if self.line.ends_with('\r') && piece != "\n" {
                self.end_line(&mut windows);
            }
            let piece_start = self.line.len();
            self.line.push_str(piece);
            if piece.ends_with('\n') {
                self.end_line(&mut windows);
            } else if let Some(space) = piece.rfind(is_space) {
                self.cut_up_to(piece_start + space, &mut windows);
            }
        }
        windows
    }

    /// Ends the input and gives the windows of a last line that has no line end.
    pub fn finish(mut self) -> Vec<Window> {
        let mut windows = Vec::new();
        if !self.line.is_empty() {
            self.end_line(&mut windows);
        }
        windows
    }

    fn end_line(&mut self, windows: &mut Vec<Window>) {
        self.cut_up_to(self.line.len(), windows);
        let own = self.boundary(self.done)..self.line.len();
        let Position { line, offset, .. } = self.start.after(&self.line);
        let start = Position { line: line + 1, column: CharOffset(0), offset };
        let last = std::mem::replace(self, Self { start, ..Self::default() });
        windows.push(Window {
            core: last.done..last.tokens.len(),
            own,
            text: last.line,
            tokens: last.tokens,
            start: last.start,
            ends_line: true,
        });
    }

    /// Scans the line up to `end`, and cuts off each window that more tokens are known to follow.
    fn cut_up_to(&mut self, end: usize, windows: &mut Vec<Window>) {
        self.tokens.reserve(((end - self.scanned) / 4).min(CORE));
        tokenize_range(&self.line, self.scanned..end, &mut self.tokens);
        self.scanned = end;

        let mut first = 0;
        while self.tokens.len() > self.done + CORE + CONTEXT {
            let core = self.done..self.done + CORE;
            let origin = self.boundary(first);
            let mut tokens = self.tokens[first..core.end + CONTEXT].to_vec();
            rebase(&mut tokens, origin);
            windows.push(Window {
                text: self.line[origin..self.boundary(core.end + CONTEXT)].to_owned(),
                tokens,
                own: self.boundary(core.start) - origin..self.boundary(core.end) - origin,
                core: core.start - first..core.end - first,
                start: self.start,
                ends_line: false,
            });
            (first, self.done) = (core.end - CONTEXT, core.end);
            self.start = self.start.after(&self.line[origin..self.boundary(first)]);
        }
        if first > 0 {
            let origin = self.boundary(first);
            self.line.drain(..origin);
            self.tokens.drain(..first);
            rebase(&mut self.tokens, origin);
            self.scanned -= origin;
            self.done -= first;
        }
    }

    /// The byte at which a window that starts with this token starts.
    fn boundary(&self, token: usize) -> usize {
        if token == 0 { 0 } else { self.tokens[token].bytes.start }
    }
}

fn rebase(tokens: &mut [Token], origin: usize) {
    for Token { bytes, .. } in tokens {
        *bytes = bytes.start - origin..bytes.end - origin;
    }
}
