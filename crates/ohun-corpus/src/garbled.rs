//! Finds text that was decoded wrongly, or that was scanned badly.

/// What Windows-1252 makes of the later bytes of a UTF-8 character, beside U+0080 to U+00BF.
const LATER_BYTES: &str = "€‚ƒ„†‡ˆ‰Š‹ŒŽ•˜™šœžŸ";
/// What it makes of the first bytes of Latin letters, marks, Arabic and punctuation.
const FIRST_BYTES: &str = "ÂÃÄÅÆÇÉÌØÙáâ";
/// Signs that a scanner sees in specks and broken letters, and that no word holds.
const SPECKS: &str = "|~^¬¦§¤©®±£¢¥\\<>■□�";

/// What shows that a sentence is garbled, if anything does.
pub(crate) fn garbling(words: &[String]) -> Option<String> {
    if let Some(word) = words.iter().find(|word| is_mojibake(word)) {
        return Some(format!("{word:?} looks like UTF-8 that was read in another encoding"));
    }
    let junk = Vec::from_iter(words.iter().filter(|word| is_junk(word)));
    let is_mostly_junk = junk.len() >= 2 && 4 * junk.len() >= words.len();
    is_mostly_junk
        .then(|| format!("{:?} and {} more look like scanning errors", junk[0], junk.len() - 1))
}

fn is_mojibake(word: &str) -> bool {
    let chars = Vec::from_iter(word.chars().chain([' ']));
    let is_split_character = |at: usize| match chars[at + 1] {
        // These also follow a whole word.
        '»' | '’' | '”' | '…' | '\u{AD}' => {
            chars[at] == 'Ã' || chars[at + 1] == '»' && chars[at + 2].is_alphabetic()
        }
        // Fon writers use it as a comma.
        '‚' if chars[at] == 'á' => false,
        next => matches!(next, '\u{80}'..='\u{BF}') || LATER_BYTES.contains(next),
    };
    word.contains(|c| matches!(c, '\u{80}'..='\u{9F}' | char::REPLACEMENT_CHARACTER))
        || (0..chars.len() - 1).any(|at| FIRST_BYTES.contains(chars[at]) && is_split_character(at))
}

fn is_junk(word: &str) -> bool {
    let chars = Vec::from_iter(word.chars());
    let is_broken = |run: &[char]| {
        let is_intruder = run[1].is_ascii_digit() || "!;*%$".contains(run[1]);
        run[0].is_alphabetic() && is_intruder && run[2].is_lowercase()
    };
    let is_link = word.contains("://") || word.starts_with(['@', '#']);
    !is_link && (word.contains(|c| SPECKS.contains(c)) || chars.windows(3).any(is_broken))
}
