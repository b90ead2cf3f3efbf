//! The inputs and the output of the commands that rewrite text.

use std::io::{self, BufWriter, IntoInnerError, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ohun::text::{Error, TextReader};
use ohun_store::AtomicFile;

const BUFFER: usize = 1 << 16;

#[derive(clap::Args)]
pub struct Files {
    /// Text files, in UTF-8 or in UTF-16 with a byte order mark [default: standard input]
    #[arg(value_name = "FILE")]
    pub inputs: Vec<PathBuf>,
    /// Write to this file, which may be the input. It is replaced only if all goes well
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Files {
    /// Each input in turn. `-` stands for standard input.
    pub fn readers(&self) -> impl Iterator<Item = Result<TextReader<'static>, Error>> {
        let standard = Path::new("-");
        let paths = self.inputs.iter().map(PathBuf::as_path);
        paths.chain(self.inputs.is_empty().then_some(standard)).map(move |path| {
            if path == standard {
                Ok(TextReader::new("standard input", io::stdin()))
            } else {
                TextReader::open(path)
            }
        })
    }

    /// Lets `write` fill the output.
    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let Some(path) = self.output.as_deref().filter(|&path| path != "-") else {
            let mut out = BufWriter::with_capacity(BUFFER, io::stdout());
            write(&mut out)?;
            return Ok(out.flush().map_err(Error::Write)?);
        };
        let mut out = BufWriter::with_capacity(BUFFER, create(path)?);
        write(&mut out)?;
        let file = out.into_inner().map_err(IntoInnerError::into_error);
        file.and_then(AtomicFile::commit).with_context(|| cannot_write(path))
    }
}

pub fn create(path: &Path) -> Result<AtomicFile> {
    AtomicFile::create(path).with_context(|| cannot_write(path))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
