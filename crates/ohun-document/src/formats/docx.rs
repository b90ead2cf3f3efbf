//! Word documents: a zip archive in which each story, such as the body or a header, is XML.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use quick_xml::NsReader;
use quick_xml::events::Event;
use quick_xml::name::{QName, ResolveResult};
use zip::{ZipArchive, ZipWriter};

use crate::document::{LARGEST, too_large};
use crate::error::Fault;
use crate::prose::Prose;

/// The stories, in the order in which they are read. Their files may have a number after the name.
const STORIES: [&str; 5] = ["document", "footnotes", "endnotes", "header", "footer"];
/// How the older Office formats start, and so does the wrapper of an encrypted document.
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";
/// The most elements that may be open at once.
const DEEPEST: usize = 1000;
const NAMESPACES: [&str; 2] = [
    "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "http://purl.oclc.org/ooxml/wordprocessingml/main",
];

pub struct Package {
    archive: ZipArchive<Cursor<Vec<u8>>>,
    /// Each story's place in the archive, and how many have been read.
    stories: Vec<usize>,
    read: usize,
    replaced: BTreeMap<usize, String>,
}

impl Package {
    pub fn open(bytes: Vec<u8>) -> Result<Self, Fault> {
        if bytes.starts_with(COMPOUND_FILE) {
            return Err(locked());
        } else if bytes.len() > LARGEST {
            return Err(too_large());
        }
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let (mut stories, mut size) = (Vec::new(), 0u64);
        for index in 0..archive.len() {
            let file = archive.by_index_raw(index).map_err(damaged)?;
            size = size.saturating_add(file.size().max(file.compressed_size()));
            if file.encrypted() {
                return Err(locked());
            } else if size > LARGEST as u64 {
                return Err(Fault::new(format!("unpacked, {}", too_large().message)));
            }
            stories.extend(story(&file.name().map_err(damaged)?).map(|rank| (rank, index)));
        }
        stories.sort_unstable();
        if stories.first().is_none_or(|&(rank, _)| rank != 0) {
            return Err(damaged("it has no word/document.xml"));
        }
        let stories = stories.into_iter().map(|(_, index)| index).collect();
        Ok(Self { archive, stories, read: 0, replaced: BTreeMap::new() })
    }

    /// The XML and the text of the next story.
    pub fn next_story(&mut self) -> Result<Option<(String, Prose)>, Fault> {
        let Some(&index) = self.stories.get(self.read) else { return Ok(None) };
        self.read += 1;
        let (file, mut xml) = (self.archive.by_index(index).map_err(damaged)?, String::new());
        let size = file.size();
        if file.take(size + 1).read_to_string(&mut xml).map_err(damaged)? as u64 != size {
            return Err(damaged("a part is not of the size that it claims"));
        }
        let prose = read(&xml)?;
        Ok(Some((xml, prose)))
    }

    /// Gives the story that was read last other XML, if there is any.
    pub fn replace_story(&mut self, xml: Option<String>) {
        self.replaced.extend(xml.map(|xml| (self.stories[self.read - 1], xml)));
    }

    /// The file. Only the stories that were replaced are packed anew.
    pub fn into_bytes(mut self) -> Result<Vec<u8>, Fault> {
        if self.replaced.is_empty() {
            return Ok(self.archive.into_inner().into_inner());
        }
        let mut out = ZipWriter::new(Cursor::new(Vec::new()));
        out.set_raw_comment(self.archive.comment().into()).map_err(damaged)?;
        for index in 0..self.archive.len() {
            let file = self.archive.by_index_raw(index).map_err(damaged)?;
            if let Some(xml) = self.replaced.get(&index) {
                out.start_file(file.name().map_err(damaged)?, file.options()).map_err(damaged)?;
                out.write_all(xml.as_bytes()).map_err(damaged)?;
            } else {
                out.raw_copy_file(file).map_err(damaged)?;
            }
        }
        Ok(out.finish().map_err(damaged)?.into_inner())
    }
}

/// Which of [`STORIES`] a file of the archive is.
fn story(path: &str) -> Option<usize> {
    let name = path.strip_prefix("word/")?.strip_suffix(".xml")?;
    STORIES.iter().position(|&story| story == name.trim_end_matches(|c: char| c.is_ascii_digit()))
}

fn read(xml: &str) -> Result<Prose, Fault> {
    let body = xml.trim_start_matches('\u{FEFF}');
    let (mut reader, origin) = (NsReader::from_str(body), xml.len() - body.len());
    // A text box puts whole paragraphs inside a paragraph, so several may be open.
    let (mut prose, mut open) = (Prose::default(), Vec::<Prose>::new());
    let (mut depth, mut in_text) = (0, false);
    loop {
        let start = origin + reader.buffer_position() as usize;
        let event = reader.read_event().map_err(damaged)?;
        let bytes = start..origin + reader.buffer_position() as usize;
        match (&event, open.last_mut()) {
            (Event::Start(_), _) if depth == DEEPEST => {
                return Err(damaged("it is nested too deeply"));
            }
            (Event::Start(tag), _) => {
                depth += 1;
                let name = word_element(&reader, tag.name());
                in_text = name == "t";
                open.extend((name == "p").then(Prose::default));
            }
            (Event::End(tag), _) => {
                (depth, in_text) = (depth - 1, false);
                if word_element(&reader, tag.name()) == "p" {
                    prose.append(open.pop().unwrap_or_default());
                }
            }
            (Event::Text(_), Some(paragraph)) if in_text => {
                paragraph.push_wrapped(xml, bytes.clone())
            }
            (Event::GeneralRef(_), Some(paragraph)) if in_text => {
                let meant = quick_xml::escape::unescape(&xml[bytes.clone()]).map_err(damaged)?;
                paragraph.push_escaped(&meant, bytes.clone());
            }
            (Event::Eof, _) if depth == 0 && start > origin => return Ok(prose),
            (Event::Eof, _) => return Err(damaged("its text is cut short")),
            _ => {}
        }
        if let (Event::Start(tag) | Event::Empty(tag), Some(paragraph)) = (&event, open.last_mut())
        {
            match word_element(&reader, tag.name()) {
                "br" | "cr" | "ptab" | "sym" | "tab" => paragraph.space(),
                "noBreakHyphen" => paragraph.push("-", bytes.start..bytes.start),
                _ => {}
            }
        }
    }
}

/// An element's own name, if it is one of Word's text. Formulas and drawings have a `t` too.
fn word_element<'a>(reader: &NsReader<&[u8]>, name: QName<'a>) -> &'a str {
    match reader.resolver().resolve_element(name) {
        (ResolveResult::Bound(namespace), name) if NAMESPACES.contains(&namespace.0) => {
            name.into_inner()
        }
        _ => "",
    }
}

fn damaged(cause: impl std::fmt::Display) -> Fault {
    Fault::new(format!("it is damaged, or is not a Word document ({cause})"))
}

fn locked() -> Fault {
    Fault::new(
        "it is password-protected, or in the old .doc format; save it as .docx with no password",
    )
}
