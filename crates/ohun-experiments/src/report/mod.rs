//! The results of a run or an evaluation: for a terminal, and as HTML, Markdown and JSON.

mod page;
mod plots;

use std::fmt;
use std::path::Path;

use serde_json::{Value, json};

use crate::error::Error;
use crate::files::{write, write_json};
use crate::growth::Growth;
use crate::outcome::{Outcome, Outcomes};
use crate::run::Curve;
use crate::table::Table;

/// Results, which print as tables.
#[derive(Clone, Debug, Default)]
pub struct Report {
    title: String,
    /// The scores.
    pub outcomes: Outcomes,
    curves: Vec<Curve>,
    growths: Vec<Growth>,
    /// What a run was given.
    pub(crate) settings: Option<Value>,
}

impl Report {
    /// A report with no results yet.
    pub fn new(title: &str) -> Self {
        Self { title: title.to_owned(), ..Self::default() }
    }

    /// Adds the results of a step, and says which `seed` they are of if there are several.
    pub(crate) fn add(
        &mut self,
        outcomes: Vec<Outcome>,
        curves: Vec<Curve>,
        growth: Option<Growth>,
        seed: Option<u64>,
    ) {
        let named =
            |name: &str| seed.map_or(name.to_owned(), |seed| format!("{name}, seed {seed}"));
        self.outcomes.0.extend(outcomes.into_iter().map(|outcome| Outcome { seed, ..outcome }));
        self.curves
            .extend(curves.into_iter().map(|curve| Curve { name: named(&curve.name), ..curve }));
        self.growths.extend(growth.map(|mut growth| {
            growth.name = named(&growth.name);
            growth
        }));
    }

    /// Writes `scores.json`, `report.html`, `report.md` and `report.json` in the folder `out`.
    pub fn save(&self, out: &Path) -> Result<(), Error> {
        let tables = self.tables();
        write_json(&out.join("scores.json"), &self.outcomes)?;
        let data = json!({"title": self.title, "tables": tables, "curves": self.curves, "learning_curves": self.growths});
        write_json(&out.join("report.json"), &data)?;
        write(&out.join("report.md"), Table::markdown(&self.title, &tables).as_bytes())?;
        write(&out.join("report.html"), page::render(self, &tables).as_bytes())
    }

    fn tables(&self) -> Vec<Table> {
        self.growths.iter().flat_map(Growth::tables).chain(self.outcomes.tables()).collect()
    }
}

/// A lone table needs no title.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.tables()[..] {
            [table] => table.fmt(f),
            tables => f.write_str(
                &Vec::from_iter(tables.iter().map(|table| format!("{}\n{table}", table.title)))
                    .join("\n\n"),
            ),
        }
    }
}
