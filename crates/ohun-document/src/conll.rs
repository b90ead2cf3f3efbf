//! CoNLL and CoNLL-U, read as a stream of sentences.

use std::io::{self, Write};

use ohun_text::{Error, OUTSIDE, Place, Task, TextReader};

use crate::columns::header::commonest;

const DOCUMENT_START: &str = "-DOCSTART-";
/// CoNLL-U's columns, and its mark for an empty one.
const COLUMNS: usize = 10;
const FORM: usize = 1;
const UPOS: usize = 3;
const MISC: usize = 9;
const EMPTY: &str = "_";
/// The keys of the MISC column that hold an entity tag. The first is the one that is written.
const ENTITY_KEYS: [&str; 3] = ["NER=", "NE=", "name="];

/// The two layouts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// A token in the first column and its tag in the last. The row's number may come first.
    Conll,
    /// Universal Dependencies' ten columns.
    Conllu,
}

/// The lines between two blank ones.
#[derive(Clone, Debug, Default)]
pub struct Block {
    /// The line that it starts on, counted from 1.
    pub first_line: usize,
    /// Its lines, as they were written.
    pub lines: Vec<String>,
}

/// What one line of a block holds.
#[derive(Clone, Copy, Debug)]
pub enum Row<'a> {
    /// A token with its tags, as far as it has any: in CoNLL those of its last column and of the one
    /// after the token, and in CoNLL-U its part of speech and its entity tag.
    Token(&'a str, [Option<&'a str>; 2]),
    /// A comment, a document's start, or a CoNLL-U line that is no word of its own.
    Other,
    /// A tag with no token.
    Orphan,
    /// A line that cannot be read, and why.
    Malformed(&'static str),
}

/// Reads blocks as they arrive.
pub struct ConllReader<'a> {
    input: TextReader<'a>,
    lines_read: usize,
    /// The block that has not ended yet, or `None` once the input has.
    open: Option<Block>,
}

impl<'a> ConllReader<'a> {
    /// Reads `input`.
    pub fn new(input: TextReader<'a>) -> Self {
        Self { input, lines_read: 0, open: Some(Block::default()) }
    }

    /// The blocks that have arrived, or `None` at the end.
    pub fn next_blocks(&mut self) -> Result<Option<Vec<Block>>, Error> {
        let Some(open) = &mut self.open else { return Ok(None) };
        let mut blocks = Vec::new();
        match self.input.next_lines()? {
            None => blocks.extend(self.open.take()),
            Some(lines) => {
                for line in lines {
                    self.lines_read += 1;
                    if line.trim_ascii().is_empty() {
                        blocks.push(std::mem::take(open));
                    } else {
                        open.first_line = self.lines_read - open.lines.len();
                        open.lines.push(line);
                    }
                }
            }
        }
        blocks.retain(|block| !block.lines.is_empty());
        Ok(Some(blocks))
    }
}

impl Dialect {
    /// The layout of a file that starts with these lines.
    pub fn of(lines: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let is_row = |line: &str| line.starts_with("1\t") && line.split('\t').count() == COLUMNS;
        if lines.into_iter().any(|line| is_row(line.as_ref())) { Self::Conllu } else { Self::Conll }
    }
}

/// Whether most of these lines end in the tag of a span, as no prose does.
pub(crate) fn looks_tagged(lines: &[&str]) -> bool {
    let tags = || lines.iter().filter_map(|line| Some(line.trim().rsplit_once([' ', '\t'])?.1));
    let filled = lines.iter().filter(|line| !line.trim().is_empty()).count();
    let tagged = tags().filter(|tag| Task::is_span_tag(tag)).count();
    let is_capitals =
        |label: &str| label.len() > 2 && label.bytes().all(|b| b.is_ascii_uppercase());
    let has_span = tags().filter_map(Place::of).any(|(_, label)| is_capitals(label));
    has_span && tagged > 1 && 5 * tagged >= 4 * filled
}

/// What each line of a block holds.
pub(crate) fn rows(lines: &[impl AsRef<str>], dialect: Dialect) -> Vec<Row<'_>> {
    let lines = Vec::from_iter(lines.iter().map(AsRef::as_ref));
    if dialect == Dialect::Conllu {
        return lines.into_iter().map(conllu_row).collect();
    }
    let comments = lines.iter().take_while(|line| is_comment(line)).count();
    let mut data = lines[comments..].to_vec();
    if is_numbered(&data) {
        for line in &mut data {
            *line = line.trim_ascii_start().trim_start_matches(char::is_numeric).trim_ascii_start();
        }
    }
    let expected = commonest(data.iter().map(|line| conll_columns(line).count())).unwrap_or(0);
    let data = data.into_iter().map(|line| conll_row(line, expected));
    std::iter::repeat_n(Row::Other, comments).chain(data).collect()
}

/// `#` is also a token, and then only tags follow it.
fn is_comment(line: &str) -> bool {
    let last = conll_columns(line).next_back().unwrap_or_default();
    let ends_in_tag = Task::is_span_tag(last) || last.bytes().all(|b| b.is_ascii_uppercase());
    let is_remark =
        line.starts_with("# new") || line.starts_with("# ") && line.split(' ').count() > 2;
    line.starts_with('#') && (line.contains('=') || is_remark && !ends_in_tag)
}

/// Whether the first column counts the rows, and is not a run of tokens that are numbers.
fn is_numbered(lines: &[&str]) -> bool {
    let number = |line: &&str| conll_columns(line).next()?.parse::<u64>().ok();
    let Some(numbers) = lines.iter().map(number).collect::<Option<Vec<_>>>() else { return false };
    let has_token = |line: &&str| {
        let columns = Vec::from_iter(conll_columns(line));
        match columns[1..] {
            [] | ["NUM" | "CD", ..] => false,
            [second] => !Task::is_span_tag(second) && lines.len() > 1,
            [second, ..] => !Task::is_span_tag(second) && !second.starts_with(char::is_numeric),
        }
    };
    numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]))
        && lines.iter().any(has_token)
}

/// `expected` is the number of columns that the rows around this one have.
fn conll_row(line: &str, expected: usize) -> Row<'_> {
    let text = line.trim_ascii();
    let mut columns = conll_columns(line);
    match (columns.next(), columns.next_back()) {
        (None | Some(DOCUMENT_START), _) => Row::Other,
        (Some(_), None) if (expected > 1 || text == OUTSIDE) && line.starts_with([' ', '\t']) => {
            Row::Orphan
        }
        // Among rows of a token and a tag, a further space is part of the token.
        (Some(_), Some(tag)) if expected == 2 && !text.contains('\t') => {
            Row::Token(text[..text.len() - tag.len()].trim_ascii(), [Some(tag), None])
        }
        (Some(token), tag) => Row::Token(token, [tag, columns.next()]),
    }
}

/// Where there are tabs, a space is part of the token. Other white space always is.
fn conll_columns(line: &str) -> impl DoubleEndedIterator<Item = &str> {
    let separator = if line.trim_ascii().contains('\t') { '\t' } else { ' ' };
    line.split(separator).map(str::trim_ascii).filter(|column| !column.is_empty())
}

fn conllu_row(line: &str) -> Row<'_> {
    let columns: Vec<&str> = line.trim_ascii_end().split('\t').collect();
    if line.starts_with('#') {
        Row::Other
    } else if columns.len() != COLUMNS {
        Row::Malformed("a CoNLL-U row has ten columns, separated by tabs")
    } else if columns[0].contains(['-', '.']) {
        Row::Other
    } else {
        let pos = Some(columns[UPOS]).filter(|&tag| tag != EMPTY);
        Row::Token(columns[FORM], [pos, columns[MISC].split('|').find_map(entity_tag)])
    }
}

fn entity_tag(attribute: &str) -> Option<&str> {
    ENTITY_KEYS.iter().find_map(|key| attribute.strip_prefix(key))
}

impl Block {
    /// Each line's number, and what it holds.
    pub fn rows(&self, dialect: Dialect) -> impl Iterator<Item = (usize, Row<'_>)> {
        (self.first_line..).zip(rows(&self.lines, dialect))
    }

    /// The block's tokens. A malformed row gives its line and its fault.
    pub fn tokens(&self, dialect: Dialect) -> Result<Vec<&str>, (usize, &'static str)> {
        let tokens = self.rows(dialect).filter_map(|(line, row)| match row {
            Row::Token(token, _) => Some(Ok(token)),
            Row::Malformed(fault) => Some(Err((line, fault))),
            Row::Other | Row::Orphan => None,
        });
        tokens.collect()
    }

    /// A CoNLL-U block for `tokens` with no tags. Each says whether a space follows it.
    pub fn conllu<'a>(tokens: impl Iterator<Item = (&'a str, bool)> + Clone) -> Self {
        let spaced =
            tokens.clone().flat_map(|(token, space)| [token, if space { " " } else { "" }]);
        let mut lines = vec![format!("# text = {}", spaced.collect::<String>().trim_end())];
        lines.extend(tokens.zip(1..).map(|((token, space), id)| {
            format!(
                "{id}\t{token}\t_\t_\t_\t_\t_\t_\t_\t{}",
                if space { EMPTY } else { "SpaceAfter=No" }
            )
        }));
        Self { first_line: 1, lines }
    }

    /// Writes this CoNLL-U block with new tags for its tokens. All else stays as it is.
    pub fn write_conllu(
        &self,
        pos: Option<&[&str]>,
        entities: Option<&[String]>,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let mut tokens = 0..;
        for line in &self.lines {
            let Some(token) =
                matches!(conllu_row(line), Row::Token(..)).then(|| tokens.next()).flatten()
            else {
                writeln!(out, "{line}")?;
                continue;
            };
            let mut columns: Vec<&str> = line.trim_ascii_end().split('\t').collect();
            let misc = entities.map(|tags| {
                let kept =
                    columns[MISC].split('|').filter(|&a| a != EMPTY && entity_tag(a).is_none());
                kept.flat_map(|attribute| [attribute, "|"])
                    .chain([ENTITY_KEYS[0], &tags[token]])
                    .collect::<String>()
            });
            columns[UPOS] = pos.map_or(columns[UPOS], |tags| tags[token]);
            columns[MISC] = misc.as_deref().unwrap_or(columns[MISC]);
            writeln!(out, "{}", columns.join("\t"))?;
        }
        writeln!(out)
    }
}

/// Writes a sentence as CoNLL: each token, then its tag in each of `columns`.
pub fn write_conll(
    tokens: &[impl AsRef<str>],
    columns: &[Vec<&str>],
    out: &mut impl Write,
) -> io::Result<()> {
    for (index, token) in tokens.iter().map(AsRef::as_ref).enumerate() {
        out.write_all(token.as_bytes())?;
        for column in columns {
            out.write_all(if token.contains(' ') { b"\t" } else { b" " })?;
            out.write_all(column[index].as_bytes())?;
        }
        out.write_all(b"\n")?;
    }
    out.write_all(b"\n")
}
