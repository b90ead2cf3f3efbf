//! The training of transformers.

use std::str::FromStr;

use ohun::ModelRef;
use ohun::train::{Device, Event, Role};
use ohun_transformer::{
    EncoderSizes, FineTuneSettings, FineTuningData, Lora, Merge, OutputDir, Precision,
    PretrainingData, PretrainingStart, TrainerSettings, Weighting, fine_tune, pretrain,
    tune_restorer,
};
use serde::Deserialize;

use super::data::TrainingData;
use super::kind::{Applicability, JobKind};
use super::options::TrainOptions;
use super::request::{Base, TrainRequest};
use super::run::Destination;
use crate::error::Error;
use crate::options::Bits;
use crate::transformers::source_of;

/// The part of a request that only a transformer has.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct TransformerRequest {
    /// The one or two encoders that a tagger is fine-tuned from.
    pub encoders: Vec<ModelRef>,
    /// The decoder for which a restorer's adapter is trained.
    pub decoder: Option<ModelRef>,
    /// The adapter. A decoder always has one, and an encoder only if this is given.
    pub lora: Option<LoraOptions>,
    /// How the vectors that two encoders give a word become one.
    pub merge: Option<Merge>,
    /// How the losses of two tasks add up.
    pub loss: Option<Loss>,
    /// Whether words go to an encoder's tokenizer as they were typed.
    pub as_typed: bool,
    /// What a decoder is asked.
    pub prompt: Option<String>,
    /// The precision of a decoder's own weights.
    pub precision: Option<Bits>,
    /// The sizes of a new encoder.
    pub encoder_sizes: Option<EncoderSizes>,
}

/// The shape of a LoRA adapter, as far as it is not the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
pub struct LoraOptions {
    /// The adapter's rank. By default, 8 for an encoder and 16 for a decoder.
    #[cfg_attr(feature = "clap", arg(long = "lora-rank", value_name = "N"))]
    pub rank: Option<usize>,
    /// The adapter is scaled by this over its rank. By default, 16 for an encoder and 32 for a
    /// decoder.
    #[cfg_attr(feature = "clap", arg(long = "lora-alpha", value_name = "ALPHA"))]
    pub alpha: Option<f32>,
    /// The dropout rate on the adapter's inputs. By default, 0.1 for an encoder and 0.05 for a
    /// decoder.
    #[cfg_attr(feature = "clap", arg(long = "lora-dropout", value_name = "RATE"))]
    pub dropout: Option<f32>,
}

/// A weighting of losses, as people write it: `sum`, `dynamic` or `0.5,0.5`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Loss(Weighting);

/// The training of a transformer, whose settings are complete and valid.
#[derive(Clone, Debug)]
pub enum TransformerJob {
    /// A tagger, from these encoders.
    FineTune(Vec<ModelRef>, FineTuneSettings),
    /// An encoder, from a checkpoint or else from scratch at these sizes.
    Pretrain(Option<ModelRef>, EncoderSizes, TrainerSettings),
    /// The adapter of a decoder.
    Decoder {
        /// The decoder.
        model: ModelRef,
        /// What it is asked, if not the default.
        prompt: Option<String>,
        /// The adapter.
        lora: Lora,
        /// That of the decoder's own weights, if not the lowest that is lossless.
        precision: Option<Precision>,
        /// The optimiser and its schedule.
        settings: TrainerSettings,
    },
}

impl TransformerRequest {
    pub(super) fn applicability(&self) -> [Applicability; 9] {
        use JobKind::{Decoder, FineTune, Pretrain};
        [
            ("encoders", !self.encoders.is_empty(), &[FineTune]),
            ("decoder", self.decoder.is_some(), &[Decoder]),
            ("lora", self.lora.is_some(), &[FineTune, Decoder]),
            ("merge", self.merge.is_some(), &[FineTune]),
            ("loss", self.loss.is_some(), &[FineTune]),
            ("as-typed", self.as_typed, &[FineTune]),
            ("prompt", self.prompt.is_some(), &[Decoder]),
            ("precision", self.precision.is_some(), &[Decoder]),
            ("encoder-sizes", self.encoder_sizes.is_some(), &[Pretrain]),
        ]
    }
}

impl TrainRequest {
    pub(super) fn resolve_transformer(&self, device: Device) -> Result<TransformerJob, Error> {
        let request = &self.transformer;
        if let Some(model) = request.decoder.clone() {
            let lora = request.lora.unwrap_or_default().over(Lora::for_language_model());
            let settings = self.options.over(TrainerSettings::for_language_model(), device);
            settings.check_with(Some(lora))?;
            let prompt = request.prompt.clone();
            let precision = request.precision.map(Precision::from);
            return Ok(TransformerJob::Decoder { model, prompt, lora, precision, settings });
        }
        if !request.encoders.is_empty() {
            let defaults =
                FineTuneSettings::new(request.lora.map(|lora| lora.over(Lora::default())));
            let settings = FineTuneSettings {
                settings: self.options.over(defaults.settings, device),
                mixed: self.options.mixed.unwrap_or(defaults.mixed),
                as_typed: request.as_typed,
                merge: request.merge.unwrap_or(defaults.merge),
                weighting: request.loss.map_or(defaults.weighting, |loss| loss.0),
                lora: defaults.lora,
            };
            settings.check(request.encoders.len())?;
            return Ok(TransformerJob::FineTune(request.encoders.clone(), settings));
        }
        let from = match (&self.from, request.encoder_sizes) {
            (None, _) => None,
            (Some(Base::Named(model)), None) => Some(model.clone()),
            _ => {
                let fault = "pre-training starts from a transformer or from sizes, and not both";
                return Err(ohun::Error::Setting(fault.to_owned()).into());
            }
        };
        let sizes = request.encoder_sizes.unwrap_or_default();
        let settings = self.options.over(TrainerSettings::for_pretraining(), device);
        sizes.check()?;
        settings.check_with(None)?;
        Ok(TransformerJob::Pretrain(from, sizes, settings))
    }
}

impl TrainOptions {
    fn over(&self, defaults: TrainerSettings, device: Device) -> TrainerSettings {
        TrainerSettings {
            epochs: self.epochs.unwrap_or(defaults.epochs),
            patience: self.patience.unwrap_or(defaults.patience),
            batch_size: self.batch_size.unwrap_or(defaults.batch_size),
            accumulate: self.accumulate.unwrap_or(defaults.accumulate),
            learning_rate: self.learning_rate.unwrap_or(defaults.learning_rate),
            warm_up: self.warm_up.unwrap_or(defaults.warm_up),
            weight_decay: self.weight_decay.unwrap_or(defaults.weight_decay),
            max_grad_norm: self.max_grad_norm.unwrap_or(defaults.max_grad_norm),
            seed: self.seed.unwrap_or(defaults.seed),
            device,
        }
    }
}

impl LoraOptions {
    fn over(self, defaults: Lora) -> Lora {
        Lora {
            rank: self.rank.unwrap_or(defaults.rank),
            alpha: self.alpha.unwrap_or(defaults.alpha),
            dropout: self.dropout.unwrap_or(defaults.dropout),
        }
    }
}

impl TransformerJob {
    /// The optimiser and its schedule.
    pub fn settings(&self) -> TrainerSettings {
        match *self {
            Self::FineTune(_, FineTuneSettings { settings, .. })
            | Self::Pretrain(.., settings)
            | Self::Decoder { settings, .. } => settings,
        }
    }

    pub(super) fn kind(&self) -> JobKind {
        match self {
            Self::FineTune(..) => JobKind::FineTune,
            Self::Pretrain(..) => JobKind::Pretrain,
            Self::Decoder { .. } => JobKind::Decoder,
        }
    }

    pub(super) fn run(
        &self,
        data: &TrainingData,
        out: &Destination,
        on_progress: &mut dyn FnMut(Event),
    ) -> Result<(), Error> {
        let mut output = OutputDir::new(&out.path);
        output.overwrite = out.rule.may_overwrite();
        output.checkpoint_every = out.checkpoint_every.unwrap_or(output.checkpoint_every);
        let orthography = data.orthography.clone();
        match self {
            Self::FineTune(encoders, settings) => {
                let encoders: Vec<_> = encoders.iter().map(source_of).collect::<Result<_, _>>()?;
                fine_tune(&data.tagged_corpus()?, &encoders, *settings, &output, on_progress)?;
            }
            Self::Pretrain(from, sizes, settings) => {
                let start = match from {
                    Some(model) => PretrainingStart::From(source_of(model)?),
                    None => PretrainingStart::Scratch(*sizes),
                };
                let training = data.lines(Role::Train)?;
                let text = PretrainingData { training, dev: data.lines(Role::Dev)?, orthography };
                pretrain(text, &start, *settings, &output, on_progress)?;
            }
            Self::Decoder { model, prompt, lora, precision, settings } => {
                let text = FineTuningData {
                    training: data.lines(Role::Train)?,
                    dev: data.lines(Role::Dev)?,
                    orthography,
                    instruction: prompt.clone(),
                };
                let adapter = (*lora, *precision);
                tune_restorer(text, &source_of(model)?, adapter, *settings, &output, on_progress)?;
            }
        }
        Ok(())
    }
}

impl FromStr for Loss {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

impl TryFrom<String> for Loss {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}
