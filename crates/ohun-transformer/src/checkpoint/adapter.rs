//! LoRA adapters, in PEFT's format.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use candle_core::Tensor;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::source::{ModelFiles, Source};
use super::tensors::{LazyTensor, StateDict, write_tensors};
use crate::error::Result;
use crate::output::write_json;

const CONFIG: &str = "adapter_config.json";
/// What PEFT puts in front of a tensor's name.
const WRAPPER: &str = "base_model.model.";
/// The suffixes of the names of a layer's two low-rank matrices.
pub(crate) const FACTORS: [&str; 2] = [".lora_A.weight", ".lora_B.weight"];

/// The settings of a LoRA adapter. The default is for an encoder.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lora {
    /// The rank of the update to each layer.
    pub rank: usize,
    /// The update is scaled by `alpha / rank`.
    pub alpha: f32,
    /// The dropout rate on the adapter's inputs.
    pub dropout: f32,
}

impl Default for Lora {
    fn default() -> Self {
        Self { rank: 8, alpha: 16.0, dropout: 0.1 }
    }
}

/// A loaded LoRA adapter.
pub(crate) struct Adapter {
    pub scale: f64,
    /// The factors, and any tensors that replace the model's own.
    pub tensors: StateDict,
}

#[derive(Deserialize)]
struct AdapterConfig {
    peft_type: String,
    base_model_name_or_path: String,
    revision: Option<String>,
    r: f64,
    lora_alpha: f64,
    #[serde(default)]
    use_rslora: bool,
    alpha_pattern: Option<Map<String, Value>>,
    rank_pattern: Option<Map<String, Value>>,
}

/// PEFT's `task_type`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TaskType {
    TokenClassification,
    CausalLm,
}

impl Lora {
    /// The settings that Toyin et al. give the adapter of a language model.
    pub fn for_language_model() -> Self {
        Self { rank: 16, alpha: 32.0, dropout: 0.05 }
    }

    pub(crate) fn scale(self) -> f64 {
        f64::from(self.alpha) / self.rank as f64
    }

    /// Writes the adapter and any head, whose tensors have the names that they have in the model.
    pub(crate) fn save(
        self,
        folder: &Path,
        base: &Source,
        task_type: TaskType,
        layers: &[&str],
        tensors: BTreeMap<String, Tensor>,
    ) -> Result<()> {
        let (name, revision) = match base {
            Source::Hub(name) => name
                .split_once('@')
                .map_or((json!(name), None), |(name, at)| (json!(name), Some(at))),
            Source::Folder(base) => {
                (json!(std::path::absolute(base).as_ref().unwrap_or(base).to_string_lossy()), None)
            }
        };
        let config = json!({
            "peft_type": "LORA",
            "task_type": if task_type == TaskType::TokenClassification { "TOKEN_CLS" } else { "CAUSAL_LM" },
            "base_model_name_or_path": name,
            "revision": revision,
            "r": self.rank,
            "lora_alpha": self.alpha,
            "lora_dropout": self.dropout,
            "target_modules": layers,
            "modules_to_save": (task_type == TaskType::TokenClassification).then_some(["classifier"]),
        });
        write_json(&folder.join(CONFIG), &config)?;
        let wrapped =
            tensors.into_iter().map(|(name, tensor)| (WRAPPER.to_owned() + &name, tensor));
        write_tensors(&folder.join("adapter_model.safetensors"), &wrapped.collect())
    }
}

impl Adapter {
    /// What it means when [`merge`](Self::merge) fails.
    pub const MISMATCH: &str = "the adapter cannot be merged into its base model";

    /// The adapter that `files` hold, if they hold one, and its base model.
    pub fn open(files: &ModelFiles) -> Result<Option<(Self, Source)>> {
        let Some(config) = files.json::<AdapterConfig>(CONFIG)? else { return Ok(None) };
        let mut patterns = config.alpha_pattern.iter().chain(&config.rank_pattern);
        if config.peft_type != "LORA" || config.r < 1.0 || patterns.any(|p| !p.is_empty()) {
            return Err(files.fault("it is not a LoRA adapter of one rank; merge it with PEFT"));
        }
        // PEFT writes a folder and a hub name alike. A folder's path is absolute, or exists.
        let name = config.base_model_name_or_path;
        let is_folder =
            Path::new(&name).has_root() || name.starts_with('.') || Path::new(&name).is_dir();
        let base = match config.revision {
            _ if is_folder => Source::Folder(name.into()),
            Some(revision) => Source::Hub(format!("{name}@{revision}")),
            None => Source::Hub(name),
        };
        let tensors = StateDict::open(files, ["adapter_model"; 2])?.0.into_iter();
        let unwrapped = tensors.map(|(name, t)| (name.trim_start_matches(WRAPPER).to_owned(), t));
        let rank = if config.use_rslora { config.r.sqrt() } else { config.r };
        Ok(Some((
            Self { scale: config.lora_alpha / rank, tensors: StateDict(unwrapped.collect()) },
            base,
        )))
    }

    /// Adds the adapter to its base model's `weights`.
    pub fn merge(&self, weights: &mut StateDict) -> std::result::Result<(), String> {
        let find = |tensors: &StateDict, name: &str| {
            tensors.0.get(name).cloned().ok_or_else(|| format!("there is no tensor {name}"))
        };
        for (name, stored) in &self.tensors.0 {
            if let Some(layer) = name.strip_suffix(FACTORS[0]) {
                let name = format!("{layer}.weight");
                let base = find(weights, &name)?;
                let up = find(&self.tensors, &format!("{layer}{}", FACTORS[1]))?;
                let shapes_agree = match (stored.shape(), up.shape()) {
                    (&[rank, inputs], &[outputs, up_rank]) => {
                        rank > 0 && rank == up_rank && base.shape() == [outputs, inputs]
                    }
                    _ => false,
                };
                if !shapes_agree {
                    return Err(format!("the adapter's factors do not fit {name}"));
                }
                let parts = Arc::new([base, stored.clone(), up]);
                weights.0.insert(name, LazyTensor::Adapted { parts, scale: self.scale });
            } else if !name.contains(".lora_") {
                weights.0.insert(name.replace(".base_layer", ""), stored.clone());
            } else if !name.ends_with(FACTORS[1]) {
                return Err(format!(
                    "{name} is no part of plain LoRA; merge the adapter with PEFT"
                ));
            }
        }
        Ok(())
    }
}
