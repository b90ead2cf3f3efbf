//! `ohun merge`.

use std::path::PathBuf;

use anyhow::Result;
use ohun_transformer::{Output, Source, merge_adapter};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ohun merge my-adapter --out my-model")]
pub struct Merge {
    /// The adapter: a folder, or hf:NAME
    adapter: PathBuf,
    /// The folder to write
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// Replace a model in that folder
    #[arg(long)]
    overwrite: bool,
}

impl Merge {
    pub fn run(self) -> Result<()> {
        let output = Output { overwrite: self.overwrite, ..Output::new(self.out) };
        Ok(merge_adapter(&Source::new(self.adapter), &output)?)
    }
}
