//! Runs a recipe's steps in order, once for each of its seeds.

mod consult;
mod estimate;
mod folder;
mod plan;
mod record;
mod score;
mod text;
mod train;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ohun::train::{Device, Event};
use ohun::{Model, Restorer};
use ohun_corpus::Note;
use ohun_store::OutputFolder;
use ohun_transformer::{Generation, Source};
use serde_json::json;

pub use estimate::{Estimate, estimate};
use plan::{Planned, plan};
pub(crate) use record::Curve;
use record::Journal;

use crate::data::{self, Text, select};
use crate::error::Error;
use crate::files::json;
use crate::growth::Growth;
use crate::predictions::Predictions;
use crate::recipe::{Recipe, Step};
use crate::report::Report;
use crate::system::{Kind, Opening, System};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Where a run reads, writes and computes.
#[derive(Clone, Copy, Debug)]
pub struct Places<'a> {
    /// The folder that the recipe's paths start from.
    pub data: &'a Path,
    /// The folder for models, predictions and the report.
    pub out: &'a Path,
    /// Where networks are trained, and transformers are run.
    pub device: Device,
    /// Whether models and reports that another run has written in `out` may be replaced.
    pub overwrite: bool,
}

/// News from a run.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    /// A row of a tagged file was skipped.
    Skipped(&'a Note),
    /// Sentences were dropped from a text because another set has them.
    Dropped {
        /// The text.
        text: &'a str,
        /// How many.
        sentences: usize,
    },
    /// This step starts.
    Started(&'a str),
    /// This step was finished by an earlier run.
    Reused(&'a str),
    /// News from its training.
    Trained(Event),
}

/// The steps of one seed.
struct Run<'a> {
    recipe: &'a Recipe,
    places: Places<'a>,
    out: &'a OutputFolder,
    predictions: Predictions,
    seed: Option<u64>,
    texts: Vec<Text>,
    made: BTreeMap<&'a str, Made>,
}

/// What a step has made.
enum Made {
    File(Box<Model>),
    Folder(PathBuf),
    Restorer(Restorer),
}

/// Runs the steps of `recipe` that an earlier run in the same folder has not finished. The report
/// there is written anew after each.
pub fn run(
    recipe: &Recipe,
    places: Places<'_>,
    tell: &mut dyn FnMut(Progress<'_>),
) -> Result<Report, Error> {
    places.device.check().map_err(ohun::Error::from)?;
    let folder = folder::open(recipe, places)?;
    let texts = data::load(recipe, places.data, tell)?;
    let checksums =
        BTreeMap::from_iter(texts.iter().map(|text| (&text.source.name, &text.checksum)));
    let settings = json!({"version": VERSION, "recipe": recipe.settings, "sha256": checksums});
    folder.write(&places.out.join(folder::SETTINGS), &json(&settings))?;

    let mut report = Report::new(&recipe.title);
    report.settings = Some(settings);
    for (seed, out) in seeds(recipe, places.out) {
        let mut run = Run {
            recipe,
            places: Places { out: &out, ..places },
            out: &folder,
            predictions: Predictions::new(&out),
            seed,
            texts: texts.clone(),
            made: BTreeMap::new(),
        };
        for planned in plan(recipe, &texts, places.data, seed) {
            let mut journal = Journal::open(&planned, &out, tell)?;
            let is_new = !journal.record.is_finished;
            run.perform(&planned, &mut journal)?;
            let record = journal.finish()?;
            report.add(
                record.outcomes,
                record.curves,
                record.growth,
                seed.filter(|_| recipe.seeds.len() > 1),
            );
            if is_new {
                report.save(&folder)?;
            }
        }
    }
    report.save(&folder)?;
    Ok(report)
}

/// Each seed with its folder. The first has the run's own, so that more can be added later.
fn seeds(recipe: &Recipe, out: &Path) -> Vec<(Option<u64>, PathBuf)> {
    let later =
        recipe.seeds.iter().skip(1).map(|&seed| (Some(seed), out.join(format!("seed.{seed}"))));
    [(recipe.seeds.first().copied(), out.to_owned())].into_iter().chain(later).collect()
}

fn model_path(out: &Path, model: &str, is_a_file: bool) -> PathBuf {
    out.join(if is_a_file { format!("{model}.ohun") } else { model.to_owned() })
}

impl<'a> Run<'a> {
    /// Does a step or, if it is finished, takes up what it made.
    fn perform(&mut self, planned: &Planned<'a>, journal: &mut Journal<'_>) -> Result<(), Error> {
        let (name, is_new) = (planned.step.name(), !journal.record.is_finished);
        let made = match planned.step {
            Step::Restore(step) => return self.restore(step, journal),
            Step::Respell(step) => return self.respell(step),
            Step::Score(step) => return self.score(step, journal),
            Step::LearningCurve(step) => {
                if is_new {
                    let [train, dev, test] =
                        [&step.train, &step.dev, &step.test].map(|sets| self.lines(sets));
                    let growth = Growth::measure(
                        step,
                        &self.recipe.orthography,
                        [train?, dev?, test?],
                        self.seed.unwrap_or(1),
                    );
                    journal.record.growth = Some(growth?);
                }
                return Ok(());
            }
            Step::Consult(step) => Made::Restorer(self.consult(step)?),
            step if !is_new && step.makes_a_file() => {
                Made::File(Box::new(Model::open(self.path(name, true))?))
            }
            _ if !is_new => Made::Folder(self.path(name, false)),
            Step::TrainRestorer(step) => self.train_restorer(step, journal)?,
            Step::TrainTagger(step) => self.train_tagger(step, journal)?,
            Step::TrainEncoder(step) => self.train_encoder(step, journal)?,
        };
        if let Made::Folder(folder) = &made {
            self.out.add_folder(folder)?;
        }
        self.made.insert(name, made);
        Ok(())
    }

    fn lines(&self, sets: &[String]) -> Result<Vec<String>, Error> {
        Ok(select(&self.texts, sets).map(Text::lines).collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// The file or the folder of a model.
    fn path(&self, model: &str, is_a_file: bool) -> PathBuf {
        model_path(self.places.out, model, is_a_file)
    }

    fn model(&self, name: &str) -> Option<&Model> {
        if let Made::File(model) = self.made.get(name)? { Some(model) } else { None }
    }

    fn source(&self, name: &str) -> Source {
        if self.made.contains_key(name) {
            Source::Folder(self.path(name, false))
        } else {
            Source::new(name)
        }
    }

    /// A model of this run or from outside it, with the name to show.
    fn system(
        &self,
        name: &str,
        generation: Generation,
        is_for_tags: bool,
    ) -> Result<(String, System), Error> {
        let generation = Generation { device: self.places.device, ..generation };
        let opening = Opening {
            language: Some(self.recipe.language.clone()),
            generation,
            ..Opening::default()
        };
        let system = match (self.made.get(name), Kind::of(Path::new(name))) {
            (Some(Made::File(model)), _) => System::Model(model.clone()),
            (Some(Made::Restorer(restorer)), _) => System::Restorer(restorer.clone()),
            (Some(Made::Folder(folder)), _) => opening.open(folder, is_for_tags)?.1,
            (None, Kind::Saved(path)) => {
                opening
                    .open(
                        Path::new(&format!("saved:{}", self.places.data.join(path).display())),
                        is_for_tags,
                    )?
                    .1
            }
            (None, _) => return opening.open(Path::new(name), is_for_tags),
        };
        Ok((name.to_owned(), system))
    }

    /// Saves a model file with the recipe on its card.
    fn keep(&self, name: &str, mut model: Model) -> Result<Made, Error> {
        model.card_mut().recipe = Some(self.recipe.source.clone());
        self.out.write(&self.path(name, true), &model.to_bytes())?;
        Ok(Made::File(Box::new(model)))
    }
}
