//! One module for each format, which finds its running text.

pub mod docx;
mod html;
mod json_lines;
mod markdown;
mod subtitles;
mod table;
mod text;

use std::ops::Range;

pub use table::column_names;

use crate::error::Fault;
use crate::format::{Format, Layout};
use crate::prose::Prose;

/// Reads a format that is text.
pub trait Scanner: Send {
    /// Adds to `prose` the paragraphs that are complete in `source`, and gives their length in it.
    /// The source is whole lines, and what is left of it starts the next one.
    fn scan(&mut self, source: &str, is_last: bool, prose: &mut Prose) -> Result<usize, Fault>;
}

/// A format that is read only once all of it has arrived.
struct Whole(fn(&str, &mut Prose) -> Result<(), Fault>);

impl Scanner for Whole {
    fn scan(&mut self, source: &str, is_last: bool, prose: &mut Prose) -> Result<usize, Fault> {
        if !is_last {
            return Ok(0);
        }
        self.0(source, prose)?;
        prose.end_paragraph();
        Ok(source.len())
    }
}

/// The scanner of a format, unless it is packed in an archive.
pub fn scanner(format: Format, layout: &Layout) -> Option<Box<dyn Scanner>> {
    Some(match format {
        Format::Docx => return None,
        Format::Html => Box::new(Whole(html::read)),
        Format::Markdown => Box::new(Whole(markdown::read)),
        Format::Srt | Format::Vtt => Box::new(Whole(subtitles::read)),
        Format::Csv => Box::new(table::Table::new(b',', &layout.columns)),
        Format::Tsv => Box::new(table::Table::new(b'\t', &layout.columns)),
        Format::Jsonl => Box::new(json_lines::JsonLines::new(&layout.fields)),
        Format::Text if layout.paragraphs => Box::new(text::Paragraphs),
        Format::Text => Box::new(text::Lines),
    })
}

/// The bytes of each line, with its line end.
fn lines(source: &str) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let rest = source.get(start..).filter(|rest| !rest.is_empty())?;
        let end = rest.find(['\r', '\n']);
        let length =
            end.map_or(rest.len(), |at| at + 1 + usize::from(rest[at..].starts_with("\r\n")));
        start += length;
        Some(start - length..start)
    })
}

/// Names as a list for people, cut short if it is long.
fn listing(names: impl Iterator<Item: AsRef<str>>) -> String {
    const MOST: usize = 40;
    let mut names =
        names.map(|name| format!("{:?}", name.as_ref().chars().take(60).collect::<String>()));
    let listed: Vec<_> = names.by_ref().take(MOST).collect();
    listed.join(", ") + if names.next().is_some() { ", …" } else { "" }
}
