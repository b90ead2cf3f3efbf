//! Runs a recipe's steps in order, once for each of its seeds.

mod consult;
mod estimate;
mod folder;
mod options;
mod perform;
mod plan;
mod record;
mod score;
mod state;
mod text;
mod train;
mod trial;

use std::collections::BTreeMap;

use ohun::train::Device;
use serde_json::json;

pub use estimate::{Estimate, estimate};
pub use options::RunOptions;
use options::seeds;
use plan::{VERSION, plan};
use record::Journal;
use state::Run;

use crate::data;
use crate::error::Error;
use crate::files::json;
use crate::progress::Progress;
use crate::recipe::Recipe;
use crate::report::Report;

/// Runs the steps of `recipe` that an earlier run in the same folder has not finished. The report
/// there is written anew after each.
pub fn run(
    recipe: &Recipe,
    options: RunOptions<'_>,
    on_progress: &mut dyn FnMut(Progress<'_>),
) -> Result<Report, Error> {
    Device::from(options.device).check().map_err(ohun::Error::from)?;
    let folder = folder::open(recipe, options)?;
    let texts = data::load(recipe, options.data, on_progress)?;
    let checksums =
        BTreeMap::from_iter(texts.iter().map(|text| (&text.source.name, &text.checksum)));
    let settings = json!({"version": VERSION, "recipe": recipe.settings, "sha256": checksums});
    folder.write(&options.out.join(folder::SETTINGS), &json(&settings))?;

    let mut report = Report::new(&recipe.title);
    report.settings = Some(settings);
    for (seed, out) in seeds(recipe, options.out) {
        let mut run = Run::new(recipe, RunOptions { out: &out, ..options }, &folder, seed);
        run.texts.clone_from(&texts);
        let shown_seed = seed.filter(|_| recipe.seeds.len() > 1);
        for planned in plan(recipe, &texts, options.data, seed) {
            let mut journal = Journal::open(&planned, &out, on_progress)?;
            let is_new = !journal.record.is_finished;
            run.perform(planned.step, &mut journal)?;
            let record = journal.finish()?;
            report.add(record.outcomes, record.curves, record.growth, shown_seed);
            if is_new {
                report.save(&folder)?;
            }
        }
    }
    report.save(&folder)?;
    Ok(report)
}
