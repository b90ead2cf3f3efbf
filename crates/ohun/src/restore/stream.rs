//! Restores input of any length as it arrives.

use std::io::Write;

use ohun_text::{TextReader, TextWriter};
use serde::Serialize;

use super::{Choices, FallibleRestorer, Pin, Pins};
use crate::error::Error;
use crate::jsonl::{JsonLines, Part};

impl FallibleRestorer {
    /// Restores `input` into `out`, in memory that does not grow with the input. Each line is
    /// answered as soon as it has arrived.
    pub fn stream_text(
        &self,
        input: TextReader<'_>,
        out: &mut TextWriter<impl Write>,
        pins: &[Pin],
    ) -> Result<(), Error> {
        let pins = Pins::new(pins);
        out.try_copy(input, |windows| self.map(windows, |_| &pins, Choices::text))
    }

    /// Like [`stream_text`](Self::stream_text), but writes each line as a
    /// [`Restoration`](crate::Restoration) in JSON, with offsets into that line.
    pub fn stream_jsonl(
        &self,
        input: TextReader<'_>,
        out: &mut impl Write,
        pins: &[Pin],
    ) -> Result<(), Error> {
        self.stream_labelled_jsonl(input, out, pins, || None::<()>)
    }

    /// Like [`stream_jsonl`](Self::stream_jsonl), but each object starts with the fields of the
    /// struct that `label` gives for its line.
    pub fn stream_labelled_jsonl<L: Serialize>(
        &self,
        mut input: TextReader<'_>,
        out: &mut impl Write,
        pins: &[Pin],
        mut label: impl FnMut() -> Option<L>,
    ) -> Result<(), Error> {
        let mut lines = JsonLines::new(["words"]);
        let pins = Pins::new(pins);
        while let Some(windows) = input.next_windows()? {
            let parts = self.map(
                &windows,
                |_| &pins,
                |choices| {
                    let words = Part::list(&choices.words(|at| at.column));
                    Part::new(&choices.text(), [words], choices.window.ends_line)
                },
            )?;
            lines.write(&parts, &mut label, out).map_err(ohun_text::Error::Write)?;
        }
        Ok(())
    }
}
