//! The files that commands write.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use ohun::text::Error;
use ohun_document::Format;
use ohun_store::{AtomicFile, Version, WriteError, WriteRule};

use crate::inputs::Input;

const BUFFER: usize = 1 << 16;
/// The paths at which the system shows the files that the standard streams are redirected to.
pub const STANDARD_INPUT: &str = "/dev/stdin";
const STANDARD_OUTPUT: &str = "/dev/stdout";

#[derive(clap::Args, Clone, Copy, Default, PartialEq)]
pub struct Overwrite {
    /// Replace a model or a report that ohun wrote there
    #[arg(long)]
    pub overwrite: bool,
}

impl Overwrite {
    pub fn rule(self) -> WriteRule {
        WriteRule::new(self.overwrite)
    }
}

#[derive(clap::Args)]
pub struct Files {
    /// Text, documents, or folders of them [default: standard input]
    #[arg(value_name = "FILE")]
    pub inputs: Vec<PathBuf>,
    /// Write to this file. It is replaced only if all goes well
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    pub overwrite: Overwrite,
}

impl Files {
    /// The file or folder that is written, unless it is standard output.
    pub fn output(&self) -> Option<&Path> {
        self.output.as_deref().filter(|&path| path != "-")
    }

    /// Lets `write` fill the output with results that are no document.
    pub fn write_results(
        &self,
        rule: &WriteRule,
        write: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        let Some(path) = self.output() else { return print(rule, write) };
        let target = OutputFile::new(path, rule, None)?;
        target.check_format(Format::Text)?;
        target.write(|out| write(out).map(|()| true))
    }
}

/// Lets `write` fill standard output.
pub fn print(rule: &WriteRule, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    rule.check_unread(Path::new(STANDARD_OUTPUT), None)?;
    let mut out = BufWriter::with_capacity(BUFFER, io::stdout());
    write(&mut out)?;
    Ok(out.flush().map_err(Error::Write)?)
}

/// A file that may be written.
pub struct OutputFile<'a> {
    path: &'a Path,
    /// What is there now. Whatever is saved there after this is not replaced.
    version: Option<Version>,
}

impl<'a> OutputFile<'a> {
    /// If the file is to be nothing but the rewritten form of one input, that is `rewritten`.
    pub fn new(path: &'a Path, rule: &WriteRule, rewritten: Option<&Input>) -> Result<Self> {
        rule.check_result(path, rewritten.map(Input::stored_at))?;
        Ok(Self { path, version: Version::of(path).ok() })
    }

    /// Refuses a name that says that the file is an archive of another format, which would not open.
    pub fn check_format(&self, format: Format) -> Result<()> {
        match Format::of(self.path) {
            Some(named) if named.is_packed() && named != format => {
                bail!("{} is named as {named}, but would hold {format}", self.path.display())
            }
            _ => Ok(()),
        }
    }

    /// Lets `write` fill a file, which takes this one's place if `write` says that it should.
    pub fn write(self, write: impl FnOnce(&mut dyn Write) -> Result<bool>) -> Result<()> {
        let failed = WriteError::at(self.path);
        let file = match self.version {
            Some(version) => AtomicFile::edit(self.path, version),
            None => AtomicFile::create(self.path),
        };
        let mut out = BufWriter::with_capacity(BUFFER, file.map_err(&failed)?);
        if write(&mut out)? {
            let file = out.into_inner().map_err(|error| failed(error.into_error()))?;
            file.commit().map_err(failed)?;
        }
        Ok(())
    }
}
