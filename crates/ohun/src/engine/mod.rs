//! What a [`Restorer`](crate::Restorer) asks of a model.
//!
//! An engine only weighs spellings. The restorer picks among them and writes the text, and takes
//! no spelling that does more than add marks, so no engine can alter a letter or a typed mark.

mod beam;
mod candidates;
mod passage;

use ohun_text::Orthography;

pub(crate) use beam::likeliest_spellings;
pub use candidates::{Candidate, Candidates};
pub use passage::{Case, Item, Passage};

/// A model that weighs the spellings of words in their context.
pub trait Engine: Send + Sync {
    /// The orthography whose forms the spellings are made of.
    fn orthography(&self) -> &Orthography;

    /// For each token of each passage, the probabilities of the spellings that it may stand for
    /// if its writer left marks out. They may add up to less than 1. A pinned word stands only for
    /// itself. No passage may affect the result for another.
    fn weigh(&self, passages: &[Passage]) -> Vec<Candidates>;
}
