//! Reads text as a stream, and writes it back in the encoding that it came in.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::str::FromStr;

use encoding_rs::{Decoder, DecoderResult, UTF_8, UTF_16BE, UTF_16LE};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::Error;
use crate::windows::{BLOCK, Cutter, Window};

/// How a text is saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    charset: &'static encoding_rs::Encoding,
    has_bom: bool,
}

impl Encoding {
    /// UTF-8 with no byte order mark.
    pub const UTF_8: Self = Self { charset: UTF_8, has_bom: false };
    /// UTF-8 with one, which tells a spreadsheet what it is.
    pub const UTF_8_WITH_BOM: Self = Self { charset: UTF_8, has_bom: true };

    /// Whether the text starts with a byte order mark.
    pub fn has_bom(self) -> bool {
        self.has_bom
    }

    /// Whether it can hold any letter.
    pub fn is_unicode(self) -> bool {
        [UTF_8, UTF_16LE, UTF_16BE].contains(&self.charset)
    }

    /// This encoding, unless a text that starts with `head` has a byte order mark.
    #[must_use]
    pub fn or_declared_by(self, head: &[u8]) -> Self {
        let declared = encoding_rs::Encoding::for_bom(head);
        declared.map_or(self, |(charset, _)| Self { charset, has_bom: true })
    }

    /// This encoding if it can hold any letter, and otherwise UTF-8.
    #[must_use]
    pub fn or_utf_8(self) -> Self {
        if self.is_unicode() { self } else { Self::UTF_8 }
    }
}

impl Default for Encoding {
    fn default() -> Self {
        Self::UTF_8
    }
}

/// Takes a label of the WHATWG Encoding Standard, such as `windows-1256`.
impl FromStr for Encoding {
    type Err = Error;

    fn from_str(label: &str) -> Result<Self, Error> {
        let charset = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        let charset = charset.ok_or_else(|| Error::UnknownEncoding(label.to_owned()))?;
        Ok(Self { charset, has_bom: false })
    }
}

impl Serialize for Encoding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.charset.name())
    }
}

impl<'de> Deserialize<'de> for Encoding {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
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

    /// Starts a text. After an earlier text, it starts on a new line.
    pub fn begin(&mut self, encoding: Encoding) -> io::Result<()> {
        if self.encoding.is_some() {
            return self.write(if self.in_line { "\n" } else { "" });
        }
        self.encoding = Some(encoding);
        self.write(if encoding.has_bom { "\u{FEFF}" } else { "" })?;
        self.in_line = false;
        Ok(())
    }

    /// Writes the next piece of the text. A letter that a legacy encoding lacks becomes a character
    /// reference.
    pub fn write(&mut self, text: &str) -> io::Result<()> {
        self.in_line = text.chars().next_back().map_or(self.in_line, |c| c != '\n' && c != '\r');
        let unit_bytes = match self.encoding.unwrap_or_default().charset {
            charset if charset == UTF_16LE => u16::to_le_bytes,
            charset if charset == UTF_16BE => u16::to_be_bytes,
            charset => return self.out.write_all(&charset.encode(text).0),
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
        self.begin(input.encoding().or_utf_8()).map_err(Error::Write)?;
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

    /// Reads the text in `encoding`, unless it starts with a byte order mark.
    #[must_use]
    pub fn in_encoding(self, encoding: Encoding) -> Self {
        Self { decoder: encoding.charset.new_decoder(), ..self }
    }

    /// Opens a file.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Ok(Self::new(path.display().to_string(), open_file(path)?))
    }

    /// The text's encoding, which is known once the first windows have been read.
    pub fn encoding(&self) -> Encoding {
        Encoding { charset: self.decoder.encoding(), has_bom: false }.or_declared_by(&self.head)
    }

    /// The bytes that have arrived and are not yet read. It waits only until there is one.
    pub fn peek(&mut self) -> Result<&[u8], Error> {
        self.input.fill_buf().map_err(|cause| Error::Read { name: self.name.clone(), cause })
    }

    /// The bytes that are not yet read, for an input that turns out not to be text.
    pub fn into_bytes(self) -> impl Read + Send + 'a {
        self.input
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
            let searched = self.unread.len().saturating_sub(1);
            let is_last = block.is_none();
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

    /// All the lines, without their ends.
    pub fn into_lines(mut self) -> Result<Vec<String>, Error> {
        let mut lines = Vec::new();
        while let Some(arrived) = self.next_lines()? {
            lines.extend(arrived);
        }
        Ok(lines)
    }

    /// The whole text, without its byte order mark.
    pub fn into_string(mut self) -> Result<String, Error> {
        self.read_to_string()
    }

    /// The rest of the text.
    pub fn read_to_string(&mut self) -> Result<String, Error> {
        std::iter::from_fn(|| self.next_block().transpose()).collect()
    }

    /// The text that has arrived, which may stop anywhere, or `None` at the end.
    pub fn next_block(&mut self) -> Result<Option<String>, Error> {
        let name = || self.name.clone();
        let bytes = self.input.fill_buf().map_err(|cause| Error::Read { name: name(), cause })?;
        let is_first = self.head.is_empty();
        let is_last = bytes.is_empty();
        self.head.extend(bytes.iter().take(3 - self.head.len()));

        let room = self.decoder.max_utf8_buffer_length_without_replacement(bytes.len());
        let mut text = String::with_capacity(room.expect("a block is far from overflowing"));
        let (result, read) =
            self.decoder.decode_to_string_without_replacement(bytes, &mut text, is_last);
        // Every byte means something in a legacy encoding, so UTF-8 would be garbled in silence.
        let charset = self.decoder.encoding();
        if charset.is_single_byte() && is_beyond_ascii_in_utf_8(bytes) {
            return Err(Error::NotLegacy { name: name(), encoding: charset.name() });
        }
        self.input.consume(read);
        self.has_ended = is_last;
        self.lines_read += text.bytes().filter(|&byte| byte == b'\n').count();

        if result != DecoderResult::InputEmpty {
            let line = self.lines_read + 1;
            let encoding = self.decoder.encoding().name();
            return Err(Error::Undecodable { name: name(), line, encoding });
        }
        // Unmarked wide text is valid UTF-8 in which every letter would pass for a word.
        if is_first && text.chars().take(4).filter(|&c| c == '\0').count() >= 2 {
            return Err(Error::WideText(name()));
        }
        Ok((!is_last).then_some(text))
    }
}

/// A block may stop inside a character.
fn is_beyond_ascii_in_utf_8(block: &[u8]) -> bool {
    match str::from_utf8(block) {
        Ok(text) => !text.is_ascii(),
        Err(fault) => fault.error_len().is_none() && !block[..fault.valid_up_to()].is_ascii(),
    }
}

/// Opens a file, with an error that names it.
pub fn open_file(path: &Path) -> Result<File, Error> {
    File::open(path).map_err(|cause| Error::Read { name: path.display().to_string(), cause })
}

/// The lines of a file, without their line ends.
pub fn read_lines(path: &Path) -> Result<Vec<String>, Error> {
    TextReader::open(path)?.into_lines()
}
