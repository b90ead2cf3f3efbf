//! gettext catalogues. Each line of a translation is a paragraph.

use std::ops::Range;

use super::{Context, lines};
use crate::error::Fault;
use crate::language::note_on;
use crate::prose::Prose;
use crate::splice::span;

/// A keyword, and the bytes inside the quotes of each string that continues it.
struct Statement<'a> {
    keyword: &'a str,
    strings: Vec<Range<usize>>,
}

pub fn read(source: &str, context: &Context, prose: &mut Prose) -> Result<(), Fault> {
    let statements = statements(source)?;
    let text = |statement: &Statement<'_>| -> String {
        statement.strings.iter().map(|bytes| &source[bytes.clone()]).collect()
    };
    for (at, statement) in statements.iter().enumerate() {
        if !statement.keyword.starts_with("msgstr") {
            continue;
        }
        let previous = |back: usize| at.checked_sub(back).map(|at| &statements[at]);
        let is_header = previous(1).is_some_and(|id| id.keyword == "msgid" && text(id).is_empty())
            && previous(2).is_none_or(|before| before.keyword != "msgctxt");
        if !is_header {
            statement.strings.iter().for_each(|bytes| push_string(source, bytes.clone(), prose));
            prose.end_paragraph();
            continue;
        }
        let header = text(statement);
        let value = |key: &str| header.split("\\n").find_map(|line| line.strip_prefix(key));
        if let Some(tag) = value("Language:").filter(|tag| context.language.differs_from(tag)) {
            prose.notes.push(note_on(tag.trim()));
            return Ok(());
        }
        let charset = value("Content-Type:").and_then(|value| value.split_once("charset="));
        let charset = charset.map_or("UTF-8", |(_, charset)| charset.trim());
        if !["UTF-8", "UTF8", "CHARSET"].contains(&charset.to_ascii_uppercase().as_str()) {
            return Err(Fault::new(format!(
                "it declares the charset {charset}; convert it with `msgconv --to-code=UTF-8`"
            )));
        }
    }
    Ok(())
}

/// Obsolete entries are comments.
fn statements(source: &str) -> Result<Vec<Statement<'_>>, Fault> {
    let mut statements = Vec::new();
    for bytes in lines(source) {
        let line = source[bytes.clone()].trim();
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let malformed = || Fault::at(bytes.start, "this is not a line of a gettext catalogue");
        let (keyword, mut rest) = line.split_at(line.find('"').unwrap_or(line.len()));
        match keyword.split(['[', ' ', '\t']).next().unwrap_or_default() {
            "" => {}
            keyword @ ("msgctxt" | "msgid" | "msgid_plural" | "msgstr" | "domain") => {
                statements.push(Statement { keyword, strings: Vec::new() });
            }
            _ => return Err(malformed()),
        }
        while !rest.is_empty() && !rest.starts_with('#') {
            let string = first_string(rest).ok_or_else(malformed)?;
            statements.last_mut().ok_or_else(malformed)?.strings.push(span(source, string));
            rest = rest[string.len() + 2..].trim_start();
        }
    }
    Ok(statements)
}

/// What is inside the quotes that `text` starts with.
fn first_string(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('"')?;
    let mut chars = inside.char_indices();
    loop {
        match chars.next()? {
            (end, '"') => return Some(&inside[..end]),
            (_, '\\') => drop(chars.next()),
            _ => {}
        }
    }
}

fn push_string(source: &str, Range { mut start, end }: Range<usize>, prose: &mut Prose) {
    while let Some(at) = source[start..end].find('\\').map(|at| start + at) {
        prose.push(&source[start..at], start..at);
        let escaped = source[at + 1..end].chars().next().unwrap_or_default();
        start = at + 1 + escaped.len_utf8();
        match escaped {
            'n' | 'r' => prose.end_paragraph(),
            '"' | '\\' => prose.push(&source[at + 1..start], at..start),
            // The byte that a number gives may be a part of the word that goes on after it.
            'x' | '0'..='7' => prose.push("_0", at..start),
            _ => prose.space(),
        }
    }
    prose.push(&source[start..end], start..end);
}
