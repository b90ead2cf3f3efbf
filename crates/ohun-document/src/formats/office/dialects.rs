//! What each program calls its stories and their elements.

use std::collections::HashMap;

use super::declarations::Declared;
use crate::xml::Element;

/// What an element is to the running text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Paragraph,
    /// A paragraph that holds its text directly.
    TextParagraph,
    /// Text with one formatting, which a child describes.
    Run,
    Text,
    Space,
    Hyphen,
    /// Nothing inside it is read.
    Unread,
    /// Content that is saved twice: as a choice for new programs, and as a fallback for old ones.
    Alternatives,
    Choice,
    Fallback,
    Other,
}

pub trait Dialect: Default {
    /// The file that every package has.
    const MAIN: &str;

    /// If a file of the package is a story, its place in the reading order. The main file's is 0.
    fn rank(path: &str) -> Option<(usize, u64)>;

    fn role(&self, element: &Element<'_>) -> Role;

    /// The languages that an element declares.
    fn declared(&mut self, element: &Element<'_>) -> Option<Declared>;
}

#[derive(Default)]
pub struct Word;

impl Dialect for Word {
    const MAIN: &str = "word/document.xml";

    fn rank(path: &str) -> Option<(usize, u64)> {
        let stories = ["document", "footnotes", "endnotes", "header", "footer"];
        numbered(path.strip_prefix("word/")?, &stories)
    }

    fn role(&self, element: &Element<'_>) -> Role {
        match name_in("wordprocessingml", element) {
            "p" => Role::Paragraph,
            "r" => Role::Run,
            "t" => Role::Text,
            "br" | "cr" | "ptab" | "sym" | "tab" => Role::Space,
            "noBreakHyphen" => Role::Hyphen,
            "del" | "moveFrom" => Role::Unread,
            _ => role_in_alternatives(element),
        }
    }

    fn declared(&mut self, element: &Element<'_>) -> Option<Declared> {
        let tags = || ["val", "bidi"].map(|name| element.attribute(name));
        (name_in("wordprocessingml", element) == "lang").then(|| Declared::new(tags()))
    }
}

#[derive(Default)]
pub struct PowerPoint;

impl Dialect for PowerPoint {
    const MAIN: &str = "ppt/presentation.xml";

    fn rank(path: &str) -> Option<(usize, u64)> {
        let stories = ["presentation", "slides/slide", "notesSlides/notesSlide"];
        numbered(path.strip_prefix("ppt/")?, &stories)
    }

    fn role(&self, element: &Element<'_>) -> Role {
        match name_in("drawingml", element) {
            "p" => Role::Paragraph,
            "r" => Role::Run,
            "t" => Role::Text,
            "br" => Role::Space,
            "fld" => Role::Unread,
            _ => role_in_alternatives(element),
        }
    }

    fn declared(&mut self, element: &Element<'_>) -> Option<Declared> {
        let tags = || ["lang"; 2].map(|name| element.attribute(name));
        (name_in("drawingml", element) == "rPr").then(|| Declared::new(tags()))
    }
}

#[derive(Default)]
pub struct OpenDocument {
    /// The languages of the styles, which come before the text, and the name of the last one.
    styles: HashMap<String, Declared>,
    last_style: String,
}

impl Dialect for OpenDocument {
    const MAIN: &str = "content.xml";

    fn rank(path: &str) -> Option<(usize, u64)> {
        numbered(path, &["content", "styles"])
    }

    fn role(&self, element: &Element<'_>) -> Role {
        let is_text = element.namespace == "urn:oasis:names:tc:opendocument:xmlns:text:1.0";
        match element.name {
            "annotation" | "tracked-changes" => Role::Unread,
            _ if !is_text => Role::Other,
            "p" | "h" => Role::TextParagraph,
            "span" | "a" | "meta" | "ruby-base" => Role::Text,
            "s" | "tab" | "line-break" => Role::Space,
            // Anything else that holds text is a field or a note's number.
            _ if element.is_empty || element.name == "ruby" => Role::Other,
            _ => Role::Space,
        }
    }

    fn declared(&mut self, element: &Element<'_>) -> Option<Declared> {
        match element.name {
            "p" | "h" | "span" => {
                return self.styles.get(&*element.attribute("style-name")?).cloned();
            }
            "style" | "default-style" | "list-style" => {
                self.last_style = element.attribute("name").unwrap_or_default().into_owned();
            }
            "text-properties" => {
                let tags = ["language", "language-complex"].map(|name| element.attribute(name));
                self.styles.insert(self.last_style.clone(), Declared::new(tags));
            }
            _ => {}
        }
        None
    }
}

/// Which of `stories` a file is, and the number after its name.
fn numbered(path: &str, stories: &[&str]) -> Option<(usize, u64)> {
    let name = path.strip_suffix(".xml")?;
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let rank = stories.iter().position(|&story| story == stem)?;
    Some((rank, name[stem.len()..].parse().unwrap_or(0)))
}

/// An element's name, if it belongs to this markup language of Office Open XML, in the transitional
/// or the strict edition. Formulas and drawings have a `t` too.
fn name_in<'a>(markup: &str, element: &Element<'a>) -> &'a str {
    let transitional = || {
        let rest = element.namespace.strip_prefix("http://schemas.openxmlformats.org/")?;
        rest.strip_suffix("/2006/main")
    };
    let strict =
        || element.namespace.strip_prefix("http://purl.oclc.org/ooxml/")?.strip_suffix("/main");
    if transitional().or_else(strict) == Some(markup) { element.name } else { "" }
}

fn role_in_alternatives(element: &Element<'_>) -> Role {
    match element.name {
        "AlternateContent" => Role::Alternatives,
        "Choice" => Role::Choice,
        "Fallback" => Role::Fallback,
        _ => Role::Other,
    }
}
