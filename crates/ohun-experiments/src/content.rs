//! Reads a file of test or training text, in any format.

use std::fs::File;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::Path;

use ohun::text::{Orthography, Overlap, Strip, TextReader, read_lines};
use ohun_corpus::{Format, Note, TaggedFile, TaggedText, TextColumns};
use ohun_document::{Document, Layout, column_names};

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
        let table = TextColumns::open(path)?;
        let has_tags = match &table {
            _ if self.column.is_some() => false,
            Some(table) => table.has_tags || table.columns.is_empty(),
            None => Format::of(path)? == Format::Columns,
        };
        if has_tags {
            let file = TaggedFile::open(path, self.labels)?;
            return Ok((Content::Tagged(file.texts), file.notes));
        }
        Ok((Content::Lines(self.lines_of(path, table)?), Vec::new()))
    }

    /// Reads running text: plain, CSV, TSV, JSON Lines or Parquet.
    pub fn lines(&self, path: &Path) -> Result<Vec<String>, Error> {
        self.lines_of(path, TextColumns::open(path)?)
    }

    fn lines_of(&self, path: &Path, table: Option<TextColumns>) -> Result<Vec<String>, Error> {
        use ohun_document::Format::{Csv, Tsv};
        let columns = match (table, ohun_document::Format::of(path), self.column) {
            (Some(table), ..) => Vec::from_iter(table.columns),
            (None, Some(format @ (Csv | Tsv)), _) => self.cells(path, format)?,
            (None, _, Some(_)) => self.cells(path, Csv)?,
            (None, _, None) => return Ok(read_lines(path)?),
        };
        let marked = |(_, cells): &&(String, Vec<String>)| {
            let has_marks = |cell: &&String| self.orthography.strip(cell, Strip::Marks) != **cell;
            2 * cells.iter().filter(has_marks).count() > cells.len()
        };
        let fitting: Vec<_> = match self.column {
            Some(wanted) => columns.iter().filter(|(name, _)| name == wanted).collect(),
            None if columns.len() == 1 => columns.iter().collect(),
            None => columns.iter().filter(marked).collect(),
        };
        if let [(_, cells)] = fitting[..] {
            return Ok(cells.clone());
        }
        let names = Vec::from_iter(columns.iter().map(|(name, _)| name));
        let fault = match self.column {
            Some(wanted) => format!("there is no column {wanted:?}; those with text are {names:?}"),
            None if fitting.is_empty() => format!(
                "none of its columns {names:?} has marks in most rows; name one with --column"
            ),
            None => format!("say with --column which of {names:?} has the marked text"),
        };
        Err(ohun_corpus::Error::File { file: path.display().to_string(), fault }.into())
    }

    /// The column that is asked for, or else each one, without the header.
    fn cells(
        &self,
        path: &Path,
        format: ohun_document::Format,
    ) -> Result<Vec<(String, Vec<String>)>, Error> {
        let name = path.display().to_string();
        let read = |column: &str| -> Result<Vec<String>, Error> {
            let file = File::open(path)
                .map_err(|cause| ohun::text::Error::Read { name: name.clone(), cause })?;
            let layout = Layout { columns: vec![column.to_owned()], ..Layout::of(format) };
            Ok(Document::open(&name, file, &layout)?
                .into_text()?
                .lines()
                .map(str::to_owned)
                .collect())
        };
        let first_row = column_names(&TextReader::open(path)?.into_string()?, format);
        // A table whose first row has a sentence has no header.
        let is_sentence =
            |cell: &String| cell.split_whitespace().count() >= if cell.is_ascii() { 5 } else { 3 };
        let names = if first_row.iter().any(is_sentence) {
            Vec::from_iter((1..=first_row.len()).map(|number| number.to_string()))
        } else {
            first_row
        };
        let Some(wanted) = self.column else {
            let named = names.into_iter().filter(|name| !name.is_empty());
            return named.map(|name| Ok((name.clone(), read(&name)?))).collect();
        };
        let numbered =
            wanted.parse::<usize>().ok().and_then(|number| names.get(number.checked_sub(1)?));
        Ok(vec![(wanted.to_owned(), read(numbered.map_or(wanted, String::as_str))?)])
    }
}

impl Content {
    /// What it can test: a restorer, or a tagger of each of its tasks.
    pub fn tests(&self) -> Vec<Test<'_>> {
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
