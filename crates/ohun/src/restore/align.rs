//! Finds a draft's words in whatever a rewriter has made of it.

use std::collections::HashSet;

use ohun_text::{Form, Orthography, tokenize};

use crate::engine::Passage;

/// No more of a reply's tokens than this are looked at, of those that the draft has too.
const LONGEST_REPLY: usize = 8192;
/// What a pairing is worth. It is worth more with marks, so that an answer wins over an echo of
/// the question, and more again straight after another, so that it wins over a remark on one word.
const PAIR: u32 = 8;
const WITH_MARKS: u32 = 1;
const IN_A_RUN: u32 = 2;

/// For each token of `draft` that `reply` has kept and marked validly, its index and its spelling.
pub(super) fn align(
    orthography: &Orthography,
    draft: &Passage,
    reply: &str,
) -> Vec<(usize, Vec<Form>)> {
    let reply = Passage::read(orthography, reply, &tokenize(reply));
    let keys: HashSet<_> = draft.items.iter().map(|item| item.key).collect();
    let known = (0..reply.len()).filter(|&token| keys.contains(&reply.items[token].key));
    let known: Vec<_> = known.take(LONGEST_REPLY).collect();

    // The most that the first i tokens of the draft and the first j known ones can be worth.
    let mut best = vec![vec![0; known.len() + 1]; draft.len() + 1];
    let worth = |token: usize, theirs: usize| {
        let is_same =
            |token: usize, theirs: usize| draft.items[token].key == reply.items[theirs].key;
        is_same(token, theirs).then(|| {
            let follows = token > 0 && theirs > 0 && is_same(token - 1, theirs - 1);
            let has_marks = draft.letters(token) != reply.letters(theirs);
            PAIR + WITH_MARKS * u32::from(has_marks) + IN_A_RUN * u32::from(follows)
        })
    };
    for i in 0..draft.len() {
        for (j, &theirs) in known.iter().enumerate() {
            let paired = worth(i, theirs).map_or(0, |worth| best[i][j] + worth);
            best[i + 1][j + 1] = paired.max(best[i][j + 1]).max(best[i + 1][j]);
        }
    }

    let mut i = draft.len();
    let mut j = known.len();
    let mut pairs = Vec::new();
    while i > 0 && j > 0 {
        if best[i][j] == best[i][j - 1] {
            j -= 1;
        } else if best[i][j] == best[i - 1][j] {
            i -= 1;
        } else {
            (i, j) = (i - 1, j - 1);
            pairs.push((i, reply.letters(known[j])));
        }
    }
    pairs.retain(|&(token, spelling)| {
        draft.is_open(token) && orthography.completes_word(draft.letters(token), spelling)
    });
    // A translation or a refusal shares a few bare words with the draft by chance.
    if 2 * pairs.len() <= draft.open_tokens().count() {
        pairs.retain(|&(token, spelling)| spelling != draft.letters(token));
    }
    pairs.into_iter().rev().map(|(token, spelling)| (token, spelling.to_vec())).collect()
}
