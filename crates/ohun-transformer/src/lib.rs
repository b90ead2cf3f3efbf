//! Hugging Face models in ohun. BERT, DistilBERT, RoBERTa and XLM-R are taggers.
//!
//! ```no_run
//! use ohun_transformer::{Options, Source, Transformer};
//!
//! let model = Transformer::open(&Source::new("hf:dslim/bert-base-NER"), Options::default())?;
//! let tagging = model.tagger(None)?.try_tag("Ada Obi flew to Lagos.")?;
//! assert_eq!(tagging.entities[0].text, "Ada Obi");
//! # Ok::<(), ohun_transformer::Error>(())
//! ```
//!
//! [`fine_tune`] makes a tagger from one encoder or two, whole or by LoRA, and [`pretrain`] makes
//! an encoder from running text. Both write folders that Python's `transformers` or PEFT loads.
//!
//! A [`LanguageModel`] is a Llama, Qwen2, Gemma, Phi-3 or T5 that restores marks, as the rewriter of
//! a [`Restorer`](ohun::Restorer). [`tune_restorer`] trains a LoRA adapter for one.
//!
//! # Features
//!
//! - `cuda`: [`Device::Cuda`].

mod checkpoint;
mod engine;
mod error;
mod language;
mod model;
mod network;
mod output;
mod train;
mod transformer;

pub use checkpoint::{Lora, Source};
pub use error::Error;
pub use language::{Generation, LanguageModel};
pub use model::Merge;
pub use ohun::train::Device;
pub use ohun_neural::train::ops::Precision;
pub use output::OutputDir;
pub use train::{
    EncoderSizes, FineTuneSettings, FineTuningData, PretrainingData, PretrainingStart,
    TrainerSettings, Weighting, fine_tune, pretrain, tune_restorer,
};
pub use transformer::{ModelOutput, Options, Transformer, forward_masked_lm, merge_adapter};
