//! How a system did.

use std::fmt;
use std::path::PathBuf;

use ohun::text::Task;
use ohun_score::{Intervals, MarkIntervals, MarkScores, TagScores};
use serde::{Deserialize, Serialize};

use crate::conditions::Condition;
use crate::mistakes::Mistake;
use crate::table::ReportTable;

/// How one system did on one test text under one condition.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    /// The system's name.
    pub model: String,
    /// The seed that it was trained with, if its recipe has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// The test text's name.
    pub test: String,
    /// `restore`, `ner` or `pos`.
    pub task: String,
    /// How the text was typed.
    pub condition: Condition,
    /// The scores.
    #[serde(flatten)]
    pub scores: Scores,
    /// For a restorer, the headline score of giving the text back as it was typed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<f64>,
    /// Its speed, unless its answers were saved or cached.
    pub words_per_second: Option<f64>,
    /// What a language model replied.
    #[serde(flatten)]
    pub replies: Option<Replies>,
    /// The file that holds the system's output.
    pub predictions: PathBuf,
    /// A few of its errors.
    pub mistakes: Vec<Mistake>,
}

/// The scores of a restorer or of a tagger, with their 95% intervals.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
#[expect(missing_docs, reason = "the fields are those of the type's description")]
pub enum Scores {
    /// Those of restored text.
    Marks { scores: MarkScores, intervals: MarkIntervals },
    /// Those of tags.
    Tags { scores: TagScores, intervals: Intervals },
}

/// What became of a language model's replies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replies {
    /// What was scored.
    pub output: ReplyMode,
    /// The replies that never came. They are scored as empty.
    pub failed: usize,
    /// Those that reached the limit on tokens.
    pub cut_off: usize,
    /// The words that the guard's own model marked.
    pub fallen_words: usize,
}

/// The two ways to take a language model's replies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ReplyMode {
    /// As they are, but for reasoning and code fences.
    #[default]
    Raw,
    /// As `ohun restore` takes them.
    Guarded,
}

/// Outcomes, in the order in which they were found.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Outcomes(pub Vec<Outcome>);

impl Outcome {
    /// The name and the value of the figure that the task is usually judged by.
    pub fn headline(&self) -> (&'static str, f64) {
        match &self.scores {
            Scores::Marks { scores, .. } => headline_of_marks(scores),
            Scores::Tags { scores, .. } if scores.mode == Task::Pos.into() => {
                ("accuracy", scores.accuracy)
            }
            Scores::Tags { scores, .. } => ("f1", scores.micro.f1),
        }
    }

    /// The system's name, with its seed and the way in which its replies were taken.
    pub fn label(&self) -> String {
        self.seed.map_or(self.system(), |seed| format!("{}, seed {seed}", self.system()))
    }

    fn system(&self) -> String {
        self.replies
            .map_or(self.model.clone(), |replies| format!("{} ({})", self.model, replies.output))
    }
}

impl Outcomes {
    /// The tables that have any rows.
    pub(crate) fn tables(&self) -> Vec<ReportTable> {
        [self.over_seeds(), self.of_tags(), self.leaderboard()]
            .into_iter()
            .filter(|table| !table.rows.is_empty())
            .collect()
    }

    fn over_seeds(&self) -> ReportTable {
        let names = [
            "Model",
            "Task",
            "Condition",
            "Metric",
            ">Mean",
            ">Standard deviation",
            ">Seeds",
            "Test",
        ];
        let mut table = ReportTable::new("Over the seeds", &names);
        let first = self.0.first().and_then(|first| first.seed);
        let key = |outcome: &Outcome| {
            (outcome.system(), outcome.test.clone(), outcome.task.clone(), outcome.condition)
        };
        for outcome in self.0.iter().filter(|outcome| first.is_some() && outcome.seed == first) {
            let values: Vec<_> = self
                .0
                .iter()
                .filter(|other| key(other) == key(outcome))
                .map(|other| other.headline().1)
                .collect();
            let (count, (system, test, task, condition)) = (values.len(), key(outcome));
            let mean = values.iter().sum::<f64>() / count as f64;
            let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
            let deviation = if count > 1 {
                percent((squares / (count - 1) as f64).sqrt())
            } else {
                String::new()
            };
            table.push([
                &system,
                &task,
                &condition,
                &outcome.headline().0,
                &percent(mean),
                &deviation,
                &count,
                &test,
            ]);
        }
        table
    }

    fn of_tags(&self) -> ReportTable {
        let mut table =
            ReportTable::new("Tags", &["Model", "Task", "Condition", "Metric", ">Score", "Test"]);
        for outcome @ Outcome { test, task, condition, .. } in &self.0 {
            if let (Scores::Tags { .. }, (metric, value)) = (&outcome.scores, outcome.headline()) {
                table.push([&outcome.label(), task, condition, &metric, &percent(value), test]);
            }
        }
        table
    }

    /// The systems of each test and condition, from the lowest WER to the highest.
    fn leaderboard(&self) -> ReportTable {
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
        let mut table = ReportTable::new(
            "Marks, with 95% intervals",
            &[
                "Model",
                "Task",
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
                ">Doing nothing",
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
                &outcome.task,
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
                &outcome.baseline.map(percent).unwrap_or_default(),
                &outcome.test,
            ]);
        }
        table.without_empty_columns()
    }
}

pub(crate) fn headline_of_marks(scores: &ohun_score::MarkScores) -> (&'static str, f64) {
    if scores.vowelling.is_some() {
        ("der", scores.der)
    } else {
        ("word_accuracy", scores.word_accuracy)
    }
}

pub(crate) fn percent(fraction: f64) -> String {
    format!("{:.2}", 100.0 * fraction)
}

impl fmt::Display for ReplyMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Raw { "raw" } else { "guarded" })
    }
}
