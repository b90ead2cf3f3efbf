//! What a [`Restorer`](crate::Restorer) and a [`Tagger`](crate::Tagger) ask of a model.
//!
//! A restoring engine only weighs spellings. The restorer picks among them and writes the text, and takes
//! no spelling that does more than add marks, so no engine can alter a letter or a typed mark.

mod beam;
mod candidates;
mod passage;
mod rewriter;

use ohun_text::Orthography;

pub(crate) use beam::beam_search;
pub use candidates::{Candidate, Candidates};
pub use passage::{Case, Item, Passage};
pub(crate) use passage::{bare_key, plain_symbol};
pub use rewriter::{Draft, Rewriter, split_to_fit};

pub use crate::batch::batches_of;
use crate::error::Error;
pub use crate::stop::check_cancelled;
pub use crate::tag::Segmenter;

/// A model that weighs the spellings of words in their context.
pub trait Engine: Send + Sync {
    /// The orthography whose forms the spellings are made of.
    fn orthography(&self) -> &Orthography;

    /// Whether it learnt from text with tones. If not, it has no opinion on those that are typed.
    fn knows_tones(&self) -> bool {
        true
    }

    /// For each token of each passage, the probabilities of the spellings that it may stand for
    /// if its writer left marks out. They may add up to less than 1. A pinned word stands only for
    /// itself. No passage may affect the result for another.
    fn weigh(&self, passages: &[Passage]) -> Vec<Candidates>;
}

/// A model that gives each token of a sentence a tag.
pub trait TagEngine: Send + Sync {
    /// How raw text must be tokenized for this engine.
    fn segmenter(&self) -> &Segmenter;

    /// The tags of each sentence. No sentence may affect the result for another.
    fn label(&self, sentences: &[Vec<&str>]) -> Result<Vec<Labelled<'_>>, Error>;
}

/// The tags of one sentence.
#[derive(Clone, Debug, PartialEq)]
pub struct Labelled<'a> {
    /// One tag for each token. Spans are in IOB2.
    pub tags: Vec<&'a str>,
    /// The probability of each span, in order.
    pub confidences: Vec<f32>,
}
