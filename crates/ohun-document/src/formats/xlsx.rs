//! Excel workbooks. Each cell of the chosen columns is a paragraph.
//!
//! A workbook stores a string once, however many cells hold it. So the source here is a copy of the
//! string of each chosen cell, one after another, and a string that some of its cells keep gets a
//! second entry for those that change.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Packed;
use crate::columns::csv::content;
use crate::columns::header::{Header, SAMPLE, SampleRow};
use crate::columns::workbook::{SharedStrings, Sheet, SheetCell, Value, Workbook};
use crate::document::{LARGEST, too_large};
use crate::error::Fault;
use crate::layout::Selection;
use crate::package::Package;
use crate::part::Cell;
use crate::prose::Prose;
use crate::splice::{Edit, edits_in, splice};

pub struct Xlsx {
    package: Package,
    workbook: Workbook,
    copies: Vec<Copied>,
}

/// A chosen cell, and where the copy of its string starts.
struct Copied {
    sheet: usize,
    row: usize,
    cell: usize,
    origin: usize,
}

impl Xlsx {
    /// A sheet that lacks the columns is passed over, unless all do.
    pub fn read(mut package: Package, wanted: &Selection) -> Result<(Self, Prose), Fault> {
        let workbook = Workbook::read(&mut package)?;
        let mut reader =
            Reader { workbook: &workbook, prose: Prose::default(), copies: Vec::new(), end: 0 };
        let mut skipped = Vec::new();
        let mut has_read = false;
        for (index, sheet) in workbook.sheets.iter().enumerate().filter(|(_, s)| !s.rows.is_empty())
        {
            match Header::find(&reader.sample(sheet), wanted, sheet.has_table) {
                Ok(header) => {
                    reader.read_sheet(index, &header)?;
                    has_read = true;
                }
                Err(fault) => skipped.push((&sheet.name, fault)),
            }
        }
        let Reader { mut prose, copies, .. } = reader;
        for (name, fault) in skipped {
            match fault {
                Fault::Unreadable(_, why) if has_read => {
                    prose.notes.push(format!("the sheet {name:?} is left as it is: {why}"));
                }
                fault => return Err(fault),
            }
        }
        Ok((Self { package, workbook, copies }, prose))
    }
}

struct Reader<'a> {
    workbook: &'a Workbook,
    prose: Prose,
    copies: Vec<Copied>,
    /// Where the last copy ends.
    end: usize,
}

impl Reader<'_> {
    fn sample(&self, sheet: &Sheet) -> Vec<SampleRow> {
        let mut previous = 0;
        let mut rows = Vec::new();
        for (number, row) in sheet.rows.iter().take(SAMPLE) {
            let mut cells = Vec::new();
            for SheetCell { column, value } in row {
                let text = match (self.workbook.string(sheet, value), value) {
                    (Some((string, xml)), _) => string.prose(xml).text,
                    (None, Value::Other(bytes)) => sheet.member.xml[bytes.clone()].to_owned(),
                    (None, _) => String::new(),
                };
                cells.resize(cells.len().max(column + 1), String::new());
                cells[*column] = content(&text).chars().take(500).collect();
            }
            rows.push(SampleRow { cells, follows_gap: number.saturating_sub(previous) > 1 });
            previous = *number;
        }
        rows
    }

    fn read_sheet(&mut self, index: usize, header: &Header) -> Result<(), Fault> {
        let sheet = &self.workbook.sheets[index];
        let name: Arc<str> = sheet.name.as_str().into();
        let first = header.row.map_or(0, |row| row + 1);
        for (row, (number, cells)) in sheet.rows.iter().enumerate().skip(first) {
            for (&column, field) in &header.chosen {
                let at = cells.binary_search_by_key(&column, |cell| cell.column).ok();
                let string = at.and_then(|at| self.workbook.string(sheet, &cells[at].value));
                let cell =
                    Cell { sheet: Some(name.clone()), row: *number, field: Some(field.clone()) };
                self.prose.in_cell(cell, |prose| {
                    if let (Some(cell), Some((string, xml))) = (at, string) {
                        prose.append(string.prose(xml), self.end);
                        self.copies.push(Copied { sheet: index, row, cell, origin: self.end });
                        self.end += string.bytes.len();
                    }
                });
            }
            if self.end + self.prose.cells.len() * size_of::<Cell>() > 2 * LARGEST {
                return Err(too_large());
            }
        }
        Ok(())
    }
}

impl Packed for Xlsx {
    fn write(mut self: Box<Self>, edits: &[Edit]) -> Result<Vec<u8>, Fault> {
        let Workbook { sheets, shared } = &self.workbook;
        let mut sheet_edits = Vec::from_iter(sheets.iter().map(|_| Vec::new()));
        // For each shared string, its new forms, and the cells that take each.
        let mut forms = BTreeMap::<usize, BTreeMap<String, Vec<_>>>::new();
        for &Copied { sheet, row, cell, origin } in &self.copies {
            let value = &sheets[sheet].rows[row].1[cell].value;
            let Some((string, xml)) = self.workbook.string(&sheets[sheet], value) else { continue };
            let edits = edits_in(edits, origin..origin + string.bytes.len());
            if edits.is_empty() {
                continue;
            }
            let text = splice(&xml[string.bytes.clone()], origin, edits);
            if let Value::Shared(index, bytes) = value {
                forms.entry(*index).or_default().entry(text).or_default().push((sheet, bytes));
            } else {
                sheet_edits[sheet].push(Edit { source: string.bytes.clone(), text });
            }
        }

        if let Some(shared) = shared.as_ref().filter(|_| !forms.is_empty()) {
            let uses = count_uses(&self.workbook, shared);
            let mut in_place = Vec::new();
            let mut added = Vec::new();
            for (index, forms) in forms {
                for (text, cells) in forms {
                    if cells.len() == uses[index] {
                        in_place.push(Edit { source: shared.strings[index].bytes.clone(), text });
                        continue;
                    }
                    let new_index = (shared.strings.len() + added.len()).to_string();
                    for (sheet, bytes) in cells {
                        sheet_edits[sheet]
                            .push(Edit { source: bytes.clone(), text: new_index.clone() });
                    }
                    added.push(text);
                }
            }
            self.package.replace(&shared.member, &with_strings(shared, in_place, &added));
        }
        for (sheet, mut edits) in sheets.iter().zip(sheet_edits).filter(|(_, e)| !e.is_empty()) {
            edits.sort_by_key(|edit| edit.source.start);
            self.package.replace(&sheet.member, &splice(&sheet.member.xml, 0, &edits));
        }
        self.package.into_bytes()
    }
}

/// How many cells hold each shared string.
fn count_uses(workbook: &Workbook, shared: &SharedStrings) -> Vec<usize> {
    let mut uses = vec![0; shared.strings.len()];
    let rows = workbook.sheets.iter().flat_map(|sheet| &sheet.rows);
    for cell in rows.flat_map(|(_, cells)| cells) {
        if let Value::Shared(index, _) = cell.value {
            uses[index] += 1;
        }
    }
    uses
}

/// The XML of the shared strings with `edits`, and with the `added` ones at their end.
fn with_strings(shared: &SharedStrings, mut edits: Vec<Edit>, added: &[String]) -> String {
    let count = |added: usize| format!("uniqueCount=\"{}\"", shared.strings.len() + added);
    let root = shared.member.xml[shared.root.clone()].replace(&count(0), &count(added.len()));
    edits.insert(0, Edit { source: shared.root.clone(), text: root });
    edits.push(Edit { source: shared.end..shared.end, text: added.concat() });
    splice(&shared.member.xml, 0, &edits)
}
