//! `ohun completions`.

use std::io::{self, Write};

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::Cli;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  ohun completions bash > ~/.local/share/bash-completion/completions/ohun"
)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<()> {
        // The library panics if it cannot write.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "ohun", &mut script);
        Ok(io::stdout().write_all(&script)?)
    }
}
