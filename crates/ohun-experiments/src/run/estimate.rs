//! How long a recipe would take on this machine.
//!
//! A step's time is its multiplications over the speed at which this machine multiplies. Those of
//! ohun's own engines are not counted, but stand for the times that they were measured to take.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroUsize;
use std::path::Path;

use ohun::train::Device;
use ohun_transformer::{Source, Work};

use super::plan::plan;
use super::record::Record;
use super::{Places, Progress, seeds};
use crate::data::{self, Text, select};
use crate::error::Error;
use crate::eval::spread;
use crate::recipe::{Recipe, Score, Step, TrainTagger};
use crate::system::Kind;
use crate::table::Table;

/// The share of its speed at large matrices that a machine keeps up over a whole step.
const EFFICIENCY: f64 = 0.7;
/// What a word costs in an epoch of the compact network, in counting n-grams, and in being restored
/// or tagged and then scored.
const COMPACT: f64 = 1.8e6;
const NGRAM: f64 = 5e4;
const SCORING: f64 = 8e5;
/// The share of tokens that masked-LM training guesses.
const GUESSED: f64 = 0.15;
/// The lines that a tokenizer is tried on.
const SAMPLE: NonZeroUsize = NonZeroUsize::new(200).unwrap();

/// The time that each step of a recipe would take. It prints as a table.
#[derive(Clone, Debug)]
pub struct Estimate {
    /// Each step that is left to do, with its seconds or the reason why they cannot be told.
    pub steps: Vec<(String, Result<f64, String>)>,
    /// The steps that are finished.
    pub finished: usize,
}

struct Estimator<'a> {
    recipe: &'a Recipe,
    texts: Vec<Text>,
    /// The work on a word of each transformer that the recipe makes.
    transformers: BTreeMap<&'a str, Result<Work, String>>,
}

/// Checks a recipe and its data, and trains nothing. Of a model on the hub, it fetches only the
/// configuration and the tokenizer. The time is always that of the processor.
pub fn estimate(
    recipe: &Recipe,
    places: Places<'_>,
    tell: &mut dyn FnMut(Progress<'_>),
) -> Result<Estimate, Error> {
    let texts = data::load(recipe, places.data, tell)?;
    let speed = EFFICIENCY * Device::Cpu.speed().map_err(ohun::Error::from)?;
    let mut estimator = Estimator { recipe, texts: texts.clone(), transformers: BTreeMap::new() };
    let works: Vec<_> = recipe.steps.iter().map(|(step, _)| estimator.work(step)).collect();
    let mut estimate = Estimate { steps: Vec::new(), finished: 0 };
    for (seed, out) in seeds(recipe, places.out) {
        for (planned, work) in plan(recipe, &texts, places.data, seed).into_iter().zip(&works) {
            if Record::find(&planned, &out).is_some_and(|record| record.is_finished) {
                estimate.finished += 1;
            } else {
                estimate.steps.push((planned.label, work.clone().map(|work| work / speed)));
            }
        }
    }
    Ok(estimate)
}

impl<'a> Estimator<'a> {
    /// A step's multiplications. A backward pass has twice those of a forward one, or as many if the
    /// weights are frozen.
    fn work(&mut self, step: &'a Step) -> Result<f64, String> {
        Ok(match step {
            Step::TrainRestorer(step) => match (&step.decoder, step.ngram) {
                (Some(decoder), _) => {
                    let work = self.language_model(decoder, &step.train);
                    let Work { layers, head } = self.remember(&step.model, work)?;
                    (layers + head)
                        * step.tuning().1.epochs as f64
                        * (2.0 * self.words(&step.train) + self.words(&step.dev))
                }
                (None, Some(ngram)) => {
                    NGRAM * ngram.order.unwrap_or(3) as f64 / 3.0 * self.words(&step.train)
                }
                (None, None) => {
                    let texts = [&step.train, &step.model_marked]
                        .into_iter()
                        .flat_map(|sets| select(&self.texts, sets));
                    let words: f64 = texts
                        .map(|text| f64::from(text.source.weight) * text.content.words() as f64)
                        .sum();
                    let settings = step.compact_settings();
                    let spelling = if settings.sizes.speller > 0 { 4.0 } else { 1.0 };
                    COMPACT
                        * spelling
                        * words
                        * settings.epochs_for(words as f32, step.from.is_some()) as f64
                }
            },
            Step::TrainTagger(step) if step.encoders.is_empty() => {
                let words = self.words(&step.train);
                COMPACT * words * step.compact.epochs_for(words as usize) as f64
            }
            Step::TrainTagger(step) => self.fine_tuning(step)?,
            Step::TrainEncoder(step) => {
                let (sizes, settings) = step.settings();
                let work = step.from.as_ref().map_or(Ok(Work::of_new_encoder(sizes)), |name| {
                    self.encoder(name, &step.train)
                });
                let Work { layers, head } = self.remember(&step.model, work)?;
                3.0 * (layers + GUESSED * head) * settings.epochs as f64 * self.words(&step.train)
            }
            Step::Consult(step) => SCORING * self.words(&step.dev),
            Step::Restore(step) => {
                let copies = select(&self.texts, &step.text)
                    .map(|text| Text { set: step.set.clone(), ..text.clone() });
                self.texts.extend(Vec::from_iter(copies));
                self.running(&step.model, &step.text)? * self.words(&step.text)
            }
            Step::Respell(step) => NGRAM * self.words(&step.text),
            Step::Score(step) => self.scoring(step)?,
            Step::LearningCurve(step) => {
                let part = |words: usize, sets| {
                    if words > 0 { self.words(sets).min(words as f64) } else { self.words(sets) }
                };
                let tests = 2.0 * step.inside.get() as f64 + part(step.outside, &step.test);
                step.stages as f64 * NGRAM * (part(step.words, &step.train) / 2.0 + 4.0 * tests)
            }
        })
    }

    /// An epoch shows each task as often as the largest.
    fn fine_tuning(&mut self, step: &'a TrainTagger) -> Result<f64, String> {
        let layers = step
            .encoders
            .iter()
            .map(|name| self.encoder(name, &step.train).map(|work| work.layers));
        let work = layers.sum::<Result<f64, _>>().map(|layers| Work { layers, head: 0.0 });
        let (layers, tuning, mut tasks) =
            (self.remember(&step.model, work)?.layers, step.tuning(), BTreeMap::new());
        for text in select(&self.texts, &step.train) {
            for tagged in text.tagged().unwrap_or_default() {
                *tasks.entry(tagged.task).or_insert(0) += text.content.words();
            }
        }
        let words = (tasks.len() * tasks.values().max().unwrap_or(&0)) as f64;
        let passes = if tuning.lora.is_some() { 2.0 } else { 3.0 };
        // Stripped text has fewer tokens.
        let copies = if tuning.mixed { 1.7 } else { 1.0 };
        Ok(layers
            * copies
            * tuning.settings.epochs as f64
            * (passes * words + self.words(&step.dev)))
    }

    fn scoring(&self, step: &Score) -> Result<f64, String> {
        let words = select(&self.texts, &step.test).map(|text| {
            let share = if step.sample > 0 {
                (step.sample as f64 / text.content.len().max(1) as f64).min(1.0)
            } else {
                1.0
            };
            let conditions =
                step.conditions.as_ref().map_or(1 + usize::from(text.tagged().is_ok()), Vec::len);
            share * (conditions * text.content.words()) as f64
        });
        Ok(self.running(&step.model, &step.test)? * words.sum::<f64>())
    }

    /// What a word of `sets` costs a model. A language model answers raw and steered, and slowly.
    fn running(&self, name: &str, sets: &[String]) -> Result<f64, String> {
        match Kind::of(Path::new(name)) {
            Kind::Chat(_) => Err("it is up to the endpoint".to_owned()),
            Kind::File | Kind::Saved(_) if !self.transformers.contains_key(name) => Ok(SCORING),
            _ if select(&self.texts, sets).any(|text| text.tagged().is_ok()) => {
                Ok(self.encoder(name, sets)?.layers)
            }
            _ => self.language_model(name, sets).map(|Work { layers, head }| 2.0 * layers + head),
        }
    }

    fn encoder(&self, name: &str, sets: &[String]) -> Result<Work, String> {
        let measure = || {
            Work::of_encoder(&Source::new(name), &self.sample(sets))
                .map_err(|error| error.to_string())
        };
        self.transformers.get(name).cloned().unwrap_or_else(measure)
    }

    fn language_model(&self, name: &str, sets: &[String]) -> Result<Work, String> {
        let measure = || {
            Work::of_language_model(
                &Source::new(name),
                &self.recipe.orthography,
                &self.sample(sets),
            )
        };
        self.transformers
            .get(name)
            .cloned()
            .unwrap_or_else(|| measure().map_err(|error| error.to_string()))
    }

    fn remember(&mut self, name: &'a str, work: Result<Work, String>) -> Result<Work, String> {
        self.transformers.entry(name).or_insert(work).clone()
    }

    fn words(&self, sets: &[String]) -> f64 {
        select(&self.texts, sets).map(|text| text.content.words() as f64).sum()
    }

    fn sample(&self, sets: &[String]) -> Vec<String> {
        let lines = spread(
            select(&self.texts, sets).flat_map(|text| text.content.sentences()).collect(),
            SAMPLE,
        );
        lines.iter().map(|line| self.recipe.orthography.normalize(line)).collect()
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new("", &["Step", ">Time", "Why it is unknown"]);
        for (label, seconds) in &self.steps {
            let time = seconds.as_ref().map_or("unknown".to_owned(), |&seconds| duration(seconds));
            table.push([label, &time, &seconds.as_ref().err().map_or("", String::as_str)]);
        }
        if !self.steps.is_empty() {
            writeln!(f, "{}\n", table.without_empty_columns())?;
        }
        let total = duration(self.steps.iter().flat_map(|(_, seconds)| seconds).sum());
        let bound = if self.steps.iter().all(|(_, seconds)| seconds.is_ok()) {
            "About"
        } else {
            "At least"
        };
        write!(
            f,
            "{bound} {total} on this processor, with {} of {} steps finished.",
            self.finished,
            self.finished + self.steps.len()
        )
    }
}

fn duration(seconds: f64) -> String {
    match seconds {
        ..100.0 => format!("{:.0} s", seconds.ceil().abs()),
        ..6000.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}
