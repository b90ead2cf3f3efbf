//! Writes a JSON object for each line of input, even when a line comes in many parts.

use std::io::{self, Seek, Write};

use serde::Serialize;
use tempfile::SpooledTempFile;

/// A list waits in memory up to this many bytes, and then in a temporary file.
const SPOOL: usize = 1 << 22;

/// One window's share of its line's object: some of its text, and some items of each of its lists.
pub(crate) struct Part {
    text: Vec<u8>,
    lists: Vec<Vec<u8>>,
    ends_line: bool,
}

impl Part {
    pub fn new(text: &str, lists: impl Into<Vec<Vec<u8>>>, ends_line: bool) -> Self {
        Self { text: json(text.trim_end_matches(['\r', '\n'])), lists: lists.into(), ends_line }
    }

    pub fn list(items: &[impl Serialize]) -> Vec<u8> {
        json(items)
    }
}

/// Writes a line's text at once. Its lists wait until the text has ended.
pub(crate) struct JsonLines {
    lists: Vec<(&'static str, SpooledTempFile)>,
    in_line: bool,
}

impl JsonLines {
    pub fn new(lists: impl IntoIterator<Item = &'static str>) -> Self {
        Self {
            lists: lists.into_iter().map(|name| (name, SpooledTempFile::new(SPOOL))).collect(),
            in_line: false,
        }
    }

    /// `label` gives the fields that each line starts with.
    pub fn write<L: Serialize>(
        &mut self,
        parts: &[Part],
        label: &mut impl FnMut() -> Option<L>,
        out: &mut impl Write,
    ) -> io::Result<()> {
        for part in parts {
            if !self.in_line {
                out.write_all(b"{")?;
                if let Some(label) = label() {
                    out.write_all(inside(&json(&label)))?;
                    out.write_all(b",")?;
                }
                out.write_all(br#""text":""#)?;
            }
            self.in_line = !part.ends_line;
            out.write_all(inside(&part.text))?;
            for ((_, waiting), items) in self.lists.iter_mut().zip(&part.lists) {
                if !inside(items).is_empty() && waiting.stream_position()? > 0 {
                    waiting.write_all(b",")?;
                }
                waiting.write_all(inside(items))?;
            }
            if part.ends_line {
                self.end_line(out)?;
            }
        }
        out.flush()
    }

    fn end_line(&mut self, out: &mut impl Write) -> io::Result<()> {
        out.write_all(b"\"")?;
        for (name, waiting) in &mut self.lists {
            write!(out, r#","{name}":["#)?;
            waiting.rewind()?;
            io::copy(&mut std::mem::replace(waiting, SpooledTempFile::new(SPOOL)), out)?;
            out.write_all(b"]")?;
        }
        out.write_all(b"}\n")
    }
}

fn json(value: &(impl Serialize + ?Sized)) -> Vec<u8> {
    serde_json::to_vec(value).expect("results hold only text and numbers")
}

/// A JSON string without its quotes, or an array or an object without its brackets.
fn inside(json: &[u8]) -> &[u8] {
    &json[1..json.len() - 1]
}
