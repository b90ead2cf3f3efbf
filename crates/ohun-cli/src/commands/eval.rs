//! `ohun eval`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use ohun::text::read_lines;
use ohun_corpus::Format;
use ohun_experiments::{Condition, Evaluation, Outcomes, System, Test};

use crate::language::Language;
use crate::options::{TaggedFiles, TaskName};
use crate::progress::say;
use crate::transformers::{Loaded, Transformers};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ohun eval --lang yor test.conll --conditions clean,stripped")]
pub struct Eval {
    #[command(flatten)]
    language: Language,
    /// Marked text, to test a restorer, or a tagged file, to test a tagger
    test: PathBuf,
    /// A model to use instead of the language's built-in one: a file, a transformer's folder, or
    /// hf:NAME. May be repeated
    #[arg(short, long, value_name = "MODEL")]
    model: Vec<PathBuf>,
    /// Test only this task of a tagged file
    #[arg(long, value_enum)]
    task: Option<TaskName>,
    /// Any of clean, stripped, code-switch, no-tones, random, lower-case and plain [default: all
    /// that apply]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    conditions: Vec<Condition>,
    /// The folder for predictions and scores
    #[arg(short, long, value_name = "DIR", default_value = "ohun-eval")]
    out: PathBuf,
    /// Decides the conditions that involve chance
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Write every score as JSON, in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tagged: TaggedFiles,
    #[command(flatten)]
    transformers: Transformers,
}

impl Eval {
    pub fn run(self) -> Result<()> {
        let (lines, file);
        let tests = if self.task.is_none() && Format::of(&self.test)? == Format::Text {
            lines = read_lines(&self.test)?;
            vec![Test::Marked(&lines)]
        } else {
            file = self.tagged.open(&self.test)?;
            match self.task {
                Some(task) => vec![Test::Tagged(file.task(Some(task.into()))?)],
                None => file.texts.iter().map(Test::Tagged).collect(),
            }
        };

        let test_name = self.test.file_name().unwrap_or_default().to_string_lossy();
        let paths = self
            .model
            .iter()
            .map(|path| Some(path.as_path()))
            .chain(self.model.is_empty().then_some(None));
        let mut outcomes = Outcomes::default();
        for path in paths {
            let (loaded, mut tagger) = (self.transformers.open(&self.language, path)?, None);
            let system = match &loaded {
                Loaded::File(model) => System::Model(model),
                Loaded::Transformer(model) => {
                    System::Tagger(tagger.insert(model.tagger(None)?), model.orthography())
                }
            };
            let code = || system.orthography().code().to_owned();
            let name = path.map_or_else(code, |path| path.display().to_string());
            let evaluation = Evaluation { system, name: &name, out: &self.out, seed: self.seed };
            let usual = Condition::usual(system.orthography());
            for &test in &tests {
                for &condition in if self.conditions.is_empty() { &usual } else { &self.conditions }
                {
                    outcomes.0.push(evaluation.run(&test_name, test, condition)?);
                }
            }
        }
        outcomes.save(&self.out)?;
        say(format!("the predictions and scores are in {}", self.out.display()));
        let report =
            if self.json { serde_json::to_string(&outcomes)? } else { outcomes.to_string() };
        Ok(writeln!(io::stdout(), "{report}")?)
    }
}
