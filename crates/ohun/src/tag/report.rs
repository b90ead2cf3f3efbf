//! Turns the labels of windows into entities and tokens with offsets.

use std::ops::Range;

use ohun_text::{CharOffset, Task, Window, spans};

use super::tagging::{Entity, Piece, TaggedToken, Tagging};
use crate::engine::Labelled;

/// Places the labels of a window's sentences. A token is a run of the window's own smaller ones.
pub(super) struct Report<'a> {
    pub window: &'a Window,
    pub places: &'a [Range<CharOffset>],
    pub task: Task,
}

impl Report<'_> {
    pub fn entities(&self, sentence: &[Range<usize>], labelled: &Labelled<'_>) -> Vec<Entity> {
        let spans = if self.task == Task::Ner { spans(&labelled.tags) } else { Vec::new() };
        let entities =
            spans.into_iter().zip(&labelled.confidences).filter_map(|(span, confidence)| {
                let atoms = sentence[span.tokens.start].start..sentence[span.tokens.end - 1].end;
                self.touches_core(&atoms).then(|| Entity {
                    start: self.places[atoms.start].start,
                    end: self.places[atoms.end - 1].end,
                    text: text_of(self.window, &atoms).to_owned(),
                    label: span.label.to_owned(),
                    confidence: (confidence * 1e4).round() / 1e4,
                })
            });
        entities.collect()
    }

    pub fn tokens(
        &self,
        sentence: &[Range<usize>],
        labelled: &Labelled<'_>,
    ) -> impl Iterator<Item = TaggedToken> {
        let tokens =
            sentence.iter().zip(&labelled.tags).filter(|(atoms, _)| self.touches_core(atoms));
        tokens.map(|(atoms, &tag)| TaggedToken {
            start: self.places[atoms.start].start,
            end: self.places[atoms.end - 1].end,
            text: text_of(self.window, atoms).to_owned(),
            pos: (self.task == Task::Pos).then(|| tag.to_owned()),
            ends_sentence: sentence.last() == Some(atoms),
        })
    }

    fn touches_core(&self, atoms: &Range<usize>) -> bool {
        atoms.start < self.window.core.end && atoms.end > self.window.core.start
    }
}

pub(super) fn text_of<'a>(window: &'a Window, atoms: &Range<usize>) -> &'a str {
    &window.text[window.tokens[atoms.start].bytes.start..window.tokens[atoms.end - 1].bytes.end]
}

/// Where the last entity and the last token of the current line ended. Both windows at a seam
/// report what lies across it, and the first one's word stands.
#[derive(Default)]
pub(super) struct Seam {
    entities: CharOffset,
    tokens: CharOffset,
}

impl Seam {
    pub fn stitch(&mut self, piece: &mut Piece) {
        let Tagging { entities, tokens, .. } = &mut piece.tagging;
        entities.retain(|entity| entity.start >= self.entities);
        tokens.retain(|token| token.end > self.tokens);
        // A token that is longer than a window's context is reported in parts.
        if let Some(token) = tokens.first_mut().filter(|token| token.start < self.tokens) {
            token.text = token.text.chars().skip(self.tokens.0 - token.start.0).collect();
            token.start = self.tokens;
        }
        self.entities = entities.last().map_or(self.entities, |entity| entity.end);
        self.tokens = tokens.last().map_or(self.tokens, |token| token.end);
        if piece.ends_line {
            *self = Self::default();
        }
    }
}
