//! Spans that the caller has fixed.

use std::ops::Range;

use ohun_text::{CharOffset, Position};

use crate::error::Error;

/// A span that must stay as it is typed. The words around it are chosen to fit it.
///
/// Mid tone is unwritten, so this is the only way to say that a bare word is right. A word is
/// pinned if any part of it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pin {
    line: Option<usize>,
    span: Range<CharOffset>,
}

impl Pin {
    /// Pins these code points of the whole text.
    pub fn new(span: Range<usize>) -> Self {
        Self { line: None, span: CharOffset(span.start)..CharOffset(span.end) }
    }

    /// Pins each of `spans`, which must all be in `text`.
    pub fn all_in(text: &str, spans: Vec<Range<usize>>) -> Result<Vec<Self>, Error> {
        let length = if spans.is_empty() { 0 } else { text.chars().count() };
        match spans.iter().find(|span| span.is_empty() || span.end > length) {
            Some(Range { start, end }) => Err(Error::Setting(format!(
                "the pin from {start} to {end} is not a span of its text, which has {length} code points"
            ))),
            None => Ok(spans.into_iter().map(Self::new).collect()),
        }
    }

    /// Pins these code points of one line. The first line is 0.
    pub fn in_line(line: usize, span: Range<usize>) -> Self {
        Self { line: Some(line), ..Self::new(span) }
    }
}

/// Pins in order, with none empty or overlapping, so that they can be searched.
#[derive(Default)]
pub(super) struct Pins(Vec<Pin>);

impl Pins {
    pub fn new(pins: &[Pin]) -> Self {
        let mut pins: Vec<_> = pins.iter().filter(|pin| !pin.span.is_empty()).cloned().collect();
        pins.sort_by_key(|pin| (pin.line, pin.span.start));
        pins.dedup_by(|next, pin| {
            let overlaps = next.line == pin.line && next.span.start < pin.span.end;
            if overlaps {
                pin.span.end = pin.span.end.max(next.span.end);
            }
            overlaps
        });
        Self(pins)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn touch(&self, Range { start, end }: &Range<Position>) -> bool {
        let touch = |line, start, end| {
            let first = self.0.partition_point(|pin| (pin.line, pin.span.end) <= (line, start));
            self.0.get(first).is_some_and(|pin| pin.line == line && pin.span.start < end)
        };
        touch(None, start.offset, end.offset) || touch(Some(start.line), start.column, end.column)
    }
}
