//! Walks XML, and says at which bytes each node is.

use std::borrow::Cow;
use std::ops::Range;

use quick_xml::NsReader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::name::ResolveResult;

use crate::error::Fault;
use crate::prose::Prose;

/// The most elements that may be open at once.
const DEEPEST: usize = 1000;

pub enum Node<'a> {
    Start(Element<'a>),
    /// An empty element ends where its tag does.
    End,
    /// Text, or one reference.
    Text,
    /// Its bytes are those inside the section.
    Cdata,
}

pub struct Element<'a> {
    pub namespace: &'a str,
    /// Without its prefix.
    pub name: &'a str,
    pub is_empty: bool,
    tag: &'a BytesStart<'a>,
}

impl<'a> Element<'a> {
    /// The value of the attribute that has this name after any prefix.
    pub fn attribute(&self, name: &str) -> Option<Cow<'a, str>> {
        let mut attributes = self.tag.attributes();
        let found = attributes
            .with_checks(false)
            .flatten()
            .find(|a| a.key.local_name().into_inner() == name);
        found.map(|attribute| attribute.value)
    }
}

/// Hands `visit` each node of a well-formed document, with its bytes.
pub fn walk(xml: &str, mut visit: impl FnMut(Node<'_>, Range<usize>)) -> Result<(), Fault> {
    let mut reader = NsReader::from_str(xml);
    let mut depth = 0;
    let mut has_root = false;
    loop {
        let start = reader.buffer_position() as usize;
        let malformed = |cause: &dyn std::fmt::Display| {
            Fault::at(start, format!("it is not well-formed XML: {cause}"))
        };
        let event = reader.read_event().map_err(|cause| malformed(&cause))?;
        let end = reader.buffer_position() as usize;
        match &event {
            Event::Start(_) if depth == DEEPEST => {
                return Err(malformed(&"it is nested too deeply"));
            }
            Event::Start(tag) | Event::Empty(tag) => {
                let (namespace, name) = reader.resolver().resolve_element(tag.name());
                let namespace =
                    if let ResolveResult::Bound(bound) = namespace { bound.0 } else { "" };
                let is_empty = matches!(event, Event::Empty(_));
                let element = Element { namespace, name: name.into_inner(), is_empty, tag };
                visit(Node::Start(element), start..end);
                has_root = true;
                if is_empty { visit(Node::End, end..end) } else { depth += 1 }
            }
            Event::End(_) => {
                depth -= 1;
                visit(Node::End, start..end);
            }
            Event::Text(_) | Event::GeneralRef(_) if depth > 0 => visit(Node::Text, start..end),
            Event::CData(_) => visit(Node::Cdata, start + "<![CDATA[".len()..end - "]]>".len()),
            Event::Eof if depth > 0 => return Err(malformed(&"it is cut short")),
            Event::Eof if !has_root => return Err(malformed(&"it has no element")),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

/// Adds the bytes of a [`Node::Text`]. An entity that the document defines only ends a word.
pub fn push_text(xml: &str, bytes: Range<usize>, prose: &mut Prose) {
    let text = &xml[bytes.clone()];
    if !text.starts_with('&') {
        prose.push_wrapped(xml, bytes);
    } else if let Ok(meant) = unescape(text) {
        prose.push_escaped(&meant, bytes);
    } else {
        prose.space();
    }
}

/// Whether `source` starts with an XML declaration of an encoding that is not Unicode's.
pub fn declares_legacy_encoding(source: &str) -> bool {
    let Ok(Event::Decl(declaration)) = NsReader::from_str(source).read_event() else {
        return false;
    };
    let label = declaration.encoding().and_then(Result::ok);
    label.is_some_and(|label| !label.to_ascii_lowercase().contains("utf"))
}
