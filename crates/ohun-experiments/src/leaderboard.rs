//! Scores several systems on one test file, and writes their report.

use std::num::NonZeroUsize;
use std::path::Path;

use ohun_store::{OutputFolder, WriteRule};

use crate::conditions::Condition;
use crate::content::Content;
use crate::error::Error;
use crate::eval::Evaluation;
use crate::predictions::{self, Predictions};
use crate::report::Report;
use crate::system::System;

/// A comparison of systems.
#[derive(Clone, Copy, Debug)]
pub struct Leaderboard<'a> {
    /// What tables call the test.
    pub test_name: &'a str,
    /// The test.
    pub test: &'a Content,
    /// With none, all that apply to each system's language.
    pub conditions: &'a [Condition],
    /// If given, only this many of the test's sentences are used, at even steps from the first.
    pub sample: Option<NonZeroUsize>,
    /// Decides the conditions that involve chance, and the intervals.
    pub seed: u64,
    /// The folder for the predictions and the report.
    pub out: &'a Path,
    /// What may be replaced there.
    pub rule: &'a WriteRule,
}

impl Leaderboard<'_> {
    /// Scores each of `systems`, which come with their names and are opened in turn. If one fails,
    /// an earlier report stays whole. Where there is none, the scores so far are kept.
    pub fn run(
        &self,
        mut systems: impl Iterator<Item = Result<(String, System), Error>>,
    ) -> Result<Report, Error> {
        let out = OutputFolder::open(self.out, self.rule, None, || Report::recognised(self.out))?;
        Report::check(&out)?;
        let mut report = Report::new(&format!("Scores on {}", self.test_name));
        let mut predictions = Predictions::new(self.out);
        let scored = systems.try_for_each(|system| {
            let (name, system) = system?;
            self.score(&name, &system, &mut report, &mut predictions)
        });
        let is_worth_keeping = !report.outcomes.0.is_empty() && !Report::is_in(self.out);
        if scored.is_ok() || is_worth_keeping {
            let saved = predictions.save(&out)?;
            report.save(&out)?;
            let folder = self.out.join(predictions::FOLDER);
            out.clear(|path| !path.starts_with(&folder) || saved.iter().any(|new| new == path))?;
        }
        scored.map(|()| report)
    }

    fn score(
        &self,
        name: &str,
        system: &System,
        report: &mut Report,
        predictions: &mut Predictions,
    ) -> Result<(), Error> {
        let evaluation = Evaluation { system, name, seed: self.seed, sample: self.sample };
        let conditions = match self.conditions {
            [] => Condition::usual(system.orthography()),
            given => given.to_vec(),
        };
        for test in self.test.tests() {
            for &condition in &conditions {
                let outcomes = evaluation.run(self.test_name, test, condition, predictions)?;
                report.outcomes.0.extend(outcomes);
            }
        }
        Ok(())
    }
}
