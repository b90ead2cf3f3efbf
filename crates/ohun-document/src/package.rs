//! The zip archives of XML files that Word, PowerPoint, Excel and LibreOffice save.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{Cursor, Read, Write};
use std::ops::Range;

use ohun_text::{Encoding, TextReader, TextWriter};
use zip::{ZipArchive, ZipWriter};

use crate::document::{LARGEST, too_large};
use crate::error::Fault;
use crate::format::Format;
use crate::xml::{Node, walk};

/// How the older Office formats start, and so does the wrapper of an encrypted document.
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";
/// Where OpenDocument says which of its files are encrypted.
const MANIFEST: &str = "META-INF/manifest.xml";

pub struct Package {
    format: Format,
    archive: ZipArchive<Cursor<Vec<u8>>>,
    /// Each file's place in the archive.
    indices: BTreeMap<String, usize>,
    replaced: BTreeMap<usize, Vec<u8>>,
}

/// One XML file of a package.
pub struct Member {
    pub xml: String,
    index: usize,
    encoding: Encoding,
}

impl Package {
    pub fn open(format: Format, bytes: Vec<u8>) -> Result<Self, Fault> {
        if bytes.starts_with(COMPOUND_FILE) {
            return Err(locked(format));
        } else if bytes.len() > LARGEST {
            return Err(too_large());
        }
        let damaged = |cause| damaged(format, cause);
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let mut indices = BTreeMap::new();
        let mut size = 0u64;
        for index in 0..archive.len() {
            let file = archive.by_index_raw(index).map_err(damaged)?;
            size = size.saturating_add(file.size().max(file.compressed_size()));
            if file.encrypted() {
                return Err(locked(format));
            } else if size > LARGEST as u64 {
                return Err(too_large());
            }
            indices.insert(file.name().map_err(damaged)?.into_owned(), index);
        }
        let mut package = Self { format, archive, indices, replaced: BTreeMap::new() };
        if package.has(MANIFEST) && package.read(MANIFEST)?.xml.contains(":encryption-data") {
            return Err(locked(format));
        }
        Ok(package)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.indices.keys().map(String::as_str)
    }

    pub fn has(&self, name: &str) -> bool {
        self.indices.contains_key(name)
    }

    pub fn read(&mut self, name: &str) -> Result<Member, Fault> {
        let format = self.format;
        let index = *self.indices.get(name).ok_or_else(|| self.lacks(name))?;
        let file = self.archive.by_index(index).map_err(|cause| damaged(format, cause))?;
        let size = file.size();
        let mut bytes = Vec::new();
        file.take(size + 1).read_to_end(&mut bytes).map_err(|cause| damaged(format, cause))?;
        if bytes.len() as u64 != size {
            return Err(damaged(format, "a part is not of the size that it claims"));
        }
        let mut reader = TextReader::new(name, &bytes[..]);
        let xml = reader.read_to_string().map_err(|cause| damaged(format, cause))?;
        Ok(Member { xml, index, encoding: reader.encoding() })
    }

    /// Like [`walk`], where a fault is damage to the package.
    pub fn walk(
        &self,
        member: &Member,
        visit: impl FnMut(Node<'_>, Range<usize>),
    ) -> Result<(), Fault> {
        walk(&member.xml, visit).map_err(|fault| match fault {
            Fault::Unreadable(_, cause) => self.damaged(cause),
            other => other,
        })
    }

    pub fn replace(&mut self, member: &Member, xml: &str) {
        let mut bytes = Vec::new();
        let mut writer = TextWriter::new(&mut bytes);
        let written = writer.begin(member.encoding).and_then(|()| writer.write(xml));
        written.expect("a vector takes any bytes");
        self.replaced.insert(member.index, bytes);
    }

    /// The file. Only the members that were replaced are packed anew.
    pub fn into_bytes(mut self) -> Result<Vec<u8>, Fault> {
        if self.replaced.is_empty() {
            return Ok(self.archive.into_inner().into_inner());
        }
        self.pack().map_err(|cause| self.damaged(cause))
    }

    fn pack(&mut self) -> zip::result::ZipResult<Vec<u8>> {
        let mut out = ZipWriter::new(Cursor::new(Vec::new()));
        out.set_raw_comment(self.archive.comment().into())?;
        for index in 0..self.archive.len() {
            let file = self.archive.by_index_raw(index)?;
            if let Some(bytes) = self.replaced.get(&index) {
                out.start_file(file.name()?, file.options())?;
                out.write_all(bytes)?;
            } else {
                out.raw_copy_file(file)?;
            }
        }
        Ok(out.finish()?.into_inner())
    }

    pub fn lacks(&self, name: &str) -> Fault {
        self.damaged(format!("it has no {name}"))
    }

    pub fn damaged(&self, cause: impl Display) -> Fault {
        damaged(self.format, cause)
    }
}

fn damaged(format: Format, cause: impl Display) -> Fault {
    let kind = match format {
        Format::Docx => "a Word document",
        Format::Pptx => "a PowerPoint presentation",
        Format::Xlsx => "an Excel workbook",
        _ => "an OpenDocument text",
    };
    Fault::new(format!("it is damaged, or is not {kind} ({cause})"))
}

fn locked(format: Format) -> Fault {
    Fault::new(format!(
        "it is password-protected, or in an old Office format; save it as .{format} with no password"
    ))
}
