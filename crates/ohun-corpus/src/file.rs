//! Reads a whole tagged file, in any format.

use std::collections::BTreeSet;
use std::path::Path;

use ohun_document::Table;
use ohun_document::conll::{ConllReader, Dialect, Row};
use ohun_text::{OUTSIDE, Place, Sentence, Task, TextReader, open_file};

use crate::error::{Error, Note};
use crate::table;

/// A column with more different values than this holds lemmas or features, not parts of speech.
const MOST_POS_TAGS: usize = 200;

/// What kind of file a corpus is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CorpusFormat {
    /// Running text, with no tags.
    Text,
    /// CoNLL or CoNLL-U.
    Columns,
    /// JSON Lines.
    JsonLines,
    /// Parquet.
    Parquet,
}

impl CorpusFormat {
    /// The format of a file, by its name or, since `.txt` is used for CoNLL too, by its start.
    pub fn of(path: &Path) -> Result<Self, Error> {
        if let Some(format) = Self::by_name(path) {
            return Ok(format);
        }
        // Looking at the start of a pipe would use it up.
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Err(Error::File {
                file: path.display().to_string(),
                fault: "not a regular file".to_owned(),
            });
        }
        let lines = TextReader::open(path)?.next_lines()?.unwrap_or_default();
        let rows: Vec<Vec<_>> =
            lines.iter().map(|line| line.split_ascii_whitespace().collect()).collect();
        let rows_where = |holds: fn(&[&str]) -> bool| rows.iter().filter(|row| holds(row)).count();
        let filled = rows_where(|row| !row.is_empty());
        let tagged = rows_where(|row| match row {
            [_, tag] if tag.bytes().all(|byte| byte.is_ascii_uppercase()) => true,
            [_, .., tag] => Task::is_span_tag(tag),
            _ => false,
        });
        // Tags of any other look are told by the layout: pairs, with blank lines among them.
        let is_in_pairs = 10 * rows_where(|row| row.len() == 2) > 9 * filled
            && lines.len() > filled + usize::from(lines.last().is_some_and(String::is_empty));
        let is_conllu = Dialect::of(&lines) == Dialect::Conllu;
        Ok(if 2 * tagged > filled || is_in_pairs || is_conllu { Self::Columns } else { Self::Text })
    }

    fn by_name(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "conll" | "conllu" | "iob" | "bio" => Some(Self::Columns),
            "jsonl" | "json" | "ndjson" => Some(Self::JsonLines),
            "parquet" => Some(Self::Parquet),
            _ => None,
        }
    }
}

/// The sentences of a file, with their tags for one task.
#[derive(Clone, Debug)]
pub struct TaggedText {
    /// What the tags say.
    pub task: Task,
    /// The sentences. None is empty.
    pub sentences: Vec<Sentence>,
}

/// A file with tags for one task or two.
#[derive(Clone, Debug)]
pub struct TaggedFile {
    /// The file's path, for messages.
    pub name: String,
    /// The file's text, once for each task.
    pub texts: Vec<TaggedText>,
    /// The rows that were skipped.
    pub notes: Vec<Note>,
}

impl TaggedFile {
    /// Reads a file, and refuses it at its first malformed row. `labels` names the tags of a table
    /// that only numbers them.
    pub fn open(path: &Path, labels: &[String]) -> Result<Self, Error> {
        let file = Self::survey(path, labels)?;
        if let Some(note) = file.notes.iter().find(|note| !note.is_harmless) {
            return Err(Error::Row(note.clone()));
        }
        if file.texts.is_empty() {
            return Err(file.fault("there are no tokens with tags"));
        }
        Ok(file)
    }

    /// Reads what can be read of a file, with a note for each row that cannot.
    pub(crate) fn survey(path: &Path, labels: &[String]) -> Result<Self, Error> {
        let mut file =
            Self { name: path.display().to_string(), texts: Vec::new(), notes: Vec::new() };
        let columns = match CorpusFormat::by_name(path) {
            Some(CorpusFormat::Parquet | CorpusFormat::JsonLines) => {
                file.read_table(&Table::read(&file.name, open_file(path)?)?, labels)?
            }
            _ => file.read_columns(path)?,
        };
        columns.into_iter().for_each(|sentences| file.add_text(sentences));
        file.notes.sort_by_key(|note| note.line);
        file.notes.dedup();
        Ok(file)
    }

    /// The text for `task`. With no task, the file's first.
    pub fn task(&self, task: Option<Task>) -> Result<&TaggedText, Error> {
        let text = self.texts.iter().find(|text| task.is_none_or(|task| task == text.task));
        text.ok_or_else(|| Error::NoSuchTask {
            file: self.name.clone(),
            task: task.unwrap_or(Task::Ner),
        })
    }

    fn read_columns(&mut self, path: &Path) -> Result<Vec<Vec<Sentence>>, Error> {
        let mut reader = ConllReader::new(TextReader::open(path)?);
        let mut blocks = Vec::new();
        while let Some(arrived) = reader.next_blocks()? {
            blocks.extend(arrived);
        }
        let dialect = Dialect::of(blocks.iter().take(2).flat_map(|block| &block.lines));

        let mut columns = vec![Vec::new(); 2];
        for block in &blocks {
            let mut sentences = [Sentence::default(), Sentence::default()];
            for (line, row) in block.rows(dialect) {
                match row {
                    Row::Token(token, [None, None]) if dialect == Dialect::Conll => {
                        self.note(line, format!("{token:?} has no tag"), false);
                    }
                    // CoNLL-U may leave a tag out, and usually does so for tokens outside entities.
                    Row::Token(token, [first, second]) => {
                        let left_out = if dialect == Dialect::Conllu { OUTSIDE } else { "_" };
                        sentences[0].push(token, first.unwrap_or("_"), line);
                        sentences[1].push(token, second.unwrap_or(left_out), line);
                    }
                    Row::Orphan => self.note(line, "a tag with no token was skipped", true),
                    Row::Malformed(fault) => self.note(line, fault, false),
                    Row::Other => {}
                }
            }
            columns.iter_mut().zip(sentences).for_each(|(column, sentence)| column.push(sentence));
        }
        if dialect == Dialect::Conllu {
            let is_blank = |tag: &String| tag == "_" || tag == OUTSIDE;
            columns
                .retain(|column| !column.iter().flat_map(|sentence| &sentence.tags).all(is_blank));
        } else if Task::of(&columns[0]) != Task::Ner || !are_parts_of_speech(&columns[1]) {
            columns.pop();
        }
        Ok(columns)
    }

    fn read_table(
        &mut self,
        table: &Table,
        labels: &[String],
    ) -> Result<Vec<Vec<Sentence>>, Error> {
        table.malformed.iter().for_each(|(line, fault)| self.note(*line, fault, false));
        let names = table::tag_columns(table);
        if names.is_empty() && self.notes.is_empty() && !table.rows.is_empty() {
            return Err(
                self.fault("there is no column `ner_tags`, `upos`, `pos_tags`, `tags` or `labels`")
            );
        }
        let mut columns = vec![Vec::new(); names.len()];
        for (column, name) in columns.iter_mut().zip(names) {
            for row in &table.rows {
                match table::sentence(table, row, name, labels) {
                    Ok(sentence) => column.push(sentence),
                    Err(fault) => self.note(row.0, fault, false),
                }
            }
        }
        Ok(columns)
    }

    /// Adds a column of tags as the task that they look like.
    fn add_text(&mut self, mut sentences: Vec<Sentence>) {
        sentences.retain(|sentence| !sentence.tokens.is_empty());
        let task = Task::of(&sentences);
        let has_prefixes =
            sentences.iter().flat_map(|s| &s.tags).any(|tag| Place::of(tag).is_some());

        for Sentence { tags, lines, .. } in sentences.iter_mut().filter(|_| task == Task::Ner) {
            for (tag, &line) in
                tags.iter_mut().zip(&*lines).filter(|(tag, _)| !Task::is_span_tag(tag))
            {
                if has_prefixes {
                    self.note(line, format!("{tag:?} is neither O nor a tag such as B-LOC"), false);
                } else {
                    tag.insert_str(0, "I-");
                }
            }
        }
        if !sentences.is_empty() && self.texts.iter().all(|text| text.task != task) {
            self.texts.push(TaggedText { task, sentences });
        }
    }

    fn note(&mut self, line: usize, message: impl Into<String>, is_harmless: bool) {
        self.notes.push(Note {
            file: self.name.clone(),
            line,
            message: message.into(),
            is_harmless,
        });
    }

    fn fault(&self, fault: impl ToString) -> Error {
        Error::File { file: self.name.clone(), fault: fault.to_string() }
    }
}

/// Whether the column between a token and its entity tag is one of parts of speech.
fn are_parts_of_speech(sentences: &[Sentence]) -> bool {
    let tags = BTreeSet::from_iter(sentences.iter().flat_map(|sentence| &sentence.tags));
    let in_capitals = tags.iter().filter(|tag| !tag.contains(char::is_lowercase)).count();
    Task::of(sentences) == Task::Pos
        && tags.len() <= MOST_POS_TAGS
        && 2 * in_capitals > tags.len()
        && tags.iter().all(|&tag| tag != "_")
}
