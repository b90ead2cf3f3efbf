//! What a [`Restorer`](crate::Restorer) asks of a model that answers in text.

use std::ops::Range;

use ohun_text::{sentences, tokenize};

use crate::error::Error;

/// A model that is given a text and writes it again with marks, as a language model does.
///
/// It may write anything at all. The restorer takes from it only marks that fit the words as they
/// were typed.
pub trait Rewriter: Send + Sync {
    /// Whether `text` is short enough to be one draft.
    fn fits(&self, text: &str) -> bool;

    /// What the model writes for each draft. No draft may affect the result for another.
    fn rewrite(&self, drafts: &[Draft]) -> Result<Vec<String>, Error>;
}

/// A line or a part of one, with one encoding for its marks and single spaces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Draft {
    /// The text.
    pub text: String,
    /// The bytes of each word that may gain marks, in order.
    pub open: Vec<Range<usize>>,
}

/// Cuts `text` into the longest runs of sentences that fit. A sentence that does not is cut between
/// its tokens, and a token is never cut.
pub fn split_to_fit(text: &str, fits: impl Fn(&str) -> bool) -> Vec<Range<usize>> {
    let mut pieces: Vec<Range<usize>> = Vec::new();
    let mut add = |next: Range<usize>, may_join: bool| match pieces.last_mut() {
        Some(last) if may_join && fits(&text[last.start..next.end]) => last.end = next.end,
        _ => pieces.push(next),
    };
    for sentence in sentences(text) {
        if fits(&text[sentence.clone()]) {
            add(sentence, true);
            continue;
        }
        for (index, token) in tokenize(&text[sentence.clone()]).into_iter().enumerate() {
            add(sentence.start + token.bytes.start..sentence.start + token.bytes.end, index > 0);
        }
    }
    pieces
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_is_cut_at_sentences_and_only_then_at_tokens() {
        let text = " Mo de. O lo. Awa naa de si ile wa ni ana. Abracadabra-abracadabra ";
        let pieces = super::split_to_fit(text, |piece| piece.len() <= 15);
        assert_eq!(
            Vec::from_iter(pieces.into_iter().map(|bytes| &text[bytes])),
            ["Mo de. O lo.", "Awa naa de si", "ile wa ni ana.", "Abracadabra-", "abracadabra"]
        );
    }
}
