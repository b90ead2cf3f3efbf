//! The results of a run or an evaluation: for a terminal, and as HTML, Markdown and JSON.

mod page;
mod plots;

use std::fmt;
use std::path::{Path, PathBuf};

use ohun_store::OutputFolder;
use serde_json::{Value, json};

use crate::curve::Curve;
use crate::error::Error;
use crate::files::{json, read_json};
use crate::growth::Growth;
use crate::outcome::{Outcome, Outcomes};
use crate::predictions;
use crate::table::ReportTable;

const FILES: [&str; 4] = ["scores.json", "report.json", "report.md", "report.html"];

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

    /// Checks that a report may be written in `out`.
    pub(crate) fn check(out: &OutputFolder) -> Result<(), Error> {
        Ok(FILES.iter().try_for_each(|name| out.check(&out.path().join(name)))?)
    }

    pub(crate) fn is_in(out: &Path) -> bool {
        FILES.iter().any(|name| out.join(name).exists())
    }

    /// The files of a report in `out`, as its own JSON shows them.
    pub(crate) fn recognised(out: &Path) -> Vec<PathBuf> {
        let [scores, report, ..] = FILES.map(|name| out.join(name));
        let has_tables =
            read_json::<Value>(&report).is_some_and(|report| report["tables"].is_array());
        let Some(outcomes) = read_json::<Vec<Outcome>>(&scores).filter(|_| has_tables) else {
            return Vec::new();
        };
        let mut files = Vec::from(FILES.map(|name| out.join(name)));
        for Outcome { predictions: path, .. } in outcomes {
            let system = path.parent().and_then(Path::file_name).unwrap_or_default();
            let path = out
                .join(predictions::FOLDER)
                .join(system)
                .join(path.file_name().unwrap_or_default());
            files.push(path.with_extension("").with_extension("replies.jsonl"));
            files.push(path);
        }
        files
    }

    pub(crate) fn save(&self, out: &OutputFolder) -> Result<(), Error> {
        Self::check(out)?;
        let tables = self.tables();
        let data = json!({"title": self.title, "tables": tables, "curves": self.curves, "learning_curves": self.growths});
        let markdown = ReportTable::markdown(&self.title, &tables);
        let contents = [
            json(&self.outcomes),
            json(&data),
            markdown.into(),
            page::render(self, &tables).into(),
        ];
        for (name, bytes) in FILES.iter().zip(contents) {
            out.write(&out.path().join(name), &bytes)?;
        }
        Ok(())
    }

    fn tables(&self) -> Vec<ReportTable> {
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
