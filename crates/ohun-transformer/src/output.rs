//! The folder that a run writes, which appears whole or not at all.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ohun::train::Checkpoints;
use ohun_store::{OutputFolder, WriteRule};
use serde::Serialize;
use walkdir::WalkDir;

use crate::checkpoint::Source;
use crate::error::{Error, Result};

/// The files of which a folder that ohun wrote has one, if it has no record of its files.
const SIGNS: [&str; 2] = ["ohun.json", "restorer.json"];
/// The files that such a folder has, itself or in a folder for each encoder.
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
pub struct OutputDir {
    /// The folder.
    pub folder: PathBuf,
    /// Whether a model that is there already may be replaced.
    pub overwrite: bool,
    /// The time between checkpoints.
    pub checkpoint_every: Duration,
}

impl OutputDir {
    /// A folder that must be new or empty, with a checkpoint every two minutes.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), overwrite: false, checkpoint_every: Duration::from_secs(120) }
    }

    /// Makes sure, before time is spent, that the folder may be written and is none of `inputs`.
    pub(crate) fn check(&self, inputs: &[Source]) -> Result<()> {
        let real = self.real()?;
        if !real.exists() {
            let parent = real.parent().unwrap_or(&real);
            let probe = fs::create_dir_all(parent).and_then(|()| tempfile::tempfile_in(parent));
            return probe.map(drop).map_err(Error::writing(&self.folder));
        }
        let folders = inputs.iter().filter_map(|input| match input {
            Source::Folder(folder) => Some(folder),
            Source::Hub(_) => None,
        });
        let rule = WriteRule::new(self.overwrite).reading(folders);
        let folder = OutputFolder::open(&self.folder, &rule, None, || recognised(&self.folder));
        Ok(folder?.check_all()?)
    }

    pub(crate) fn checkpoints(&self) -> Result<Checkpoints> {
        Ok(Checkpoints { path: self.checkpoint_dir()?.join("state"), every: self.checkpoint_every })
    }

    /// Lets `write` fill a new folder, puts that in its place, and clears the run's state away.
    pub(crate) fn finish(&self, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let checkpoint_dir = self.checkpoint_dir()?;
        let failed = Error::writing(&self.folder);
        let stage = tempfile::tempdir_in(&checkpoint_dir).map_err(&failed)?;
        let new = stage.path().join("new");
        let real = self.real()?;
        fs::create_dir(&new).map_err(&failed)?;
        write(&new)?;
        OutputFolder::record_all(&new)?;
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
            clear(&checkpoint_dir)
        };
        swap().map_err(failed)
    }

    /// The folder for the run's state.
    fn checkpoint_dir(&self) -> Result<PathBuf> {
        let checkpoint_dir = self.real()?.with_added_extension("checkpoint");
        fs::create_dir_all(&checkpoint_dir).map_err(Error::writing(&checkpoint_dir))?;
        Ok(checkpoint_dir)
    }

    fn real(&self) -> Result<PathBuf> {
        let real = self.folder.canonicalize().or_else(|_| std::path::absolute(&self.folder));
        Ok(real.map_err(Error::writing(&self.folder))?.components().collect())
    }
}

/// The files of a model that ohun wrote in `folder`, as far as their names show.
fn recognised(folder: &Path) -> Vec<PathBuf> {
    if !SIGNS.iter().any(|name| folder.join(name).is_file()) {
        return Vec::new();
    }
    let folders = [folder.to_owned(), folder.join("encoder-1"), folder.join("encoder-2")];
    folders.iter().flat_map(|folder| OWN_FILES.map(|name| folder.join(name))).collect()
}

/// Removes the state, and whatever a killed run left half written. Nothing else is touched.
fn clear(checkpoint_dir: &Path) -> io::Result<()> {
    for entry in fs::read_dir(checkpoint_dir)? {
        let (path, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
        match name.to_string_lossy() {
            name if name.starts_with(".tmp") => fs::remove_dir_all(path)?,
            name if name == "state" || name.starts_with(".ohun-") => fs::remove_file(path)?,
            _ => {}
        }
    }
    fs::remove_dir(checkpoint_dir).ok();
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
