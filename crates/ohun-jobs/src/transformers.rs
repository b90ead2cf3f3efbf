//! Loads transformers: encoders that tag, and language models that restore.

use std::num::NonZeroUsize;
use std::sync::Arc;

use ohun::ModelRef;
use ohun_transformer::{Generation, LanguageModel, Precision, Source, Transformer};

use crate::error::Error;
use crate::loaded::{Kind, LoadedModel};
use crate::loader::{Loader, Purpose};
use crate::options::{Bits, GenerationOptions, TransformerOptions};

impl Loader {
    pub(crate) fn transformer(
        &self,
        model: &ModelRef,
        purpose: Purpose,
    ) -> Result<LoadedModel, Error> {
        let source = source_of(model)?;
        let is_encoder = match purpose {
            Purpose::Tag => true,
            Purpose::Restore => false,
            Purpose::Any => Transformer::is_encoder(&source)?,
        };
        let kind = if is_encoder { self.encoder(&source)? } else { self.language_model(&source)? };
        Ok(LoadedModel { name: model.to_string(), kind })
    }

    fn encoder(&self, source: &Source) -> Result<Kind, Error> {
        let TransformerOptions { device, as_typed, .. } = self.options.transformer;
        let options = ohun_transformer::Options {
            int8: self.precision() == Some(Precision::Int8),
            device: device.into(),
            as_typed,
            language: self.language.clone(),
        };
        Ok(Kind::Encoder(Transformer::open(source, options)?))
    }

    fn language_model(&self, source: &Source) -> Result<Kind, Error> {
        let guard = self.guard()?;
        let GenerationOptions { prompt, max_tokens, batch_size, .. } = &self.options.generation;
        let generation = Generation {
            precision: self.precision(),
            device: self.options.transformer.device.into(),
            batch_size: batch_size.unwrap_or(Generation::default().batch_size),
            max_tokens: max_tokens.map(NonZeroUsize::get),
            instruction: prompt.clone(),
            examples: self.all_examples()?,
        };
        let model = LanguageModel::open(source, guard.orthography(), generation)?;
        Ok(Kind::Language(Arc::new(model), guard))
    }

    fn precision(&self) -> Option<Precision> {
        if self.options.transformer.int8 {
            return Some(Precision::Int8);
        }
        self.options.generation.precision.map(Precision::from)
    }
}

pub(crate) fn source_of(model: &ModelRef) -> Result<Source, Error> {
    let cannot = "is not a transformer's folder, or its name on the hub";
    Source::of(model).ok_or_else(|| Error::WrongKind { model: model.clone(), cannot })
}

impl From<Bits> for Precision {
    fn from(Bits(bits): Bits) -> Self {
        match bits {
            8 => Self::Int8,
            16 => Self::Bf16,
            _ => Self::F32,
        }
    }
}
