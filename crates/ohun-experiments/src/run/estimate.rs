//! How long a recipe would take on this machine.

use std::fmt;

use super::options::{RunOptions, seeds};
use super::plan::plan;
use super::record::Record;
use super::trial::time_steps;
use crate::data;
use crate::error::Error;
use crate::progress::Progress;
use crate::recipe::Recipe;
use crate::table::ReportTable;

/// The time that each step of a recipe would take. It prints as a table.
#[derive(Clone, Debug)]
pub struct Estimate {
    /// Each step that is left to do, with its seconds or the reason why they cannot be told.
    pub steps: Vec<(String, Result<f64, String>)>,
    /// The steps that are finished.
    pub finished: usize,
}

/// Checks a recipe and its data, and times each step on a sample of its text. Models are loaded,
/// and so fetched, but nothing is sent to an endpoint or written in the run's folder.
pub fn estimate(
    recipe: &Recipe,
    options: RunOptions<'_>,
    on_progress: &mut dyn FnMut(Progress<'_>),
) -> Result<Estimate, Error> {
    let texts = data::load(recipe, options.data, on_progress)?;
    let mut finished = 0;
    let mut pending = Vec::new();
    for (seed, out) in seeds(recipe, options.out) {
        for (index, planned) in plan(recipe, &texts, options.data, seed).into_iter().enumerate() {
            if Record::find(&planned, &out).is_some_and(|record| record.is_finished) {
                finished += 1;
            } else {
                pending.push((index, planned.label));
            }
        }
    }
    let needed = pending.iter().map(|(index, _)| index + 1).max().unwrap_or(0);
    let seconds = time_steps(recipe, options, &texts, needed, on_progress)?;
    let steps = pending.into_iter().map(|(index, label)| (label, seconds[index].clone()));
    Ok(Estimate { steps: steps.collect(), finished })
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = ReportTable::new("", &["Step", ">Time", "Why it is unknown"]);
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
            "{bound} {total} on this machine, with {} of {} steps finished.",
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
