//! A tagger as it is stored: its checkpoints, and `ohun.json`. `docs/transformers.md` describes
//! the folder.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use candle_core::Tensor;
use ohun::engine::Segmenter;
use ohun::text::{Orthography, Task};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::checkpoint::{
    Adapter, Checkpoint, LazyTensor, ModelFiles, Source, StateDict, TaskType, write_tensors,
};
use crate::error::{Error, Result};
use crate::network::{Loader, Loaders, TagNetwork, WeightMode, WordEmbeddings};
use crate::output::write_json;

pub(crate) const MANIFEST: &str = "ohun.json";
pub(crate) const VERSION: u32 = 1;
const JOINT: &str = "heads";
pub(crate) const WEIGHTS: &str = "model.safetensors";

/// How the vectors that two encoders give a word become one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Merge {
    /// They are multiplied element-wise.
    #[default]
    Product,
    /// They are added.
    Sum,
}

pub(crate) struct TaggerCheckpoint {
    pub source: Source,
    pub manifest: Manifest,
    pub checkpoints: Vec<Checkpoint>,
    /// The heads and projections of a joint model.
    pub joint: StateDict,
}

/// What ohun knows of a tagger beyond its checkpoints.
#[derive(Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub version: u32,
    pub encoders: usize,
    pub merge: Merge,
    /// Whether words go to the tokenizer without being given one encoding first.
    pub as_typed: bool,
    pub heads: Vec<Head>,
    #[serde(serialize_with = "orthography_source", deserialize_with = "parse_orthography")]
    pub orthography: Orthography,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Head {
    pub task: Task,
    pub labels: Vec<String>,
    #[serde(rename = "cutting")]
    pub segmenter: Segmenter,
}

fn orthography_source<S: Serializer>(
    o: &Orthography,
    out: S,
) -> std::result::Result<S::Ok, S::Error> {
    out.serialize_str(o.source())
}

fn parse_orthography<'de, D: Deserializer<'de>>(
    from: D,
) -> std::result::Result<Orthography, D::Error> {
    Orthography::parse_copy(&String::deserialize(from)?).map_err(de::Error::custom)
}

impl Manifest {
    /// Whether the model is more than one checkpoint with its own head can hold.
    pub fn is_joint(&self) -> bool {
        self.encoders > 1 || self.heads.len() > 1
    }

    /// A word as the tokenizers get it. XLM-R's would drop the tones of decomposed text.
    pub fn prepared<'a>(&self, word: &'a str) -> Cow<'a, str> {
        if self.as_typed { word.into() } else { self.orthography.normalize(word).into() }
    }

    fn read(files: &ModelFiles) -> Result<Option<Self>> {
        let Some(json) = files.json::<serde_json::Value>(MANIFEST)? else { return Ok(None) };
        if json["version"].as_u64().is_some_and(|version| version > VERSION.into()) {
            return Err(files.fault("a newer ohun wrote it; upgrade to load it"));
        }
        let is_whole = |manifest: &Self| {
            let Self { encoders, heads, .. } = manifest;
            *encoders > 0 && !heads.is_empty() && heads.iter().all(|head| !head.labels.is_empty())
        };
        let damaged = format!("its {MANIFEST} is damaged");
        let manifest = Self::deserialize(json).map_err(Error::loading(&files.source, &damaged))?;
        if is_whole(&manifest) { Ok(Some(manifest)) } else { Err(files.fault(damaged)) }
    }

    /// The manifest of a tagger that ohun did not train.
    fn implied(checkpoint: &Checkpoint) -> Result<Self> {
        let labels = checkpoint.config.labels();
        if labels.is_empty() {
            let fault = "its config.json names no labels in id2label";
            return Err(Error::load(&checkpoint.source, fault));
        }
        let are_spans = labels.iter().all(|label| Task::is_span_tag(label));
        let task = if are_spans { Task::Ner } else { Task::Pos };
        Ok(Self {
            version: VERSION,
            encoders: 1,
            merge: Merge::default(),
            as_typed: false,
            heads: vec![Head { task, labels, segmenter: Segmenter::default() }],
            orthography: Orthography::find_or_generic(Orthography::UNNAMED)
                .map_err(ohun::Error::from)?,
        })
    }
}

fn encoder_folder(index: usize) -> String {
    format!("encoder-{}", index + 1)
}

impl TaggerCheckpoint {
    pub fn open(source: &Source) -> Result<Self> {
        let files = ModelFiles::open(source)?;
        let source = source.clone();
        match Manifest::read(&files)? {
            Some(manifest) if manifest.is_joint() => {
                let open = |index| Checkpoint::open(&files.inside(&encoder_folder(index)));
                let checkpoints = (0..manifest.encoders).map(open).collect::<Result<_>>()?;
                Ok(Self {
                    source,
                    manifest,
                    checkpoints,
                    joint: StateDict::open(&files, [JOINT; 2])?,
                })
            }
            manifest => {
                let checkpoint = Checkpoint::open(&files)?;
                if !checkpoint.has_tagging_head() {
                    return Err(
                        files.fault("it has no tagging head; train one with it as the encoder")
                    );
                }
                let manifest = manifest.map_or_else(|| Manifest::implied(&checkpoint), Ok)?;
                Ok(Self {
                    source,
                    manifest,
                    checkpoints: vec![checkpoint],
                    joint: StateDict::default(),
                })
            }
        }
    }

    /// Writes the model with the weights that `network` has now. An adapter is saved by itself,
    /// unless the model is joint, which PEFT has no format for.
    pub fn save(&self, folder: &Path, network: &TagNetwork, loaders: &Loaders<'_>) -> Result<()> {
        let Manifest { heads, as_typed, .. } = &self.manifest;
        write_json(&folder.join(MANIFEST), &self.manifest)?;
        if self.manifest.is_joint() {
            let path = folder.join(JOINT).with_extension("safetensors");
            write_tensors(&path, &loaders.joint.trained()?)?;
        }
        for (index, (checkpoint, loader)) in
            self.checkpoints.iter().zip(&loaders.encoders).enumerate()
        {
            let mut folder = folder.to_owned();
            if self.manifest.is_joint() {
                folder.push(encoder_folder(index));
                fs::create_dir(&folder).map_err(Error::writing(&folder))?;
                checkpoint.describe(&folder, "Model", &[], *as_typed)?;
            } else {
                checkpoint.describe(
                    &folder,
                    "ForTokenClassification",
                    &heads[0].labels,
                    *as_typed,
                )?;
                if let WeightMode::Adapted(lora, _) = loader.weight_mode {
                    return lora.save(
                        &folder,
                        &checkpoint.source,
                        TaskType::TokenClassification,
                        &checkpoint.config.family.attention,
                        loader.trained()?,
                    );
                }
            }
            let tensors = all_tensors(checkpoint, loader, &network.encoders[index].words)?;
            write_tensors(&folder.join(WEIGHTS), &tensors)?;
        }
        Ok(())
    }
}

/// Every tensor that a network took from `checkpoint`, as it is now.
fn all_tensors(
    checkpoint: &Checkpoint,
    loader: &Loader<'_>,
    words: &WordEmbeddings,
) -> Result<BTreeMap<String, Tensor>> {
    let mut trained = loader.trained()?;
    let mut frozen = checkpoint.tensors.clone();
    match loader.weight_mode {
        WeightMode::Adapted(lora, _) => {
            let factors =
                std::mem::take(&mut trained).into_iter().map(|(n, t)| (n, LazyTensor::InMemory(t)));
            Adapter { scale: lora.scale(), tensors: StateDict(factors.collect()) }
                .merge(&mut frozen)
                .map_err(Error::loading(&checkpoint.source, Adapter::MISMATCH))?;
        }
        WeightMode::Trained => {
            trained.insert(WordEmbeddings::name(&checkpoint.config), words.whole()?);
        }
        WeightMode::Frozen(_) => {}
    }
    for name in loader.frozen() {
        trained.insert(name.clone(), frozen.0[&name].whole()?);
    }
    Ok(trained)
}
