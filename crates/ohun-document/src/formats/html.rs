//! HTML, by itself or inside Markdown and subtitles.

use std::convert::Infallible;
use std::ops::Range;

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};

use crate::error::Fault;
use crate::prose::{Escape, Prose};

/// Elements whose content is not running text.
const UNREAD: &str = "code iframe kbd math noembed noframes noscript plaintext pre rt samp script \
    style svg template textarea tt var xmp";
/// Elements that may start or end inside a word. `c`, `lang` and `v` are WebVTT's.
const IN_WORDS: &str = "a abbr b bdi bdo big c cite data del dfn em font i ins lang mark nobr q \
    ruby s small span strike strong time u v wbr";
/// Elements that end a paragraph. Any other only ends a word.
const BLOCKS: &str = "address article aside blockquote body button caption center dd details \
    dialog div dl dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr legend \
    li main nav ol option p pre section summary table td th title tr ul";

pub fn read(source: &str, prose: &mut Prose) -> Result<(), Fault> {
    let mut markup = Markup::default();
    markup.read(source, 0..source.len(), prose);
    // A browser would take UTF-8 letters for those of the encoding that the page names.
    if markup.names_other_encoding && source.is_ascii() {
        prose.escape_from(0, Escape::Html);
    }
    Ok(())
}

/// What the tags so far say about the text that follows.
#[derive(Default)]
pub struct Markup {
    /// The start tag that is being read.
    tag: Vec<u8>,
    /// The element that is being passed over, and how many of its kind are open.
    unread: Option<(Vec<u8>, usize)>,
    follows_link: bool,
    names_other_encoding: bool,
}

impl Markup {
    /// Whether text would be part of code, a script or the like.
    pub fn is_unread(&self) -> bool {
        self.unread.is_some()
    }

    pub fn read(&mut self, source: &str, bytes: Range<usize>, prose: &mut Prose) {
        let (origin, mut attribute) = (bytes.start, Vec::new());
        tokenize(&source[bytes], |event, span| match event {
            CallbackEvent::OpenStartTag { name } => name.clone_into(&mut self.tag),
            CallbackEvent::AttributeName { name } => name.clone_into(&mut attribute),
            CallbackEvent::AttributeValue { value } if self.tag == b"meta" => {
                self.names_other_encoding |= names_other_encoding(&attribute, value);
            }
            CallbackEvent::CloseStartTag { self_closing } => self.open(self_closing, prose),
            CallbackEvent::EndTag { name } => self.close(name, prose),
            CallbackEvent::String { .. } if !self.is_unread() => {
                self.follows_link = false;
                push_text(source, origin + span.start..origin + span.end, prose);
            }
            _ => {}
        });
    }

    fn open(&mut self, is_empty: bool, prose: &mut Prose) {
        if let Some((unread, depth)) = &mut self.unread {
            *depth += usize::from(*unread == self.tag && !is_empty);
            return;
        }
        // Two links side by side are two words, as in a menu.
        if self.follows_link && self.tag == b"a" {
            prose.space();
        }
        separate(&self.tag, prose);
        // A script runs on to its end tag even if its start tag ends in a slash.
        if is_among(&self.tag, UNREAD)
            && (!is_empty || html5gum::naive_next_state(&self.tag).is_some())
        {
            self.unread = Some((self.tag.clone(), 1));
        }
    }

    fn close(&mut self, tag: &[u8], prose: &mut Prose) {
        if let Some((unread, depth)) = &mut self.unread {
            *depth -= usize::from(unread == tag);
            self.unread.take_if(|(_, depth)| *depth == 0);
        } else {
            self.follows_link |= tag == b"a";
            separate(tag, prose);
        }
    }
}

fn separate(tag: &[u8], prose: &mut Prose) {
    if is_among(tag, BLOCKS) {
        prose.end_paragraph();
    } else if !is_among(tag, IN_WORDS) {
        prose.space();
    }
}

/// WebVTT adds classes to a tag's name, after a dot.
fn is_among(tag: &[u8], names: &str) -> bool {
    let tag = tag.split(|&byte| byte == b'.').next().unwrap_or(tag);
    names.as_bytes().split(|&byte| byte == b' ').any(|name| name == tag)
}

fn names_other_encoding(attribute: &[u8], value: &[u8]) -> bool {
    let value = String::from_utf8_lossy(value).to_ascii_lowercase();
    let label = match attribute {
        b"charset" => Some(value.as_str()),
        b"content" => value.split_once("charset=").map(|(_, label)| label),
        _ => None,
    };
    label.is_some_and(|label| !label.contains("utf"))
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

fn tokenize(html: &str, mut handle: impl FnMut(CallbackEvent<'_>, Span<usize>)) {
    let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, span| {
        handle(event, span);
        None::<Infallible>
    });
    emitter.naively_switch_states(true);
    let Ok(()) = Tokenizer::new_with_emitter(html, emitter).finish();
}
