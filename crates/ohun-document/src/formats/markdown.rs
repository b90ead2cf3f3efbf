//! Markdown.

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::html::Markup;
use crate::error::Fault;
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

pub fn read(source: &str, prose: &mut Prose) -> Result<(), Fault> {
    let (mut markup, mut unread_until) = (Markup::default(), 0);
    // The parser does not take a lone CR for a line end.
    let source =
        &source.split("\r\n").map(|line| line.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n");
    for (event, bytes) in Parser::new_ext(source, EXTENSIONS).into_offset_iter() {
        match event {
            Event::Start(Tag::HtmlBlock) => markup.read(source, bytes, prose),
            Event::Start(tag) if is_unread(&tag) => {
                unread_until = unread_until.max(bytes.end);
                prose.space();
            }
            Event::Start(tag) if !is_inline(tag.to_end()) => prose.end_paragraph(),
            Event::End(tag) if !is_inline(tag) => {
                prose.end_paragraph();
                // A tag that prose only mentions must not hide the rest of the file.
                if tag != TagEnd::HtmlBlock {
                    markup = Markup::default();
                }
            }
            Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => prose.space(),
            Event::Start(_) | Event::End(_) | Event::Html(_) => {}
            _ if bytes.start < unread_until => {}
            Event::InlineHtml(_) => markup.read(source, bytes, prose),
            Event::Text(text) if !markup.is_unread() => match &source[bytes.clone()] {
                written if *written == *text => prose.push_wrapped(source, bytes),
                written if written.starts_with('&') => prose.push_escaped(&text, bytes),
                _ => prose.space(),
            },
            _ => prose.space(),
        }
    }
    Ok(())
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
