//! Reads a recipe's texts.

use std::path::Path;

use ohun::text::{Overlap, Strip};
use ohun::train::{Role, Source};
use ohun_corpus::TaggedText;

use crate::content::{Content, Reading};
use crate::error::Error;
use crate::recipe::Recipe;
use crate::run::Progress;

/// One file, or what a step has made of it.
pub(crate) struct Text {
    pub set: String,
    pub source: Source,
    pub content: Content,
}

impl Text {
    pub fn lines(&self) -> Result<&[String], Error> {
        match &self.content {
            Content::Lines(lines) => Ok(lines),
            Content::Tagged(_) => Err(self.is_not("running text")),
        }
    }

    pub fn tagged(&self) -> Result<&[TaggedText], Error> {
        match &self.content {
            Content::Tagged(texts) => Ok(texts),
            Content::Lines(_) => Err(self.is_not("tagged text")),
        }
    }

    pub fn source_as(&self, role: Role) -> Source {
        Source { role, ..self.source.clone() }
    }

    fn is_not(&self, wanted: &'static str) -> Error {
        Error::WrongKind { name: self.source.name.clone(), wanted }
    }
}

/// The texts that belong to any of `sets`.
pub(crate) fn select<'a>(texts: &'a [Text], sets: &[String]) -> impl Iterator<Item = &'a Text> {
    texts.iter().filter(|text| sets.contains(&text.set))
}

/// Reads every file of `recipe` from `folder`, and drops the sentences that it must be without.
pub(crate) fn load(
    recipe: &Recipe,
    folder: &Path,
    report: &mut dyn FnMut(Progress<'_>),
) -> Result<Vec<Text>, Error> {
    let (mut texts, mut exclusions) = (Vec::new(), Vec::new());
    for data in &recipe.data {
        for name in data.paths() {
            let path = folder.join(&name);
            if !path.exists() {
                return Err(Error::MissingData(path));
            }
            let Recipe { orthography, .. } = recipe;
            let reading =
                Reading { column: data.column.as_deref(), labels: &data.labels, orthography };
            let (mut content, notes) = reading.content(&path)?;
            notes.iter().for_each(|note| report(Progress::Skipped(note)));
            if let (Content::Lines(lines), true) = (&mut content, data.drop_tones) {
                lines.iter_mut().for_each(|line| *line = orthography.strip(line, Strip::Tones));
            }
            if let Some([first, last]) = data.lines {
                content.keep(first.get() - 1..last.get());
            }
            let source = Source {
                weight: data.weight.unwrap_or(1.0),
                makers: data.makers.clone(),
                licence: data.licence.clone(),
                ..Source::new(name, Role::Train)
            };
            texts.push(Text { set: data.set.clone(), source, content });
            exclusions.push(&data.without);
        }
    }

    for (index, sets) in exclusions.into_iter().enumerate().filter(|(_, sets)| !sets.is_empty()) {
        let overlap = Overlap::new(select(&texts, sets).flat_map(|text| text.content.sentences()));
        let Text { source, content, .. } = &mut texts[index];
        let before = content.len();
        content.drop_shared(&overlap);
        report(Progress::Dropped { text: &source.name, sentences: before - content.len() });
    }
    Ok(texts)
}
