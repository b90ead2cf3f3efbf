//! Where a run reads, writes and computes.

use std::path::{Path, PathBuf};

use ohun_jobs::DeviceKind;

use crate::recipe::Recipe;

/// Where a run reads, writes and computes.
#[derive(Clone, Copy, Debug)]
pub struct RunOptions<'a> {
    /// The folder that the recipe's paths start from.
    pub data: &'a Path,
    /// The folder for models, predictions and the report.
    pub out: &'a Path,
    /// Where networks are trained, and transformers are run.
    pub device: DeviceKind,
    /// Whether models and reports that another run has written in `out` may be replaced.
    pub overwrite: bool,
}

/// Each seed with its folder. The first has the run's own, so that more can be added later.
pub(super) fn seeds(recipe: &Recipe, out: &Path) -> Vec<(Option<u64>, PathBuf)> {
    let mut seeds = vec![(recipe.seeds.first().copied(), out.to_owned())];
    for &seed in recipe.seeds.iter().skip(1) {
        seeds.push((Some(seed), out.join(format!("seed.{seed}"))));
    }
    seeds
}

pub(super) fn model_path(out: &Path, model: &str, is_a_file: bool) -> PathBuf {
    out.join(if is_a_file { format!("{model}.ohun") } else { model.to_owned() })
}
