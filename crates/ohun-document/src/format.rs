//! The kinds of document, and which of a document's text is wanted.

use std::path::Path;
use std::str::FromStr;

/// A kind of document.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// Plain text.
    #[default]
    Text,
    /// A Word document.
    Docx,
    /// A web page, or a part of one.
    Html,
    /// CommonMark, with tables, footnotes and front matter.
    Markdown,
    /// SubRip subtitles.
    Srt,
    /// WebVTT subtitles.
    Vtt,
    /// A table, most likely with commas between its cells.
    Csv,
    /// A table, most likely with tabs between its cells.
    Tsv,
    /// A JSON object on each line.
    Jsonl,
}

/// Each format with its name, and the other endings that its files have.
const NAMES: [(Format, &str, &[&str]); 9] = [
    (Format::Text, "text", &["txt"]),
    (Format::Docx, "docx", &["docm", "dotx"]),
    (Format::Html, "html", &["htm", "xhtml"]),
    (Format::Markdown, "markdown", &["md"]),
    (Format::Srt, "srt", &[]),
    (Format::Vtt, "vtt", &[]),
    (Format::Csv, "csv", &[]),
    (Format::Tsv, "tsv", &["tab"]),
    (Format::Jsonl, "jsonl", &["ndjson"]),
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
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let lower = name.to_ascii_lowercase();
        let found =
            NAMES.iter().find(|(_, own, others)| *own == lower || others.contains(&&*lower));
        found.map(|&(format, ..)| format).ok_or_else(|| {
            let names: Vec<_> = Self::names().collect();
            format!("unknown format {name:?}; the known ones are {}", names.join(", "))
        })
    }
}

/// How to find a document's running text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// The format, if the file's name is not to say.
    pub format: Option<Format>,
    /// The columns of a table, by name or by number from 1. With none, every cell is text.
    pub columns: Vec<String>,
    /// The fields of JSON Lines, with dots between the names of nested ones. With none, every
    /// string is text.
    pub fields: Vec<String>,
    /// Whether plain text is hard-wrapped, so that only a blank line ends a paragraph.
    pub paragraphs: bool,
}

impl Layout {
    /// All the running text of one format.
    pub fn of(format: Format) -> Self {
        Self { format: Some(format), ..Self::default() }
    }

    /// The format of the file called `name`. If columns or fields are asked for, a name that says
    /// no more than "text" is taken for one that has them.
    pub fn format_of(&self, name: &str) -> Format {
        let named = || Format::of(Path::new(name)).filter(|&format| format != Format::Text);
        match self.format.or_else(named) {
            Some(format) => format,
            None if !self.columns.is_empty() => Format::Csv,
            None if !self.fields.is_empty() => Format::Jsonl,
            None => Format::Text,
        }
    }

    /// Refuses columns or fields that none of the documents of these `formats` can have.
    pub fn check(
        &self,
        mut formats: impl Iterator<Item = Format> + Clone,
    ) -> Result<(), &'static str> {
        if !self.columns.is_empty()
            && !formats.clone().any(|f| matches!(f, Format::Csv | Format::Tsv))
        {
            Err("only a CSV or TSV file has columns")
        } else if !self.fields.is_empty() && !formats.any(|format| format == Format::Jsonl) {
            Err("only a JSON Lines file has fields")
        } else {
            Ok(())
        }
    }

    /// Whether the file called `name` is read line by line, as it is.
    pub fn is_plain(&self, name: &str) -> bool {
        self.format_of(name) == Format::Text && !self.paragraphs
    }
}
