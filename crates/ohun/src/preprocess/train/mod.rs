//! Trains a restorer's preprocessor.

mod identifier;
mod names;
mod respeller;

use fastrand::Rng;
use ohun_text::{Cutter, Orthography};
use rayon::prelude::*;

use crate::engine::Passage;
use crate::error::Error;
use crate::model::Model;
use crate::train::{Role, Source};

/// One text of a preprocessor's training.
#[derive(Clone, Copy, Debug)]
pub struct PreprocessorText<'a> {
    /// Its name and its role.
    pub source: &'a Source,
    /// Its lines.
    pub lines: &'a [String],
}

/// A text as a restorer would read it.
struct ReadText<'a> {
    source: &'a Source,
    passages: Vec<Passage>,
}

/// Gives the restorer of `model` a language identifier, what it needs to know about names and, if
/// its orthography has stand-ins, a respeller. They take the place of any that it had.
///
/// [`Role::Train`] and [`Role::ModelMarked`] text is of the language, in its standard letters.
/// Common words of English, French, Persian and Urdu count as [`Role::Foreign`] text.
pub fn train_preprocessor(
    model: &mut Model,
    texts: &[PreprocessorText<'_>],
    seed: u64,
) -> Result<(), Error> {
    model.engine()?;
    let orthography = model.orthography().clone();
    let texts = read(&orthography, texts);
    let archive = model.archive_mut();
    identifier::train(&orthography, &texts, &mut Rng::with_seed(seed), archive);
    respeller::train(&orthography, &texts, &mut Rng::with_seed(seed), archive);
    names::train(&orthography, &texts, archive);
    model.credit(texts.iter().map(ReadText::credit));
    Ok(())
}

/// Makes the names that a user's own `texts` have win over those that `model` lists.
pub fn adapt_preprocessor(model: &mut Model, texts: &[PreprocessorText<'_>]) -> Result<(), Error> {
    let Some(known) = model.preprocessor()?.names else { return Ok(()) };
    let orthography = model.orthography().clone();
    names::adapt(&orthography, &known, &read(&orthography, texts), model.archive_mut());
    Ok(())
}

fn read<'a>(orthography: &Orthography, texts: &[PreprocessorText<'a>]) -> Vec<ReadText<'a>> {
    let read = |text: &PreprocessorText<'a>| {
        let passages = text.lines.par_iter().flat_map_iter(|line| passages(orthography, line));
        ReadText { source: text.source, passages: passages.collect() }
    };
    texts.iter().filter(|text| text.source.role != Role::Dev).map(read).collect()
}

fn passages(orthography: &Orthography, line: &str) -> impl Iterator<Item = Passage> {
    let windows = Cutter::blocks(line).flatten().filter(|window| !window.core.is_empty());
    windows.map(|window| {
        Passage::read_as_typed(orthography, &window.text, &window.tokens[window.core.clone()])
    })
}

/// The passages of the language's own running text, each with the weight of its source.
fn own<'a>(texts: &'a [ReadText<'_>]) -> impl Iterator<Item = (&'a Passage, f32)> {
    let is_own = |text: &&ReadText<'_>| matches!(text.source.role, Role::Train | Role::ModelMarked);
    let texts = texts.iter().filter(is_own);
    texts.flat_map(|text| text.passages.iter().map(|passage| (passage, text.source.weight)))
}

impl ReadText<'_> {
    fn credit(&self) -> crate::SourceCredit {
        self.source.credit(self.passages.iter().map(Passage::word_count).sum())
    }
}
