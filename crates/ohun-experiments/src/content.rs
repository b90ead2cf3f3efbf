//! Reads a file of test or training text, in any format.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::Path;

use ohun::text::{Orthography, Overlap, Strip, open_file};
use ohun_corpus::{Format, Note, TaggedFile, TaggedText, has_tags};
use ohun_document::{Document, Layout, Table};

use crate::error::Error;
use crate::eval::{Test, spread};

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
pub struct Reading<'a> {
    /// The column of a table. By default, it is the only one that has text, or that has marks.
    pub column: Option<&'a str>,
    /// The names of tags that a table only numbers.
    pub labels: &'a [String],
    /// What tells marked text.
    pub orthography: &'a Orthography,
}

impl Reading<'_> {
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
    if ohun_document::Format::of(path).is_some_and(ohun_document::Format::is_packed) {
        return Ok(false);
    }
    Ok(match Format::of(path)? {
        Format::Text => false,
        Format::Columns => true,
        Format::JsonLines | Format::Parquet => {
            let name = path.display().to_string();
            let table = Table::read(&name, open_file(path)?)?;
            has_tags(&table) || table.text_columns(&name)?.is_empty()
        }
    })
}

impl Content {
    /// What it can test: a restorer, or a tagger of each of its tasks.
    pub(crate) fn tests(&self) -> Vec<Test<'_>> {
        match self {
            Self::Lines(lines) => vec![Test::Marked(lines)],
            Self::Tagged(texts) => texts.iter().map(Test::Tagged).collect(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Lines(lines) => lines.len(),
            Self::Tagged(texts) => texts[0].sentences.len(),
        }
    }

    pub(crate) fn words(&self) -> usize {
        match self {
            Self::Lines(lines) => lines.iter().map(|line| line.split_whitespace().count()).sum(),
            Self::Tagged(texts) => {
                texts[0].sentences.iter().map(|sentence| sentence.tokens.len()).sum()
            }
        }
    }

    pub(crate) fn thin_out(&mut self, count: NonZeroUsize) {
        match self {
            Self::Lines(lines) => *lines = spread(std::mem::take(lines), count),
            Self::Tagged(texts) => texts
                .iter_mut()
                .for_each(|t| t.sentences = spread(std::mem::take(&mut t.sentences), count)),
        }
    }

    pub(crate) fn sentences(&self) -> Vec<String> {
        match self {
            Self::Lines(lines) => lines.clone(),
            Self::Tagged(texts) => texts[0].sentences.iter().map(|s| s.tokens.join(" ")).collect(),
        }
    }

    pub(crate) fn keep(&mut self, places: Range<usize>) {
        fn keep<T>(items: &mut Vec<T>, places: &Range<usize>) {
            items.truncate(places.end);
            items.drain(..places.start.min(items.len()));
        }
        match self {
            Self::Lines(lines) => keep(lines, &places),
            Self::Tagged(texts) => texts.iter_mut().for_each(|t| keep(&mut t.sentences, &places)),
        }
    }

    pub(crate) fn drop_shared(&mut self, overlap: &Overlap) {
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
