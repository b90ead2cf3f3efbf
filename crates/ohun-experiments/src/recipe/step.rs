//! What a step of any kind needs and makes.

use ohun::train::TaggerSettings;

use super::format::{
    Consult, LearningCurve, Respell, Restore, Score, Step, TrainEncoder, TrainRestorer, TrainTagger,
};
use super::training::Training;

impl Step {
    /// The model or the set that it makes or scores.
    pub fn name(&self) -> &str {
        match self {
            Self::TrainRestorer(TrainRestorer { model: name, .. })
            | Self::TrainTagger(TrainTagger { model: name, .. })
            | Self::TrainEncoder(TrainEncoder { model: name, .. })
            | Self::Consult(Consult { model: name, .. })
            | Self::Restore(Restore { set: name, .. })
            | Self::Score(Score { model: name, .. })
            | Self::LearningCurve(LearningCurve { name, .. }) => name,
            Self::Respell(step) => step.text.first().map_or("", String::as_str),
        }
    }

    /// The sets that it reads.
    pub fn sets(&self) -> impl Iterator<Item = &String> {
        let lists = match self {
            Self::TrainRestorer(step) => {
                vec![&step.train, &step.dev, &step.foreign, &step.model_marked]
            }
            Self::TrainTagger(step) => vec![&step.train, &step.dev, &step.hints],
            Self::TrainEncoder(step) => vec![&step.train, &step.dev],
            Self::Consult(step) => vec![&step.dev],
            Self::Restore(Restore { text, .. }) | Self::Respell(Respell { text, .. }) => vec![text],
            Self::Score(step) => vec![&step.test, &step.examples],
            Self::LearningCurve(step) => vec![&step.train, &step.dev, &step.test],
        };
        lists.into_iter().flatten()
    }

    /// The model files of earlier steps that it needs.
    pub fn model_files(&self) -> Vec<&String> {
        match self {
            Self::TrainRestorer(TrainRestorer { from, .. })
            | Self::TrainTagger(TrainTagger { from, .. }) => Vec::from_iter(from),
            Self::Consult(step) => vec![&step.first, &step.second],
            _ => Vec::new(),
        }
    }

    /// The other models that it needs, which are of earlier steps or from outside the recipe.
    pub fn systems(&self) -> impl Iterator<Item = &String> {
        let names = match self {
            Self::TrainRestorer(TrainRestorer { decoder: name, .. })
            | Self::TrainEncoder(TrainEncoder { from: name, .. }) => name.as_slice(),
            Self::TrainTagger(step) => &step.encoders,
            Self::Restore(Restore { model, .. }) | Self::Score(Score { model, .. }) => {
                std::slice::from_ref(model)
            }
            _ => &[],
        };
        names.iter()
    }

    pub fn trains(&self) -> bool {
        matches!(self, Self::TrainRestorer(_) | Self::TrainTagger(_) | Self::TrainEncoder(_))
    }

    pub fn makes_a_file(&self) -> bool {
        matches!(self, Self::TrainRestorer(_) | Self::TrainTagger(_))
            && self.systems().next().is_none()
    }

    /// Refuses settings that are out of range, or that do not go together.
    pub(super) fn check(&self) -> Result<(), Box<dyn std::error::Error>> {
        let require = |holds: bool, fault: &'static str| if holds { Ok(()) } else { Err(fault) };
        match self {
            Self::TrainRestorer(step) => {
                let engines =
                    [step.compact.is_some(), step.ngram.is_some(), step.decoder.is_some()];
                require(
                    engines.iter().filter(|&&given| given).count() < 2,
                    "give only one of `compact`, `ngram` and `decoder`",
                )?;
                require(
                    step.from.is_none() || !(engines[1] || engines[2]),
                    "`from` goes only with `compact`",
                )?;
                let tunes = step.prompt.is_some()
                    || step.lora.is_some()
                    || step.training != Training::default();
                require(engines[2] || !tunes, "`prompt`, `lora` and `training` need `decoder`")?;
                let is_plain = step.foreign.is_empty()
                    && step.model_marked.is_empty()
                    && step.unfinished.is_none();
                require(!engines[2] || is_plain, "a decoder learns only from `train`")?;
                step.ngram.unwrap_or_default().check()?;
                step.compact.unwrap_or_default().check()?;
                step.tuning().1.check_with(Some(step.tuning().0))?;
            }
            Self::TrainTagger(step) if step.encoders.is_empty() => {
                let tunes = step.mixed.is_some()
                    || step.lora.is_some()
                    || step.merge.is_some()
                    || step.loss.is_some();
                require(
                    !tunes && step.training == Training::default(),
                    "`training`, `mixed`, `lora`, `merge` and `loss` need `encoders`",
                )?;
                step.compact.check()?;
            }
            Self::TrainTagger(step) => {
                let is_compact = step.from.is_some()
                    || !step.hints.is_empty()
                    || step.compact != TaggerSettings::default();
                require(!is_compact, "`from`, `hints` and `compact` cannot go with `encoders`")?;
                step.tuning().check(step.encoders.len())?;
            }
            Self::TrainEncoder(step) => {
                require(
                    step.from.is_none() || step.sizes.is_none(),
                    "give `from` or `sizes`, not both",
                )?;
                step.settings().0.check()?;
                step.settings().1.check_with(None)?;
            }
            Self::LearningCurve(step) => {
                require((2..=100).contains(&step.stages), "there must be 2 to 100 stages")?;
                require(
                    step.target.is_none_or(|target| target > 1.0 && target <= 100.0),
                    "the target is in per cent, such as 95.9",
                )?;
                step.ngram.check()?;
            }
            Self::Consult(_) | Self::Restore(_) | Self::Respell(_) | Self::Score(_) => {}
        }
        Ok(())
    }
}
