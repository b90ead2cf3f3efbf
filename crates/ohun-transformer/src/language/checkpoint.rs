//! A language model's files, with any adapter and ohun's metadata for it.

use std::path::Path;

use ohun::text::Orthography;
use ohun::train::Device;
use ohun_chat::Prompt;
use ohun_neural::train::ops::Precision;
use serde::{Deserialize, Serialize};

use super::architecture::Architecture;
use super::memory;
use super::prompt_encoder::PromptEncoder;
use crate::checkpoint::{Adapter, CONFIG, ModelFiles, Source, StateDict};
use crate::error::{Error, Result};
use crate::network::WeightMode;
use crate::output::write_json;

const METADATA: &str = "restorer.json";
const VERSION: u32 = 1;

/// What an adapter was tuned for.
#[derive(Serialize, Deserialize)]
pub(crate) struct AdapterMetadata {
    version: u32,
    language: String,
    prompt: Prompt,
}

/// A language model's checkpoint, whose weights have not been fetched or read yet.
pub(crate) struct LmCheckpoint {
    pub architecture: Architecture,
    pub adapter: Option<Adapter>,
    files: ModelFiles,
    /// Those of the adapter's base model, or else the same.
    base: ModelFiles,
}

impl AdapterMetadata {
    pub fn write(folder: &Path, orthography: &Orthography, prompt: Prompt) -> Result<()> {
        let metadata = Self { version: VERSION, language: orthography.code().to_owned(), prompt };
        write_json(&folder.join(METADATA), &metadata)
    }
}

impl LmCheckpoint {
    pub fn open(source: &Source) -> Result<Self> {
        let files = ModelFiles::open(source)?;
        let (adapter, base) = Adapter::open(&files)?.unzip();
        let base = base.map_or_else(|| Ok(files.clone()), |base| ModelFiles::open(&base))?;
        let json = base.json(CONFIG)?.ok_or_else(|| base.lacks(CONFIG))?;
        let architecture = Architecture::parse(&json).map_err(|fault| base.fault(fault))?;
        Ok(Self { architecture, adapter, files, base })
    }

    /// The lowest precision that is lossless.
    pub fn exact_precision(&self) -> Precision {
        if self.architecture.is_in_bf16 && self.adapter.is_none() {
            Precision::Bf16
        } else {
            Precision::F32
        }
    }

    /// The prompt encoder for `instruction`, or else for the prompt that the model was tuned with,
    /// or else for the default. The marked `examples` are added.
    pub fn prompt_encoder(
        &self,
        orthography: &Orthography,
        instruction: Option<&str>,
        examples: &[String],
    ) -> Result<PromptEncoder> {
        let metadata = self.files.json::<AdapterMetadata>(METADATA)?;
        let prompt = match (metadata, instruction) {
            (Some(metadata), _) if metadata.version > VERSION => {
                return Err(self.files.fault("a later release of ohun wrote it; upgrade"));
            }
            (Some(AdapterMetadata { language, .. }), _) if language != orthography.code() => {
                let name = &self.files.source;
                let wanted = orthography.code();
                return Err(Error::setting(format!(
                    "{name} was tuned for {language}, not {wanted}"
                )));
            }
            (_, Some(instruction)) => Prompt::new(instruction),
            (Some(metadata), None) => metadata.prompt,
            (None, None) if self.architecture.has_encoder() => Prompt::new(""),
            (None, None) => Prompt::for_language(orthography),
        };
        PromptEncoder::open(
            [&self.files, &self.base],
            &self.architecture,
            prompt.with_examples(orthography, examples),
        )
    }

    /// The weights, if they fit in memory with `batch` sentences.
    pub fn tensors(
        &self,
        weight_mode: WeightMode,
        device: Device,
        batch: usize,
    ) -> Result<StateDict> {
        weight_mode.check(device)?;
        memory::check(&self.files.source, &self.architecture, weight_mode, device, batch)?;
        let mut tensors = StateDict::open(&self.base, ["model", "pytorch_model"])?;
        if let Some(adapter) = &self.adapter {
            adapter.merge(&mut tensors).map_err(self.files.caused(Adapter::MISMATCH))?;
        }
        Ok(tensors)
    }
}
