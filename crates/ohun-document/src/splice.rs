//! Puts new marks into a source, and leaves every other byte as it is.

use std::fmt::Write;
use std::ops::Range;

use ohun_text::clusters;
use unicode_normalization::char::is_combining_mark;

use crate::prose::{Piece, Prose};

/// How the source writes letters beyond ASCII.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Escape {
    None,
    /// The character references of HTML and XML.
    Reference,
    /// The same inside a CDATA section, which must be left for each.
    ReferenceInCdata,
    Json,
}

/// Some bytes of a source, and what takes their place.
#[derive(Debug)]
pub(crate) struct Edit {
    pub source: Range<usize>,
    pub text: String,
}

/// The bytes of one letter before and after its marks have changed.
struct Change {
    old: Range<usize>,
    new: Range<usize>,
}

impl Prose {
    /// The edits, in order, that give the source the marks of `marked`, which has the letters of
    /// this text one for one. A letter goes, with all its marks, to the piece that it starts in.
    pub fn edits(&self, marked: &str) -> Vec<Edit> {
        let changes = changes(&self.text, marked);
        let edit = |Piece { text, source, escape }: &Piece| {
            let first = changes.partition_point(|change| change.old.end <= text.start);
            let inside = changes[first..].iter().take_while(|change| change.old.start < text.end);
            let mut written = String::new();
            let mut copied = text.start;
            for Change { old, new } in inside {
                if old.start >= copied {
                    escape.write(&self.text[copied..old.start], &mut written);
                    escape.write(&marked[new.clone()], &mut written);
                }
                copied = old.end.min(text.end);
            }
            (copied > text.start).then(|| {
                escape.write(&self.text[copied..text.end], &mut written);
                Edit { source: source.clone(), text: written }
            })
        };
        let mut edits: Vec<_> = self.pieces().filter_map(edit).collect();
        edits.sort_by_key(|edit| edit.source.start);
        edits
    }
}

/// Only letters change, since anything else may be the syntax of the source.
fn changes(old: &str, new: &str) -> Vec<Change> {
    let is_space = |c: char| c.is_ascii_whitespace();
    let mut changes = Vec::new();
    for (old_word, new_word) in old.split(is_space).zip(new.split(is_space)) {
        if old_word == new_word {
            continue;
        }
        let pairs = if clusters(old_word).count() == clusters(new_word).count() {
            Vec::from_iter(clusters(old_word).zip(clusters(new_word)))
        } else {
            respelt(old_word, new_word)
        };
        for (old_letters, new_letters) in pairs {
            if old_letters != new_letters && old_letters.starts_with(char::is_alphabetic) {
                changes.push(Change { old: span(old, old_letters), new: span(new, new_letters) });
            }
        }
    }
    changes
}

/// The runs of letters of two words, unless anything else in them differs.
fn respelt<'a>(old: &'a str, new: &'a str) -> Vec<(&'a str, &'a str)> {
    let is_sign = |c: char| !c.is_alphabetic() && !is_combining_mark(c);
    if old.matches(is_sign).ne(new.matches(is_sign)) {
        return Vec::new();
    }
    old.split(is_sign).zip(new.split(is_sign)).filter(|(_, new)| !new.is_empty()).collect()
}

/// Where `part`, which is a slice of `whole`, is in it.
pub(crate) fn span(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

/// The edits that lie in these bytes.
pub(crate) fn edits_in(edits: &[Edit], bytes: Range<usize>) -> &[Edit] {
    let [first, end] =
        [bytes.start, bytes.end].map(|byte| edits.partition_point(|edit| edit.source.start < byte));
    &edits[first..end]
}

/// `source` with `edits`, whose bytes count from `origin` bytes before it.
pub(crate) fn splice(source: &str, origin: usize, edits: &[Edit]) -> String {
    let mut out = String::with_capacity(source.len() + 8 * edits.len());
    let mut copied = 0;
    for edit in edits {
        out.push_str(&source[copied..edit.source.start - origin]);
        out.push_str(&edit.text);
        copied = edit.source.end - origin;
    }
    out + &source[copied..]
}

impl Escape {
    fn write(self, text: &str, out: &mut String) {
        if self == Self::None {
            return out.push_str(text);
        }
        for c in text.chars() {
            let written = match self {
                _ if c.is_ascii() => out.write_char(c),
                Self::Reference => write!(out, "&#{};", u32::from(c)),
                Self::ReferenceInCdata => write!(out, "]]>&#{};<![CDATA[", u32::from(c)),
                _ => c
                    .encode_utf16(&mut [0; 2])
                    .iter()
                    .try_for_each(|unit| write!(out, "\\u{unit:04x}")),
            };
            written.expect("a string takes any text");
        }
    }
}
