//! Hugging Face checkpoints: a configuration, a tokenizer and weights. Reading one runs no code.

mod adapter;
mod config;
mod family;
mod hub;
mod pickle;
mod source;
mod tensors;
mod tokenizer;

pub use adapter::Lora;
pub(crate) use adapter::{Adapter, FACTORS, TaskType};
pub(crate) use config::EncoderConfig;
pub(crate) use family::FAMILIES;
pub use source::Source;
pub(crate) use source::{ModelFiles, read_text};
pub(crate) use tensors::{LazyTensor, StateDict, sample, write_tensors};
pub(crate) use tokenizer::{Tokenizer, load_tokenizer, read_t5_pieces};

use std::path::Path;

use crate::error::Result;
use crate::output::write_json;

pub(crate) const CONFIG: &str = "config.json";

/// An encoder and any head that it has. An adapter is merged into its weights.
pub(crate) struct Checkpoint {
    pub source: Source,
    pub config: EncoderConfig,
    pub tokenizer: Tokenizer,
    pub tensors: StateDict,
    pub is_adapter: bool,
}

impl Checkpoint {
    pub fn open(files: &ModelFiles) -> Result<Self> {
        let (adapter, base) = Adapter::open(files)?.unzip();
        let base = base.as_ref().map(ModelFiles::open).transpose()?;
        let base = base.as_ref().unwrap_or(files);

        let json = match files.json(CONFIG)? {
            Some(json) => json,
            None => base.json(CONFIG)?.ok_or_else(|| base.lacks(CONFIG))?,
        };
        let config = EncoderConfig::parse(json).map_err(|fault| files.fault(fault))?;
        let tokenizer = match Tokenizer::open(files)? {
            Some(tokenizer) => tokenizer,
            None => Tokenizer::open(base)?.ok_or_else(|| base.lacks(Tokenizer::FILES))?,
        };
        let words = tokenizer.len();
        let rows = config.bert.vocab_size;
        if words > rows {
            let fault = format!("its tokenizer has {words} entries, and its model only {rows}");
            return Err(files.fault(fault));
        }

        let prefix = config.family.prefix;
        let mut tensors = StateDict::open(base, ["model", "pytorch_model"])?.with_prefix(prefix);
        let is_adapter = adapter.is_some();
        if let Some(adapter) = adapter {
            // The head that an adapter was trained with is its own, and never the base model's.
            tensors.0.retain(|name, _| !name.starts_with("classifier."));
            let adapter = Adapter { tensors: adapter.tensors.with_prefix(prefix), ..adapter };
            adapter.merge(&mut tensors).map_err(files.caused(Adapter::MISMATCH))?;
        }
        Ok(Self { source: files.source.clone(), config, tokenizer, tensors, is_adapter })
    }

    /// Whether it has a token-classification head. A sequence-classification head may share its
    /// name.
    pub fn has_tagging_head(&self) -> bool {
        self.tensors.0.contains_key("classifier.weight") && !self.config.labels_whole_texts()
    }

    /// Tells this checkpoint from another: its configuration, and some weights that any training
    /// changes, an adapter's too.
    pub fn identity(&self) -> Result<serde_json::Value> {
        let family = self.config.family;
        let query = format!("{}.{}.0.{}.weight", family.prefix, family.layers, family.attention[0]);
        let bits = self.tensors.0.get(&query).map(sample).transpose()?.unwrap_or_default();
        Ok(serde_json::json!([self.config.saved_as("", &[]), bits]))
    }

    /// Writes everything but the weights, for this encoder under `head`.
    pub fn describe(
        &self,
        folder: &Path,
        head: &str,
        labels: &[String],
        as_typed: bool,
    ) -> Result<()> {
        write_json(&folder.join(CONFIG), &self.config.saved_as(head, labels))?;
        self.tokenizer.save(folder, self.config.capacity(), as_typed)
    }
}
