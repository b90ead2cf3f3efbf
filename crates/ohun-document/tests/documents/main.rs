//! Runs each format under a stand-in for a restorer, which marks the word `oja` and no other.

mod data;
mod docx;
mod markup;
mod properties;

use std::io::{self, Read};

use ohun_document::{Document, Error, Layout};
use ohun_text::{TextWriter, tokenize};

fn mark(text: &str) -> String {
    let mut marked = text.to_owned();
    for token in tokenize(text).into_iter().rev() {
        if ["oja", "o\u{323}ja"].contains(&&text[token.bytes.clone()]) {
            marked.replace_range(token.bytes, "ọjà");
        }
    }
    marked
}

fn rewrite(name: &str, input: impl Read + Send, layout: &Layout) -> Result<Vec<u8>, Error> {
    let mut out = Vec::new();
    Document::open(name, input, layout)?
        .rewrite(&mut TextWriter::new(&mut out), |part| mark(part.text()))?;
    Ok(out)
}

/// Gives a few bytes at a time, as a pipe may.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = buffer.len().min(5);
        self.0.read(&mut buffer[..length])
    }
}

/// Checks that `expected`, typed with `oja` for each `ọjà`, comes back and has this running text.
fn assert_restores(name: &str, layout: &Layout, expected: &str, text: &str) {
    let source = expected.replace("ọjà", "oja");
    assert_rewrites(name, layout, &source, expected);
    assert_eq!(Document::open(name, source.as_bytes(), layout).unwrap().into_text().unwrap(), text);
}

fn assert_rewrites(name: &str, layout: &Layout, source: &str, expected: &str) {
    for out in [
        rewrite(name, source.as_bytes(), layout),
        rewrite(name, Trickle(source.as_bytes()), layout),
    ] {
        assert_eq!(String::from_utf8(out.unwrap()).unwrap(), expected);
    }
}

fn assert_refused(name: &str, layout: &Layout, source: impl AsRef<[u8]>, message: &str) {
    let error = rewrite(name, source.as_ref(), layout).unwrap_err().to_string();
    assert!(error.starts_with(name) && error.contains(message), "{error}");
}
