//! How a system did.

use std::fmt;
use std::path::{Path, PathBuf};

use ohun::text::Task;
use ohun_score::{Intervals, MarkIntervals, MarkScores, TagScores};
use serde::Serialize;

use crate::conditions::Condition;
use crate::error::Error;
use crate::files::write_json;
use crate::table::Table;

/// How one system did on one test text under one condition.
#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    /// The system's name.
    pub model: String,
    /// The test text's name.
    pub test: String,
    /// `restore`, `ner` or `pos`.
    pub task: String,
    /// How the text was typed.
    pub condition: Condition,
    /// The scores.
    #[serde(flatten)]
    pub scores: Scores,
    /// Its speed, unless its answers were saved or cached.
    pub words_per_second: Option<f64>,
    /// What a language model replied.
    #[serde(flatten)]
    pub replies: Option<Replies>,
    /// The file that holds the system's output.
    pub predictions: PathBuf,
}

/// The scores of a restorer or of a tagger, with their 95% intervals.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[expect(missing_docs, reason = "the fields are those of the type's description")]
pub enum Scores {
    /// Those of restored text.
    Marks { scores: MarkScores, intervals: MarkIntervals },
    /// Those of tags.
    Tags { scores: TagScores, intervals: Intervals },
}

/// What became of a language model's replies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Replies {
    /// What was scored.
    pub output: Output,
    /// The replies that never came. They are scored as empty.
    pub failed: usize,
    /// Those that reached the limit on tokens.
    pub cut_off: usize,
    /// The words that the guard's own model marked.
    pub fallen_words: usize,
}

/// The two ways to take a language model's replies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Output {
    /// As they are, but for reasoning and code fences.
    #[default]
    Raw,
    /// As `ohun restore` takes them.
    Guarded,
}

/// Outcomes, which print as a table of tags and a leaderboard of restorers.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Outcomes(pub Vec<Outcome>);

impl Outcome {
    /// The name and the value of the figure that the task is usually judged by.
    pub fn headline(&self) -> (&'static str, f64) {
        match &self.scores {
            Scores::Marks { scores, .. } if scores.vowelling.is_some() => ("der", scores.der),
            Scores::Marks { scores, .. } => ("word_accuracy", scores.word_accuracy),
            Scores::Tags { scores, .. } if scores.mode == Task::Pos.into() => {
                ("accuracy", scores.accuracy)
            }
            Scores::Tags { scores, .. } => ("f1", scores.micro.f1),
        }
    }

    /// The system's name, with the way in which its replies were taken.
    pub fn label(&self) -> String {
        self.replies
            .map_or(self.model.clone(), |replies| format!("{} ({})", self.model, replies.output))
    }
}

impl Outcomes {
    /// Writes the outcomes to `scores.json` in the folder `out`.
    pub fn save(&self, out: &Path) -> Result<(), Error> {
        write_json(&out.join("scores.json"), self)
    }

    /// The tables that have any rows.
    pub(crate) fn tables(&self) -> Vec<Table> {
        [self.of_tags(), self.leaderboard()]
            .into_iter()
            .filter(|table| !table.rows.is_empty())
            .collect()
    }

    fn of_tags(&self) -> Table {
        let mut table =
            Table::new("Tags", &["Model", "Task", "Condition", "Metric", ">Score", "Test"]);
        for outcome @ Outcome { model, test, task, condition, .. } in &self.0 {
            if let (Scores::Tags { .. }, (metric, value)) = (&outcome.scores, outcome.headline()) {
                table.push([model, task, condition, &metric, &percent(value), test]);
            }
        }
        table
    }

    /// The systems of each test and condition, from the lowest WER to the highest.
    fn leaderboard(&self) -> Table {
        let mut rows = Vec::new();
        for outcome in &self.0 {
            if let Scores::Marks { scores, intervals } = &outcome.scores {
                let is_alike = |other: &Outcome| {
                    (&other.test, other.condition) == (&outcome.test, outcome.condition)
                };
                rows.push((self.0.iter().position(is_alike), outcome, scores, intervals));
            }
        }
        rows.sort_by(|a, b| a.0.cmp(&b.0).then(a.2.edit_wer.total_cmp(&b.2.edit_wer)));
        let mut table = Table::new(
            "Marks",
            &[
                "Model",
                "Condition",
                "Metric",
                ">Score",
                ">WER",
                ">CER",
                ">Hallucination WER",
                ">Words/s",
                ">Failed",
                ">Cut off",
                ">Fallen words",
                "Test",
            ],
        );
        for (_, outcome, scores, intervals) in rows {
            let within = |value, [low, high]: [f64; 2]| {
                format!("{} ({:.1}–{:.1})", percent(value), 100.0 * low, 100.0 * high)
            };
            let count = |of: fn(Replies) -> usize| {
                outcome.replies.map_or(String::new(), |r| of(r).to_string())
            };
            let (metric, value) = outcome.headline();
            table.push([
                &outcome.label(),
                &outcome.condition,
                &metric,
                &percent(value),
                &within(scores.edit_wer, intervals.edit_wer),
                &within(scores.cer, intervals.cer),
                &within(scores.hallucination_wer, intervals.hallucination_wer),
                &outcome.words_per_second.map_or(String::new(), |speed| format!("{speed:.0}")),
                &count(|replies| replies.failed),
                &count(|replies| replies.cut_off),
                &count(|replies| replies.fallen_words),
                &outcome.test,
            ]);
        }
        table.without_empty_columns()
    }
}

pub(crate) fn percent(fraction: f64) -> String {
    format!("{:.2}", 100.0 * fraction)
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Raw { "raw" } else { "guarded" })
    }
}

impl fmt::Display for Outcomes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.tables().iter().map(Table::to_string)).join("\n\n"))
    }
}
