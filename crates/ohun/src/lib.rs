//! Restores the marks of languages that people type without them.
//!
//! ```
//! let restorer = ohun::Restorer::builtin("yor")?;
//! let marked = restorer.restore("Awon omo naa ti lo si ile");
//! assert_eq!(marked, "Àwọn ọmọ náà ti lọ sí ilé");
//! # Ok::<(), ohun::Error>(())
//! ```
//!
//! [`Restorer::annotate`] adds confidences and alternatives, and takes pinned spans.
//! [`Restorer::stream_text`] handles input of any length. Work is spread over rayon's current
//! thread pool, and the result does not depend on its size.
//!
//! # Features
//!
//! - `yor` (default): the built-in Yorùbá model.
//! - `train`: the `train` module, which makes models from marked text.

mod compact;
pub mod engine;
mod error;
mod hash;
mod lexicon;
mod lm;
mod model;
mod ngram;
mod restore;
#[cfg(feature = "train")]
pub mod train;

pub use error::Error;
pub use model::{Card, Model, Score, SourceCredit};
pub use ohun_text as text;
pub use restore::{Alternative, Pin, Restoration, Restorer, Word};
