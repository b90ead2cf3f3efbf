//! Puts to a rewriter the words that lack marks, and takes from it nothing but marks.
//!
//! The restorer's own engine reads the text first. It tells which words are foreign or finished,
//! which a rewriter would mark as readily as any other, and its spellings stand in for those that
//! the rewriter changes or drops.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use ohun_text::{Orthography, Token, sentences};
use rayon::prelude::*;

use super::align::align;
use super::choose::Choices;
use crate::engine::{Draft, Passage, Rewriter, split_to_fit};
use crate::error::Error;

/// How much of its work a rewriter has left to the restorer's own engine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fallbacks {
    /// The words that it was asked to mark.
    pub asked: usize,
    /// Those that it changed, dropped or marked as they cannot be marked.
    pub fallen: usize,
}

pub(super) struct Guard {
    rewriter: Arc<dyn Rewriter>,
    asked: AtomicUsize,
    fallen: AtomicUsize,
}

/// Where a draft comes from.
struct Origin {
    /// The first of its window's tokens that it holds.
    first: usize,
    passage: Passage,
}

impl Guard {
    pub fn new(rewriter: Arc<dyn Rewriter>) -> Self {
        Self { rewriter, asked: 0.into(), fallen: 0.into() }
    }

    pub fn fallbacks(&self) -> Fallbacks {
        Fallbacks { asked: self.asked.load(Relaxed), fallen: self.fallen.load(Relaxed) }
    }

    /// Makes the rewriter's spellings the likeliest in each window.
    pub fn consult(&self, all: &mut [Choices<'_>]) -> Result<(), Error> {
        let cut = |choices: &Choices<'_>| self.drafts(choices).into_iter().unzip();
        let (drafts, origins): (Vec<Vec<_>>, Vec<Vec<_>>) = all.par_iter().map(cut).unzip();
        let drafts: Vec<_> = drafts.into_iter().flatten().collect();
        if drafts.is_empty() {
            return Ok(());
        }
        let replies = self.rewriter.rewrite(&drafts)?;
        assert_eq!(replies.len(), drafts.len(), "a rewriter answers for every draft");
        let mut replies = replies.iter();
        for (choices, origins) in all.iter_mut().zip(origins) {
            let undecided = choices.undecided();
            let mut spellings = vec![None; choices.passage.len()];
            for (Origin { first, passage }, reply) in origins.into_iter().zip(&mut replies) {
                for (token, spelling) in align(choices.restorer.orthography(), &passage, reply) {
                    spellings[first + token] = Some(spelling).filter(|_| undecided[first + token]);
                }
            }
            let asked = undecided.iter().filter(|&&is_asked| is_asked).count();
            self.asked.fetch_add(asked, Relaxed);
            self.fallen.fetch_add(asked - spellings.iter().flatten().count(), Relaxed);
            choices.prefer(spellings);
        }
        Ok(())
    }

    /// The parts of a window that have undecided words, each short enough for the rewriter.
    fn drafts(&self, choices: &Choices<'_>) -> Vec<(Draft, Origin)> {
        let orthography = choices.restorer.orthography();
        let (text, tokens) = written_out(orthography, choices);
        let undecided = choices.undecided();
        let Some([first, .., last] | [first @ last]) = tokens.get(choices.window.core.clone())
        else {
            return Vec::new();
        };
        // The context of a long line's window is kept only as far as it completes a sentence.
        let mut kept = first.bytes.start..last.bytes.end;
        for sentence in sentences(&text) {
            if sentence.start < kept.end && kept.start < sentence.end {
                kept = kept.start.min(sentence.start)..kept.end.max(sentence.end);
            }
        }
        let draft = |piece: Range<usize>| {
            let [first, end] = [piece.start, piece.end]
                .map(|byte| tokens.partition_point(|token| token.bytes.start < kept.start + byte));
            let origin = tokens.get(first)?.bytes.start;
            let tokens = &tokens[first..end];
            let open = (first..).zip(tokens).filter(|&(token, _)| undecided[token]);
            let open =
                open.map(|(_, Token { bytes, .. })| bytes.start - origin..bytes.end - origin);
            let draft = Draft {
                text: text[origin..tokens.last()?.bytes.end].to_owned(),
                open: Some(Vec::from_iter(open)).filter(|open| !open.is_empty())?,
            };
            Some((draft, Origin { first, passage: Passage::read(orthography, &text, tokens) }))
        };
        let pieces = split_to_fit(&text[kept.clone()], |piece| self.rewriter.fits(piece));
        pieces.into_iter().filter_map(draft).collect()
    }
}

/// A window as a rewriter sees it, and where its tokens then are. Pinned words are as they will be.
fn written_out(orthography: &Orthography, choices: &Choices<'_>) -> (String, Vec<Token>) {
    let mut text = String::new();
    let mut tokens = Vec::new();
    let typed = &choices.window.tokens;
    for (index, Token { kind, bytes }) in typed.iter().enumerate() {
        if index > 0 && typed[index - 1].bytes.end < bytes.start {
            text.push(' ');
        }
        let start = text.len();
        let mut word = String::new();
        let option = if choices.passage.is_open(index) { 0 } else { choices.best(index) };
        if choices.is_loosely_typed(index) {
            choices.write_standard(index, option, &mut word);
        } else {
            choices.write(index, option, &mut word);
        }
        text.push_str(&orthography.normalize(&word));
        tokens.push(Token { kind: *kind, bytes: start..text.len() });
    }
    (text, tokens)
}
