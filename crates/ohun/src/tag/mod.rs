//! Tags text with any engines.

mod infallible;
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
pub use infallible::Tagger;
use report::{Report, Seam, text_of};
use segmenter::Segmentation;
pub use segmenter::Segmenter;
pub use tagging::{Entity, Piece, TaggedToken, Tagging};

/// Pre-tokenized sentences are tagged this many at a time.
const BLOCK_SENTENCES: usize = 2048;

/// A tagger whose engines can fail, as a transformer's can. It is cheap to clone, and can be shared
/// between threads. Every [`Tagger`] is one.
#[derive(Clone)]
pub struct FallibleTagger {
    /// Never empty.
    engines: BTreeMap<Task, Arc<dyn TagEngine>>,
}

impl FallibleTagger {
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

    /// See [`Tagger::tag`].
    pub fn try_tag(&self, text: &str) -> Result<Tagging, Error> {
        Ok(self.try_tag_all(&[text])?.remove(0))
    }

    /// See [`Tagger::tag_all`].
    pub fn try_tag_all(&self, texts: &[impl AsRef<str>]) -> Result<Vec<Tagging>, Error> {
        let mut taggings = vec![Tagging::default(); texts.len()];
        let mut seam = Seam::default();
        for (owners, windows) in blocks(texts) {
            let pieces = self.stitched(&windows, |at| at.offset, &mut seam)?;
            for (owner, Piece { tagging, .. }) in owners.into_iter().zip(pieces) {
                taggings[owner].text.push_str(&tagging.text);
                taggings[owner].entities.extend(tagging.entities);
                taggings[owner].tokens.extend(tagging.tokens);
            }
        }
        Ok(taggings)
    }

    /// See [`Tagger::tag_sentences`].
    pub fn try_tag_sentences<S: AsRef<str>>(
        &self,
        sentences: &[Vec<S>],
    ) -> Result<Vec<Tagging>, Error> {
        let as_given = |_: &Segmenter, window: &Window| {
            vec![window.core.clone().map(|at| at..at + 1).collect()]
        };
        let mut taggings = Vec::new();
        for block in sentences.chunks(BLOCK_SENTENCES) {
            crate::stop::check_cancelled();
            let windows: Vec<_> = block.iter().map(|tokens| Window::of_tokens(tokens)).collect();
            let pieces = self.pieces(&windows, |at| at.offset, as_given)?;
            taggings.extend(pieces.into_iter().map(|piece| piece.tagging));
        }
        Ok(taggings)
    }

    /// `sentences` with the tagger's own tags, if it does `task`. Spans are in IOB2.
    pub fn try_retag(
        &self,
        task: Task,
        sentences: &[Sentence],
    ) -> Result<Option<Vec<Sentence>>, Error> {
        let Some(engine) = self.engines.get(&task) else { return Ok(None) };
        let tag = |batch: &[Sentence]| {
            let tokens: Vec<_> =
                batch.iter().map(|s| s.tokens.iter().map(String::as_str).collect()).collect();
            let retagged =
                batch.iter().zip(engine.label(&tokens)?).map(|(sentence, labelled)| Sentence {
                    tags: labelled.tags.into_iter().map(str::to_owned).collect(),
                    ..sentence.clone()
                });
            Ok(retagged.collect())
        };
        in_order(batches(sentences, |sentence| sentence.tokens.len()).map(tag)).map(Some)
    }

    /// Tags windows of running text, and joins them at their seams.
    fn stitched(
        &self,
        windows: &[Window],
        offset: fn(Position) -> CharOffset,
        seam: &mut Seam,
    ) -> Result<Vec<Piece>, Error> {
        let mut pieces = self.pieces(windows, offset, Segmenter::segment)?;
        pieces.iter_mut().for_each(|piece| seam.stitch(piece));
        Ok(pieces)
    }

    fn pieces(
        &self,
        windows: &[Window],
        offset: fn(Position) -> CharOffset,
        segment: fn(&Segmenter, &Window) -> Segmentation,
    ) -> Result<Vec<Piece>, Error> {
        // Parts of speech come last, so theirs are the tokens that are reported.
        let last_task = self.tasks().last();
        let tag = |batch: &[Window]| {
            let mut pieces: Vec<_> =
                batch.iter().map(|window| Piece::new(window, offset)).collect();
            for (&task, engine) in &self.engines {
                let segmentations: Vec<_> =
                    batch.iter().map(|window| segment(engine.segmenter(), window)).collect();
                let segmented = || batch.iter().zip(&segmentations);
                let sentences = segmented().flat_map(|(window, sentences)| {
                    sentences.iter().map(|sentence| {
                        sentence.iter().map(|atoms| text_of(window, atoms)).collect()
                    })
                });
                let mut labelled = engine.label(&sentences.collect::<Vec<_>>())?.into_iter();
                for ((window, sentences), piece) in segmented().zip(&mut pieces) {
                    let places: Vec<_> =
                        window.spans().map(|s| offset(s.start)..offset(s.end)).collect();
                    let report = Report { window, places: &places, task };
                    for (sentence, labelled) in sentences.iter().zip(&mut labelled) {
                        piece.tagging.entities.extend(report.entities(sentence, &labelled));
                        if Some(task) == last_task {
                            piece.tagging.tokens.extend(report.tokens(sentence, &labelled));
                        }
                    }
                }
            }
            Ok(pieces)
        };
        in_order(batches(windows, |window| window.tokens.len()).map(tag))
    }
}

/// The results of all the batches, unless one fails.
fn in_order<T: Send>(
    batches: impl ParallelIterator<Item = Result<Vec<T>, Error>>,
) -> Result<Vec<T>, Error> {
    let batches: Vec<_> = batches.collect::<Result<_, _>>()?;
    Ok(batches.into_iter().flatten().collect())
}

impl fmt::Debug for FallibleTagger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tagger").field("tasks", &self.engines.keys()).finish()
    }
}
