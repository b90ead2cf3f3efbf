//! The one reader of columns: CSV, TSV, Excel, JSON, JSON Lines and Parquet.
//!
//! The modules here cut each format into rows and find its header. Documents are read through them
//! as they arrive, and a [`Table`] holds all that they find.

pub(crate) mod csv;
pub(crate) mod header;
pub(crate) mod json;
#[cfg(feature = "parquet")]
mod parquet;
pub(crate) mod workbook;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use ohun_text::TextReader;
use serde_json::Value;

use crate::document::Document;
use crate::error::{Error, Fault, listing};
use crate::format::Format;
use crate::layout::Layout;

/// A whole table.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// Each row's number, and its cells as an object.
    pub rows: Vec<(usize, Value)>,
    /// The number of each row that cannot be read, and why.
    pub malformed: Vec<(usize, String)>,
    /// Hugging Face's description of the columns, which names the classes of numbered tags.
    pub features: Value,
}

impl Table {
    /// Whether a file's name is that of a table.
    pub fn is_named(path: &Path) -> bool {
        let is_table = |format: Format| format.has_columns() || format.has_fields();
        is_parquet(path) || Format::of(path).is_some_and(is_table)
    }

    /// Reads every column of `input`. Messages call it `name`, whose ending gives its format.
    pub fn read(name: &str, input: impl Read + Send) -> Result<Self, Error> {
        Self::read_as(name, input, &Layout { all_columns: true, ..Layout::default() })
    }

    /// The text of one column of `input`, by its name or its number, with a cell for each row.
    pub fn read_column(
        name: &str,
        input: impl Read + Send,
        column: &str,
    ) -> Result<Vec<String>, Error> {
        let layout = Layout { columns: vec![column.to_owned()], ..Layout::default() };
        let mut columns = Self::read_as(name, input, &layout)?.text_columns(name)?;
        if layout.format_of(name).has_columns() && !is_parquet(Path::new(name)) {
            return Ok(columns.into_values().next().unwrap_or_default());
        }
        let known = listing(columns.keys());
        let unknown =
            Fault::new(format!("there is no column {column:?}; those with text are {known}"));
        columns.remove(column).ok_or_else(|| unknown.of(name, |_| None))
    }

    /// The columns that hold text, by name, with dots between the names of nested ones. Each has a
    /// cell for each row. A malformed row is an error of the table called `name`.
    pub fn text_columns(&self, name: &str) -> Result<BTreeMap<String, Vec<String>>, Error> {
        if let Some((row, fault)) = self.malformed.first() {
            return Err(Fault::at(0, fault).of(name, |_| Some(*row)));
        }
        let mut columns = BTreeMap::new();
        for (index, (_, row)) in self.rows.iter().enumerate() {
            let mut pending = vec![(String::new(), row)];
            while let Some((name, value)) = pending.pop() {
                let inner = value.as_object().into_iter().flatten();
                pending.extend(inner.map(|(key, value)| (json::nested(&name, key), value)));
                if let Value::String(text) = value {
                    let blank = || vec![String::new(); self.rows.len()];
                    columns.entry(name).or_insert_with(blank)[index].clone_from(text);
                }
            }
        }
        Ok(columns)
    }

    fn read_as(name: &str, input: impl Read + Send, layout: &Layout) -> Result<Self, Error> {
        match layout.format_of(name) {
            #[cfg(feature = "parquet")]
            _ if is_parquet(Path::new(name)) => parquet::read(name, input),
            #[cfg(not(feature = "parquet"))]
            _ if is_parquet(Path::new(name)) => {
                Err(Fault::new("Parquet needs a build with the `parquet` feature")
                    .of(name, |_| None))
            }
            format if format.has_fields() => {
                Ok(Self::of_json(&TextReader::new(name, input).into_string()?, format))
            }
            format if format.has_columns() => Self::of_cells(Document::open(name, input, layout)?),
            _ => Err(Fault::new("it is not a table, so it has no columns").of(name, |_| None)),
        }
    }

    fn of_json(source: &str, format: Format) -> Self {
        let records = match format {
            Format::Jsonl => json::line_records(source).collect(),
            _ => json::records(source),
        };
        let mut table = Self::default();
        for (number, record) in records {
            let parse = |json| serde_json::from_str(json).map_err(|e| Fault::new(e.to_string()));
            match record.and_then(|record| parse(record.get())) {
                Ok(row) => table.rows.push((number, row)),
                Err(Fault::Unreadable(_, why) | Fault::NoColumns(why) | Fault::NoFields(why)) => {
                    table.malformed.push((number, why));
                }
            }
        }
        table
    }

    fn of_cells(mut document: Document<'_>) -> Result<Self, Error> {
        let mut table = Self::default();
        let mut last_row = None;
        while let Some(part) = document.next_part()? {
            for (cell, text) in part.prose.cells.iter().zip(part.text().lines()) {
                let row = Some((cell.sheet.clone(), cell.row));
                if row != last_row {
                    table.rows.push((cell.row, Value::Null));
                    last_row = row;
                }
                if let (Some((_, cells)), Some(field)) = (table.rows.last_mut(), &cell.field) {
                    cells[&**field] = text.into();
                }
            }
        }
        Ok(table)
    }
}

fn is_parquet(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("parquet"))
}
