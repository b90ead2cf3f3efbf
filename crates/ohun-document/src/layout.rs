//! Which of a document's text is wanted.

use std::path::Path;

use ohun_text::Encoding;

use crate::format::Format;
use crate::language::Language;

/// How to find a document's running text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// The format, if the file's name and its first bytes are not to say.
    pub format: Option<Format>,
    /// The encoding of text that has no byte order mark.
    pub encoding: Encoding,
    /// The columns of a table, by name or by number from 1.
    pub columns: Vec<String>,
    /// Whether every column of a table is text.
    pub all_columns: bool,
    /// The fields of JSON, with dots between the names of nested ones.
    pub fields: Vec<String>,
    /// Whether every string of JSON is text.
    pub all_fields: bool,
    /// Whether plain text is hard-wrapped, so that only a blank line ends a paragraph.
    pub paragraphs: bool,
    /// The language whose marks are to change. Text that is declared to be in another is left out.
    pub language: Language,
}

/// The columns or the fields that are wanted.
#[derive(Clone, Debug)]
pub(crate) enum Selection {
    /// Nobody has said, which is an error once there is text to choose from.
    Unsaid,
    All,
    Named(Vec<String>),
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

    /// Without the columns or the fields that `format` cannot have, which would be taken to say
    /// that a text file is a table.
    #[must_use]
    pub fn only_for(&self, format: Format) -> Self {
        let mut layout = self.clone();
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
        Selection::new(&self.columns, self.all_columns)
    }

    pub(crate) fn chosen_fields(&self) -> Selection {
        Selection::new(&self.fields, self.all_fields)
    }

    fn has_columns(&self) -> bool {
        self.all_columns || !self.columns.is_empty()
    }

    fn has_fields(&self) -> bool {
        self.all_fields || !self.fields.is_empty()
    }
}

impl Selection {
    fn new(names: &[String], is_all: bool) -> Self {
        match names {
            [_, ..] => Self::Named(names.to_vec()),
            [] if is_all => Self::All,
            [] => Self::Unsaid,
        }
    }
}
