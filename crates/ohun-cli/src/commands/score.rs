//! `ohun score`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use ohun::text::{Task, read_lines};
use ohun_score::{Comparison, Intervals, Mode, Resampling, TagScores, score_marks, score_tags};
use serde::Serialize;

use crate::language::LanguageOption;
use crate::options::{TaggedFiles, TaskName};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ohun score marks --lang yor gold.txt restored.txt")]
pub struct Marks {
    #[command(flatten)]
    language: LanguageOption,
    /// The marked reference
    gold: PathBuf,
    /// The restored text
    output: PathBuf,
    /// Write one JSON object, with rates as fractions of 1
    #[arg(long)]
    json: bool,
}

impl Marks {
    pub fn run(self) -> Result<()> {
        let Self { language, gold, output, json } = self;
        let scores =
            score_marks(&language.orthography()?, &read_lines(&gold)?, &read_lines(&output)?)
                .with_context(|| {
                    format!("cannot score {} against {}", output.display(), gold.display())
                })?;
        let report = if json { serde_json::to_string(&scores)? } else { scores.to_string() };
        Ok(writeln!(io::stdout(), "{report}")?)
    }
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ohun score tags gold.conll first.conll second.conll")]
pub struct Tags {
    /// The reference: CoNLL, CoNLL-U, JSON Lines or Parquet
    gold: PathBuf,
    /// A system's tags for the same tokens
    output: PathBuf,
    /// A second system's, to test against the first
    second: Option<PathBuf>,
    /// The tags to score, where a file has two kinds
    #[arg(long, value_enum)]
    task: Option<TaskName>,
    /// Count only well-formed spans, as seqeval's strict mode does
    #[arg(long)]
    strict: bool,
    /// The number of resamplings for intervals and tests
    #[arg(long, value_name = "N", default_value_t = 2000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    samples: u32,
    /// Decides the resamplings
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Write one JSON object, with rates as fractions of 1
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tagged: TaggedFiles,
}

#[derive(Serialize)]
struct System {
    #[serde(flatten)]
    scores: TagScores,
    intervals: Intervals,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    first: System,
    #[serde(skip_serializing_if = "Option::is_none")]
    second: Option<System>,
    #[serde(skip_serializing_if = "Option::is_none")]
    comparison: Option<Comparison>,
}

impl Tags {
    pub fn run(self) -> Result<()> {
        let gold = self.tagged.open(&self.gold)?;
        let gold = gold.task(self.task.map(Task::from))?;
        let mode =
            if self.strict && gold.task == Task::Ner { Mode::Strict } else { gold.task.into() };
        let resampling = Resampling { samples: self.samples as usize, seed: self.seed };
        let score = |path: &PathBuf| -> Result<System> {
            let file = self.tagged.open(path)?;
            let scores = score_tags(&gold.sentences, &file.task(Some(gold.task))?.sentences, mode)
                .with_context(|| {
                    format!("cannot pair {} with {}", self.gold.display(), path.display())
                })?;
            Ok(System { intervals: scores.intervals(resampling), scores })
        };
        let first = score(&self.output)?;
        let second = self.second.as_ref().map(score).transpose()?;
        let comparison =
            second.as_ref().map(|second| first.scores.compare(&second.scores, resampling));

        let mut out = io::stdout();
        if self.json {
            return Ok(writeln!(
                out,
                "{}",
                serde_json::to_string(&Report { first, second, comparison })?
            )?);
        }
        for (System { scores, intervals }, path) in
            [first].iter().chain(&second).zip([&self.output].into_iter().chain(&self.second))
        {
            let [low, high] = intervals.f1.map(|bound| 100.0 * bound);
            writeln!(
                out,
                "{}\n{scores}\nMicro F1, 95% interval: {low:.2} to {high:.2}",
                path.display()
            )?;
            writeln!(out, "\n{}\n", scores.confusion_table())?;
        }
        Ok(comparison.map_or(Ok(()), |comparison| writeln!(out, "{comparison}"))?)
    }
}
