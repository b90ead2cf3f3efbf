//! The options that ask a language model for marks.

use std::num::{NonZeroU16, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use ohun::text::read_lines;
use ohun_experiments::Opening;
use ohun_transformer::Generation;
use serde_json::{Map, Value};

use crate::language::Language;
use crate::options::{DeviceOption, PrecisionOption};

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Options of a language model or a transformer")]
pub struct LanguageModels {
    /// What to ask. {text} in it stands for the text, which otherwise goes on the next line
    /// [default: what the model was tuned with, or else the usual request for diacritics]
    #[arg(long, value_name = "TEXT")]
    prompt: Option<String>,
    /// Marked lines, which the model is shown as examples
    #[arg(long, value_name = "FILE")]
    examples: Option<PathBuf>,
    /// The model file that marks the words which it changes or drops [default: the built-in model]
    #[arg(long, value_name = "FILE")]
    fallback: Option<PathBuf>,
    /// The most tokens of a reply that is not steered [default: the endpoint's own limit, or enough
    /// for any marked form of the text]
    #[arg(long, value_name = "N")]
    max_tokens: Option<NonZeroUsize>,
    /// The answers that a local model writes at once [default: 24]
    #[arg(long, value_name = "N")]
    batch_size: Option<NonZeroU16>,
    #[command(flatten)]
    precision: PrecisionOption,
    /// The same as --precision 8
    #[arg(long, conflicts_with = "precision")]
    int8: bool,
    #[command(flatten)]
    device: DeviceOption,
    #[command(flatten)]
    endpoint: Endpoint,
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Options of an endpoint, whose key is read from OHUN_API_KEY")]
struct Endpoint {
    /// The requests that are open at once [default: 4]
    #[arg(long, value_name = "N")]
    concurrency: Option<NonZeroU16>,
    /// How long one attempt may take [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
    /// How often a request is tried again after a fault that may pass [default: 3]
    #[arg(long, value_name = "N")]
    retries: Option<u32>,
    /// A longer line is split at its sentences [default: 1000]
    #[arg(long, value_name = "N")]
    max_chars: Option<NonZeroUsize>,
    /// A JSON object of further fields for each request. One that is null is left out
    #[arg(long, value_name = "JSON", value_parser = parse_fields)]
    request: Option<Map<String, Value>>,
    /// Where replies are kept [default: ohun/replies in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Neither keep replies nor use those that were kept
    #[arg(long, conflicts_with = "cache")]
    no_cache: bool,
}

impl LanguageModels {
    /// The files that these options name.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.examples.as_deref().into_iter().chain(self.fallback.as_deref())
    }

    pub fn opening(&self, language: &Language) -> Result<Opening> {
        let generation = Generation {
            precision: self
                .int8
                .then_some(ohun_transformer::Precision::Int8)
                .or(self.precision.get()),
            device: self.device.get(),
            batch_size: self.batch_size.unwrap_or(Generation::default().batch_size),
            max_tokens: self.max_tokens.map(NonZeroUsize::get),
            instruction: self.prompt.clone(),
            examples: self.examples.as_deref().map(read_lines).transpose()?.unwrap_or_default(),
        };
        Ok(Opening {
            language: language.lang.clone(),
            fallback: self
                .fallback
                .as_deref()
                .map(|path| language.model(Some(path)))
                .transpose()?,
            endpoint: self.endpoint.options(),
            as_typed: false,
            generation,
        })
    }
}

impl Endpoint {
    fn options(&self) -> ohun_chat::Options {
        let usual = ohun_chat::Options::default();
        ohun_chat::Options {
            concurrency: self.concurrency.unwrap_or(usual.concurrency),
            timeout: self.timeout.unwrap_or(usual.timeout),
            retries: self.retries.unwrap_or(usual.retries),
            max_chars: self.max_chars.map_or(usual.max_chars, NonZeroUsize::get),
            fields: self.request.clone().unwrap_or_default(),
            cache: self.cache.clone().or(usual.cache).filter(|_| !self.no_cache),
            max_tokens: None,
        }
    }
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected seconds, above 0 and at most a day")
}

fn parse_fields(text: &str) -> Result<Map<String, Value>, &'static str> {
    serde_json::from_str(text)
        .map_err(|_| r#"expected a JSON object, such as {"temperature": null}"#)
}
