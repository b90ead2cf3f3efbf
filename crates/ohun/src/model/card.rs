//! What a model says about itself.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// What a model is, what it learnt from, and how it scored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Card {
    /// The language's code.
    pub language: String,
    /// The language's name.
    pub name: String,
    /// What the model does (`restore`, `ner` or `pos`), each with its engine in words.
    pub tasks: BTreeMap<String, String>,
    /// What its users should know about it.
    pub notes: Vec<String>,
    /// The text that it was trained or selected on.
    pub sources: Vec<SourceCredit>,
    /// The scores that its recipe measured.
    pub scores: Vec<Score>,
    /// The text of the recipe that made it, if one did.
    pub recipe: Option<String>,
}

/// One text that a model learnt from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceCredit {
    /// The text's name.
    pub name: String,
    /// What the text was used as.
    pub role: String,
    /// Its number of words.
    pub words: usize,
    /// Who made it.
    pub makers: Option<String>,
    /// Its licence, as its source states it.
    pub licence: Option<String>,
}

/// One measured figure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// The task.
    pub task: String,
    /// The test set.
    pub test: String,
    /// How the test text was typed.
    pub condition: String,
    /// What was measured.
    pub metric: String,
    /// The result, as a fraction of 1.
    pub value: f64,
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} ({})", self.name, self.language)?;
        self.notes.iter().try_for_each(|note| writeln!(f, "  {note}"))?;
        for (task, engine) in self.tasks.iter().rev() {
            writeln!(f, "  Task {task}: {engine}")?;
            for Score { test, condition, metric, value, .. } in
                self.scores.iter().filter(|s| s.task == *task)
            {
                writeln!(
                    f,
                    "    {:.2}% {} on {test}, {condition}",
                    100.0 * value,
                    metric.replace('_', " ")
                )?;
            }
        }
        write!(f, "  Sources:")?;
        for SourceCredit { name, role, words, makers, licence } in &self.sources {
            write!(f, "\n    {name}: {words} words, {role}")?;
            for (label, value) in [("made by", makers), ("licence", licence)] {
                if let Some(value) = value {
                    write!(f, "\n      {label}: {value}")?;
                }
            }
        }
        Ok(())
    }
}
