//! Markdown.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::Context;
use super::anchors::linked_headings;
use super::html::Markup;
use crate::error::{Fault, listing};
use crate::prose::Prose;

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_HEADING_ATTRIBUTES)
    .union(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS)
    .union(Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS)
    .union(Options::ENABLE_MATH)
    .union(Options::ENABLE_GFM)
    .union(Options::ENABLE_WIKILINKS);

pub fn read(source: &str, context: &Context, prose: &mut Prose) -> Result<(), Fault> {
    // The parser does not take a lone CR for a line end.
    let source =
        &source.split("\r\n").map(|line| line.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n");
    let mut events = parse(source);
    let masked = without_currency_signs(source, &events);
    if let Some(masked) = &masked {
        events = parse(masked);
    }
    let parsed = masked.as_deref().unwrap_or(source);
    let linked = if context.language.is_given() { linked_headings(&events) } else { Vec::new() };
    if !linked.is_empty() {
        let headings = listing(linked.iter().map(|(_, heading)| heading));
        prose.notes.push(format!(
            "links reach these headings by their text, so each is left as it is until it ends in an {{#id}}: {headings}"
        ));
    }

    let mut markup = Markup::new(&context.language);
    let mut unread_until = 0;
    for (event, bytes) in events {
        match event {
            Event::Start(Tag::HtmlBlock) => markup.read(source, bytes, prose),
            Event::Start(Tag::Heading { .. })
                if linked.binary_search_by_key(&bytes.start, |&(start, _)| start).is_ok() =>
            {
                unread_until = bytes.end;
            }
            Event::Start(tag) if is_unread(&tag) => {
                unread_until = unread_until.max(bytes.end);
                prose.space();
            }
            Event::Start(tag) if !is_inline(tag.to_end()) => prose.end_paragraph(),
            Event::End(tag) if !is_inline(tag) => {
                prose.end_paragraph();
                // A tag that prose only mentions must not hide the rest of the file.
                if tag != TagEnd::HtmlBlock {
                    markup.end_inline();
                }
            }
            Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => prose.space(),
            Event::Start(_) | Event::End(_) | Event::Html(_) => {}
            _ if bytes.start < unread_until => {}
            Event::InlineHtml(_) => markup.read(source, bytes, prose),
            Event::Text(text) if !markup.is_unread() => {
                // The parser gives some of a very long table twice.
                unread_until = bytes.end;
                match &parsed[bytes.clone()] {
                    written if *written == *text => prose.push_wrapped(source, bytes),
                    written if written.starts_with('&') => prose.push_escaped(&text, bytes),
                    _ => prose.space(),
                }
            }
            _ => prose.space(),
        }
    }
    Ok(())
}

fn parse(source: &str) -> Vec<(Event<'_>, Range<usize>)> {
    Parser::new_ext(source, EXTENSIONS).into_offset_iter().collect()
}

/// `source` with a comma for each dollar sign that was taken for the edge of a formula, if any was.
/// What stands between two prices has words side by side, and none of TeX's signs.
fn without_currency_signs(source: &str, events: &[(Event<'_>, Range<usize>)]) -> Option<String> {
    let is_word = |word: &&str| word.chars().filter(|c| c.is_alphabetic()).count() > 1;
    let mut masked = None;
    for (event, bytes) in events {
        let Event::InlineMath(inside) = event else { continue };
        let words = Vec::from_iter(inside.split_whitespace());
        let has_words = words.windows(2).any(|pair| pair.iter().all(is_word));
        if has_words && !inside.contains(['\\', '^', '=', '{']) {
            let masked = masked.get_or_insert_with(|| source.as_bytes().to_vec());
            masked[bytes.start] = b',';
            masked[bytes.end - 1] = b',';
        }
    }
    String::from_utf8(masked?).ok()
}

/// Code, front matter, and links whose text is also their target or its label.
fn is_unread(tag: &Tag<'_>) -> bool {
    match tag {
        Tag::CodeBlock(_) | Tag::MetadataBlock(_) => true,
        Tag::Link { link_type, .. } | Tag::Image { link_type, .. } => !matches!(
            link_type,
            LinkType::Inline | LinkType::Reference | LinkType::WikiLink { has_pothole: true }
        ),
        _ => false,
    }
}

fn is_inline(tag: TagEnd) -> bool {
    use TagEnd::{Emphasis, Image, Link, Strikethrough, Strong};
    matches!(tag, Emphasis | Strong | Strikethrough | Link | Image)
}
