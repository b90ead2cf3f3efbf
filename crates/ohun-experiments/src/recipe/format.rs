//! The recipe format.

use std::num::NonZeroUsize;

use ohun_jobs::train::{LoraOptions, Loss, TrainOptions};
use ohun_transformer::{EncoderSizes, Merge};
use serde::Deserialize;
use toml::Value;

use crate::conditions::Condition;
use crate::growth::LearningCurve;
use crate::pattern::Pattern;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RecipeFile {
    pub title: Option<String>,
    pub lang: String,
    #[serde(default)]
    pub seeds: Vec<u64>,
    pub data: Vec<Value>,
    pub step: Vec<Value>,
}

/// A file, or several, that belong to a named set.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Data {
    pub set: String,
    path: String,
    /// Makes one file of `path` for each of these, put in the place of its `{}`.
    #[serde(default)]
    each: Vec<String>,
    /// The first and the last line to use, counted from 1.
    pub lines: Option<[NonZeroUsize; 2]>,
    /// Unless it is 0, only this many lines are used, at even steps from the first.
    #[serde(default)]
    pub sample: usize,
    #[serde(default)]
    pub drop_tones: bool,
    #[serde(default)]
    pub labels: Vec<String>,
    /// The column of a table of running text.
    pub column: Option<String>,
    pub weight: Option<f32>,
    pub makers: Option<String>,
    pub licence: Option<String>,
    /// Lines that share a passage with these sets are dropped.
    #[serde(default)]
    pub without: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case")]
pub(crate) enum Step {
    TrainRestorer(Box<TrainRestorer>),
    TrainPreprocessor(TrainPreprocessor),
    TrainTagger(Box<TrainTagger>),
    TrainEncoder(Box<TrainEncoder>),
    Consult(Consult),
    Restore(Restore),
    Respell(Respell),
    Score(Score),
    LearningCurve(LearningCurve),
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct TrainRestorer {
    pub model: String,
    /// The model to adapt.
    pub from: Option<String>,
    pub train: Vec<String>,
    #[serde(default)]
    pub dev: Vec<String>,
    #[serde(default)]
    pub foreign: Vec<String>,
    #[serde(default)]
    pub model_marked: Vec<String>,
    /// Finds the words of the marked text that lack some of their marks.
    pub unfinished: Option<Pattern>,
    /// With `false`, the engine is on its own, as a paper's system is.
    pub preprocessor: Option<bool>,
    pub compact: Option<TrainOptions>,
    pub ngram: Option<TrainOptions>,
    /// A language model, for which an adapter is trained.
    pub decoder: Option<String>,
    pub prompt: Option<String>,
    pub lora: Option<LoraOptions>,
    #[serde(default)]
    pub training: TrainOptions,
    /// What the model's card tells its users.
    #[serde(default)]
    pub notes: Vec<String>,
}

/// Gives a restorer a preprocessor that learns from other text than its engine did.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct TrainPreprocessor {
    pub model: String,
    pub from: Option<String>,
    pub train: Vec<String>,
    #[serde(default)]
    pub model_marked: Vec<String>,
    #[serde(default)]
    pub foreign: Vec<String>,
    #[serde(default)]
    pub names: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TrainTagger {
    pub model: String,
    pub from: Option<String>,
    pub train: Vec<String>,
    #[serde(default)]
    pub dev: Vec<String>,
    #[serde(default)]
    pub hints: Vec<String>,
    #[serde(default)]
    pub compact: TrainOptions,
    /// The transformers to fine-tune, in place of the compact network.
    #[serde(default)]
    pub encoders: Vec<String>,
    pub mixed: Option<bool>,
    pub lora: Option<LoraOptions>,
    pub merge: Option<Merge>,
    pub loss: Option<Loss>,
    #[serde(default)]
    pub training: TrainOptions,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TrainEncoder {
    pub model: String,
    pub from: Option<String>,
    pub sizes: Option<EncoderSizes>,
    pub train: Vec<String>,
    #[serde(default)]
    pub dev: Vec<String>,
    #[serde(default)]
    pub training: TrainOptions,
}

/// Makes a restorer that is `first`, but asks `second` about the words that `first` misses most.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Consult {
    pub model: String,
    pub first: String,
    pub second: String,
    /// The text on which the misses are counted.
    pub dev: Vec<String>,
    pub words: usize,
}

/// Marks the text of some sets with a model, which makes a new set.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Restore {
    pub model: String,
    pub text: Vec<String>,
    pub set: String,
}

/// Brings the text of some sets to one convention, where it stands.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Respell {
    pub text: Vec<String>,
    /// Each pattern and what replaces it, in turn.
    pub rules: Vec<(Pattern, String)>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Score {
    pub model: String,
    pub test: Vec<String>,
    pub conditions: Option<Vec<Condition>>,
    /// As in [`Data`].
    #[serde(default)]
    pub sample: usize,
    /// The sets whose lines a language model is shown as examples.
    #[serde(default)]
    pub examples: Vec<String>,
    pub prompt: Option<String>,
}

impl Data {
    pub fn paths(&self) -> Vec<String> {
        if self.each.is_empty() {
            return vec![self.path.clone()];
        }
        self.each.iter().map(|part| self.path.replace("{}", part)).collect()
    }
}
