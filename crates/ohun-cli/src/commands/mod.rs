//! One module for each command.

mod models;
mod restore;
mod rewrite;
mod run;
mod score;
mod train;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Put the marks back in text
    Restore(restore::Restore),
    /// Remove marks
    Strip(rewrite::Strip),
    /// Give each marked letter one encoding
    Normalize(rewrite::Normalize),
    /// Score an output against a reference
    #[command(subcommand)]
    Score(score::Score),
    /// Train a model
    #[command(subcommand)]
    Train(train::Train),
    /// Run a recipe that trains and scores models
    Run(run::Run),
    /// Show what models learnt from and how they scored
    Models(models::Models),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Restore(command) => command.run(),
            Self::Strip(command) => command.run(),
            Self::Normalize(command) => command.run(),
            Self::Score(score::Score::Marks(command)) => command.run(),
            Self::Train(train::Train::Restorer(command)) => command.run(),
            Self::Run(command) => command.run(),
            Self::Models(command) => command.run(),
        }
    }
}
