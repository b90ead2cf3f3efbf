//! Reads text as a stream, and writes it back in the encoding that it came in.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use encoding_rs::{Decoder, DecoderResult, UTF_8, UTF_16BE, UTF_16LE};

use crate::error::Error;
use crate::windows::{BLOCK, Cutter, Window};

/// How a text is saved: UTF-8, unless a byte order mark says otherwise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Encoding {
    bom: Option<&'static encoding_rs::Encoding>,
}

/// Writes one text after another, in the encoding of the first.
#[derive(Debug)]
pub struct TextWriter<W> {
    out: W,
    encoding: Option<Encoding>,
    in_line: bool,
}

impl<W: Write> TextWriter<W> {
    /// Writes to `out`, which should be buffered.
    pub fn new(out: W) -> Self {
        Self { out, encoding: None, in_line: false }
    }

    /// What is written to, for bytes that are not text.
    pub fn get_mut(&mut self) -> &mut W {
        &mut self.out
    }

    /// Starts the text that `input` has begun to read. After an earlier text, it starts on a new
    /// line.
    pub fn begin(&mut self, input: &TextReader<'_>) -> io::Result<()> {
        let encoding = input.encoding();
        if self.encoding.is_some() {
            return self.write(if self.in_line { "\n" } else { "" });
        }
        self.encoding = Some(encoding);
        self.write(if encoding.bom.is_some() { "\u{FEFF}" } else { "" })?;
        self.in_line = false;
        Ok(())
    }

    /// Writes the next piece of the text.
    pub fn write(&mut self, text: &str) -> io::Result<()> {
        self.in_line = text.chars().next_back().map_or(self.in_line, |c| c != '\n' && c != '\r');
        let unit_bytes = match self.encoding.unwrap_or_default().bom {
            Some(encoding) if encoding == UTF_16LE => u16::to_le_bytes,
            Some(encoding) if encoding == UTF_16BE => u16::to_be_bytes,
            _ => return self.out.write_all(text.as_bytes()),
        };
        self.out.write_all(&text.encode_utf16().flat_map(unit_bytes).collect::<Vec<u8>>())
    }

    /// Writes what `rewrite` makes of each run of windows in `input`, as soon as it arrives.
    pub fn copy(
        &mut self,
        input: TextReader<'_>,
        mut rewrite: impl FnMut(&[Window]) -> Vec<String>,
    ) -> Result<(), Error> {
        self.try_copy(input, |windows| Ok(rewrite(windows)))
    }

    /// Like [`copy`](Self::copy), where `rewrite` can fail.
    pub fn try_copy<E: From<Error>>(
        &mut self,
        mut input: TextReader<'_>,
        mut rewrite: impl FnMut(&[Window]) -> Result<Vec<String>, E>,
    ) -> Result<(), E> {
        let mut windows = input.next_windows()?;
        self.begin(&input).map_err(Error::Write)?;
        while let Some(arrived) = windows {
            rewrite(&arrived)?
                .iter()
                .try_for_each(|text| self.write(text))
                .map_err(Error::Write)?;
            self.out.flush().map_err(Error::Write)?;
            drop(arrived);
            windows = input.next_windows()?;
        }
        Ok(())
    }
}

/// A text that is read as it arrives, in memory that does not grow with its length.
pub struct TextReader<'a> {
    name: String,
    input: BufReader<Box<dyn Read + Send + 'a>>,
    decoder: Decoder,
    /// The first bytes, which hold the byte order mark if there is one.
    head: Vec<u8>,
    lines_read: usize,
    has_ended: bool,
    /// The last line so far, if the text is read as windows, and if it is read as lines.
    cutter: Cutter,
    unread: String,
}

impl<'a> TextReader<'a> {
    /// Reads `input`, which messages call `name`.
    pub fn new(name: impl Into<String>, input: impl Read + Send + 'a) -> Self {
        Self {
            name: name.into(),
            input: BufReader::with_capacity(BLOCK, Box::new(input)),
            decoder: UTF_8.new_decoder(),
            head: Vec::new(),
            lines_read: 0,
            has_ended: false,
            cutter: Cutter::default(),
            unread: String::new(),
        }
    }

    /// Opens a file.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        match File::open(path) {
            Ok(file) => Ok(Self::new(name, file)),
            Err(cause) => Err(Error::Read { name, cause }),
        }
    }

    /// The text's encoding, which is known once the first windows have been read.
    fn encoding(&self) -> Encoding {
        Encoding { bom: encoding_rs::Encoding::for_bom(&self.head).map(|(encoding, _)| encoding) }
    }

    /// The windows that have arrived, or `None` at the end. It waits only until there is one.
    pub fn next_windows(&mut self) -> Result<Option<Vec<Window>>, Error> {
        while !self.has_ended {
            let Some(text) = self.next_block()? else {
                return Ok(Some(std::mem::take(&mut self.cutter).finish()));
            };
            let windows = self.cutter.push(&text);
            if !windows.is_empty() {
                return Ok(Some(windows));
            }
        }
        Ok(None)
    }

    /// The lines that have arrived, without their line ends, or `None` at the end. It waits only
    /// until there is one.
    pub fn next_lines(&mut self) -> Result<Option<Vec<String>>, Error> {
        while !self.has_ended {
            let block = self.next_block()?;
            let (searched, is_last) = (self.unread.len().saturating_sub(1), block.is_none());
            self.unread.extend(block);
            // A CR at the very end may be half of a CRLF.
            let settled = self.unread.strip_suffix('\r').unwrap_or(&self.unread).as_bytes();
            let last_end = settled.iter().skip(searched).rposition(|byte| b"\r\n".contains(byte));
            if let Some(end) =
                if is_last { Some(self.unread.len()) } else { last_end.map(|at| searched + at + 1) }
            {
                let text: String = self.unread.drain(..end).collect();
                let text = text.replace("\r\n", "\n");
                return Ok(Some(text.split_terminator(['\r', '\n']).map(str::to_owned).collect()));
            }
        }
        Ok(None)
    }

    /// What messages call the text.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The whole text, without its byte order mark.
    pub fn into_string(mut self) -> Result<String, Error> {
        std::iter::from_fn(|| self.next_block().transpose()).collect()
    }

    /// The text that has arrived, which may stop anywhere, or `None` at the end.
    pub fn next_block(&mut self) -> Result<Option<String>, Error> {
        let name = || self.name.clone();
        let bytes = self.input.fill_buf().map_err(|cause| Error::Read { name: name(), cause })?;
        let (is_first, is_last) = (self.head.is_empty(), bytes.is_empty());
        self.head.extend(bytes.iter().take(3 - self.head.len()));

        let room = self.decoder.max_utf8_buffer_length_without_replacement(bytes.len());
        let mut text = String::with_capacity(room.expect("a block is far from overflowing"));
        let (result, read) =
            self.decoder.decode_to_string_without_replacement(bytes, &mut text, is_last);
        self.input.consume(read);
        self.has_ended = is_last;
        self.lines_read += text.bytes().filter(|&byte| byte == b'\n').count();

        if result != DecoderResult::InputEmpty {
            let (line, encoding) = (self.lines_read + 1, self.decoder.encoding().name());
            return Err(Error::Undecodable { name: name(), line, encoding });
        }
        // Unmarked wide text is valid UTF-8 in which every letter would pass for a word.
        if is_first && text.chars().take(4).filter(|&c| c == '\0').count() >= 2 {
            return Err(Error::WideText(name()));
        }
        Ok((!is_last).then_some(text))
    }
}

/// The lines of a file, without their line ends.
pub fn read_lines(path: &Path) -> Result<Vec<String>, Error> {
    let (mut input, mut lines) = (TextReader::open(path)?, Vec::new());
    while let Some(arrived) = input.next_lines()? {
        lines.extend(arrived);
    }
    Ok(lines)
}
