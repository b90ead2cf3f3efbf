//! One module for each format, which finds its running text.

mod anchors;
mod conll;
mod csv;
mod html;
mod json;
mod markdown;
mod office;
mod po;
mod subtitles;
mod text;
mod xlsx;
mod xml;

use std::ops::Range;

use ohun_text::Encoding;

use crate::conll::Dialect;
use crate::error::Fault;
use crate::format::Format;
use crate::language::Language;
use crate::layout::Layout;
use crate::package::Package;
use crate::prose::Prose;
use crate::splice::Edit;
use office::{Office, OpenDocument, PowerPoint, Word};

/// Reads a format that is text.
pub trait Scanner: Send {
    /// Adds to `prose` the paragraphs that are complete in `source`, and gives their length in it.
    /// The source is whole lines, and what is left of it starts the next one.
    fn scan(&mut self, source: &str, is_last: bool, prose: &mut Prose) -> Result<usize, Fault>;
}

/// A document that is a zip archive, and that has been read.
pub trait Packed: Send {
    /// The file, with these edits of its prose's source.
    fn write(self: Box<Self>, edits: &[Edit]) -> Result<Vec<u8>, Fault>;
}

/// What is known of a document beside its text.
pub struct Context {
    pub language: Language,
    pub encoding: Encoding,
    /// Whether it is named as a file of its format is. What comes through a pipe may be a fragment.
    pub is_file: bool,
}

/// A format that is read only once all of it has arrived.
struct Whole(fn(&str, &Context, &mut Prose) -> Result<(), Fault>, Context);

impl Scanner for Whole {
    fn scan(&mut self, source: &str, is_last: bool, prose: &mut Prose) -> Result<usize, Fault> {
        if !is_last {
            return Ok(0);
        }
        self.0(source, &self.1, prose)?;
        prose.end_paragraph();
        Ok(source.len())
    }
}

/// The scanner of a format that is not packed.
pub fn scanner(format: Format, layout: &Layout, context: Context) -> Box<dyn Scanner> {
    match format {
        Format::Html => Box::new(Whole(html::read, context)),
        Format::Markdown => Box::new(Whole(markdown::read, context)),
        Format::Xml => Box::new(Whole(xml::read, context)),
        Format::Po => Box::new(Whole(po::read, context)),
        Format::Srt | Format::Vtt => Box::new(Whole(subtitles::read, context)),
        Format::Csv => Box::new(csv::Csv::new(b',', layout.chosen_columns())),
        Format::Tsv => Box::new(csv::Csv::new(b'\t', layout.chosen_columns())),
        Format::Json => Box::new(json::Json::new(false, layout.chosen_fields())),
        Format::Jsonl => Box::new(json::Json::new(true, layout.chosen_fields())),
        Format::Conll => Box::new(conll::Conll(Dialect::Conll)),
        Format::Conllu => Box::new(conll::Conll(Dialect::Conllu)),
        _ if layout.paragraphs => Box::new(text::Paragraphs),
        _ => Box::new(text::Lines),
    }
}

/// Reads all of a document whose format is packed.
pub fn unpack(
    format: Format,
    bytes: Vec<u8>,
    layout: &Layout,
) -> Result<(Box<dyn Packed>, Prose), Fault> {
    let package = Package::open(format, bytes)?;
    let (office, prose) = match format {
        Format::Docx => Office::read::<Word>(package, &layout.language)?,
        Format::Pptx => Office::read::<PowerPoint>(package, &layout.language)?,
        Format::Odt => Office::read::<OpenDocument>(package, &layout.language)?,
        _ => {
            let (workbook, prose) = xlsx::Xlsx::read(package, &layout.chosen_columns())?;
            return Ok((Box::new(workbook), prose));
        }
    };
    Ok((Box::new(office), prose))
}

/// The bytes of each line, with its line end.
pub fn lines(source: &str) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let rest = source.get(start..).filter(|rest| !rest.is_empty())?;
        let end = rest.find(['\r', '\n']);
        let length =
            end.map_or(rest.len(), |at| at + 1 + usize::from(rest[at..].starts_with("\r\n")));
        start += length;
        Some(start - length..start)
    })
}
