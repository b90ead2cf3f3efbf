//! Restores the diacritics, or *marks*, of languages that people type without them, and finds names
//! and parts of speech with or without the marks.
//!
//! ```
//! let restorer = ohun::Restorer::builtin("yor")?;
//! let marked = restorer.restore("Awon omo naa ti lo si ile");
//! assert_eq!(marked, "Àwọn ọmọ náà ti lọ sí ilé");
//! # Ok::<(), ohun::Error>(())
//! ```
//!
//! [`Restorer::annotate`] adds confidences and alternatives, and takes pinned spans.
//! [`stream_text`](FallibleRestorer::stream_text) handles input of any length. [`Tagger`] is its counterpart for
//! tagging. Work is spread over rayon's current thread pool,
//! and the result does not depend on its size.
//!
//! # Features
//!
//! - `yor`, `ibo`, `fon` and `ara` (default): the built-in models.
//! - `train`: the `train` module, which makes models from marked or tagged text.
//! - `clap`: [`Options`] as command-line arguments.

mod batch;
mod compact;
mod compact_tagger;
pub mod engine;
mod error;
mod hash;
mod jsonl;
mod lexicon;
mod lm;
mod model;
mod ngram;
mod perfect_hash;
mod preprocess;
mod restore;
mod stop;
mod tag;
#[cfg(feature = "train")]
pub mod train;

pub use error::Error;
pub use model::{Card, Model, ModelRef, Score, SourceCredit, check_language};
pub use ohun_text as text;
pub use restore::{
    Alternative, Fallbacks, FallibleRestorer, Fault, Finding, Options, Pin, Restoration, Restorer,
    Word, WordCounts,
};
pub use stop::Stop;
pub use tag::{Entity, FallibleTagger, Piece, TaggedToken, Tagger, Tagging};
