//! A language model's files, with any adapter and what ohun has noted beside that.

use std::path::Path;

use ohun::text::Orthography;
use ohun::train::Device;
use ohun_chat::Prompt;
use ohun_neural::train::ops::Precision;
use serde::{Deserialize, Serialize};

use super::dialogue::Dialogue;
use super::footprint;
use super::layout::Layout;
use crate::checkpoint::{Adapter, CONFIG, Files, Source, Tensors};
use crate::error::{Error, Result};
use crate::network::Holding;
use crate::output::write_json;

const NOTES: &str = "restorer.json";
const VERSION: u32 = 1;

/// What an adapter was tuned for.
#[derive(Serialize, Deserialize)]
pub(crate) struct Notes {
    version: u32,
    language: String,
    prompt: Prompt,
}

/// A model whose weights have not been touched yet.
pub(crate) struct Stored {
    pub layout: Layout,
    pub adapter: Option<Adapter>,
    files: Files,
    /// Those of the model that the adapter changes, or else the same.
    base: Files,
}

impl Notes {
    pub fn write(folder: &Path, orthography: &Orthography, prompt: Prompt) -> Result<()> {
        let notes = Self { version: VERSION, language: orthography.code().to_owned(), prompt };
        write_json(&folder.join(NOTES), &notes)
    }
}

impl Stored {
    pub fn open(source: &Source) -> Result<Self> {
        let files = Files::open(source)?;
        let (adapter, base) = Adapter::open(&files)?.unzip();
        let base = base.map_or_else(|| Ok(files.clone()), |base| Files::open(&base))?;
        let json = base.json(CONFIG)?.ok_or_else(|| base.lacks(CONFIG))?;
        let layout = Layout::parse(&json).map_err(|fault| base.fault(fault))?;
        Ok(Self { layout, adapter, files, base })
    }

    /// The narrowest precision that loses nothing.
    pub fn exact_precision(&self) -> Precision {
        if self.layout.is_in_bf16 && self.adapter.is_none() {
            Precision::Half
        } else {
            Precision::Float
        }
    }

    /// How to ask: with `instruction`, or else as the model was tuned, or else as is usual. The
    /// marked `examples` are added.
    pub fn dialogue(
        &self,
        orthography: &Orthography,
        instruction: Option<&str>,
        examples: &[String],
    ) -> Result<Dialogue> {
        let notes = self.files.json::<Notes>(NOTES)?;
        let prompt = match (notes, instruction) {
            (Some(notes), _) if notes.version > VERSION => {
                return Err(self.files.fault("a later release of ohun wrote it; upgrade"));
            }
            (Some(Notes { language, .. }), _) if language != orthography.code() => {
                let name = &self.files.source;
                let wanted = orthography.code();
                return Err(Error::setting(format!(
                    "{name} was tuned for {language}, not {wanted}"
                )));
            }
            (_, Some(instruction)) => Prompt::new(instruction),
            (Some(notes), None) => notes.prompt,
            (None, None) if self.layout.has_encoder() => Prompt::new(""),
            (None, None) => Prompt::usual(orthography),
        };
        Dialogue::open(
            [&self.files, &self.base],
            &self.layout,
            prompt.with_examples(orthography, examples),
        )
    }

    /// The weights, if they fit in memory with `batch` sentences.
    pub fn tensors(&self, holding: Holding, device: Device, batch: usize) -> Result<Tensors> {
        holding.check(device)?;
        footprint::check(&self.files.source, &self.layout, holding, device, batch)?;
        let mut tensors = Tensors::open(&self.base, ["model", "pytorch_model"])?;
        if let Some(adapter) = &self.adapter {
            adapter.merge(&mut tensors).map_err(self.files.caused(Adapter::MISMATCH))?;
        }
        Ok(tensors)
    }
}
