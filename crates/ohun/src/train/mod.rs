//! Makes models from marked text.
//!
//! ```
//! use ohun::text::Orthography;
//! use ohun::train::{Corpus, NgramSettings, Role, Source, train_ngram};
//!
//! let mut corpus = Corpus::new(Orthography::builtin("fon")?);
//! corpus.add(Source::new("notes", Role::Train), &["gbɛtɔ́ ɖokpó wá"])?;
//! let model = train_ngram(&corpus, NgramSettings::default())?;
//! assert_eq!(ohun::Restorer::new(&model)?.restore("Gbeto dokpo"), "Gbɛtɔ́ ɖokpó");
//! # Ok::<(), ohun::Error>(())
//! ```

mod corpus;

pub use corpus::{Corpus, Role, Source};
pub use ohun_neural::train::{Checkpoints, Event};

pub use crate::compact::Sizes;
pub use crate::compact::train::{CompactSettings, train_compact};
pub use crate::lm::Smoothing;
pub use crate::ngram::Unit;
pub use crate::ngram::train::{NgramSettings, train_ngram};
