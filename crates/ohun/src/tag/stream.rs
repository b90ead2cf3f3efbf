//! Tags input of any length as it arrives.

use std::io::{self, Write};

use ohun_text::TextReader;
use rayon::prelude::*;
use serde::Serialize;

use super::{FallibleTagger, Piece, Seam};
use crate::error::Error;
use crate::jsonl::{JsonLines, Part};

impl FallibleTagger {
    /// Tags `input` in memory that does not grow with it, and hands each run of lines to `write` as
    /// soon as it has arrived. Offsets count from the start of the line.
    pub fn stream(
        &self,
        mut input: TextReader<'_>,
        mut write: impl FnMut(Vec<Piece>) -> io::Result<()>,
    ) -> Result<(), Error> {
        let mut seam = Seam::default();
        while let Some(windows) = input.next_windows()? {
            let pieces = self.stitched(&windows, |at| at.column, &mut seam)?;
            write(pieces).map_err(ohun_text::Error::Write)?;
        }
        Ok(())
    }

    /// Like [`stream`](Self::stream), but writes each line as a [`Tagging`](crate::Tagging) in JSON.
    pub fn stream_jsonl(&self, input: TextReader<'_>, out: &mut impl Write) -> Result<(), Error> {
        self.stream_labelled_jsonl(input, out, || None::<()>)
    }

    /// Like [`stream_jsonl`](Self::stream_jsonl), but each object starts with the fields of the
    /// struct that `label` gives for its line.
    pub fn stream_labelled_jsonl<L: Serialize>(
        &self,
        input: TextReader<'_>,
        out: &mut impl Write,
        mut label: impl FnMut() -> Option<L>,
    ) -> Result<(), Error> {
        let mut lines = JsonLines::new(["entities", "tokens"]);
        self.stream(input, |pieces| {
            let part = |Piece { tagging, ends_line, .. }| {
                Part::new(
                    &tagging.text,
                    [Part::list(&tagging.entities), Part::list(&tagging.tokens)],
                    ends_line,
                )
            };
            lines.write(&pieces.into_par_iter().map(part).collect::<Vec<_>>(), &mut label, out)
        })
    }
}
