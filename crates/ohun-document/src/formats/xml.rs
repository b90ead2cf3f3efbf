//! Any XML, whose text nodes are read, and XLIFF, of which only the translations are.

use std::ops::Range;

use super::Context;
use super::html::{IN_WORDS, is_among};
use crate::error::Fault;
use crate::language::note_on;
use crate::prose::Prose;
use crate::splice::Escape;
use crate::xml::{Element, Node, declares_legacy_encoding, push_text, walk};

/// Elements that hold code. The short ones are XLIFF's and TMX's, and hold the original's markup.
const UNREAD: &str = "alt-trans bpt code ept it match ph script style";
/// Elements beside HTML's that may start or end inside a word.
const ALSO_IN_WORDS: &str = "emphasis g hi mrk pc";

/// An element that has not ended.
#[derive(Clone, Copy, Default)]
struct Open {
    is_code: bool,
    is_foreign: bool,
    is_translation: bool,
    /// Whether it has text beside its children, which are then part of its paragraph.
    is_mixed: bool,
    boundary: Boundary,
}

/// What an element's tags end.
#[derive(Clone, Copy, Default)]
enum Boundary {
    #[default]
    Paragraph,
    Word,
    Nothing,
}

struct Reader<'a> {
    source: &'a str,
    context: &'a Context,
    prose: &'a mut Prose,
    /// For each element that has yet to start, whether it has text of its own.
    has_text: std::vec::IntoIter<bool>,
    open: Vec<Open>,
    is_xliff: bool,
    needs_references: bool,
}

pub fn read(source: &str, context: &Context, prose: &mut Prose) -> Result<(), Fault> {
    let mut reader = Reader {
        source,
        context,
        prose,
        has_text: elements_with_text(source)?.into_iter(),
        open: Vec::new(),
        is_xliff: false,
        needs_references: !context.encoding.is_unicode()
            || declares_legacy_encoding(source) && !context.encoding.has_bom(),
    };
    walk(source, |node, bytes| match node {
        Node::Start(element) => reader.start(&element),
        Node::End => reader.end(),
        Node::Text => reader.text(bytes, false),
        Node::Cdata => reader.text(bytes, true),
    })
}

fn elements_with_text(source: &str) -> Result<Vec<bool>, Fault> {
    let mut has_text = Vec::new();
    let mut open = Vec::new();
    walk(source, |node, bytes| match (node, open.last()) {
        (Node::Start(_), _) => {
            open.push(has_text.len());
            has_text.push(false);
        }
        (Node::End, _) => drop(open.pop()),
        (_, Some(&element)) => has_text[element] |= !source[bytes].trim_ascii().is_empty(),
        (_, None) => {}
    })?;
    Ok(has_text)
}

impl Reader<'_> {
    fn start(&mut self, element: &Element<'_>) {
        let is_root = self.open.is_empty();
        self.is_xliff |= is_root && element.name == "xliff";
        let parent = self.open.last().copied().unwrap_or_default();
        let name = element.name.as_bytes();
        let is_in_word = is_among(name, IN_WORDS) || is_among(name, ALSO_IN_WORDS);
        let boundary = match (parent.is_mixed, is_in_word && !element.is_empty) {
            (true, true) => Boundary::Nothing,
            (true, false) => Boundary::Word,
            (false, _) => Boundary::Paragraph,
        };
        // Android's strings wrap their placeholders in XLIFF's `g`.
        let is_placeholder = !self.is_xliff && element.namespace.contains(":xliff:");
        let is_translation = parent.is_translation || self.is_xliff && element.name == "target";
        let has_text = self.has_text.next().unwrap_or_default();
        let open = Open {
            is_code: parent.is_code || is_placeholder || is_among(name, UNREAD),
            is_foreign: self.is_foreign(element, is_root).unwrap_or(parent.is_foreign),
            is_translation,
            is_mixed: parent.is_mixed || has_text || is_translation,
            boundary,
        };
        self.open.push(open);
        boundary.add_to(self.prose);
    }

    /// Whether an element says that its text is not ours. A template sets the root's language.
    fn is_foreign(&mut self, element: &Element<'_>, is_root: bool) -> Option<bool> {
        let language = &self.context.language;
        let says =
            |name, answer: &str| element.attribute(name).is_some_and(|value| value == answer);
        if says("translate", "no") || says("translatable", "false") || says("mtype", "protected") {
            return Some(language.is_given());
        }
        let of_targets = || element.attribute("target-language").or(element.attribute("trgLang"));
        if let Some(tag) = self.is_xliff.then(of_targets).flatten() {
            if language.differs_from(&tag) {
                self.prose.notes.push(note_on(&tag));
            }
            return Some(language.differs_from(&tag));
        }
        element.attribute("lang").filter(|_| !is_root).map(|tag| language.differs_from(&tag))
    }

    fn end(&mut self) {
        if let Some(ended) = self.open.pop() {
            ended.boundary.add_to(self.prose);
        }
    }

    fn text(&mut self, bytes: Range<usize>, is_cdata: bool) {
        let Some(open) = self.open.last().filter(|open| open.is_mixed) else { return };
        if open.is_code || open.is_foreign || self.is_xliff && !open.is_translation {
            return self.prose.space();
        }
        let start = bytes.start;
        if is_cdata {
            self.prose.push_wrapped(self.source, bytes);
        } else {
            push_text(self.source, bytes, self.prose);
        }
        if self.needs_references {
            let escape = if is_cdata { Escape::ReferenceInCdata } else { Escape::Reference };
            self.prose.escape_from(start, escape);
        }
    }
}

impl Boundary {
    fn add_to(self, prose: &mut Prose) {
        match self {
            Self::Paragraph => prose.end_paragraph(),
            Self::Word => prose.space(),
            Self::Nothing => {}
        }
    }
}
