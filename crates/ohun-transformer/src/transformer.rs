//! A loaded transformer.

use std::fmt;
use std::sync::Arc;

use ohun::FallibleTagger;
use ohun::text::{Orthography, Task};
use ohun::train::Device;
use ohun_neural::train::ops::Precision;
use ohun_neural::train::values;

use crate::checkpoint::{Adapter, CONFIG, Checkpoint, FAMILIES, ModelFiles, Source};
use crate::engine::TransformerEngine;
use crate::error::{Error, Result};
use crate::model::{MANIFEST, TaggerCheckpoint};
use crate::network::{
    DropoutState, EncoderInput, Loader, Loaders, MaskedLm, TagNetwork, WeightMode, windows,
};
use crate::output::OutputDir;

/// How to run a transformer.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Whether to compute in 8 bits, which is faster. It needs the CPU.
    pub int8: bool,
    /// Where to compute.
    pub device: Device,
    /// Whether to give words to the tokenizer as they were typed, for a model that learnt from
    /// text that was not normalised. By default, marks get one encoding first.
    pub as_typed: bool,
    /// The language, as [`Orthography::find`] takes it. A model that ohun trained knows its own.
    pub language: Option<String>,
}

/// A transformer with a tagging head, ready to run. It is cheap to clone.
#[derive(Clone)]
pub struct Transformer {
    pub(crate) model: Arc<TaggerCheckpoint>,
    pub(crate) network: Arc<TagNetwork>,
}

/// A model's input ids and logits for one sentence.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct ModelOutput {
    /// The ids that its first encoder read, window after window.
    pub ids: Vec<u32>,
    /// A row of logits for each word, from its first sub-word.
    pub logits: Vec<f32>,
}

impl Transformer {
    /// Loads a token-classification checkpoint, a LoRA adapter, or a folder that ohun trained.
    pub fn open(source: &Source, options: Options) -> Result<Self> {
        let Options { int8, device, as_typed, language } = options;
        let weight_mode =
            if int8 { WeightMode::Frozen(Precision::Int8) } else { WeightMode::FLOAT };
        weight_mode.check(device)?;
        let mut model = TaggerCheckpoint::open(source)?;
        let manifest = &mut model.manifest;
        manifest.as_typed |= as_typed;
        if let Some(language) = language {
            ohun::check_language(&source.to_string(), &manifest.orthography, &language)?;
            if manifest.orthography.code() == Orthography::UNNAMED {
                manifest.orthography =
                    Orthography::find_or_generic(&language).map_err(ohun::Error::from)?;
            }
        }
        let loaders = Loaders::new(&model, weight_mode, device);
        let network = Arc::new(TagNetwork::load(&model, &loaders, &[], 0)?);
        Ok(Self { model: Arc::new(model), network })
    }

    /// Whether the model at `source` is an encoder, which tags, and not a language model. Its weights
    /// are not fetched.
    pub fn is_encoder(source: &Source) -> Result<bool> {
        let mut files = ModelFiles::open(source)?;
        if files.find(MANIFEST)?.is_some() {
            return Ok(true);
        }
        if let Some((_, base)) = Adapter::open(&files)? {
            files = ModelFiles::open(&base)?;
        }
        let config: serde_json::Value = files.json(CONFIG)?.ok_or_else(|| files.lacks(CONFIG))?;
        Ok(FAMILIES.iter().any(|family| config["model_type"] == family.model_type))
    }

    /// The orthography that says how the model's text is normalised and stripped.
    pub fn orthography(&self) -> &Orthography {
        &self.model.manifest.orthography
    }

    /// A tagger for one of the model's tasks, or for all of them.
    pub fn tagger(&self, only: Option<Task>) -> Result<FallibleTagger> {
        let tasks = self.model.manifest.heads.iter().map(|head| head.task);
        let wanted =
            tasks.clone().enumerate().filter(|&(_, task)| only.is_none_or(|only| only == task));
        let taggers = wanted
            .map(|(head, task)| FallibleTagger::with_engine(task, Arc::new(self.engine(head))));
        taggers.reduce(FallibleTagger::and).ok_or_else(|| {
            Error::Ohun(ohun::Error::NoSuchTask {
                name: self.model.source.to_string(),
                wanted: only.map_or("tag".to_owned(), |task| format!("tag {task}")),
                tasks: tasks.map(|task| task.to_string()).collect::<Vec<_>>().join(", "),
            })
        })
    }

    /// The sub-words of a sentence and the logits of the model's first task.
    pub fn forward(&self, words: &[&str]) -> Result<ModelOutput> {
        let windows = windows(&self.model, words).into_iter();
        let ids = windows.flat_map(|mut window| window.inputs.remove(0).ids).collect();
        Ok(ModelOutput { ids, logits: self.engine(0).logits(&[words.to_vec()])? })
    }

    fn engine(&self, head: usize) -> TransformerEngine {
        TransformerEngine::new(self.model.clone(), self.network.clone(), head)
    }
}

impl fmt::Debug for Transformer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transformer").field("source", &self.model.source).finish()
    }
}

/// Like [`Transformer::forward`], for an encoder with a masked-LM head. Words are taken as they
/// were typed, and each sentence must fit in one sequence.
pub fn forward_masked_lm(source: &Source, sentences: &[Vec<&str>]) -> Result<Vec<ModelOutput>> {
    let Checkpoint { config, tokenizer, tensors, .. } =
        Checkpoint::open(&ModelFiles::open(source)?)?;
    let network =
        MaskedLm::load(&Loader::new(source, &tensors, WeightMode::FLOAT, Device::Cpu), &config, 0)?;
    let read = |words: &Vec<&str>| {
        let encoded: Vec<_> = words.iter().map(|word| tokenizer.encode(word)).collect();
        if !(1..=config.capacity()).contains(&encoded.iter().map(Vec::len).sum()) {
            return Err(Error::setting("a sentence is empty, or too long for the model"));
        }
        let input = EncoderInput::of_words(&tokenizer, &encoded, 0..encoded.len());
        let logits = values(&network.logits(&[&input], DropoutState::default())?)?;
        Ok(ModelOutput { ids: input.ids, logits })
    };
    sentences.iter().map(read).collect()
}

/// Adds a LoRA adapter to the model that it was trained on, and saves the two as one checkpoint.
pub fn merge_adapter(adapter: &Source, output: &OutputDir) -> Result<()> {
    output.check(std::slice::from_ref(adapter))?;
    let model = TaggerCheckpoint::open(adapter)?;
    if !model.checkpoints[0].is_adapter {
        return Err(Error::load(adapter, "it is a whole model already, and not an adapter"));
    }
    let loaders = Loaders::new(&model, WeightMode::FLOAT, Device::Cpu);
    let network = TagNetwork::load(&model, &loaders, &[], 0)?;
    output.finish(|folder| model.save(folder, &network, &loaders))
}
