//! Recognises URLs, e-mail addresses, handles, hashtags and file names.

use crate::tokens::is_word_part;

/// Endings that make `name.ending` a host or a file. Any other full stop between two words is
/// taken for a sentence end with its space left out, which is far commoner.
const ENDINGS: [&str; 36] = [
    "africa", "app", "biz", "bj", "co", "com", "csv", "dev", "doc", "docx", "edu", "example", "fm",
    "fr", "gif", "gov", "htm", "html", "info", "io", "jpeg", "jpg", "json", "ly", "mp3", "mp4",
    "net", "ng", "org", "pdf", "png", "tv", "txt", "uk", "xlsx", "zip",
];

/// What a stretch of text starts with, and its length in bytes.
pub(crate) enum Scan {
    Link(usize),
    /// Ordinary text, in which no link starts.
    Text(usize),
}

/// Looks for a link at the start of `text`, which holds no white space.
pub(crate) fn scan_link(text: &str) -> Scan {
    if !text.starts_with(|c| is_word_part(c) || c == '@' || c == '#') {
        return Scan::Text(0);
    }
    let tag = usize::from(text.starts_with('#'));
    let in_name = |c| is_word_part(c) || "._-+%@'".contains(c);
    let run = text[tag..].find(|c| !in_name(c)).map_or(text.len(), |end| tag + end);
    let name = text[..run].trim_end_matches(|c| !is_word_part(c));
    let after = &text[name.len()..];
    let ending = name.rsplit_once('.').map(|(_, ending)| ending);

    let has_scheme = after.starts_with("://")
        || after.starts_with(':') && ["mailto", "data", "tel"].contains(&name);
    let is_host = name.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("www."))
        || ending.is_some_and(|ending| {
            after.starts_with('/') || ENDINGS.iter().any(|e| e.eq_ignore_ascii_case(ending))
        });

    if has_scheme || is_host && after.starts_with(['/', ':', '?', '#']) {
        Scan::Link(text.trim_end_matches(|c| !is_word_part(c) && c != '/').len())
    } else if is_host || name.contains(['@', '#']) {
        Scan::Link(name.len())
    } else {
        Scan::Text(run)
    }
}
