//! The recipe format.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::Path;

use ohun::text::{Orthography, TextReader, parse_toml};
use ohun::train::{CompactSettings, NgramSettings, TaggerSettings};
use serde::Deserialize;

use crate::conditions::Condition;
use crate::error::Error;
use crate::pattern::Pattern;

/// A recipe whose names have been checked.
#[derive(Debug)]
pub struct Recipe {
    pub(crate) source: String,
    pub(crate) orthography: Orthography,
    pub(crate) data: Vec<Data>,
    pub(crate) steps: Vec<Step>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    lang: String,
    data: Vec<Data>,
    step: Vec<Step>,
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
    TrainRestorer(Train),
    TrainTagger(TrainTagger),
    Restore(Restore),
    Respell(Respell),
    Score(Score),
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Train {
    pub model: String,
    /// An earlier model to adapt.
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
    pub compact: Option<CompactSettings>,
    pub ngram: Option<NgramSettings>,
    /// What the model's card tells its users.
    #[serde(default)]
    pub notes: Vec<String>,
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
    pub compact: TaggerSettings,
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

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Score {
    pub model: String,
    pub test: Vec<String>,
    pub conditions: Option<Vec<Condition>>,
}

impl Data {
    pub fn paths(&self) -> Vec<String> {
        if self.each.is_empty() {
            return vec![self.path.clone()];
        }
        self.each.iter().map(|part| self.path.replace("{}", part)).collect()
    }
}

impl Train {
    fn check(&self) -> Result<(), String> {
        let checked = match (self.compact, self.ngram) {
            (Some(_), Some(_)) => return Err("give `compact` or `ngram`, not both".to_owned()),
            (_, Some(_)) if self.from.is_some() => {
                return Err("`from` cannot go with `ngram`".to_owned());
            }
            (_, Some(ngram)) => ngram.check(),
            (compact, None) => compact.unwrap_or_default().check(),
        };
        checked.map_err(|error| error.to_string())
    }
}

impl Recipe {
    /// Reads a recipe. An orthography file that it names is looked for beside it.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let invalid = |fault| Error::Recipe { path: path.to_owned(), fault };
        let source = TextReader::open(path)?.into_string()?;
        let File { lang, data, step: steps } = parse_toml(&source).map_err(invalid)?;
        let beside = path.with_file_name(&lang);
        let lang = beside.to_str().filter(|_| beside.is_file()).unwrap_or(&lang);
        // Only a tagger can do without an orthography.
        let orthography = if steps.iter().any(|step| matches!(step, Step::TrainRestorer(_))) {
            Orthography::find(lang)?
        } else {
            Orthography::find_or_generic(lang)?
        };
        let recipe = Self { source, orthography, data, steps };
        recipe.check().map_err(invalid)?;
        Ok(recipe)
    }

    /// Finds, before any time is spent, a bad setting, or a set or model that is used too early.
    fn check(&self) -> Result<(), String> {
        let mut sets: BTreeSet<&str> = self.data.iter().map(|data| data.set.as_str()).collect();
        let mut models = BTreeSet::new();
        known("set", self.data.iter().flat_map(|data| &data.without), &sets)?;
        for step in &self.steps {
            match step {
                Step::TrainRestorer(step) => {
                    let used = [&step.train, &step.dev, &step.foreign, &step.model_marked];
                    known("set", used.into_iter().flatten(), &sets)?;
                    known("model", &step.from, &models)?;
                    step.check().map_err(|fault| format!("{}: {fault}", step.model))?;
                    define("model", &step.model, &mut models)?;
                }
                Step::TrainTagger(step) => {
                    known(
                        "set",
                        [&step.train, &step.dev, &step.hints].into_iter().flatten(),
                        &sets,
                    )?;
                    known("model", &step.from, &models)?;
                    step.compact.check().map_err(|fault| format!("{}: {fault}", step.model))?;
                    define("model", &step.model, &mut models)?;
                }
                Step::Restore(step) => {
                    known("model", [&step.model], &models)?;
                    known("set", &step.text, &sets)?;
                    define("set", &step.set, &mut sets)?;
                }
                Step::Respell(step) => known("set", &step.text, &sets)?,
                Step::Score(step) => {
                    known("model", [&step.model], &models)?;
                    known("set", &step.test, &sets)?;
                }
            }
        }
        Ok(())
    }
}

fn known<'a>(
    kind: &str,
    names: impl IntoIterator<Item = &'a String>,
    defined: &BTreeSet<&str>,
) -> Result<(), String> {
    match names.into_iter().find(|name| !defined.contains(name.as_str())) {
        Some(name) => Err(format!("there is no {kind} {name:?}; so far there are {defined:?}")),
        None => Ok(()),
    }
}

/// A name becomes a file's name, so it cannot be a path.
fn define<'a>(kind: &str, name: &'a str, defined: &mut BTreeSet<&'a str>) -> Result<(), String> {
    if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_') {
        Err(format!("the {kind} {name:?} must be named with letters, digits, `-` and `_`"))
    } else if !defined.insert(name) {
        Err(format!("the {kind} {name:?} is defined twice"))
    } else {
        Ok(())
    }
}
