//! Reads a file of test or training text, in any format.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::Path;

use ohun_document::{Document, Format, Layout, Table};
use ohun_text::{Orthography, Overlap, Strip, open_file};

use crate::error::{Error, Note};
use crate::file::{CorpusFormat, TaggedFile, TaggedText};
use crate::table::has_tags;

/// What a file holds.
#[derive(Clone, Debug)]
pub enum Content {
    /// Running text: its lines, or the cells of one column.
    Lines(Vec<String>),
    /// Tagged text, once for each task.
    Tagged(Vec<TaggedText>),
}

/// How to read a file.
#[derive(Clone, Copy, Debug)]
pub struct CorpusReader<'a> {
    /// The column of a table. By default, it is the only one that has text, or that has marks.
    pub column: Option<&'a str>,
    /// The names of tags that a table only numbers.
    pub labels: &'a [String],
    /// What tells marked text.
    pub orthography: &'a Orthography,
}

impl<'a> CorpusReader<'a> {
    /// A reader that is told no column and no labels.
    pub fn new(orthography: &'a Orthography) -> Self {
        Self { column: None, labels: &[], orthography }
    }

    /// Reads tagged or running text, and gives the rows that were skipped.
    pub fn content(&self, path: &Path) -> Result<(Content, Vec<Note>), Error> {
        if self.column.is_none() && is_tagged(path)? {
            let file = TaggedFile::open(path, self.labels)?;
            return Ok((Content::Tagged(file.texts), file.notes));
        }
        Ok((Content::Lines(self.lines(path)?), Vec::new()))
    }

    /// Reads running text: lines, the paragraphs of a document, or a column of a table.
    pub fn lines(&self, path: &Path) -> Result<Vec<String>, Error> {
        let name = path.display().to_string();
        if let Some(column) = self.column {
            return Ok(Table::read_column(&name, open_file(path)?, column)?);
        } else if !Table::is_named(path) {
            let document = Document::open(&name, open_file(path)?, &Layout::default())?;
            return Ok(match document.into_plain() {
                Ok(text) => text.into_lines()?,
                Err(document) => document.into_text()?.lines().map(str::to_owned).collect(),
            });
        }
        let mut columns = Table::read(&name, open_file(path)?)?.text_columns(&name)?;
        let known = Vec::from_iter(columns.keys().map(|name| format!("{name:?}"))).join(", ");
        let has_marks = |cell: &&String| self.orthography.strip(cell, Strip::Marks) != **cell;
        if columns.len() > 1 {
            columns.retain(|_, cells| 2 * cells.iter().filter(has_marks).count() > cells.len());
        }
        match columns.pop_first() {
            Some((_, cells)) if columns.is_empty() => Ok(cells),
            _ => Err(ohun_document::Error::NoColumns { name, known }.into()),
        }
    }
}

fn is_tagged(path: &Path) -> Result<bool, Error> {
    if Format::of(path).is_some_and(Format::is_packed) {
        return Ok(false);
    }
    Ok(match CorpusFormat::of(path)? {
        CorpusFormat::Text => false,
        CorpusFormat::Columns => true,
        CorpusFormat::JsonLines | CorpusFormat::Parquet => {
            let name = path.display().to_string();
            let table = Table::read(&name, open_file(path)?)?;
            has_tags(&table) || table.text_columns(&name)?.is_empty()
        }
    })
}

impl Content {
    /// The number of lines or sentences.
    pub fn len(&self) -> usize {
        match self {
            Self::Lines(lines) => lines.len(),
            Self::Tagged(texts) => texts[0].sentences.len(),
        }
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of words or tokens.
    pub fn words(&self) -> usize {
        match self {
            Self::Lines(lines) => lines.iter().map(|line| line.split_whitespace().count()).sum(),
            Self::Tagged(texts) => texts[0].sentences.iter().map(|s| s.tokens.len()).sum(),
        }
    }

    /// The text of each line or sentence.
    pub fn sentences(&self) -> Vec<String> {
        match self {
            Self::Lines(lines) => lines.clone(),
            Self::Tagged(texts) => texts[0].sentences.iter().map(|s| s.tokens.join(" ")).collect(),
        }
    }

    /// Keeps at most `count` lines or sentences, at even steps from the first.
    pub fn sample(&mut self, count: NonZeroUsize) {
        match self {
            Self::Lines(lines) => *lines = even_sample(std::mem::take(lines), count),
            Self::Tagged(texts) => {
                for TaggedText { sentences, .. } in texts {
                    *sentences = even_sample(std::mem::take(sentences), count);
                }
            }
        }
    }

    /// Keeps the lines or sentences in this range.
    pub fn keep(&mut self, range: Range<usize>) {
        fn keep<T>(items: &mut Vec<T>, range: &Range<usize>) {
            items.truncate(range.end);
            items.drain(..range.start.min(items.len()));
        }
        match self {
            Self::Lines(lines) => keep(lines, &range),
            Self::Tagged(texts) => texts.iter_mut().for_each(|t| keep(&mut t.sentences, &range)),
        }
    }

    /// Drops the lines or sentences that share a passage with another text.
    pub fn drop_shared(&mut self, overlap: &Overlap) {
        match self {
            Self::Lines(lines) => lines.retain(|line| !overlap.touches(line)),
            Self::Tagged(texts) => {
                for text in texts {
                    text.sentences.retain(|sentence| !overlap.touches(&sentence.tokens.join(" ")));
                }
            }
        }
    }
}

/// At most `count` of `items`, at even steps from the first.
pub fn even_sample<T>(items: Vec<T>, count: NonZeroUsize) -> Vec<T> {
    let all = items.len();
    let count = count.get().min(all);
    let mut indices = (0..count).map(|nth| nth * all / count).peekable();
    let kept = items.into_iter().enumerate().filter(|(at, _)| indices.next_if_eq(at).is_some());
    kept.map(|(_, item)| item).collect()
}
