//! Reads a document part by part, and writes it back.

use std::io::{Read, Write};
use std::path::Path;

use ohun_text::{TextReader, TextWriter};

use crate::error::{Error, Fault};
use crate::format::Format;
use crate::formats::{self, Context, Packed, Scanner};
use crate::identify::identify;
use crate::layout::Layout;
use crate::part::{Part, line_ends};
use crate::prose::Prose;
use crate::splice::splice;

/// The most bytes that are held at once: a whole document, unpacked, or one row or paragraph of a
/// format that is read as it arrives.
pub const LARGEST: usize = 256_000_000;
/// An unfinished row that is longer than this is looked at again only when it has doubled.
const PATIENCE: usize = 1 << 20;

/// A document that has yet to be read.
pub struct Document<'a> {
    name: String,
    format: Format,
    is_plain: bool,
    body: Body<'a>,
    lines_read: usize,
    paragraphs_read: usize,
    on_note: Box<dyn FnMut(&str) + Send + 'a>,
}

enum Body<'a> {
    Text(Box<Stream<'a>>),
    /// The document, and its text until that is taken.
    Packed(Box<dyn Packed>, Option<Prose>),
}

struct Stream<'a> {
    input: TextReader<'a>,
    scanner: Box<dyn Scanner>,
    /// What has arrived and is in no part yet.
    unread: String,
    has_ended: bool,
}

impl<'a> Document<'a> {
    /// Reads `input`, which messages call `name`. Unless `layout` gives its format, the name's
    /// ending and the first bytes do, and what is recognisably something else is refused.
    pub fn open(name: &str, input: impl Read + Send + 'a, layout: &Layout) -> Result<Self, Error> {
        let mut input = TextReader::new(name, input).in_encoding(layout.encoding);
        let head = input.peek()?;
        let format = identify(name, head, layout)?;
        let encoding = layout.encoding.or_declared_by(head);
        let body = if format.is_packed() {
            let mut bytes = Vec::new();
            let read = input.into_bytes().take(LARGEST as u64 + 1).read_to_end(&mut bytes);
            read.map_err(|cause| ohun_text::Error::Read { name: name.to_owned(), cause })?;
            let unpacked = formats::unpack(format, bytes, layout);
            let (packed, prose) = unpacked.map_err(|fault| fault.of(name, |_| None))?;
            Body::Packed(packed, Some(prose))
        } else {
            let is_file = Format::of(Path::new(name)) == Some(format);
            let context = Context { language: layout.language.clone(), encoding, is_file };
            let scanner = formats::scanner(format, layout, context);
            Body::Text(Box::new(Stream { input, scanner, unread: String::new(), has_ended: false }))
        };
        let is_plain = format == Format::Text && !layout.paragraphs;
        Ok(Self {
            name: name.to_owned(),
            format,
            is_plain,
            body,
            lines_read: 0,
            paragraphs_read: 0,
            on_note: Box::new(|_| {}),
        })
    }

    /// Calls `on_note` with what the user should know about any text that is left out.
    #[must_use]
    pub fn with_notes(self, on_note: impl FnMut(&str) + Send + 'a) -> Self {
        Self { on_note: Box::new(on_note), ..self }
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it is read as.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Whether it is plain text whose lines are its paragraphs, so that its bytes are its text.
    pub fn is_plain(&self) -> bool {
        self.is_plain
    }

    /// Its text, if it [is plain](Self::is_plain).
    pub fn into_plain(self) -> Result<TextReader<'a>, Box<Self>> {
        match self.body {
            Body::Text(stream) if self.is_plain => Ok(stream.input),
            body => Err(Box::new(Self { body, ..self })),
        }
    }

    /// Its source, for a caller that reads it in another way. A packed document has none.
    pub fn into_source(self) -> Option<TextReader<'a>> {
        match self.body {
            Body::Text(stream) => Some(stream.input),
            Body::Packed(..) => None,
        }
    }

    /// The next paragraphs, or `None` at the end.
    pub fn next_part(&mut self) -> Result<Option<Part>, Error> {
        let next = match &mut self.body {
            Body::Text(stream) => stream.next(self.lines_read)?,
            Body::Packed(_, prose) => prose.take().map(|prose| (String::new(), prose)),
        };
        let Some((source, prose)) = next else { return Ok(None) };
        prose.notes.iter().for_each(|note| (self.on_note)(note));
        let lines_before = self.lines_read;
        let paragraphs_before = self.paragraphs_read;
        self.lines_read += line_ends(&source);
        self.paragraphs_read += line_ends(&prose.text);
        let is_one_work = self.format.is_one_work();
        Ok(Some(Part { source, prose, lines_before, paragraphs_before, is_one_work }))
    }

    /// All the running text, with a paragraph on each line.
    pub fn into_text(mut self) -> Result<String, Error> {
        let parts = std::iter::from_fn(|| self.next_part().transpose());
        parts.map(|part| Ok(part?.prose.text)).collect()
    }

    /// Writes the document with the marks that `mark` gives to the text of each part, and says
    /// whether any changed. Only letters are taken from it.
    pub fn rewrite(
        self,
        out: &mut TextWriter<impl Write>,
        mut mark: impl FnMut(&Part) -> String,
    ) -> Result<bool, Error> {
        self.try_rewrite(out, |part| Ok(mark(part)))
    }

    /// Like [`rewrite`](Self::rewrite), where `mark` can fail.
    pub fn try_rewrite<E: From<Error>>(
        mut self,
        out: &mut TextWriter<impl Write>,
        mut mark: impl FnMut(&Part) -> Result<String, E>,
    ) -> Result<bool, E> {
        let unwritable = |cause| Error::from(ohun_text::Error::Write(cause));
        let mut has_changed = false;
        let mut has_begun = false;
        let mut edits = Vec::new();
        while let Some(part) = self.next_part()? {
            let marked = mark(&part)?;
            if let Body::Text(stream) = &self.body {
                if !has_begun {
                    out.begin(self.format.written_in(stream.input.encoding()))
                        .map_err(unwritable)?;
                    has_begun = true;
                }
                let written = match self.is_plain {
                    true => marked,
                    false => splice(&part.source, 0, &part.prose.edits(&marked)),
                };
                has_changed |= written != part.source;
                out.write(&written).map_err(unwritable)?;
                out.get_mut().flush().map_err(unwritable)?;
            } else {
                edits = part.prose.edits(&marked);
            }
        }
        if let Body::Packed(packed, _) = self.body {
            has_changed = !edits.is_empty();
            let bytes = packed.write(&edits).map_err(|fault| fault.of(&self.name, |_| None))?;
            out.get_mut().write_all(&bytes).map_err(unwritable)?;
        }
        Ok(has_changed)
    }
}

impl Stream<'_> {
    /// The source and the text of the next paragraphs. The last may be none at all.
    fn next(&mut self, lines_read: usize) -> Result<Option<(String, Prose)>, Error> {
        let mut scanned = 0;
        while !self.has_ended {
            let block = self.input.next_block()?;
            self.has_ended = block.is_none();
            self.unread.extend(block);
            if self.unread.len() > LARGEST {
                let line = (lines_read > 0).then_some(lines_read + 1);
                return Err(Fault::at(0, too_large_message()).of(self.input.name(), |_| line));
            }
            if !self.has_ended && (PATIENCE..2 * scanned).contains(&self.unread.len()) {
                continue;
            }
            scanned = self.unread.len();

            let mut prose = Prose::default();
            let source = if self.has_ended { &self.unread } else { whole_lines(&self.unread) };
            let line_of = |byte| {
                Some(lines_read + line_ends(&source[..source.floor_char_boundary(byte)]) + 1)
            };
            let scanned = self.scanner.scan(source, self.has_ended, &mut prose);
            let length = scanned.map_err(|fault| fault.of(self.input.name(), line_of))?;
            if length > 0 || self.has_ended {
                let rest = self.unread.split_off(length);
                return Ok(Some((std::mem::replace(&mut self.unread, rest), prose)));
            }
        }
        Ok(None)
    }
}

/// A CR at the very end may be half of a CRLF.
fn whole_lines(text: &str) -> &str {
    let last_end = text.strip_suffix('\r').unwrap_or(text).rfind(['\r', '\n']);
    &text[..last_end.map_or(0, |end| end + 1)]
}

pub(crate) fn too_large() -> Fault {
    Fault::new(too_large_message())
}

fn too_large_message() -> String {
    format!("it is over the limit of {} MB; split it", LARGEST / 1_000_000)
}
