//! Runs each format under a stand-in for a restorer, which marks the word `oja` and no other.

mod data;
mod identify;
mod markup;
mod office;
mod packages;
mod properties;
mod translations;
mod xlsx;

use std::io::{self, Read};

use ohun_document::{Document, Error, Language, Layout};
use ohun_text::{Orthography, TextWriter, tokenize};
use serde_json::{Value, json};

fn yoruba() -> Layout {
    Layout { language: Language::of(&Orthography::find("yor").unwrap()), ..Layout::default() }
}

fn columns(names: &[&str]) -> Layout {
    Layout { columns: names.iter().map(|&name| name.to_owned()).collect(), ..Layout::default() }
}

fn everything() -> Layout {
    Layout { all_columns: true, all_fields: true, ..Layout::default() }
}

fn text_of(name: &str, source: &[u8], layout: &Layout) -> String {
    Document::open(name, source, layout).unwrap().into_text().unwrap()
}

/// Where each paragraph comes from.
fn origins(name: &str, source: &[u8], layout: &Layout) -> Vec<Value> {
    let mut document = Document::open(name, source, layout).unwrap();
    let mut origins = Vec::new();
    while let Some(part) = document.next_part().unwrap() {
        origins.extend((0..part.text().lines().count()).map(|line| json!(part.origin(line))));
    }
    origins
}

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
    assert_eq!(text_of(name, source.as_bytes(), layout), text);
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
