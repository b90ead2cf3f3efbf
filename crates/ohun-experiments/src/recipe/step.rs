//! What a step of any kind needs and makes.

use ohun::ModelRef;
use ohun::train::Role;
use ohun_jobs::train::{Target, TrainOptions, TrainRequest, TransformerRequest};

use super::format::{Consult, Respell, Restore, Score, Step};
use crate::growth::LearningCurve;

impl Step {
    /// The model or the set that it makes or scores.
    pub fn name(&self) -> &str {
        match self {
            Self::TrainRestorer(step) => &step.model,
            Self::TrainPreprocessor(step) => &step.model,
            Self::TrainTagger(step) => &step.model,
            Self::TrainEncoder(step) => &step.model,
            Self::Consult(Consult { model: name, .. })
            | Self::Restore(Restore { set: name, .. })
            | Self::Score(Score { model: name, .. })
            | Self::LearningCurve(LearningCurve { name, .. }) => name,
            Self::Respell(step) => step.text.first().map_or("", String::as_str),
        }
    }

    /// The sets that it reads.
    pub fn sets(&self) -> impl Iterator<Item = &String> {
        let lists = match self {
            Self::Consult(step) => vec![&step.dev],
            Self::Restore(Restore { text, .. }) | Self::Respell(Respell { text, .. }) => vec![text],
            Self::Score(step) => vec![&step.test, &step.examples],
            Self::LearningCurve(step) => vec![&step.train, &step.dev, &step.test],
            _ => self.training_sets().into_iter().map(|(_, sets)| sets).collect(),
        };
        lists.into_iter().flatten()
    }

    /// The sets that it trains on, by their roles.
    pub fn training_sets(&self) -> Vec<(Role, &Vec<String>)> {
        match self {
            Self::TrainRestorer(step) => vec![
                (Role::Train, &step.train),
                (Role::Dev, &step.dev),
                (Role::Foreign, &step.foreign),
                (Role::ModelMarked, &step.model_marked),
            ],
            Self::TrainPreprocessor(step) => vec![
                (Role::Train, &step.train),
                (Role::ModelMarked, &step.model_marked),
                (Role::Foreign, &step.foreign),
                (Role::Names, &step.names),
            ],
            Self::TrainTagger(step) => {
                vec![(Role::Train, &step.train), (Role::Dev, &step.dev), (Role::Hints, &step.hints)]
            }
            Self::TrainEncoder(step) => vec![(Role::Train, &step.train), (Role::Dev, &step.dev)],
            _ => Vec::new(),
        }
    }

    /// The models that it needs, which are of earlier steps or from outside the recipe.
    pub fn models(&self) -> Vec<&String> {
        match self {
            Self::TrainRestorer(step) => step.from.iter().chain(&step.decoder).collect(),
            Self::TrainTagger(step) => step.from.iter().chain(&step.encoders).collect(),
            Self::TrainPreprocessor(step) => step.from.iter().collect(),
            Self::TrainEncoder(step) => step.from.iter().collect(),
            Self::Consult(step) => vec![&step.first, &step.second],
            Self::Restore(Restore { model, .. }) | Self::Score(Score { model, .. }) => vec![model],
            Self::Respell(_) | Self::LearningCurve(_) => Vec::new(),
        }
    }

    /// Those of them that must be model files.
    pub fn model_files(&self) -> Vec<&String> {
        let needs_files = self.makes_a_file() || matches!(self, Self::Consult(_));
        if needs_files { self.models() } else { Vec::new() }
    }

    pub fn trains(&self) -> bool {
        self.request(|_| ModelRef::default()).is_some()
    }

    pub fn makes_a_file(&self) -> bool {
        self.request(|_| ModelRef::default())
            .is_some_and(|request| !request.kind().is_transformer())
    }

    /// What it asks to be trained, if it trains. `find` gives the model of a name.
    pub fn request(&self, find: impl Fn(&str) -> ModelRef) -> Option<TrainRequest> {
        let find = |name: &String| find(name);
        let (target, from, options, transformer) = match self {
            Self::TrainRestorer(step) => {
                let target = if step.ngram.is_some() { Target::Ngram } else { Target::Restorer };
                let transformer = TransformerRequest {
                    decoder: step.decoder.as_ref().map(find),
                    prompt: step.prompt.clone(),
                    lora: step.lora,
                    ..TransformerRequest::default()
                };
                let options = step.compact.or(step.ngram).unwrap_or(step.training);
                (target, &step.from, options, transformer)
            }
            Self::TrainTagger(step) => {
                let transformer = TransformerRequest {
                    encoders: step.encoders.iter().map(find).collect(),
                    lora: step.lora,
                    merge: step.merge,
                    loss: step.loss,
                    ..TransformerRequest::default()
                };
                let mut options =
                    if step.encoders.is_empty() { step.compact } else { step.training };
                options.mixed = step.mixed.or(options.mixed);
                (Target::Tagger, &step.from, options, transformer)
            }
            Self::TrainPreprocessor(step) => (
                Target::Preprocessor,
                &step.from,
                TrainOptions::default(),
                TransformerRequest::default(),
            ),
            Self::TrainEncoder(step) => {
                let transformer =
                    TransformerRequest { encoder_sizes: step.sizes, ..Default::default() };
                (Target::Encoder, &step.from, step.training, transformer)
            }
            _ => return None,
        };
        let from = from.as_ref().map(|name| find(name).into());
        Some(TrainRequest { target, from, options, transformer, ..TrainRequest::default() })
    }

    /// Refuses settings that are out of range, or that do not go together.
    pub(super) fn check(&self) -> Result<(), Box<dyn std::error::Error>> {
        let require = |holds: bool, fault: &'static str| if holds { Ok(()) } else { Err(fault) };
        let is_empty = |options: TrainOptions| options == TrainOptions::default();
        match self {
            Self::TrainRestorer(step) => {
                let is_tuned = step.decoder.is_some();
                let engines = [step.compact.is_some(), step.ngram.is_some(), is_tuned];
                require(
                    engines.into_iter().filter(|&is_given| is_given).count() < 2,
                    "give only one of `compact`, `ngram` and `decoder`",
                )?;
                require(is_tuned || is_empty(step.training), "`training` needs `decoder`")?;
                let is_plain = step.foreign.is_empty()
                    && step.model_marked.is_empty()
                    && step.unfinished.is_none();
                require(!is_tuned || is_plain, "a decoder learns only from `train`")?;
            }
            Self::TrainTagger(step) if step.encoders.is_empty() => {
                require(is_empty(step.training), "`training` needs `encoders`")?;
            }
            Self::TrainTagger(step) => {
                let is_plain = step.hints.is_empty() && is_empty(step.compact);
                require(is_plain, "`hints` and `compact` cannot go with `encoders`")?;
            }
            Self::LearningCurve(step) => {
                require((2..=100).contains(&step.stages), "there must be 2 to 100 stages")?;
                require(
                    step.target.is_none_or(|target| target > 1.0 && target <= 100.0),
                    "the target is in per cent, such as 95.9",
                )?;
                step.ngram.check()?;
            }
            _ => {}
        }
        if let Some(request) = self.request(|_| ModelRef::default()) {
            request.resolve()?;
        }
        Ok(())
    }
}
