//! Reads a recipe's texts.

use std::fs;
use std::num::NonZeroUsize;
use std::path::Path;

use ohun::text::{Overlap, Strip};
use ohun::train::{Role, Source};

use crate::error::Error;
use crate::fetch::Catalogue;
use crate::files::sha256;
use crate::progress::Progress;
use crate::recipe::Recipe;
use ohun_corpus::{Content, CorpusReader};

/// One file, or what a step has made of it.
#[derive(Clone)]
pub(crate) struct Text {
    pub set: String,
    pub source: Source,
    /// The SHA-256 of the file.
    pub checksum: String,
    pub content: Content,
}

impl Text {
    pub fn lines(&self) -> Result<&[String], Error> {
        match &self.content {
            Content::Lines(lines) => Ok(lines),
            Content::Tagged(_) => Err(Error::NotRunningText(self.source.name.clone())),
        }
    }

    pub fn is_tagged(&self) -> bool {
        matches!(self.content, Content::Tagged(_))
    }

    /// It changes with anything that a step could see of the text.
    pub fn digest(&self) -> String {
        sha256(format!(
            "{:?} {} {}",
            self.source,
            self.checksum,
            self.content.sentences().join("\n")
        ))
    }

    pub fn source_as(&self, role: Role) -> Source {
        Source { role, ..self.source.clone() }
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
    on_progress: &mut dyn FnMut(Progress<'_>),
) -> Result<Vec<Text>, Error> {
    if let Some(missing) = recipe.files().into_iter().find(|name| !folder.join(name).exists()) {
        let can_be_fetched = Catalogue::builtin().find(&missing).is_some();
        return Err(Error::MissingData { path: folder.join(missing), can_be_fetched });
    }
    let mut texts = Vec::new();
    let mut entries = Vec::new();
    for data in &recipe.data {
        for name in data.paths() {
            let path = folder.join(&name);
            let Recipe { orthography, .. } = recipe;
            let reading =
                CorpusReader { column: data.column.as_deref(), labels: &data.labels, orthography };
            let (mut content, notes) = reading.content(&path)?;
            notes.iter().for_each(|note| on_progress(Progress::Skipped(note)));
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
            let bytes = fs::read(&path)
                .map_err(|cause| ohun::text::Error::Read { name: source.name.clone(), cause })?;
            texts.push(Text { set: data.set.clone(), source, checksum: sha256(bytes), content });
            entries.push(data);
        }
    }

    for (index, data) in entries.iter().enumerate().filter(|(_, data)| !data.without.is_empty()) {
        let overlap =
            Overlap::new(select(&texts, &data.without).flat_map(|text| text.content.sentences()));
        let Text { source, content, .. } = &mut texts[index];
        let before = content.len();
        content.drop_shared(&overlap);
        on_progress(Progress::Dropped { text: &source.name, sentences: before - content.len() });
    }
    for (text, data) in texts.iter_mut().zip(entries) {
        if let Some(count) = NonZeroUsize::new(data.sample) {
            text.content.sample(count);
        }
    }
    Ok(texts)
}
