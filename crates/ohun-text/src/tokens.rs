//! Cuts text into tokens and sentences, each with its byte range in the original.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;
use unicode_segmentation::UnicodeSegmentation;

use crate::verbatim::{Scan, path_in, placeholder, scan_link};

/// A stretch without white space that has more letters than this is data, such as base64.
const LONGEST_CHUNK: usize = 1 << 16;

/// What a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TokenKind {
    /// Letters of any script, with their marks. A hyphen or an apostrophe ends a word.
    Word,
    /// Digits, alone or joined to letters: `2019`, `H1N1`.
    Number,
    /// Text that must stay as it is to work: a URL, an address, a handle, a hashtag, a path, a
    /// file name, an identifier, an escape or a placeholder.
    Verbatim,
    /// One punctuation mark or other symbol.
    Symbol,
}

/// A piece of text that holds no white space.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    /// What the token is.
    pub kind: TokenKind,
    /// Where it is in the text.
    pub bytes: Range<usize>,
}

/// The tokens of `text`, in order. NFC and NFD text are cut at the same places.
pub fn tokenize(text: &str) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(text.len() / 4);
    tokenize_range(text, 0..text.len(), &mut tokens);
    tokens
}

/// The byte ranges of the sentences of `text`, without the white space around them.
pub fn sentences(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.split_sentence_bound_indices().filter(|(_, sentence)| !sentence.trim().is_empty()).map(
        |(start, sentence)| {
            start + sentence.len() - sentence.trim_start().len()..start + sentence.trim_end().len()
        },
    )
}

/// Appends the tokens of `text[range]`. No token depends on text beyond the nearest white space,
/// so a stream can be cut there.
pub(crate) fn tokenize_range(text: &str, range: Range<usize>, tokens: &mut Vec<Token>) {
    let mut at = range.start;
    for piece in text[range].split_inclusive(is_space) {
        let chunk = piece.strip_suffix(is_space).unwrap_or(piece);
        tokenize_chunk(chunk, |kind, bytes| {
            tokens.push(Token { kind, bytes: at + bytes.start..at + bytes.end });
        });
        at += piece.len();
    }
}

fn tokenize_chunk(chunk: &str, mut emit: impl FnMut(TokenKind, Range<usize>)) {
    let letters = || chunk.chars().filter(|&c| !is_mark(c));
    if chunk.len() > LONGEST_CHUNK && letters().nth(LONGEST_CHUNK).is_some() {
        return emit(TokenKind::Verbatim, 0..chunk.len());
    }
    let may_link = chunk.bytes().any(|b| matches!(b, b'.' | b':' | b'@' | b'#' | b'/' | b'\\'));
    let path = if may_link { path_in(chunk) } else { None };
    let mut no_link_before = if may_link { 0 } else { chunk.len() };
    let mut at = 0;
    while at < chunk.len() {
        let rest = &chunk[at..];
        let mut verbatim = match &path {
            Some(path) if path.start == at => Some(path.len()),
            _ => placeholder(&chunk[..at], rest),
        };
        if verbatim.is_none() && at >= no_link_before {
            match scan_link(rest) {
                Scan::Link(length) => verbatim = Some(length),
                Scan::Text(length) => no_link_before = at + length,
            }
        }
        let (kind, length) = match verbatim {
            Some(length) => (TokenKind::Verbatim, length),
            None => first_token(rest),
        };
        emit(kind, at..at + length);
        at += length;
    }
}

/// The kind and the length of the word, number or symbol that `text` starts with.
fn first_token(text: &str) -> (TokenKind, usize) {
    if !text.starts_with(|c| is_word_part(c) && !is_mark(c)) {
        let marks = text.char_indices().skip(1).find(|&(_, c)| !is_mark(c));
        return (TokenKind::Symbol, marks.map_or(text.len(), |(end, _)| end));
    }
    let mut kind = TokenKind::Word;
    for (at, c) in text.char_indices() {
        if c.is_ascii_alphabetic() {
            continue;
        } else if c == '_' && text[at + 1..].starts_with(is_word_part) {
            kind = TokenKind::Verbatim;
        } else if !is_word_part(c)
            || is_suffix(c) && text[..at].chars().all(char::is_numeric) && at > 0
        {
            return (kind, at);
        } else if kind == TokenKind::Word && c.is_numeric() {
            kind = TokenKind::Number;
        }
    }
    (kind, text.len())
}

/// Whether `c` after digits starts a word, as in Fon `12ɔ́`. No code or unit has a phonetic letter.
fn is_suffix(c: char) -> bool {
    matches!(c, '\u{250}'..='\u{2AF}')
}

/// White space, and the invisible characters that editors leave between words.
pub(crate) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{FEFF}')
}

pub(crate) fn is_mark(c: char) -> bool {
    !c.is_ascii() && is_combining_mark(c)
}

pub(crate) fn is_word_part(c: char) -> bool {
    match c {
        '\0'..='\u{7F}' => c.is_ascii_alphanumeric(),
        // The soft hyphen, the combining diacritics and the Latin letters with a dot below.
        '\u{AD}' | '\u{300}'..='\u{36F}' | '\u{1E00}'..='\u{1EFF}' => true,
        // The modifier apostrophe is a letter to Unicode and an apostrophe to typists.
        '\u{2BC}' => false,
        _ => c.is_alphanumeric() || is_mark(c),
    }
}
