//! `ohun run`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use ohun_experiments::{Error, Overrides, Progress, Recipe, RunOptions};
use ohun_jobs::DeviceKind;

use crate::files::Overwrite;
use crate::messages::say;
use crate::meter::{Meter, retain_freed_memory};
use crate::options::DataOption;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ohun run recipes/yor.toml --data corpora --out runs/yor
  ohun run recipes/papers/yoruba-ner.toml --budget laptop --set epochs=1 --dry-run")]
pub struct Run {
    /// The recipe, a TOML file
    recipe: PathBuf,
    /// The folder for models, predictions and the report. Steps that are finished there are skipped
    #[arg(short, long, value_name = "DIR", required_unless_present = "dry_run")]
    out: Option<PathBuf>,
    #[command(flatten)]
    data: DataOption,
    /// Use the values of one of the recipe's budgets, such as laptop
    #[arg(long, value_name = "NAME")]
    budget: Option<String>,
    /// Change one of the recipe's values, lang or seeds, or a setting of a model's step, as in
    /// restorer.compact.epochs=2. May be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_override)]
    set: Vec<(String, String)>,
    /// Check the recipe and its data, and estimate its time by running each step on a sample
    #[arg(long)]
    dry_run: bool,
    /// Where to compute
    #[arg(long, value_enum, default_value_t)]
    device: DeviceKind,
    #[command(flatten)]
    overwrite: Overwrite,
}

impl Run {
    pub fn run(self) -> Result<()> {
        let shown = self.perform().map_err(|error| self.with_hint(error))?;
        Ok(writeln!(io::stdout(), "{shown}")?)
    }

    /// Gives the estimate or the report.
    fn perform(&self) -> Result<String, Error> {
        let overrides = Overrides { budget: self.budget.clone(), values: self.set.clone() };
        let recipe = Recipe::open(&self.recipe, &overrides)?;
        let options = RunOptions {
            data: &self.data.data,
            out: &self.out.clone().unwrap_or_default(),
            device: self.device,
            overwrite: self.overwrite.overwrite,
        };
        let mut meter = Meter::new();
        let on_progress = &mut |progress: Progress<'_>| show(progress, &mut meter);
        if self.dry_run {
            return Ok(ohun_experiments::estimate(&recipe, options, on_progress)?.to_string());
        }
        let report = ohun_experiments::run(&recipe, options, on_progress)?;
        drop(meter);
        say(format!("the report is {}", options.out.join("report.html").display()));
        Ok(report.to_string())
    }

    fn with_hint(&self, error: Error) -> anyhow::Error {
        const FOLDER: &str = "give the data folder with --data or OHUN_DATA";
        let recipe = self.recipe.display();
        let data = self.data.data.display();
        match error {
            Error::MissingData { can_be_fetched: true, .. } => {
                anyhow!(
                    "{error}; {FOLDER}, or get it with `ohun data fetch {recipe} --data {data}`"
                )
            }
            Error::MissingData { .. } => anyhow!("{error}; {FOLDER}"),
            Error::OwnEndpoint(_) => anyhow!("{error}; name the endpoint with --set"),
            error => error.into(),
        }
    }
}

fn show(progress: Progress<'_>, meter: &mut Meter) {
    match progress {
        Progress::Skipped(note) => meter.say(&note.to_string()),
        Progress::Dropped { sentences: 0, .. } => {}
        Progress::Dropped { text, sentences } => {
            meter.say(&format!("{text}: dropped {sentences} shared sentences"));
        }
        Progress::Started(step) => {
            *meter = Meter::new();
            meter.say(step);
        }
        Progress::Timing(step) => meter.say(&format!("{step}: timing a sample")),
        Progress::Reused(step) => meter.say(&format!("{step}: already finished")),
        Progress::Trained(event) => {
            retain_freed_memory(event);
            meter.show(event);
        }
    }
}

fn parse_override(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE, such as epochs=2")?;
    Ok((key.trim().to_owned(), value.trim().to_owned()))
}
