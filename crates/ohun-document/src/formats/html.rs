//! HTML, by itself or inside Markdown and subtitles.

use std::ops::Range;

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};

use super::Context;
use crate::error::Fault;
use crate::language::Language;
use crate::prose::Prose;
use crate::splice::Escape;
use crate::xml::declares_legacy_encoding;

/// Elements whose content is not running text.
const UNREAD: &str = "code iframe kbd math noembed noframes noscript plaintext pre rt samp script \
    style svg template textarea tt var xmp";
/// Elements that may start or end inside a word. `c`, `lang` and `v` are WebVTT's.
pub const IN_WORDS: &str = "a abbr b bdi bdo big c cite data del dfn em font i ins lang mark nobr q \
    ruby s small span strike strong time u v wbr";
/// Elements that end a paragraph. Any other only ends a word.
const BLOCKS: &str = "address article aside blockquote body button caption center dd details \
    dialog div dl dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr legend \
    li main nav ol option p pre section summary table td th title tr ul";
/// Elements that have no end tag.
const VOID: &str = "area base br col embed hr img input link meta param source track wbr";
/// Elements that the next of their kind ends.
const SELF_ENDING: &str = "dd dt li option td th tr";
/// An end tag is matched among this many of the open elements.
const DEEPEST: usize = 256;

pub fn read(source: &str, context: &Context, prose: &mut Prose) -> Result<(), Fault> {
    let mut markup = Markup::new(&context.language);
    markup.is_xml = source.starts_with("<?xml");
    markup.read(source, 0..source.len(), prose);

    // A browser takes the bytes of a page that does not say UTF-8 for those of another encoding.
    let is_whole = context.is_file || markup.has_root;
    let says_utf_8 = match markup.says_utf_8 {
        _ if declares_legacy_encoding(source) => false,
        Some(says_utf_8) => says_utf_8,
        None => source.starts_with("<?xml") || !is_whole,
    };
    if source.is_ascii() && !says_utf_8 && !context.encoding.has_bom() {
        prose.escape_from(0, Escape::Reference);
    }
    Ok(())
}

/// What the tags so far say about the text that follows.
pub struct Markup<'a> {
    language: &'a Language,
    /// The start tag that is being read, and its attributes.
    tag: Vec<u8>,
    attributes: Vec<(String, String)>,
    open: Vec<Open>,
    follows_link: bool,
    is_xml: bool,
    has_root: bool,
    /// Whether the encoding that the page names, if it names one, is Unicode's.
    says_utf_8: Option<bool>,
}

/// An element that has not ended.
#[derive(Default)]
struct Open {
    name: Vec<u8>,
    is_code: bool,
    is_foreign: bool,
}

impl<'a> Markup<'a> {
    pub fn new(language: &'a Language) -> Self {
        Self {
            language,
            tag: Vec::new(),
            attributes: Vec::new(),
            open: Vec::new(),
            follows_link: false,
            is_xml: false,
            has_root: false,
            says_utf_8: None,
        }
    }

    /// Whether text would be code, a value, or in another language.
    pub fn is_unread(&self) -> bool {
        self.open.last().is_some_and(|open| open.is_code || open.is_foreign)
    }

    /// Ends the elements that were opened inside a paragraph.
    pub fn end_inline(&mut self) {
        let block = self.find_open(|name| is_among(name, BLOCKS));
        self.open.truncate(block.map_or(0, |block| block + 1));
        self.open.retain(|open| !open.is_code);
    }

    pub fn read(&mut self, source: &str, mut bytes: Range<usize>, prose: &mut Prose) {
        while let Some(resume) = self.read_until_empty_script(source, bytes.clone(), prose) {
            bytes.start = resume;
        }
    }

    /// The tokenizer takes all that follows `<script/>` for the script, which in XHTML is empty. So
    /// it is stopped there, and this gives the byte at which to start it again.
    fn read_until_empty_script(
        &mut self,
        source: &str,
        bytes: Range<usize>,
        prose: &mut Prose,
    ) -> Option<usize> {
        let origin = bytes.start;
        let lossy = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        tokenize(&source[bytes], |event, span| {
            match event {
                CallbackEvent::OpenStartTag { name } => {
                    name.clone_into(&mut self.tag);
                    self.attributes.clear();
                }
                CallbackEvent::AttributeName { name } => {
                    self.attributes.push((lossy(name), String::new()))
                }
                CallbackEvent::AttributeValue { value } => {
                    self.attributes.last_mut()?.1 = lossy(value)
                }
                CallbackEvent::CloseStartTag { self_closing } => {
                    let end = origin + span.end;
                    let is_raw = html5gum::naive_next_state(&self.tag).is_some();
                    let is_empty =
                        self_closing && (!is_raw || self.is_xml || !is_ended(&source[end..]));
                    self.start(is_empty, prose);
                    return (is_raw && is_empty).then_some(end);
                }
                CallbackEvent::EndTag { name } => self.end(name, prose),
                CallbackEvent::String { .. } if self.is_unread() => prose.space(),
                CallbackEvent::String { .. } => {
                    self.follows_link = false;
                    push_text(source, origin + span.start..origin + span.end, prose);
                }
                _ => {}
            }
            None
        })
    }

    fn start(&mut self, is_empty: bool, prose: &mut Prose) {
        let is_root = is_among(&self.tag, "html head body");
        self.has_root |= is_root;
        self.is_xml |= is_root && self.attribute("xmlns").is_some();
        if self.tag == b"meta" {
            let in_content = || Some(self.attribute("content")?.split_once("harset=")?.1);
            let label = self.attribute("charset").or_else(in_content);
            self.says_utf_8 =
                self.says_utf_8.or(label.map(|l| l.to_ascii_lowercase().contains("utf")));
        }
        // Two links side by side are two words, as in a menu.
        if self.follows_link && self.tag == b"a" {
            prose.space();
        }
        self.end_implied();
        let parent = self.open.last();
        let in_code = parent.is_some_and(|parent| parent.is_code);
        if !in_code {
            separate(&self.tag, prose);
        }
        if is_empty || is_among(&self.tag, VOID) {
            return;
        }
        // A form sends the text of an option that has no other value.
        let is_value = self.tag == b"option" && self.attribute("value").is_none();
        // A template sets the language of the whole page.
        let says_foreign = if is_root { None } else { self.says_foreign() };
        let is_foreign = says_foreign.unwrap_or(parent.is_some_and(|parent| parent.is_foreign));
        let is_code = in_code || is_value || is_among(&self.tag, UNREAD);
        self.open.push(Open { name: without_classes(&self.tag).to_vec(), is_code, is_foreign });
    }

    /// Whether the start tag says that its text is not ours, if it says either way.
    fn says_foreign(&self) -> Option<bool> {
        let mut classes = self.attribute("class").unwrap_or_default().split_whitespace();
        if self.attribute("translate") == Some("no") || classes.any(|class| class == "notranslate")
        {
            return Some(self.language.is_given());
        }
        // WebVTT writes `<lang en>`.
        let of_cue = self.attributes.first().filter(|_| is_among(&self.tag, "lang"));
        let tag = self.attribute("lang").or(self.attribute("xml:lang"));
        tag.or(of_cue.map(|(name, _)| name.as_str())).map(|tag| self.language.differs_from(tag))
    }

    fn attribute(&self, wanted: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.as_str())
    }

    /// Ends the paragraph, item or cell that the start tag cannot be inside.
    fn end_implied(&mut self) {
        if !is_among(&self.tag, BLOCKS) {
            return;
        }
        while let Some(at) = self.find_open(|name| is_among(name, BLOCKS)) {
            let name = &self.open[at].name;
            let is_sibling = is_among(name, SELF_ENDING) && is_among(&self.tag, SELF_ENDING);
            let is_cell_in_row = name == b"tr" && self.tag != b"tr";
            let is_option_in_item = self.tag == b"option" && name != b"option";
            if name != b"p" && !is_sibling || is_cell_in_row || is_option_in_item {
                break;
            }
            self.open.truncate(at);
        }
    }

    fn end(&mut self, tag: &[u8], prose: &mut Prose) {
        if let Some(at) = self.find_open(|name| name == tag) {
            self.open.truncate(at);
        }
        if !self.open.last().is_some_and(|open| open.is_code) {
            self.follows_link |= tag == b"a";
            separate(tag, prose);
        }
    }

    fn find_open(&self, is_wanted: impl Fn(&[u8]) -> bool) -> Option<usize> {
        (0..self.open.len()).rev().take(DEEPEST).find(|&at| is_wanted(&self.open[at].name))
    }
}

/// Whether the next tag in `rest`, which follows a script's start tag, could be the script's end.
fn is_ended(rest: &str) -> bool {
    let next_end = rest.find("</").map_or("", |at| &rest[at + 2..]);
    let name = next_end.bytes().take_while(u8::is_ascii_alphabetic).map(|b| b.to_ascii_lowercase());
    is_among(&Vec::from_iter(name), "script style")
}

fn separate(tag: &[u8], prose: &mut Prose) {
    if is_among(tag, BLOCKS) {
        prose.end_paragraph();
    } else if !is_among(tag, IN_WORDS) {
        prose.space();
    }
}

pub fn is_among(tag: &[u8], names: &str) -> bool {
    let tag = without_classes(tag);
    names.as_bytes().split(|&byte| byte == b' ').any(|name| name == tag)
}

/// WebVTT adds classes to a tag's name, after a dot.
fn without_classes(tag: &[u8]) -> &[u8] {
    tag.split(|&byte| byte == b'.').next().unwrap_or(tag)
}

/// Adds text in which each character reference stands for its character.
fn push_text(source: &str, Range { mut start, end }: Range<usize>, prose: &mut Prose) {
    while let Some(at) = source[start..end].find('&').map(|at| start + at) {
        let name =
            source[at + 1..end].bytes().take_while(|b| b.is_ascii_alphanumeric() || *b == b'#');
        let mut after = at + 1 + name.count();
        after += usize::from(source[after..end].starts_with(';'));
        let mut meant = String::new();
        tokenize(&source[at..after], |event, _| {
            if let CallbackEvent::String { value } = event {
                meant.push_str(&String::from_utf8_lossy(value));
            }
            None
        });
        // A reference needs no semicolon, so the letters that follow it may have been read too.
        while meant.chars().count() > 1 && meant.bytes().last() == source[at..after].bytes().last()
        {
            meant.pop();
            after -= 1;
        }
        prose.push_wrapped(source, start..at);
        prose.push_escaped(&meant, at..after);
        start = after;
    }
    prose.push_wrapped(source, start..end);
}

/// Stops at the first event for which `handle` gives a byte, and gives that.
fn tokenize(
    html: &str,
    handle: impl FnMut(CallbackEvent<'_>, Span<usize>) -> Option<usize>,
) -> Option<usize> {
    let mut emitter = CallbackEmitter::new(handle);
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(html, emitter).flatten().next()
}
