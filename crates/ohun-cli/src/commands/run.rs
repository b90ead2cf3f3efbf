//! `ohun run`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use ohun_experiments::{Progress, Recipe};

use crate::progress::Meter;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ohun run recipes/yor.toml --data corpora --out runs/yor")]
pub struct Run {
    /// The recipe, a TOML file
    recipe: PathBuf,
    /// The folder for models, predictions and scores
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// The folder that the recipe's paths start from
    #[arg(long, value_name = "DIR", env = "OHUN_DATA", default_value = ".")]
    data: PathBuf,
}

impl Run {
    pub fn run(self) -> Result<()> {
        let recipe = Recipe::open(&self.recipe)?;
        let mut meter = Meter::new();
        let outcomes =
            ohun_experiments::run(&recipe, &self.data, &self.out, &mut |news| match news {
                Progress::Skipped(note) => meter.say(&note.to_string()),
                Progress::Dropped { text, sentences } => {
                    meter.say(&format!("{text}: dropped {sentences} shared sentences"))
                }
                Progress::Training(model) => {
                    meter = Meter::new();
                    meter.say(&format!("training {model}"));
                }
                Progress::Trained(event) => meter.show(event),
                Progress::Reading(text) => meter.say(&format!("running on {text}")),
            })?;
        drop(meter);
        Ok(writeln!(io::stdout(), "{outcomes}")?)
    }
}
