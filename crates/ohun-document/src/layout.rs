//! Which of a document's text is wanted.

use std::path::Path;

use ohun_text::Encoding;
use serde::{Deserialize, Serialize};

use crate::format::Format;
use crate::language::Language;

/// How to find a document's running text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
pub struct Layout {
    /// Read this column of a CSV, TSV or Excel file, by its name or number. May be repeated.
    #[serde(rename = "column")]
    #[cfg_attr(feature = "clap", arg(long = "column", value_name = "NAME"))]
    pub columns: Vec<String>,
    /// Read every column.
    #[cfg_attr(feature = "clap", arg(long, conflicts_with = "columns"))]
    pub all_columns: bool,
    /// Read this field of JSON or JSON Lines, such as text or translation.yor. May be repeated.
    #[serde(rename = "field")]
    #[cfg_attr(feature = "clap", arg(long = "field", value_name = "NAME"))]
    pub fields: Vec<String>,
    /// Read every string of JSON or JSON Lines.
    #[cfg_attr(feature = "clap", arg(long, conflicts_with = "fields"))]
    pub all_fields: bool,
    /// Plain text is hard-wrapped, and a blank line ends each paragraph.
    #[cfg_attr(feature = "clap", arg(long))]
    pub paragraphs: bool,
    /// What the input is, if its name and its first bytes are not to say.
    #[serde(rename = "input_format")]
    #[cfg_attr(
        feature = "clap",
        arg(id = "input_format", long = "input-format", value_name = "FORMAT")
    )]
    pub format: Option<Format>,
    /// The encoding of text that has no byte order mark, such as windows-1256.
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME", default_value = "utf-8"))]
    pub encoding: Encoding,
    /// The language whose marks are to change. Text that is declared to be in another is left out.
    #[serde(skip)]
    #[cfg_attr(feature = "clap", arg(skip))]
    pub language: Language,
    /// The names are those of many files, so this one needs only some of them.
    #[serde(skip)]
    #[cfg_attr(feature = "clap", arg(skip))]
    pub is_one_of_many: bool,
}

/// The columns or the fields that are wanted.
#[derive(Clone, Debug)]
pub(crate) enum Selection {
    /// Nobody has said, which is an error once there is text to choose from.
    Unsaid,
    All,
    Named(Vec<String>),
    /// Those of these names that there are, which must be at least one.
    Among(Vec<String>),
}

impl Layout {
    /// The running text of one format.
    pub fn of(format: Format) -> Self {
        Self { format: Some(format), ..Self::default() }
    }

    /// The format of the file called `name`, as far as that can be told without reading it. If
    /// columns or fields are asked for, a name that says no more than "text" is taken for one that
    /// has them.
    pub fn format_of(&self, name: &str) -> Format {
        let named = || Format::of(Path::new(name)).filter(|&format| format != Format::Text);
        match self.format.or_else(named) {
            Some(format) => format,
            None if self.has_columns() => Format::Csv,
            None if self.has_fields() => Format::Jsonl,
            None => Format::Text,
        }
    }

    /// Whether it says all that reading `format` needs.
    pub fn suffices_for(&self, format: Format) -> bool {
        (self.has_columns() || !format.has_columns()) && (self.has_fields() || !format.has_fields())
    }

    /// For a file of this `format` in a folder. Text has no columns or fields, which would be
    /// taken to say that it is a table.
    #[must_use]
    pub fn in_folder(&self, format: Format) -> Self {
        let mut layout = Self { is_one_of_many: true, ..self.clone() };
        if format == Format::Text {
            layout.columns.clear();
            layout.fields.clear();
            layout.all_columns = false;
            layout.all_fields = false;
        }
        layout
    }

    /// Refuses columns or fields that none of the documents of these `formats` can have.
    pub fn check(
        &self,
        mut formats: impl Iterator<Item = Format> + Clone,
    ) -> Result<(), &'static str> {
        if self.has_columns() && !formats.clone().any(Format::has_columns) {
            Err("only a CSV, TSV or Excel file has columns")
        } else if self.has_fields() && !formats.any(Format::has_fields) {
            Err("only a JSON or JSON Lines file has fields")
        } else {
            Ok(())
        }
    }

    pub(crate) fn chosen_columns(&self) -> Selection {
        self.selection(&self.columns, self.all_columns)
    }

    pub(crate) fn chosen_fields(&self) -> Selection {
        self.selection(&self.fields, self.all_fields)
    }

    fn has_columns(&self) -> bool {
        self.all_columns || !self.columns.is_empty()
    }

    fn has_fields(&self) -> bool {
        self.all_fields || !self.fields.is_empty()
    }

    fn selection(&self, names: &[String], is_all: bool) -> Selection {
        match names {
            [] if is_all => Selection::All,
            [] => Selection::Unsaid,
            _ if self.is_one_of_many => Selection::Among(names.to_vec()),
            _ => Selection::Named(names.to_vec()),
        }
    }
}
