//! The options that run a transformer, and the choice between one and a model file.

use std::path::Path;

use anyhow::{Result, ensure};
use ohun::Model;
use ohun::train::Device;
use ohun_transformer::{Options, Source, Transformer};

use crate::language::Language;
use crate::options::DeviceOption;

#[derive(clap::Args)]
#[command(next_help_heading = "Options of a transformer")]
pub struct Transformers {
    /// Compute in 8 bits, which is faster
    #[arg(long)]
    int8: bool,
    #[command(flatten)]
    device: DeviceOption,
    /// Give words to the tokenizer as they were typed, for a model that learnt from text whose
    /// marks were not normalised
    #[arg(long)]
    as_typed: bool,
}

/// What `--model` names.
pub enum Loaded {
    File(Box<Model>),
    Transformer(Transformer),
}

impl Transformers {
    /// Loads the model called `name`, or else the language's built-in one.
    pub fn open(&self, language: &Language, name: Option<&Path>) -> Result<Loaded> {
        let (&Self { int8, as_typed, .. }, device) = (self, self.device.get());
        let Some(source) = name.and_then(Source::find) else {
            let model = language.model(name)?;
            ensure!(device == Device::Cpu, "only a transformer runs on a GPU; leave out --device");
            return Ok(Loaded::File(Box::new(model)));
        };
        let options = Options { int8, device, as_typed, language: language.lang.clone() };
        Ok(Loaded::Transformer(Transformer::open(&source, options)?))
    }
}
