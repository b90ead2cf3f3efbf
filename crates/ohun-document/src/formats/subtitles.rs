//! SubRip and WebVTT. Each cue is a paragraph, and its tags are read as HTML's are.

use std::ops::Range;

use super::html::Markup;
use super::{Context, lines};
use crate::error::Fault;
use crate::prose::Prose;

pub fn read(source: &str, context: &Context, prose: &mut Prose) -> Result<(), Fault> {
    let is_vtt = source.trim_start().starts_with("WEBVTT");
    let is_timing = |line: &Range<usize>| {
        let line = source[line.clone()].trim_start();
        line.starts_with(|c: char| c.is_ascii_digit()) && line.contains("-->")
    };
    let mut lines = lines(source).peekable();
    let mut cue = None;
    let mut is_valid = is_vtt || source.trim().is_empty();
    while let Some(line) = lines.next() {
        let text = source[line.clone()].trim();
        let is_number =
            text.bytes().all(|b| b.is_ascii_digit()) && lines.peek().is_some_and(is_timing);
        if is_timing(&line) {
            prose.end_paragraph();
            (cue, is_valid) = (Some(Markup::new(&context.language)), true);
        } else if is_vtt && text.is_empty() {
            // What follows is a note, a style or the next cue's name. SubRip has none of these.
            cue = None;
        } else if let Some(markup) = cue.as_mut().filter(|_| !is_number) {
            read_line(source, line, markup, prose);
        }
    }
    if is_valid {
        Ok(())
    } else {
        Err(Fault::new("it has no subtitles, whose times have a --> between them"))
    }
}

fn read_line(
    source: &str,
    Range { mut start, end }: Range<usize>,
    markup: &mut Markup<'_>,
    prose: &mut Prose,
) {
    let line = start;
    for (at, _) in source[line..end].match_indices(['{', '<']) {
        if let Some(length) = code_length(&source[line + at..end]).filter(|_| line + at >= start) {
            markup.read(source, start..line + at, prose);
            start = line + at + length;
        }
    }
    markup.read(source, start..end, prose);
    prose.space();
}

/// The length of the `{\an8}` or the `<00:01.500>` that `text` starts with.
fn code_length(text: &str) -> Option<usize> {
    let (inside, closer) = if text.starts_with("{\\") {
        (text[1..].find(['{', '}'])?, '}')
    } else {
        (text.strip_prefix('<')?.find(|c| !matches!(c, '0'..='9' | ':' | '.'))?, '>')
    };
    (inside > 0 && text[1 + inside..].starts_with(closer)).then_some(inside + 2)
}
