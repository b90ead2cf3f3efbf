//! Hugging Face encoders as ohun taggers: BERT, DistilBERT, RoBERTa and XLM-R.
//!
//! ```no_run
//! use ohun_transformer::{Options, Source, Transformer};
//!
//! let model = Transformer::open(&Source::new("hf:dslim/bert-base-NER"), Options::default())?;
//! let tagging = model.tagger(None)?.tag("Ada Obi flew to Lagos.");
//! assert_eq!(tagging.entities[0].text, "Ada Obi");
//! # Ok::<(), ohun_transformer::Error>(())
//! ```
//!
//! [`fine_tune`] makes a tagger from one encoder or two, whole or by LoRA, and [`pretrain`] makes
//! an encoder from running text. Both write folders that Python's `transformers` or PEFT loads.
//!
//! # Features
//!
//! - `cuda`: [`Device::Cuda`].

mod checkpoint;
mod engine;
mod error;
mod model;
mod network;
mod output;
mod train;
mod transformer;

pub use checkpoint::{Lora, Source};
pub use error::Error;
pub use model::Merge;
pub use ohun::train::Device;
pub use output::Output;
pub use train::{Pretraining, Settings, Sizes, Start, Tuning, Weighting, fine_tune, pretrain};
pub use transformer::{Options, Reading, Transformer, merge_adapter, read_masked_lm};
