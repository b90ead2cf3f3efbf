//! Recognises what must stay as it is to work: URLs, addresses, handles, hashtags, paths, file
//! names, escapes and placeholders. None of the text that is given here holds white space.

use std::ops::Range;

use crate::tokens::is_word_part;

/// The endings of hosts and files that no media type is registered for.
const OTHER_ENDINGS: [&str; 20] = [
    "africa", "app", "bak", "biz", "com", "conll", "conllu", "dev", "edu", "example", "gov",
    "info", "ipynb", "jsonl", "net", "ohun", "org", "php", "tmp", "xliff",
];
/// No placeholder is longer, which keeps the search for its end short.
const LONGEST_PLACEHOLDER: usize = 80;

/// What a stretch of text starts with, and its length in bytes.
pub(crate) enum Scan {
    Link(usize),
    /// Ordinary text, in which no link starts.
    Text(usize),
}

/// Looks for a link or a file name at the start of `text`.
pub(crate) fn scan_link(text: &str) -> Scan {
    if !text.starts_with(|c| is_word_part(c) || c == '@' || c == '#') {
        return Scan::Text(0);
    }
    let tag = usize::from(text.starts_with('#'));
    let in_name = |c| is_word_part(c) || "._-+%@'".contains(c);
    let run = text[tag..].find(|c| !in_name(c)).map_or(text.len(), |end| tag + end);
    let name = text[..run].trim_end_matches(|c| !is_word_part(c));
    let after = &text[name.len()..];

    let has_scheme = after.starts_with("://")
        || after.starts_with(':') && ["mailto", "data", "tel"].contains(&name);
    let is_host = name.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("www."))
        || name.contains(['.', '@']) && after.starts_with('/')
        || has_ending(name);

    if has_scheme || is_host && after.starts_with(['/', ':', '?', '#']) {
        Scan::Link(text.trim_end_matches(|c| !is_word_part(c) && c != '/').len())
    } else if is_host || name.contains(['@', '#']) {
        Scan::Link(name.len())
    } else {
        Scan::Text(run)
    }
}

/// Whether `name` ends as a host or a file does. Any other full stop between two words is taken for
/// a sentence end with its space left out, and a sentence starts with a capital.
fn has_ending(name: &str) -> bool {
    let Some((stem, ending)) = name.rsplit_once('.') else { return false };
    if stem.ends_with('.') || ending.len() < 2 || !ending.is_ascii() {
        return false;
    }
    let is_lower = !ending.contains(|c: char| c.is_ascii_uppercase());
    let is_upper = !ending.contains(|c: char| c.is_ascii_lowercase());
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let is_short = is_lower && ending.len() == 2 && !is_number(stem);
    let is_known = || {
        OTHER_ENDINGS.iter().any(|other| other.eq_ignore_ascii_case(ending))
            || !mime_guess::from_ext(ending).is_empty()
    };
    !is_number(ending) && (is_short || (is_lower || is_upper) && is_known())
}

/// The bytes of `chunk` that are a path, if all of it but the punctuation around it is one. Words
/// with only a slash between them are alternatives, as in "and/or".
pub(crate) fn path_in(chunk: &str) -> Option<Range<usize>> {
    if !chunk.contains(['/', '\\']) {
        return None;
    }
    let start = chunk.find(|c| is_word_part(c) || "/\\.~".contains(c))?;
    let path = chunk[start..].trim_end_matches(|c| !is_word_part(c) && c != '/' && c != '\\');
    let from_root = path.trim_start_matches(['.', '~']).strip_prefix('/');
    let is_rooted =
        from_root.is_some_and(|rest| rest.trim_start_matches('.').starts_with(is_latin));
    let has_drive = path.get(1..3).is_some_and(|drive| drive == ":\\" || drive == ":/");
    let is_folder = |name: &str| name.starts_with(|c| is_latin(c) && !"nrtu".contains(c));
    let has_folder = path.split('\\').skip(1).any(is_folder);
    let is_closing_tag = chunk[..start].ends_with('<');
    let is_path = is_rooted || has_drive || has_folder || has_ending(path);
    (is_path && !is_closing_tag).then_some(start..start + path.len())
}

/// The length of the escape or the placeholder that `text` starts with, such as `\n`, `%(name)s`,
/// `$name`, `&nbsp;` or `:smile:`. `before` is what it is joined to.
pub(crate) fn placeholder(before: &str, text: &str) -> Option<usize> {
    let sign = *text.as_bytes().first().filter(|sign| b"\\%$&:".contains(sign))?;
    let rest = &text[1..text.floor_char_boundary(LONGEST_PLACEHOLDER)];
    let closed_by = |closer| {
        let length = name_length(rest)?;
        rest[length..].starts_with(closer).then_some(length + 1)
    };
    let length = match sign {
        b'\\' => escape_length(rest)?,
        b'%' if !before.ends_with(char::is_numeric) => conversion_length(rest)?,
        b'$' => name_length(rest)?,
        b'&' => closed_by(';')?,
        b':' if before.is_empty() => closed_by(':')?,
        _ => return None,
    };
    Some(1 + length)
}

/// A word after `\n` is told from a command such as `\noindent` only by its capital.
fn escape_length(text: &str) -> Option<usize> {
    let next = text.strip_prefix(['n', 'r', 't']);
    let is_short = next.is_some_and(|next| next.starts_with(char::is_uppercase));
    if is_short { Some(1) } else { name_length(text) }
}

/// What follows the `%` of a conversion of `printf`, with Python's name for its argument.
fn conversion_length(text: &str) -> Option<usize> {
    let named = text.strip_prefix('(').and_then(|rest| rest.split_once(')'));
    let flagged = named.map_or(text, |(_, flagged)| flagged);
    let letters = flagged.trim_start_matches(|c: char| c.is_ascii_digit() || "$#+-.*".contains(c));
    Some(text.len() - letters.len() + name_length(letters)?)
}

fn name_length(text: &str) -> Option<usize> {
    let end = text.find(|c| !is_word_part(c) && c != '_').unwrap_or(text.len());
    text.starts_with(is_latin).then_some(end)
}

/// Code is written in Latin letters, which keeps these signs free for other scripts.
pub(crate) fn is_latin(c: char) -> bool {
    c.is_alphabetic() && matches!(c, '\0'..='\u{2AF}' | '\u{1E00}'..='\u{1EFF}')
}
