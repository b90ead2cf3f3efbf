//! `ohun merge`.

use std::path::PathBuf;

use anyhow::Result;
use ohun_transformer::{OutputDir, Source, merge_adapter};

use crate::files::Overwrite;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ohun merge my-adapter --out my-model")]
pub struct Merge {
    /// The adapter: a folder, or hf:NAME
    adapter: PathBuf,
    /// The folder to write
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
}

impl Merge {
    pub fn run(self) -> Result<()> {
        let output = OutputDir { overwrite: self.overwrite.overwrite, ..OutputDir::new(self.out) };
        Ok(merge_adapter(&Source::new(self.adapter), &output).map_err(ohun_jobs::Error::from)?)
    }
}
