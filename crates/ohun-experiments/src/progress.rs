//! What a run reports while it works.

use ohun::train::Event;
use ohun_corpus::Note;

/// What the progress callback is told.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    /// A row of a tagged file was skipped.
    Skipped(&'a Note),
    /// Sentences were dropped from a text because another set has them.
    Dropped {
        /// The text.
        text: &'a str,
        /// How many.
        sentences: usize,
    },
    /// This step starts.
    Started(&'a str),
    /// This step is being timed on a sample.
    Timing(&'a str),
    /// This step was finished by an earlier run.
    Reused(&'a str),
    /// An event of its training.
    Trained(Event),
}
