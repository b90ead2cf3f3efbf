//! Restores input of any length as it arrives.

use std::io::{self, Seek, Write};

use ohun_text::{TextReader, TextWriter};
use tempfile::SpooledTempFile;

use super::choose::Choices;
use super::{Pin, Restorer};
use crate::error::Error;

/// A line's words wait in memory up to this many bytes, and then in a temporary file.
const SPOOL: usize = 1 << 22;

impl Restorer {
    /// Restores `input` into `out`, in memory that does not grow with the input. Each line is
    /// answered as soon as it has arrived.
    pub fn stream_text(
        &self,
        input: TextReader<'_>,
        out: &mut TextWriter<impl Write>,
        pins: &[Pin],
    ) -> Result<(), Error> {
        Ok(out.copy(input, |windows| self.map(windows, pins, |choices| choices.text()))?)
    }

    /// Like [`stream_text`](Self::stream_text), but writes each line as a
    /// [`Restoration`](crate::Restoration) in JSON, with offsets into that line.
    pub fn stream_jsonl(
        &self,
        mut input: TextReader<'_>,
        out: &mut impl Write,
        pins: &[Pin],
    ) -> Result<(), Error> {
        let mut line = None;
        while let Some(windows) = input.next_windows()? {
            let pieces = self.map(&windows, pins, Piece::new);
            let written = pieces.iter().try_for_each(|piece| piece.write(&mut line, out));
            written.and_then(|()| out.flush()).map_err(ohun_text::Error::Write)?;
        }
        Ok(())
    }
}

/// One window's part of its line's object.
struct Piece {
    /// A JSON string.
    text: Vec<u8>,
    /// A JSON array.
    words: Vec<u8>,
    ends_line: bool,
}

impl Piece {
    fn new(choices: Choices<'_>) -> Self {
        let (text, words) = (choices.text(), choices.words(|at| at.column));
        Self {
            text: serde_json::to_vec(text.trim_end_matches(['\r', '\n'])).expect("text is JSON"),
            words: serde_json::to_vec(&words).expect("words are JSON"),
            ends_line: choices.window.ends_line,
        }
    }

    /// Writes the text at once. The words wait in `line` until the line's text has ended.
    fn write(&self, line: &mut Option<SpooledTempFile>, out: &mut impl Write) -> io::Result<()> {
        let inside = |json: &[u8]| 1..json.len() - 1;
        if line.is_none() {
            out.write_all(br#"{"text":""#)?;
        }
        out.write_all(&self.text[inside(&self.text)])?;

        let words = line.get_or_insert_with(|| SpooledTempFile::new(SPOOL));
        if !inside(&self.words).is_empty() && words.stream_position()? > 0 {
            words.write_all(b",")?;
        }
        words.write_all(&self.words[inside(&self.words)])?;

        if let Some(mut words) = line.take_if(|_| self.ends_line) {
            out.write_all(br#"","words":["#)?;
            words.rewind()?;
            io::copy(&mut words, out)?;
            out.write_all(b"]}\n")?;
        }
        Ok(())
    }
}
