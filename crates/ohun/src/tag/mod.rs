//! Tags text with any engines.

mod report;
mod segmenter;
mod stream;
mod tagging;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use ohun_text::{CharOffset, Position, Sentence, Task, Window};
use rayon::prelude::*;

use crate::batch::{batches, blocks};
use crate::engine::TagEngine;
use crate::error::Error;
use crate::model::Model;
use report::{Report, Seam, text_of};
use segmenter::Segmentation;
pub use segmenter::Segmenter;
pub use tagging::{Entity, Piece, TaggedToken, Tagging};

/// Ready-cut sentences are tagged this many at a time.
const BLOCK_SENTENCES: usize = 2048;

/// Finds names and parts of speech. It is cheap to clone, and can be shared between threads.
#[derive(Clone)]
pub struct Tagger {
    /// Never empty.
    engines: BTreeMap<Task, Arc<dyn TagEngine>>,
}

impl Tagger {
    /// A tagger with the built-in model for a language, such as `yor`, `ibo` or `fon`.
    pub fn builtin(language: &str) -> Result<Self, Error> {
        Self::new(&Model::builtin(language)?)
    }

    /// A tagger for all the tasks of a stored model.
    pub fn new(model: &Model) -> Result<Self, Error> {
        Ok(Self { engines: model.tag_engines(None)? })
    }

    /// A tagger for one task of a stored model, which is faster than one for two.
    pub fn for_task(model: &Model, task: Task) -> Result<Self, Error> {
        Ok(Self { engines: model.tag_engines(Some(task))? })
    }

    /// A tagger with any engine.
    pub fn with_engine(task: Task, engine: Arc<dyn TagEngine>) -> Self {
        Self { engines: [(task, engine)].into() }
    }

    /// This tagger with the tasks of `other`, whose engines take the place of any that it has.
    pub fn and(mut self, other: Self) -> Self {
        self.engines.extend(other.engines);
        self
    }

    /// This tagger for one of its tasks alone.
    pub fn only(&self, task: Task) -> Option<Self> {
        Some(Self::with_engine(task, self.engines.get(&task)?.clone()))
    }

    /// The tasks that the tagger does.
    pub fn tasks(&self) -> impl Iterator<Item = Task> {
        self.engines.keys().copied()
    }

    /// Tags raw text, which is cut into sentences and tokens as the training data was. Offsets
    /// count from the start of `text`.
    ///
    /// ```
    /// let tagging = ohun::Tagger::builtin("yor")?.tag("Ade lo si ilu Ibadan.");
    /// let place = tagging.entities.last().unwrap();
    /// assert_eq!((place.text.as_str(), place.label.as_str()), ("Ibadan", "LOC"));
    /// # Ok::<(), ohun::Error>(())
    /// ```
    pub fn tag(&self, text: &str) -> Tagging {
        self.tag_all(&[text]).remove(0)
    }

    /// Tags each of `texts`, which is faster than one at a time if they are short.
    pub fn tag_all(&self, texts: &[impl AsRef<str>]) -> Vec<Tagging> {
        let (mut taggings, mut seam) = (vec![Tagging::default(); texts.len()], Seam::default());
        for (owners, windows) in blocks(texts) {
            let pieces = self.stitched(&windows, |at| at.offset, &mut seam);
            for (owner, Piece { tagging, .. }) in owners.into_iter().zip(pieces) {
                taggings[owner].text.push_str(&tagging.text);
                taggings[owner].entities.extend(tagging.entities);
                taggings[owner].tokens.extend(tagging.tokens);
            }
        }
        taggings
    }

    /// Tags ready-cut sentences. Each one's text is its tokens, with a space between them.
    pub fn tag_sentences<S: AsRef<str>>(&self, sentences: &[Vec<S>]) -> Vec<Tagging> {
        let as_given = |_: &Segmenter, window: &Window| {
            vec![window.core.clone().map(|at| at..at + 1).collect()]
        };
        let tag = |block: &[Vec<S>]| {
            crate::stop::check_cancelled();
            let windows: Vec<_> = block.iter().map(|tokens| Window::of_tokens(tokens)).collect();
            self.pieces(&windows, |at| at.offset, as_given)
        };
        sentences.chunks(BLOCK_SENTENCES).flat_map(tag).map(|piece| piece.tagging).collect()
    }

    /// `sentences` with the tagger's own tags, if it does `task`. Spans are in IOB2.
    pub fn retag(&self, task: Task, sentences: &[Sentence]) -> Option<Vec<Sentence>> {
        let engine = self.engines.get(&task)?;
        let tag = |batch: &[Sentence]| -> Vec<_> {
            let tokens: Vec<_> =
                batch.iter().map(|s| s.tokens.iter().map(String::as_str).collect()).collect();
            let retagged =
                batch.iter().zip(engine.label(&tokens)).map(|(sentence, labelled)| Sentence {
                    tags: labelled.tags.into_iter().map(str::to_owned).collect(),
                    ..sentence.clone()
                });
            retagged.collect()
        };
        Some(batches(sentences, |sentence| sentence.tokens.len()).flat_map_iter(tag).collect())
    }

    /// Tags windows of running text, and joins them at their seams.
    fn stitched(
        &self,
        windows: &[Window],
        offset: fn(Position) -> CharOffset,
        seam: &mut Seam,
    ) -> Vec<Piece> {
        let mut pieces = self.pieces(windows, offset, Segmenter::segment);
        pieces.iter_mut().for_each(|piece| seam.stitch(piece));
        pieces
    }

    fn pieces(
        &self,
        windows: &[Window],
        offset: fn(Position) -> CharOffset,
        cut: fn(&Segmenter, &Window) -> Segmentation,
    ) -> Vec<Piece> {
        // Parts of speech come last, so theirs are the tokens that are reported.
        let last_task = self.tasks().last();
        let tag = |batch: &[Window]| {
            let mut pieces: Vec<_> =
                batch.iter().map(|window| Piece::new(window, offset)).collect();
            for (&task, engine) in &self.engines {
                let cuts: Vec<_> =
                    batch.iter().map(|window| cut(engine.segmenter(), window)).collect();
                let sentences = batch.iter().zip(&cuts).flat_map(|(window, cut)| {
                    cut.iter().map(|sentence| {
                        sentence.iter().map(|atoms| text_of(window, atoms)).collect()
                    })
                });
                let mut labelled = engine.label(&sentences.collect::<Vec<_>>()).into_iter();
                for ((window, cut), piece) in batch.iter().zip(&cuts).zip(&mut pieces) {
                    let places: Vec<_> =
                        window.spans().map(|s| offset(s.start)..offset(s.end)).collect();
                    let report = Report { window, places: &places, task };
                    for (sentence, labelled) in cut.iter().zip(&mut labelled) {
                        piece.tagging.entities.extend(report.entities(sentence, &labelled));
                        if Some(task) == last_task {
                            piece.tagging.tokens.extend(report.tokens(sentence, &labelled));
                        }
                    }
                }
            }
            pieces
        };
        batches(windows, |window| window.tokens.len()).flat_map_iter(tag).collect()
    }
}

impl fmt::Debug for Tagger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tagger").field("tasks", &self.engines.keys()).finish()
    }
}
