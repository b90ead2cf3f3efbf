//! `ohun eval`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use ohun_experiments::{BUILTIN, Condition, Content, Kind, Leaderboard, Opening, Reading};

use crate::files::Overwrite;
use crate::language::Language;
use crate::language_models::LanguageModels;
use crate::options::{TaggedFiles, TaskName};
use crate::progress::say;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ohun eval --lang yor test.conll --conditions clean,stripped
  ohun eval --lang yor test.csv --sample 100 -m builtin -m saved:outputs.txt -m my-adapter")]
pub struct Eval {
    #[command(flatten)]
    language: Language,
    /// Marked text, to test restorers, or a tagged file, to test taggers. Marked text may be in a
    /// CSV, TSV, Excel, JSON or Parquet file
    test: PathBuf,
    /// A system to test: builtin, a model file, a transformer's folder, hf:NAME, chat:NAME@URL, or
    /// saved:FILE for the replies to each line. May be repeated [default: builtin]
    #[arg(short, long, value_name = "MODEL")]
    model: Vec<PathBuf>,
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
    /// Give words to a tagging transformer as they were typed, if it learnt from text whose marks
    /// were not normalised
    #[arg(long)]
    as_typed: bool,
    #[command(flatten)]
    tagged: TaggedFiles,
    #[command(flatten)]
    language_models: LanguageModels,
}

impl Eval {
    pub fn run(mut self) -> Result<()> {
        self.model.extend(self.model.is_empty().then(|| BUILTIN.into()));
        let content = self.content()?;
        let is_for_tags = matches!(content, Content::Tagged(_));
        let has_replies =
            !is_for_tags && self.model.iter().any(|name| Kind::of(name) != Kind::File);
        let opening =
            Opening { as_typed: self.as_typed, ..self.language_models.opening(&self.language)? };
        opening.check(&self.model)?;

        let saved = self
            .model
            .iter()
            .map(|name| if let Kind::Saved(path) = Kind::of(name) { path } else { name });
        let rule = self.overwrite.rule().reading(saved).reading([&self.test]);
        let rule = rule.reading(self.language.file()).reading(self.language_models.files());
        let out = &self.out;
        let leaderboard = Leaderboard {
            test_name: &self.test.file_name().unwrap_or_default().to_string_lossy(),
            test: &content,
            conditions: if self.conditions.is_empty() && has_replies {
                &[Condition::Stripped]
            } else {
                &self.conditions
            },
            sample: self.sample,
            seed: self.seed,
            out,
            rule: &rule,
        };
        let report =
            leaderboard.run(self.model.iter().map(|name| opening.open(name, is_for_tags)))?;
        say(format!("the predictions, the scores and report.html are in {}", out.display()));
        let shown =
            if self.json { serde_json::to_string(&report.outcomes)? } else { report.to_string() };
        Ok(writeln!(io::stdout(), "{shown}")?)
    }

    fn content(&self) -> Result<Content> {
        if let Some(task) = self.task {
            let file = self.tagged.open(&self.test)?;
            return Ok(Content::Tagged(vec![file.task(Some(task.into()))?.clone()]));
        }
        let orthography = &self.language.orthography_or_generic()?;
        let reading =
            Reading { column: self.column.as_deref(), labels: &self.tagged.labels, orthography };
        if self.model.iter().any(|name| matches!(Kind::of(name), Kind::Chat(_) | Kind::Saved(_))) {
            return Ok(Content::Lines(reading.lines(&self.test)?));
        }
        let (content, skipped) = reading.content(&self.test)?;
        skipped.iter().for_each(say);
        Ok(content)
    }
}
