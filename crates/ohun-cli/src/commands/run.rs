//! `ohun run`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use ohun_experiments::{Outcome, Progress, Recipe};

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
                Progress::Dropped { text, lines } => {
                    meter.say(&format!("{text}: dropped {lines} shared lines"))
                }
                Progress::Training(model) => {
                    meter = Meter::new();
                    meter.say(&format!("training {model}"));
                }
                Progress::Trained(event) => meter.show(event),
                Progress::Restoring(text) => meter.say(&format!("restoring {text}")),
            })?;
        drop(meter);

        let mut out = io::stdout();
        writeln!(out, "{:<12} {:>13} {:>7}  Test", "Model", "Word accuracy", "DER")?;
        for Outcome { model, test, scores } in outcomes {
            let (accuracy, der) = (100.0 * scores.word_accuracy, 100.0 * scores.der);
            writeln!(out, "{model:<12} {accuracy:>12.2}% {der:>6.2}%  {test}")?;
        }
        Ok(())
    }
}
