//! The headings of Markdown that a link reaches by their text.
//!
//! Renderers differ in the anchor that they make of a heading with marks, so no new target would be
//! right in all of them. Such a heading stays as it is, unless it has an id of its own.

use std::collections::HashSet;
use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

/// The first byte of each such heading, with its anchor.
pub fn linked_headings(events: &[(Event<'_>, Range<usize>)]) -> Vec<(usize, String)> {
    let mut targets = HashSet::new();
    let mut headings = Vec::new();
    let mut open = None;
    for (event, bytes) in events {
        match (event, &mut open) {
            (Event::Start(Tag::Link { dest_url, .. }), _) => {
                let target = dest_url.strip_prefix('#').map(percent_encoding::percent_decode_str);
                targets.extend(target.map(|target| anchor(&target.decode_utf8_lossy())));
            }
            (Event::Start(Tag::Heading { id: None, .. }), _) => {
                open = Some((bytes.start, String::new()))
            }
            (Event::Text(text) | Event::Code(text), Some((_, heading))) => heading.push_str(text),
            (Event::End(TagEnd::Heading(_)), _) => headings.extend(open.take()),
            _ => {}
        }
    }
    headings.retain(|(_, heading)| targets.contains(&anchor(heading)));
    headings
}

/// What all renderers keep of a heading in its anchor.
fn anchor(text: &str) -> String {
    let is_kept =
        |c: &char| c.is_alphanumeric() || unicode_normalization::char::is_combining_mark(*c);
    text.chars().filter(is_kept).flat_map(char::to_lowercase).collect()
}
