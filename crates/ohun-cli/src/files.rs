//! The files that commands read and write.

use std::fs;
use std::io::{self, BufWriter, IntoInnerError, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ohun::text::Error;
use ohun::train::{Role, Source};
use ohun_store::AtomicFile;

const BUFFER: usize = 1 << 16;

#[derive(clap::Args)]
pub struct Files {
    /// What to read. Text is in UTF-8, or in UTF-16 with a byte order mark [default: standard input]
    #[arg(value_name = "FILE")]
    pub inputs: Vec<PathBuf>,
    /// Write to this file, which may be the input. It is replaced only if all goes well
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Files {
    /// The file or folder that is written, unless it is standard output.
    pub fn output(&self) -> Option<&Path> {
        self.output.as_deref().filter(|&path| path != "-")
    }

    /// Lets `write` fill the output.
    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        match self.output() {
            Some(path) => replace(path, |out| write(out).map(|()| true)),
            None => print(write),
        }
    }
}

/// Lets `write` fill standard output.
pub fn print(write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER, io::stdout());
    write(&mut out)?;
    Ok(out.flush().map_err(Error::Write)?)
}

/// Lets `write` fill a file, which takes the place of `path` if `write` says that it should.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<bool>) -> Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER, create(path)?);
    if !write(&mut out)? {
        return Ok(());
    }
    let file = out.into_inner().map_err(IntoInnerError::into_error);
    file.and_then(AtomicFile::commit).with_context(|| cannot_write(path))
}

/// Makes sure, before time is spent, that `out` can be written and is none of `inputs`.
pub fn check_output<'a>(out: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    create(out)?;
    let out = fs::canonicalize(out).ok();
    for input in inputs {
        let is_out = out.is_some() && fs::canonicalize(input).ok() == out;
        ensure!(!is_out, "the output would replace the text {}", input.display());
    }
    Ok(())
}

/// A card travels with its model, so it names a file and not the folders that it was in.
pub fn source(path: &Path, role: Role) -> Source {
    Source::new(path.file_name().unwrap_or_default().to_string_lossy(), role)
}

fn create(path: &Path) -> Result<AtomicFile> {
    AtomicFile::create(path).with_context(|| cannot_write(path))
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// The lines of several files, one after another.
pub fn lines(paths: &[PathBuf]) -> Result<Vec<String>> {
    let files = paths.iter().map(|path| ohun::text::read_lines(path));
    Ok(files.collect::<Result<Vec<_>, _>>()?.concat())
}
