//! A table of results.

use std::fmt::{self, Display};

use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct ReportTable {
    pub title: String,
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<String>>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Column {
    pub name: String,
    pub has_numbers: bool,
}

impl ReportTable {
    /// A column whose name starts with `>` holds numbers.
    pub fn new(title: impl Into<String>, names: &[impl AsRef<str>]) -> Self {
        let column = |name: &str| Column {
            name: name.strip_prefix('>').unwrap_or(name).to_owned(),
            has_numbers: name.starts_with('>'),
        };
        let columns = names.iter().map(AsRef::as_ref).map(column).collect();
        Self { title: title.into(), columns, rows: Vec::new() }
    }

    pub fn push<const N: usize>(&mut self, cells: [&dyn Display; N]) {
        self.rows.push(cells.map(ToString::to_string).into());
    }

    /// A Markdown page of tables. No text in it is taken for markup.
    pub fn markdown(title: &str, tables: &[Self]) -> String {
        let escape = |text: &str| {
            let escaped = |c: char| {
                [
                    "\\`*_[]<>|&#~$!".contains(c).then_some('\\'),
                    Some(if c.is_control() { ' ' } else { c }),
                ]
            };
            String::from_iter(text.chars().flat_map(escaped).flatten())
        };
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let mut page = format!("# {}\n", escape(title));
        for Self { title, columns, rows } in tables {
            page += &format!("\n## {}\n\n", escape(title));
            page += &line(columns.iter().map(|column| escape(&column.name)).collect());
            page += &line(
                columns
                    .iter()
                    .map(|column| if column.has_numbers { "---:" } else { "---" }.to_owned())
                    .collect(),
            );
            page.extend(rows.iter().map(|row| line(row.iter().map(|cell| escape(cell)).collect())));
        }
        page
    }

    pub fn without_empty_columns(mut self) -> Self {
        for at in (0..self.columns.len()).rev() {
            if self.rows.iter().all(|row| row[at].is_empty()) {
                self.columns.remove(at);
                self.rows.iter_mut().for_each(|row| drop(row.remove(at)));
            }
        }
        self
    }
}

/// In aligned columns, for a terminal.
impl Display for ReportTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = self.columns.iter().map(|column| column.name.clone()).collect();
        let rows = || [&header].into_iter().chain(&self.rows);
        let width = |at: usize| rows().map(|row| row[at].chars().count()).max().unwrap_or(0);
        let widths: Vec<_> = (0..self.columns.len()).map(width).collect();
        let line = |row: &Vec<String>| {
            let cells =
                row.iter().zip(&self.columns).zip(&widths).map(|((cell, column), &width)| {
                    if column.has_numbers {
                        format!("{cell:>width$}  ")
                    } else {
                        format!("{cell:width$}  ")
                    }
                });
            String::from_iter(cells).trim_end().to_owned()
        };
        f.write_str(&Vec::from_iter(rows().map(line)).join("\n"))
    }
}
