//! Reads a line of a house lexicon as editors write them.

use ohun_text::{Orthography, Strip};

/// What stands between the items of a line, or between a bare word and its spelling.
const SEPARATORS: [char; 6] = [',', ';', '\t', '=', '→', '|'];
/// What lists and spreadsheets put around an item.
const WRAPPING: &str = "\"“”«»*•·_`.";

/// The spellings and phrases on a line, each with whether it is never to be touched.
pub(super) fn items<'a>(
    orthography: &Orthography,
    line: &'a str,
) -> Result<Vec<(&'a str, bool)>, String> {
    let line = without_bullet(without_comment(line).trim());
    if line.is_empty() {
        return Ok(Vec::new());
    }
    let cells = line.split("->").flat_map(|part| part.split(SEPARATORS));
    let cells: Vec<_> = cells.map(unwrapped).filter(|cell| !cell.is_empty()).collect();
    let bare = |cell| orthography.strip(cell, Strip::Plain).to_lowercase();
    let is_pair = line.contains(['\t', '=', '→', '|']) || line.contains("->");
    let is_phrase = cells.iter().any(|cell| cell.contains(' '));
    let items = match cells[..] {
        [] | [_] => cells,
        [typed, spelling] if typed.to_lowercase() == bare(spelling) => vec![spelling],
        [spelling, typed] if typed.to_lowercase() == bare(spelling) => vec![spelling],
        _ if is_pair => {
            return Err("a pair is a bare word and the same letters with their marks".to_owned());
        }
        _ if is_phrase && line.split(',').skip(1).all(|after| after.starts_with(' ')) => {
            vec![unwrapped(line)]
        }
        _ => cells,
    };
    let item = |text: &'a str| text.strip_prefix('!').map_or((text, false), |t| (t.trim(), true));
    Ok(items.into_iter().map(item).collect())
}

fn without_comment(line: &str) -> &str {
    let is_apart = |&at: &usize| at == 0 || line[..at].ends_with(char::is_whitespace);
    let start = line.match_indices('#').map(|(at, _)| at).find(is_apart);
    &line[..start.unwrap_or(line.len())]
}

/// Without the `-` or the `1.` of a list.
fn without_bullet(line: &str) -> &str {
    let Some((first, rest)) = line.split_once(char::is_whitespace) else { return line };
    let number = first.strip_suffix(['.', ')']).unwrap_or("");
    let is_bullet = ["-", "–", "+", "*", "•"].contains(&first) || number.parse::<u32>().is_ok();
    if is_bullet { rest.trim_start() } else { line }
}

fn unwrapped(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || WRAPPING.contains(c))
}
