//! Reads a recipe's texts.

use std::path::Path;

use ohun::text::{Overlap, read_lines};
use ohun::train::{Role, Source};

use crate::error::Error;
use crate::recipe::Recipe;
use crate::run::Progress;

/// The lines of one file, or what a step has made of them.
pub(crate) struct Text {
    pub set: String,
    pub source: Source,
    pub lines: Vec<String>,
}

/// The texts that belong to any of `sets`.
pub(crate) fn select<'a>(texts: &'a [Text], sets: &[String]) -> impl Iterator<Item = &'a Text> {
    texts.iter().filter(|text| sets.contains(&text.set))
}

/// Reads every file of `recipe` from `folder`, and drops the lines that it must be without.
pub(crate) fn load(
    recipe: &Recipe,
    folder: &Path,
    report: &mut dyn FnMut(Progress<'_>),
) -> Result<Vec<Text>, Error> {
    let mut texts = Vec::new();
    for data in &recipe.data {
        let path = folder.join(&data.path);
        if !path.exists() {
            return Err(Error::MissingData(path));
        }
        let source = Source {
            weight: data.weight.unwrap_or(1.0),
            makers: data.makers.clone(),
            licence: data.licence.clone(),
            ..Source::new(&data.path, Role::Train)
        };
        texts.push(Text { set: data.set.clone(), source, lines: read_lines(&path)? });
    }

    for (index, data) in recipe.data.iter().enumerate().filter(|(_, data)| !data.without.is_empty())
    {
        let others = select(&texts, &data.without).flat_map(|text| &text.lines);
        let overlap = Overlap::new(others);
        let lines = &mut texts[index].lines;
        let before = lines.len();
        lines.retain(|line| !overlap.touches(line));
        report(Progress::Dropped { text: &data.path, lines: before - lines.len() });
    }
    Ok(texts)
}
