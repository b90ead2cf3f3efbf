//! Scores several systems on one test file, and writes their report.

use std::num::NonZeroUsize;
use std::path::Path;

use ohun::ModelRef;
use ohun_jobs::{Loader, Purpose};
use ohun_store::{OutputFolder, WriteRule};

use crate::conditions::Condition;
use crate::error::Error;
use crate::eval::{Evaluation, Test};
use crate::predictions::{self, Predictions};
use crate::report::Report;
use crate::system::System;
use ohun_corpus::Content;

/// A comparison of systems.
#[derive(Clone, Copy, Debug)]
pub struct Leaderboard<'a> {
    /// What tables call the test.
    pub test_name: &'a str,
    /// The test.
    pub test: &'a Content,
    /// With none, all that apply to each system's language or, if a language model or saved outputs
    /// are among the systems, stripped text alone.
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
    /// Scores each of `models`, which are loaded in turn. If one fails, an earlier report stays
    /// whole. Where there is none, the scores so far are kept.
    pub fn run(&self, loader: &Loader, models: &[ModelRef]) -> Result<Report, Error> {
        let purpose = match self.test {
            Content::Lines(_) => Purpose::Restore,
            Content::Tagged(_) => Purpose::Tag,
        };
        loader.check_all(models)?;
        for saved in models.iter().filter(|model| matches!(model, ModelRef::Saved(_))) {
            System::open(loader, saved, purpose)?;
        }
        let has_replies =
            purpose == Purpose::Restore && !models.iter().all(ModelRef::is_model_file);
        let conditions = match self.conditions {
            [] if has_replies => &[Condition::Stripped],
            given => given,
        };

        let out = OutputFolder::open(self.out, self.rule, None, || Report::recognised(self.out))?;
        Report::check(&out)?;
        let mut report = Report::new(&format!("Scores on {}", self.test_name));
        let mut predictions = Predictions::new(self.out);
        let scored = models.iter().try_for_each(|model| {
            let (name, system) = System::open(loader, model, purpose)?;
            self.score(&name, &system, conditions, &mut report, &mut predictions)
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
        conditions: &[Condition],
        report: &mut Report,
        predictions: &mut Predictions,
    ) -> Result<(), Error> {
        let evaluation = Evaluation { system, name, seed: self.seed, sample: self.sample };
        let conditions = match conditions {
            [] => Condition::defaults(system.orthography()),
            given => given.to_vec(),
        };
        for test in Test::all_in(self.test) {
            for &condition in &conditions {
                let outcomes = evaluation.run(self.test_name, test, condition, predictions)?;
                report.outcomes.0.extend(outcomes);
            }
        }
        Ok(())
    }
}
