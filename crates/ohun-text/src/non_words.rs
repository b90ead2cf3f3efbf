//! Finds the tokens that look like words and are not, which only their neighbours can show:
//! what is inside a template tag, initials, and the labels of lists.

use std::ops::Range;

use crate::orthography::{Orthography, clusters};
use crate::tokens::{Token, TokenKind};
use crate::verbatim::is_latin;

/// How each kind of template tag starts and ends.
const TEMPLATE_TAGS: [(&str, &str); 7] = [
    ("{{", "}}"),
    ("{%", "%}"),
    ("{#", "#}"),
    ("${", "}"),
    ("<%", "%>"),
    ("<?", "?>"),
    ("<!--", "-->"),
];
/// What follows the argument's name in ICU's message format.
const ICU_TYPES: [&str; 6] = ["plural", "select", "selectordinal", "number", "date", "time"];
/// No tag is longer, in bytes, which keeps the search for its end short.
const LONGEST_TAG: usize = 1000;

/// The indices of the words among the `tokens` of `text` that must take no marks.
pub fn non_words(orthography: &Orthography, text: &str, tokens: &[Token]) -> Vec<usize> {
    let line = Line { text, tokens };
    let code = code_in(text);
    let is_non_word = |&at: &usize| {
        let Token { kind, bytes } = &tokens[at];
        let next_code = code.get(code.partition_point(|code| code.end <= bytes.start));
        let is_code = next_code.is_some_and(|code| code.start <= bytes.start);
        let is_short = bytes.len() <= 4;
        *kind == TokenKind::Word
            && (is_code
                || is_short && (orthography.is_abbreviation(line.token(at)) || line.is_label(at)))
    };
    (0..tokens.len()).filter(is_non_word).collect()
}

/// The bytes of the template tags, placeholders in braces and markup tags of `text`, in order.
pub(crate) fn code_in(text: &str) -> Vec<Range<usize>> {
    let mut code: Vec<Range<usize>> = Vec::new();
    let signs = text.bytes().enumerate().filter(|(_, byte)| b"{<$".contains(byte));
    for (at, _) in signs {
        if code.last().is_some_and(|last| at < last.end) {
            continue;
        }
        let rest = &text[at..text.floor_char_boundary(at + LONGEST_TAG)];
        let is_guillemet = text[..at].ends_with('<') && rest.starts_with('<');
        if let Some(length) = tag_length(rest).filter(|_| !is_guillemet) {
            code.push(at..at + length);
        } else if is_icu_argument(rest) {
            code.extend(icu_syntax(rest).into_iter().map(|part| at + part.start..at + part.end));
        }
    }
    code
}

fn tag_length(text: &str) -> Option<usize> {
    if let Some((opener, closer)) = TEMPLATE_TAGS.iter().find(|(open, _)| text.starts_with(open)) {
        let (inside, _) = text[opener.len()..].split_once(closer)?;
        let is_code = inside.chars().find(|c| c.is_alphabetic()).is_none_or(is_latin);
        return is_code.then_some(opener.len() + inside.len() + closer.len());
    }
    let closer = match text.as_bytes()[0] {
        b'{' => '}',
        b'<' => '>',
        _ => return None,
    };
    let (inside, _) = text[1..].split_once(closer)?;
    let name = inside.trim_start_matches('/');
    let is_one_name = !name.trim().contains(' ');
    let has_attributes = closer == '>' && name.contains('=');
    let name = if closer == '}' { name.trim_start() } else { name };
    let is_code = name.starts_with(|c: char| is_latin(c) || c.is_ascii_digit());
    (is_code && (is_one_name || has_attributes)).then_some(inside.len() + 2)
}

fn is_icu_argument(text: &str) -> bool {
    let kind = text.strip_prefix('{').and_then(|inside| inside.split([',', '}']).nth(1));
    kind.is_some_and(|kind| ICU_TYPES.contains(&kind.trim()))
}

/// All of `{count, plural, one {…} other {…}}` but its messages, which are at even depths.
fn icu_syntax(text: &str) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut depth = 0;
    let mut start = 0;
    for (at, brace) in text.match_indices(['{', '}']) {
        if depth % 2 == 1 {
            parts.push(start..at + 1);
        }
        start = at;
        depth += if brace == "{" { 1 } else { -1 };
        if depth == 0 {
            break;
        }
    }
    parts
}

struct Line<'a> {
    text: &'a str,
    tokens: &'a [Token],
}

impl Line<'_> {
    fn token(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| &self.text[token.bytes.clone()])
    }

    fn is_word(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.kind == TokenKind::Word)
    }

    /// Whether a word is an initial, the label of an item, or the name of a letter.
    fn is_label(&self, at: usize) -> bool {
        let word = self.token(at);
        let is_letter = clusters(word).count() == 1;
        let is_numeral = word.chars().all(|c| "ivxIVX".contains(c));
        if !is_letter && !is_numeral {
            return false;
        }
        let Range { start, end } = self.tokens[at].bytes;
        let before = self.text[..start].chars().next_back();
        let after = self.text[end..].chars().next();
        let previous = self.token(at.wrapping_sub(1));
        let opens_item = ["", ".", ":", ";", ","].contains(&previous);
        let is_item = match (before, after) {
            (Some('('), Some(')')) | (Some('['), Some(']')) => true,
            (_, Some(')')) => opens_item,
            (_, Some('.')) => at == 0,
            _ => false,
        };
        is_item || is_letter && word.starts_with(char::is_uppercase) && self.is_initial(at)
    }

    /// Whether a lone capital is not a word of one letter at the start of a sentence or in a title.
    fn is_initial(&self, at: usize) -> bool {
        let Range { start, end } = self.tokens[at].bytes;
        let follows_word = self.is_word(at.wrapping_sub(1));
        let previous = self.token(at.wrapping_sub(1));
        if follows_word && previous.len() > 1 && !self.text.contains(char::is_lowercase) {
            return false;
        }
        let ends_acronym = self.text[..start].ends_with('.')
            && clusters(self.token(at.wrapping_sub(2))).count() == 1;
        if self.text[end..].starts_with('.') || ends_acronym {
            return true;
        }
        let is_joined = self.text[end..].starts_with(['-', '\'', '’']);
        let starts_clause = self.is_word(at + 1) && !previous.starts_with(char::is_uppercase);
        let is_title = self.is_word(at + 1) && self.token(at + 1).starts_with(char::is_uppercase);
        follows_word && !is_joined && !starts_clause && !is_title
    }
}
