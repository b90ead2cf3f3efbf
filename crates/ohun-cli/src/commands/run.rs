//! `ohun run`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use ohun_experiments::{Overrides, Places, Progress, Recipe};

use crate::files::Overwrite;
use crate::options::{DataOption, DeviceOption};
use crate::progress::{Meter, say};
use crate::training::hoard_memory;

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
    /// Check the recipe and its data, and estimate the time that it would take
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    device: DeviceOption,
    #[command(flatten)]
    overwrite: Overwrite,
}

impl Run {
    pub fn run(self) -> Result<()> {
        let recipe =
            Recipe::open(&self.recipe, &Overrides { budget: self.budget, values: self.set })?;
        let (out, mut meter) = (self.out.unwrap_or_default(), Meter::new());
        let places = Places {
            data: &self.data.data,
            out: &out,
            device: self.device.get(),
            overwrite: self.overwrite.overwrite,
        };
        let mut tell = |news: Progress<'_>| match news {
            Progress::Skipped(note) => meter.say(&note.to_string()),
            Progress::Dropped { sentences: 0, .. } => {}
            Progress::Dropped { text, sentences } => {
                meter.say(&format!("{text}: dropped {sentences} shared sentences"));
            }
            Progress::Started(step) => {
                meter = Meter::new();
                meter.say(step);
            }
            Progress::Reused(step) => meter.say(&format!("{step}: already finished")),
            Progress::Trained(event) => {
                hoard_memory(event);
                meter.show(event);
            }
        };
        if self.dry_run {
            return Ok(writeln!(
                io::stdout(),
                "{}",
                ohun_experiments::estimate(&recipe, places, &mut tell)?
            )?);
        }
        let report = ohun_experiments::run(&recipe, places, &mut tell)?;
        drop(meter);
        say(format!("the report is {}", out.join("report.html").display()));
        Ok(writeln!(io::stdout(), "{report}")?)
    }
}

fn parse_override(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE, such as epochs=2")?;
    Ok((key.trim().to_owned(), value.trim().to_owned()))
}
