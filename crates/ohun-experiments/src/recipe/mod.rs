//! Reads a recipe, and finds its faults before any time is spent.

mod format;
mod step;
mod typed;
mod values;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ohun::ModelRef;
use ohun::text::{Orthography, TextReader, parse_toml};
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use format::RecipeFile;
pub(crate) use format::{Consult, Data, Respell, Restore, Score, Step};
use typed::Toml;
pub use values::Overrides;

use crate::error::Error;
use crate::suggest::nearest;

/// A recipe whose values have been filled in, and whose names have been checked.
#[derive(Debug)]
pub struct Recipe {
    pub(crate) path: PathBuf,
    pub(crate) title: String,
    /// The file's text, with a comment for each override.
    pub(crate) source: String,
    /// All that it says, once its values are filled in.
    pub(crate) settings: Table,
    /// The language, as [`Orthography::find`] takes it.
    pub(crate) language: String,
    pub(crate) orthography: Orthography,
    /// If there are none, each step has its own.
    pub(crate) seeds: Vec<u64>,
    pub(crate) data: Vec<Data>,
    /// Each step, with what the recipe says of it.
    pub(crate) steps: Vec<(Step, String)>,
}

impl Recipe {
    /// Reads a recipe. An orthography file that it names is looked for beside it.
    pub fn open(path: &Path, overrides: &Overrides) -> Result<Self, Error> {
        let invalid = |fault| Error::Recipe { path: path.to_owned(), fault };
        let source = TextReader::open(path)?.into_string()?;
        let mut settings =
            parse_toml(&source).and_then(|file| overrides.resolve(file)).map_err(invalid)?;
        let RecipeFile { title, lang, seeds, data, step } =
            read("", Value::Table(settings.clone())).map_err(invalid)?;
        let data =
            data.into_iter().zip(1..).map(|(data, nth)| read(&format!("data {nth}: "), data));
        let steps = step.into_iter().map(|step| {
            let name =
                ["model", "set", "name", "do"].iter().find_map(|key| step.get(key)?.as_str());
            let place = format!("the step {}: ", values::shown(name.unwrap_or("with no `do`")));
            let text = step.to_string();
            Ok((read(&place, step)?, text))
        });
        let steps: Vec<_> = steps.collect::<Result<_, _>>().map_err(invalid)?;

        let beside = path.with_file_name(&lang);
        let language = beside.to_str().filter(|_| beside.is_file()).unwrap_or(&lang).to_owned();
        // Only a tagger can do without an orthography.
        let restores =
            |(step, _): &(Step, _)| matches!(step, Step::TrainRestorer(_) | Step::LearningCurve(_));
        let find = if steps.iter().any(restores) {
            Orthography::find
        } else {
            Orthography::find_or_generic
        };
        settings.iter_mut().for_each(|(_, value)| values::hide_secrets(value));
        let recipe = Self {
            title: title
                .unwrap_or_else(|| path.file_stem().unwrap_or_default().to_string_lossy().into()),
            path: path.to_owned(),
            source: source + &overrides.as_comments(),
            orthography: find(&language)?,
            data: data.collect::<Result<_, _>>().map_err(invalid)?,
            settings,
            language,
            seeds,
            steps,
        };
        recipe.check().map_err(invalid)?;
        let mut models = recipe.steps.iter().flat_map(|(step, _)| step.models());
        let is_endpoint = |name| matches!(ModelRef::new(name), ModelRef::Chat(_));
        if models.any(|name| is_endpoint(name) && !overrides.mention(name)) {
            return Err(Error::OwnEndpoint(path.to_owned()));
        }
        Ok(recipe)
    }

    /// The files that it needs in the data folder.
    pub fn files(&self) -> Vec<String> {
        let models = self.steps.iter().flat_map(|(step, _)| step.models());
        let saved = models.filter_map(|name| match ModelRef::new(name) {
            ModelRef::Saved(path) => Some(path.display().to_string()),
            _ => None,
        });
        self.data.iter().flat_map(Data::paths).chain(saved).collect()
    }

    /// Finds a bad setting, or a set or a model that is used too early.
    fn check(&self) -> Result<(), String> {
        if BTreeSet::from_iter(&self.seeds).len() < self.seeds.len() {
            return Err("a seed is given twice".to_owned());
        }
        let mut sets: BTreeSet<&str> = self.data.iter().map(|data| data.set.as_str()).collect();
        let mut models = BTreeSet::new();
        let mut files = BTreeSet::new();
        known("set", self.data.iter().flat_map(|data| &data.without), &sets)?;
        for (step, _) in &self.steps {
            known("set", step.sets(), &sets)?;
            let is_own = |name: &&String| match ModelRef::new(name) {
                ModelRef::File(path) if !path.exists() => true,
                _ => models.contains(name.as_str()),
            };
            known("model", step.model_files().into_iter().filter(is_own), &files)?;
            known("model", step.models().into_iter().filter(is_own), &models)?;
            step.check().map_err(|fault| format!("{}: {fault}", step.name()))?;
            match step {
                Step::Restore(step) => define("set", &step.set, &mut sets)?,
                Step::Respell(_) | Step::Score(_) => {}
                _ => define("model", step.name(), &mut models)?,
            }
            if step.makes_a_file() {
                files.insert(step.name());
            }
        }
        Ok(())
    }
}

fn read<T: DeserializeOwned>(place: &str, value: Value) -> Result<T, String> {
    T::deserialize(Toml(value)).map_err(|fault| format!("{place}{fault}"))
}

fn known<'a>(
    kind: &str,
    names: impl IntoIterator<Item = &'a String>,
    defined: &BTreeSet<&str>,
) -> Result<(), String> {
    match names.into_iter().find(|name| !defined.contains(name.as_str())) {
        Some(name) => {
            Err(format!("there is no {kind} {name:?}; {}", nearest(name, defined.iter().copied())))
        }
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
