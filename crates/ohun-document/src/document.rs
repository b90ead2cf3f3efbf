//! Reads a document part by part, and writes it back.

use std::io::{Read, Write};

use ohun_text::{TextReader, TextWriter};

use crate::error::{Error, Fault};
use crate::format::Layout;
use crate::formats::docx::Package;
use crate::formats::{self, Scanner};
use crate::part::{Part, line_ends};
use crate::prose::Prose;

/// The most bytes that are held at once: a whole document, unpacked, or one row or paragraph of a
/// format that is read as it arrives.
pub const LARGEST: usize = 256_000_000;
/// An unfinished row that is longer than this is looked at again only when it has doubled.
const PATIENCE: usize = 1 << 20;

/// A document that has yet to be read.
pub struct Document<'a> {
    name: String,
    body: Body<'a>,
    lines_read: usize,
}

enum Body<'a> {
    Text(Box<Stream<'a>>),
    Word(Package),
}

struct Stream<'a> {
    input: TextReader<'a>,
    scanner: Box<dyn Scanner>,
    /// What has arrived and is in no part yet.
    unread: String,
    has_ended: bool,
}

impl<'a> Document<'a> {
    /// Reads `input`. Messages call it `name`, whose ending gives its format unless `layout` does.
    pub fn open(name: &str, input: impl Read + Send + 'a, layout: &Layout) -> Result<Self, Error> {
        let body = match formats::scanner(layout.format_of(name), layout) {
            None => {
                let mut bytes = Vec::new();
                let read = input.take(LARGEST as u64 + 1).read_to_end(&mut bytes);
                read.map_err(|cause| ohun_text::Error::Read { name: name.to_owned(), cause })?;
                Body::Word(Package::open(bytes).map_err(|fault| unreadable(name, None, fault))?)
            }
            Some(scanner) => Body::Text(Box::new(Stream {
                input: TextReader::new(name, input),
                scanner,
                unread: String::new(),
                has_ended: false,
            })),
        };
        Ok(Self { name: name.to_owned(), body, lines_read: 0 })
    }

    /// The next paragraphs, or `None` at the end.
    pub fn next_part(&mut self) -> Result<Option<Part>, Error> {
        let (next, is_packed) = match &mut self.body {
            Body::Text(stream) => (stream.next(self.lines_read)?, false),
            Body::Word(package) => {
                (package.next_story().map_err(|fault| unreadable(&self.name, None, fault))?, true)
            }
        };
        Ok(next.map(|(source, prose)| {
            let part = Part { source, prose, lines_before: self.lines_read, is_packed };
            self.lines_read += line_ends(part.shown());
            part
        }))
    }

    /// All the running text, with a paragraph on each line.
    pub fn into_text(mut self) -> Result<String, Error> {
        let parts = std::iter::from_fn(|| self.next_part().transpose());
        parts.map(|part| Ok(part?.prose.text)).collect()
    }

    /// Writes the document with the marks that `mark` gives to the text of each part, and says
    /// whether any changed.
    ///
    /// # Panics
    ///
    /// If `mark` drops letters.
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
        let (mut has_changed, mut has_begun) = (false, false);
        while let Some(part) = self.next_part()? {
            let marked = mark(&part)?;
            let rewritten =
                (marked != part.text()).then(|| part.prose.rewrite(&part.source, &marked));
            has_changed |= rewritten.is_some();
            match &mut self.body {
                Body::Word(package) => package.replace_story(rewritten),
                Body::Text(stream) => {
                    if !std::mem::replace(&mut has_begun, true) {
                        out.begin(&stream.input).map_err(unwritable)?;
                    }
                    out.write(&rewritten.unwrap_or(part.source)).map_err(unwritable)?;
                    out.get_mut().flush().map_err(unwritable)?;
                }
            }
        }
        if let Body::Word(package) = self.body {
            let bytes =
                package.into_bytes().map_err(|fault| unreadable(&self.name, None, fault))?;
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
                return Err(unreadable(self.input.name(), line, too_large()));
            }
            if !self.has_ended && (PATIENCE..2 * scanned).contains(&self.unread.len()) {
                continue;
            }
            scanned = self.unread.len();

            let mut prose = Prose::default();
            let source = if self.has_ended { &self.unread } else { whole_lines(&self.unread) };
            let length =
                self.scanner.scan(source, self.has_ended, &mut prose).map_err(|fault| {
                    let line = fault.at.map(|byte| lines_read + line_ends(&source[..byte]) + 1);
                    unreadable(self.input.name(), line, fault)
                })?;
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
    Fault::new(format!("it is over the limit of {} MB; split it", LARGEST / 1_000_000))
}

fn unreadable(name: &str, line: Option<usize>, fault: Fault) -> Error {
    Error::Unreadable { name: name.to_owned(), line, fault: fault.message }
}
