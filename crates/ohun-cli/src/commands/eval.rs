//! `ohun eval`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use ohun::ModelRef;
use ohun_corpus::{Content, CorpusReader};
use ohun_experiments::{Condition, Leaderboard};
use ohun_jobs::LoadOptions;

use crate::files::Overwrite;
use crate::language::LanguageOption;
use crate::messages::say;
use crate::options::{TaggedFiles, TaskName};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ohun eval --lang yor test.conll --conditions clean,stripped
  ohun eval --lang yor test.csv --sample 100 -m builtin -m saved:outputs.txt -m my-adapter")]
pub struct Eval {
    #[command(flatten)]
    language: LanguageOption,
    /// Marked text, to test restorers, or a tagged file, to test taggers. Marked text may be in a
    /// CSV, TSV, Excel, JSON or Parquet file
    test: PathBuf,
    /// A system to test: a language, a model file, a transformer's folder, hf:NAME, chat:NAME@URL,
    /// or saved:FILE for the replies to each line. May be repeated
    #[arg(short, long = "model", value_name = "MODEL", default_values_t = [ModelRef::default()])]
    models: Vec<ModelRef>,
    /// The column or field that holds the marked text [default: the only one that has marks]
    #[arg(long, visible_alias = "field", value_name = "NAME", conflicts_with = "task")]
    column: Option<String>,
    /// Test only this task of a tagged file
    #[arg(long, value_enum)]
    task: Option<TaskName>,
    /// Any of clean, stripped, code-switch, no-tones, random, lower-case and plain [default: all
    /// that apply; stripped if a language model or saved outputs are tested]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    conditions: Vec<Condition>,
    /// Use only this many sentences, at even steps from the first
    #[arg(long, value_name = "N")]
    sample: Option<NonZeroUsize>,
    /// The folder for predictions, scores and the report
    #[arg(short, long, value_name = "DIR", default_value = "ohun-eval")]
    out: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
    /// Decides the conditions that involve chance, and the intervals
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Write every score as JSON, in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tagged: TaggedFiles,
    #[command(flatten)]
    loading: LoadOptions,
}

impl Eval {
    pub fn run(self) -> Result<()> {
        let rule = self.overwrite.rule().reading([&self.test]).reading(self.language.file());
        let rule = rule.reading(self.models.iter().filter_map(ModelRef::path));
        let leaderboard = Leaderboard {
            test_name: &self.test.file_name().unwrap_or_default().to_string_lossy(),
            test: &self.content()?,
            conditions: &self.conditions,
            sample: self.sample,
            seed: self.seed,
            out: &self.out,
            rule: &rule.reading(self.loading.files()),
        };
        let report =
            leaderboard.run(&self.language.loader_with(self.loading.clone()), &self.models)?;
        say(format!("the predictions, the scores and report.html are in {}", self.out.display()));
        let shown =
            if self.json { serde_json::to_string(&report.outcomes)? } else { report.to_string() };
        Ok(writeln!(io::stdout(), "{shown}")?)
    }

    fn content(&self) -> Result<Content> {
        if let Some(task) = self.task {
            let file = self.tagged.open(&self.test)?;
            return Ok(Content::Tagged(vec![file.task(Some(task.into()))?.clone()]));
        }
        let orthography = &self.language.loader().orthography_or_generic()?;
        let reader = CorpusReader {
            column: self.column.as_deref(),
            labels: &self.tagged.labels,
            orthography,
        };
        if self.models.iter().any(|model| matches!(model, ModelRef::Chat(_) | ModelRef::Saved(_))) {
            return Ok(Content::Lines(reader.lines(&self.test)?));
        }
        let (content, skipped) = reader.content(&self.test)?;
        skipped.iter().for_each(say);
        Ok(content)
    }
}
