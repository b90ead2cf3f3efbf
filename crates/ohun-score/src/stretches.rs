//! Cuts a long line and its restored form at the same words, so that edit distances, whose time is
//! quadratic, are taken over short stretches.

use ohun_text::{Orthography, Strip};

/// A line is cut after this many words, at the next that both texts have in the same place.
const STRETCH: usize = 500;
/// The most words that are compared at once.
pub(crate) const LONGEST_STRETCH: usize = 5000;

/// The two `lines` in pairs of stretches, unless they part ways for too long.
pub(crate) fn stretches<'a>(
    orthography: &Orthography,
    lines: [&'a str; 2],
) -> Option<Vec<[&'a str; 2]>> {
    let [gold, output] = lines.map(|line| line.split_whitespace());
    let bare = |word| orthography.strip(word, Strip::Plain);
    let mut stretches = Vec::new();
    let mut starts = [0; 2];
    let mut length = 0;
    for words in gold.zip(output).map(<[&str; 2]>::from) {
        if length >= STRETCH && bare(words[0]) == bare(words[1]) {
            let ends = [0, 1].map(|n| words[n].as_ptr().addr() - lines[n].as_ptr().addr());
            stretches.push([0, 1].map(|n| &lines[n][starts[n]..ends[n]]));
            starts = ends;
            length = 0;
        }
        length += 1;
        if length > LONGEST_STRETCH {
            return None;
        }
    }
    stretches.push([0, 1].map(|n| &lines[n][starts[n]..]));
    Some(stretches)
}
