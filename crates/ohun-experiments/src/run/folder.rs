//! The folder of a run, and what in it is the run's own.

use std::fs;
use std::path::{Path, PathBuf};

use ohun_store::{OutputFolder, WriteError, WriteRule};
use serde_json::Value;

use super::options::{RunOptions, model_path, seeds};
use super::record::Record;
use crate::error::Error;
use crate::files::read_json;
use crate::recipe::Recipe;
use crate::report::Report;

/// The file that says what a run was given.
pub(super) const SETTINGS: &str = "run.json";

/// Opens the folder, once it is sure that the run may write its models and its report there. A run
/// is the same as an earlier one if its recipe has the same name and language.
pub(super) fn open(recipe: &Recipe, options: RunOptions<'_>) -> Result<OutputFolder, Error> {
    let data = recipe.files().into_iter().map(|name| options.data.join(name));
    let rule = WriteRule::new(options.overwrite).reading(data);
    let rule = rule.reading([&recipe.path, Path::new(&recipe.language)]);
    let name = recipe.path.file_stem().unwrap_or_default().to_string_lossy();
    let job = format!("run {name} {}", recipe.orthography.code());
    let out = OutputFolder::open(options.out, &rule, Some(&job), || recognised(options.out))?;

    out.check(&options.out.join(SETTINGS))?;
    Report::check(&out)?;
    for (_, folder) in seeds(recipe, options.out) {
        for (step, _) in recipe.steps.iter().filter(|(step, _)| step.trains()) {
            let path = model_path(&folder, step.name(), step.makes_a_file());
            let is_filled = fs::read_dir(&path).is_ok_and(|mut files| files.next().is_some());
            if !path.is_dir() {
                out.check(&path)?;
            } else if is_filled && !out.has(&path) && !options.overwrite {
                return Err(WriteError::Exists(path).into());
            }
        }
    }
    Ok(out)
}

/// The files of a run in `out`, as the records of its steps show them.
fn recognised(out: &Path) -> Vec<PathBuf> {
    let settings = out.join(SETTINGS);
    if !read_json::<Value>(&settings).is_some_and(|run| run["recipe"].is_object()) {
        return Vec::new();
    }
    let inner = fs::read_dir(out).into_iter().flatten().flatten();
    let of_seeds = inner.filter(|entry| entry.file_name().to_string_lossy().starts_with("seed."));
    let folders = of_seeds.map(|entry| entry.path()).chain([out.to_owned()]);
    let mut files = Report::recognised(out);
    files.push(settings);
    for file in folders.flat_map(|folder| Record::files_in(&folder)) {
        files.push(file.with_extension("").with_extension("replies.jsonl"));
        files.push(file);
    }
    files
}
