//! The folder that a run writes, which appears whole or not at all.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ohun::train::Checkpoints;
use serde::Serialize;
use walkdir::WalkDir;

use crate::checkpoint::Source;
use crate::error::{Error, Result};

/// The names of the files that a run can write. A folder that holds any other is never replaced.
const OWN_FILES: [&str; 9] = [
    "adapter_config.json",
    "adapter_model.safetensors",
    "config.json",
    "heads.safetensors",
    "model.safetensors",
    "ohun.json",
    "restorer.json",
    "tokenizer.json",
    "tokenizer_config.json",
];

/// Where a run puts its model.
///
/// Until it ends, the run keeps its state in a folder of the same name with `.checkpoint` added.
/// The same run, started again, goes on from there.
#[derive(Clone, Debug)]
pub struct Output {
    /// The folder.
    pub folder: PathBuf,
    /// Whether a model that is there already may be replaced.
    pub overwrite: bool,
    /// The time between checkpoints.
    pub checkpoint_every: Duration,
}

impl Output {
    /// A folder that must be new or empty, with a checkpoint every two minutes.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), overwrite: false, checkpoint_every: Duration::from_secs(120) }
    }

    /// Makes sure, before time is spent, that the folder may be written and is none of `inputs`.
    pub(crate) fn check(&self, inputs: &[Source]) -> Result<()> {
        let (shown, real) = (self.folder.display(), self.real()?);
        if !real.exists() {
            let parent = real.parent().unwrap_or(&real);
            let probe = fs::create_dir_all(parent).and_then(|()| tempfile::tempfile_in(parent));
            return probe.map(drop).map_err(Error::writing(&self.folder));
        }
        let is_inside = |input: &Source| matches!(input, Source::Folder(f) if f.canonicalize().is_ok_and(|f| f.starts_with(&real)));
        let files = files_in(&real).map_err(Error::writing(&self.folder))?;
        let is_own = |file: &PathBuf| OWN_FILES.iter().any(|name| file.ends_with(name));
        let fault = if inputs.iter().any(is_inside) {
            "holds the model that the run starts from; choose another folder"
        } else if !real.is_dir() || !files.iter().all(is_own) {
            "exists, and holds more than a model; choose another folder"
        } else if !files.is_empty() && !self.overwrite {
            "holds a finished model; choose another folder, or pass --overwrite"
        } else {
            return Ok(());
        };
        Err(Error::setting(format!("{shown} {fault}")))
    }

    pub(crate) fn checkpoints(&self) -> Result<Checkpoints> {
        Ok(Checkpoints { path: self.workshop()?.join("state"), every: self.checkpoint_every })
    }

    /// Lets `write` fill a new folder, puts that in its place, and clears the run's state away.
    pub(crate) fn finish(&self, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let (workshop, failed) = (self.workshop()?, Error::writing(&self.folder));
        let stage = tempfile::tempdir_in(&workshop).map_err(&failed)?;
        let (new, real) = (stage.path().join("new"), self.real()?);
        fs::create_dir(&new).map_err(&failed)?;
        write(&new)?;
        // The run may have taken hours, in which something else may have been put there.
        self.check(&[])?;
        let swap = || {
            for file in files_in(&new)? {
                File::options().append(true).open(file)?.sync_all()?;
            }
            if real.exists() {
                fs::rename(&real, stage.path().join("old"))?;
            }
            fs::rename(&new, &real)?;
            stage.close()?;
            clear(&workshop)
        };
        swap().map_err(failed)
    }

    /// The folder for the run's state.
    fn workshop(&self) -> Result<PathBuf> {
        let workshop = self.real()?.with_added_extension("checkpoint");
        fs::create_dir_all(&workshop).map_err(Error::writing(&workshop))?;
        Ok(workshop)
    }

    fn real(&self) -> Result<PathBuf> {
        let real = self.folder.canonicalize().or_else(|_| std::path::absolute(&self.folder));
        Ok(real.map_err(Error::writing(&self.folder))?.components().collect())
    }
}

/// Removes the state, and whatever a killed run left half written. Nothing else is touched.
fn clear(workshop: &Path) -> io::Result<()> {
    for entry in fs::read_dir(workshop)? {
        let (path, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
        match name.to_string_lossy() {
            name if name.starts_with(".tmp") => fs::remove_dir_all(path)?,
            name if name == "state" || name.starts_with(".ohun-") => fs::remove_file(path)?,
            _ => {}
        }
    }
    fs::remove_dir(workshop).ok();
    Ok(())
}

fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries: Vec<_> =
        WalkDir::new(folder).max_depth(3).into_iter().collect::<std::result::Result<_, _>>()?;
    let is_leaf = |entry: &walkdir::DirEntry| !entry.file_type().is_dir() || entry.depth() == 3;
    Ok(entries.into_iter().filter(is_leaf).map(walkdir::DirEntry::into_path).collect())
}

pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string_pretty(value).expect("stored types have only string keys");
    fs::write(path, json + "\n").map_err(Error::writing(path))
}
