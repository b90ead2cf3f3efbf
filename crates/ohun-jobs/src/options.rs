//! How models are loaded and run. Each option is plain data, so every build has all of them.

use std::num::{NonZeroU16, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use ohun::ModelRef;
use ohun_calls::named_fields;
use serde::Deserialize;
use serde_json::{Map, Value};

/// The options of every kind of model.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
pub struct LoadOptions {
    /// Those of any transformer.
    #[serde(flatten, deserialize_with = "named_fields")]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub transformer: TransformerOptions,
    /// Those of any language model.
    #[serde(flatten, deserialize_with = "named_fields")]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub generation: GenerationOptions,
    /// Those of a chat endpoint.
    #[serde(flatten, deserialize_with = "named_fields")]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub endpoint: EndpointOptions,
}

/// How a transformer is run.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
#[cfg_attr(feature = "clap", command(next_help_heading = "Options of a transformer"))]
pub struct TransformerOptions {
    /// Compute in 8 bits, which is faster.
    #[cfg_attr(feature = "clap", arg(long))]
    pub int8: bool,
    /// Where to compute.
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub device: DeviceKind,
    /// Give words to a tagger's tokenizer as they were typed, if it learnt from text whose marks
    /// were not normalised.
    #[cfg_attr(feature = "clap", arg(long))]
    pub as_typed: bool,
}

/// How a language model is asked for marks.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
#[cfg_attr(feature = "clap", command(next_help_heading = "Options of a language model"))]
pub struct GenerationOptions {
    /// What to ask, with {text} for the text, which otherwise goes on the next line. By default,
    /// what the model was tuned with, or else a plain request for diacritics.
    #[cfg_attr(feature = "clap", arg(long, value_name = "TEXT"))]
    pub prompt: Option<String>,
    /// Marked lines, which the model is shown as few-shot examples.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub examples: Option<PathBuf>,
    /// The model that marks the words which it changes or drops. By default, the built-in one.
    #[cfg_attr(feature = "clap", arg(long, value_name = "MODEL"))]
    pub fallback: Option<ModelRef>,
    /// The most tokens of an unconstrained reply. By default, the endpoint's own limit, or enough
    /// for any marked form of the text.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub max_tokens: Option<NonZeroUsize>,
    /// The sequences that a local model decodes at once. By default, 24.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub batch_size: Option<NonZeroU16>,
    /// The bits that a local model's weights are held in. By default, 16 if that loses nothing, or
    /// else 32.
    #[cfg_attr(feature = "clap", arg(long, value_name = "BITS", conflicts_with = "int8"))]
    pub precision: Option<Bits>,
}

/// How a chat endpoint is used.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
#[cfg_attr(
    feature = "clap",
    command(next_help_heading = "Options of an endpoint, whose key is in OHUN_API_KEY")
)]
pub struct EndpointOptions {
    /// The requests that are open at once. By default, 4.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub concurrency: Option<NonZeroU16>,
    /// How often a request is retried after a transient failure. By default, 3.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub retries: Option<u32>,
    /// How long one attempt may take. By default, 60.
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS"))]
    pub timeout: Option<Seconds>,
    /// A longer line is split at its sentences. By default, 1000.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub max_chars: Option<NonZeroUsize>,
    /// A JSON object of further fields for each request. One that is null is left out.
    #[cfg_attr(feature = "clap", arg(long, value_name = "JSON", value_parser = Map::<String, Value>::from_str))]
    pub request: Option<Map<String, Value>>,
    /// Where replies are cached. By default, ohun/replies in the user's cache folder.
    #[cfg_attr(feature = "clap", arg(long, value_name = "DIR"))]
    pub cache: Option<PathBuf>,
    /// Neither cache replies nor use those that were cached.
    #[cfg_attr(feature = "clap", arg(long, conflicts_with = "cache"))]
    pub no_cache: bool,
}

/// Where a network computes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum DeviceKind {
    /// The processor.
    #[default]
    Cpu,
    /// The first GPU, in a build with the cuda feature.
    Cuda,
}

/// The precision of a language model's weights: 32, 16 or 8 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "u8")]
pub struct Bits(pub(crate) u8);

/// A time above 0 and of at most a day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "f64")]
pub struct Seconds(pub Duration);

impl LoadOptions {
    /// The files that these options name.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let GenerationOptions { examples, fallback, .. } = &self.generation;
        examples.as_deref().into_iter().chain(fallback.as_ref().and_then(ModelRef::path))
    }
}

#[cfg(feature = "train")]
impl From<DeviceKind> for ohun::train::Device {
    fn from(kind: DeviceKind) -> Self {
        match kind {
            DeviceKind::Cpu => Self::Cpu,
            DeviceKind::Cuda => Self::Cuda,
        }
    }
}

impl TryFrom<u8> for Bits {
    type Error = &'static str;

    fn try_from(bits: u8) -> Result<Self, Self::Error> {
        if [32, 16, 8].contains(&bits) { Ok(Self(bits)) } else { Err("expected 32, 16 or 8") }
    }
}

impl FromStr for Bits {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::try_from(text.parse::<u8>().unwrap_or(0))
    }
}

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        if !(0.001..=86_400.0).contains(&seconds) {
            return Err("expected seconds, above 0 and at most a day");
        }
        Ok(Self(Duration::from_secs_f64(seconds)))
    }
}

impl FromStr for Seconds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::try_from(text.parse::<f64>().unwrap_or(0.0))
    }
}
