//! The kinds of document.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use ohun_text::Encoding;
use serde::{Deserialize, Serialize};

/// A kind of document.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "String")]
#[non_exhaustive]
pub enum Format {
    /// Plain text.
    #[default]
    Text,
    /// A Word document.
    Docx,
    /// A PowerPoint presentation.
    Pptx,
    /// An Excel workbook.
    Xlsx,
    /// An OpenDocument text.
    Odt,
    /// A web page, or a part of one.
    Html,
    /// CommonMark, with tables, footnotes and front matter.
    Markdown,
    /// Any XML, or XLIFF.
    Xml,
    /// A gettext catalogue.
    Po,
    /// SubRip subtitles.
    Srt,
    /// WebVTT subtitles.
    Vtt,
    /// A table, most likely with commas between its cells.
    Csv,
    /// A table, most likely with tabs between its cells.
    Tsv,
    /// A JSON value.
    Json,
    /// A JSON value on each line.
    Jsonl,
    /// A token on each line, and its tags.
    Conll,
    /// Universal Dependencies' ten columns.
    Conllu,
}

/// Each format with its name, and the other endings that its files have.
const NAMES: [(Format, &str, &[&str]); 17] = [
    (Format::Text, "text", &["txt"]),
    (Format::Docx, "docx", &["docm", "dotx"]),
    (Format::Pptx, "pptx", &["pptm", "ppsx", "potx"]),
    (Format::Xlsx, "xlsx", &["xlsm", "xltx"]),
    (Format::Odt, "odt", &["ott"]),
    (Format::Html, "html", &["htm", "xhtml"]),
    (Format::Markdown, "markdown", &["md"]),
    (Format::Xml, "xml", &["xlf", "xliff"]),
    (Format::Po, "po", &["pot"]),
    (Format::Srt, "srt", &[]),
    (Format::Vtt, "vtt", &[]),
    (Format::Csv, "csv", &[]),
    (Format::Tsv, "tsv", &["tab"]),
    (Format::Json, "json", &[]),
    (Format::Jsonl, "jsonl", &["ndjson"]),
    (Format::Conll, "conll", &["iob", "bio"]),
    (Format::Conllu, "conllu", &[]),
];

impl Format {
    /// The name of each format.
    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMES.iter().map(|&(_, name, _)| name)
    }

    /// The format that the ending of a file's name stands for.
    pub fn of(path: &Path) -> Option<Self> {
        path.extension()?.to_str()?.parse().ok()
    }

    /// Whether its files are zip archives.
    pub fn is_packed(self) -> bool {
        matches!(self, Self::Docx | Self::Pptx | Self::Xlsx | Self::Odt)
    }

    /// Whether its text is chosen by columns.
    pub fn has_columns(self) -> bool {
        matches!(self, Self::Csv | Self::Tsv | Self::Xlsx)
    }

    /// Whether its text is chosen by fields.
    pub fn has_fields(self) -> bool {
        matches!(self, Self::Json | Self::Jsonl)
    }

    /// Whether its paragraphs are one work, and not records that know nothing of each other.
    pub fn is_one_work(self) -> bool {
        use Format::{Docx, Html, Markdown, Odt, Pptx, Srt, Vtt};
        matches!(self, Docx | Pptx | Odt | Html | Markdown | Srt | Vtt)
    }

    /// Whether two of its files, one after the other, are still one of them.
    pub fn can_be_joined(self) -> bool {
        !self.is_packed() && !matches!(self, Self::Xml | Self::Po | Self::Json)
    }

    /// The encoding in which a file that was `read` in another is written. A legacy one lacks most
    /// marked letters. Markup declares its encoding and can refer to any letter, and a spreadsheet
    /// knows UTF-8 only by its byte order mark.
    pub fn written_in(self, read: Encoding) -> Encoding {
        match self {
            Self::Html | Self::Xml => read,
            Self::Csv | Self::Tsv if !read.is_unicode() => Encoding::UTF_8_WITH_BOM,
            _ => read.or_utf_8(),
        }
    }

    pub(crate) fn listing() -> String {
        Vec::from_iter(Self::names()).join(", ")
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let found = NAMES.iter().find(|(format, ..)| format == self);
        f.pad(found.map_or("", |(_, name, _)| name))
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let lower = name.to_ascii_lowercase();
        let found =
            NAMES.iter().find(|(_, own, others)| *own == lower || others.contains(&&*lower));
        let unknown = || format!("unknown format {name:?}; the known ones are {}", Self::listing());
        found.map(|&(format, ..)| format).ok_or_else(unknown)
    }
}

impl TryFrom<String> for Format {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

#[cfg(feature = "clap")]
impl clap::builder::ValueParserFactory for Format {
    type Parser = clap::builder::ValueParser;

    fn value_parser() -> Self::Parser {
        use clap::builder::{PossibleValuesParser, TypedValueParser};
        PossibleValuesParser::new(Self::names()).try_map(|name| name.parse::<Self>()).into()
    }
}
