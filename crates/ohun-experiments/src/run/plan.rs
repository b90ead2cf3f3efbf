//! Gives each step a digest of all that its result depends on.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use ohun::ModelRef;

use crate::data::Text;
use crate::files::sha256;
use crate::recipe::{Recipe, Step};

pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(super) struct Planned<'a> {
    pub step: &'a Step,
    /// What people are told that it does.
    pub label: String,
    /// The name of its record.
    pub key: String,
    /// There is none if the step depends on something that may have changed unseen.
    pub digest: Option<String>,
}

pub(super) fn plan<'a>(
    recipe: &'a Recipe,
    texts: &[Text],
    data: &Path,
    seed: Option<u64>,
) -> Vec<Planned<'a>> {
    let mut sets = BTreeMap::<&str, Option<String>>::new();
    for text in texts {
        let digest = sets.entry(&text.set).or_default();
        *digest = Some(sha256(format!("{digest:?} {}", text.digest())));
    }
    let mut models = BTreeMap::new();
    let mut keys = BTreeMap::new();
    let mut planned = Vec::new();
    for (step, settings) in &recipe.steps {
        let needs = step.models().into_iter();
        let needs = needs
            .map(|name| models.get(name.as_str()).cloned().unwrap_or_else(|| outside(name, data)));
        let needs: Option<Vec<String>> =
            needs.chain(step.sets().map(|set| sets[set.as_str()].clone())).collect();
        let name = if let ModelRef::Chat(_) = ModelRef::new(step.name()) {
            "an endpoint"
        } else {
            step.name()
        };
        let (verb, is_kept_by_upgrades) = match step {
            Step::Restore(_) => ("restore", true),
            Step::Respell(_) => ("respell", true),
            Step::Score(_) => ("score", false),
            Step::LearningCurve(_) => ("measure", false),
            _ => ("train", true),
        };
        let version = if is_kept_by_upgrades { "" } else { VERSION };
        let language = recipe.orthography.written_part();
        let digest = needs
            .map(|needs| sha256(format!("{version} {language} {seed:?} {settings} {needs:?}")));
        match step {
            Step::Restore(step) => drop(sets.insert(&step.set, digest.clone())),
            Step::Respell(step) => {
                sets.extend(step.text.iter().map(|set| (set.as_str(), digest.clone())))
            }
            Step::Score(_) => {}
            _ => drop(models.insert(step.name(), digest.clone())),
        }
        let key =
            format!("{verb}.{}", name.replace(|c: char| !c.is_alphanumeric() && c != '_', "-"));
        let nth = keys.entry(key.clone()).and_modify(|nth| *nth += 1).or_insert(1);
        planned.push(Planned {
            step,
            label: format!("{verb} {name}"),
            key: format!("{key}.{nth}"),
            digest,
        });
    }
    planned
}

/// What tells a model from outside the recipe from any other.
fn outside(name: &str, data: &Path) -> Option<String> {
    let contents = |path: &Path| fs::read(path).ok().map(sha256);
    match ModelRef::new(name) {
        ModelRef::Builtin(_) => Some(VERSION.to_owned()),
        ModelRef::File(path) => contents(&path),
        ModelRef::Saved(path) => contents(&data.join(path)),
        ModelRef::Hub(name) => Some(name),
        // Reading a folder would take as long as loading it.
        ModelRef::Folder(folder) => {
            let stamp = |entry: fs::DirEntry| {
                entry
                    .metadata()
                    .ok()
                    .map(|file| (entry.file_name(), file.len(), file.modified().ok()))
            };
            let mut stamps: Vec<_> =
                fs::read_dir(folder).ok()?.map(|entry| stamp(entry.ok()?)).collect();
            stamps.sort();
            Some(format!("{stamps:?}"))
        }
        ModelRef::Chat(_) => None,
    }
}
