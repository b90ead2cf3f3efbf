//! The running text of a table.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use crate::error::Error;
use crate::file::TaggedFile;

/// The columns of text in a JSON Lines or Parquet file, by name. Dots join the names of nested ones.
#[derive(Clone, Debug, Default)]
pub struct TextColumns {
    /// Each has a cell for each row, which is empty where the row has no text there.
    pub columns: BTreeMap<String, Vec<String>>,
    /// Whether the table also has a column of tags.
    pub has_tags: bool,
}

impl TextColumns {
    /// Reads a file if its name is that of such a table, and refuses it at its first malformed row.
    pub fn open(path: &Path) -> Result<Option<Self>, Error> {
        let mut file = TaggedFile::named(path);
        let Some(table) = file.open_table(path)? else { return Ok(None) };
        if let Some(note) = file.notes.first() {
            return Err(Error::Row(note.clone()));
        }
        let mut columns = BTreeMap::new();
        for (index, (_, row)) in table.rows.iter().enumerate() {
            visit("", row, &mut |name, text| {
                let blank = || vec![String::new(); table.rows.len()];
                columns.entry(name.to_owned()).or_insert_with(blank)[index] = text.to_owned();
            });
        }
        Ok(Some(Self { columns, has_tags: !table.tag_columns().is_empty() }))
    }
}

fn visit(name: &str, value: &Value, found: &mut impl FnMut(&str, &str)) {
    if let Value::String(text) = value {
        found(name, text);
    }
    for (inner, value) in value.as_object().into_iter().flatten() {
        visit(format!("{name}.{inner}").trim_start_matches('.'), value, found);
    }
}
