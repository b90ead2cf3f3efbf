//! The files that hold what systems have answered.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ohun_store::OutputFolder;

use crate::error::Error;

/// The folder for them, inside that of the report.
pub(crate) const FOLDER: &str = "predictions";

/// Files that wait to be written. No two have one path, whatever their systems are called.
#[derive(Debug)]
pub(crate) struct Predictions {
    folder: PathBuf,
    /// In lower case, since some file systems ignore case.
    taken: BTreeSet<String>,
    waiting: Vec<(PathBuf, Vec<u8>)>,
}

impl Predictions {
    pub fn new(out: &Path) -> Self {
        Self { folder: out.join(FOLDER), taken: BTreeSet::new(), waiting: Vec::new() }
    }

    /// Keeps a path free, and says whether it was.
    pub fn reserve(&mut self, path: &Path) -> bool {
        self.taken.insert(path.to_string_lossy().to_lowercase())
    }

    /// Adds a file of the system called `system`, and gives its path.
    pub fn add(&mut self, system: &str, file: &str, bytes: Vec<u8>) -> PathBuf {
        let flat = |name: &str| {
            name.replace(['/', '\\', ':'], "-").trim_start_matches(['.', '-']).to_owned()
        };
        let mut path = self.folder.join(flat(system)).join(flat(file));
        let mut copies = 1;
        while !self.reserve(&path) {
            copies += 1;
            path = self.folder.join(format!("{}-{copies}", flat(system))).join(flat(file));
        }
        self.waiting.push((path.clone(), bytes));
        path
    }

    /// Writes the files that wait, if all of them may be, and gives their paths.
    pub fn save(&mut self, out: &OutputFolder) -> Result<Vec<PathBuf>, Error> {
        self.waiting.iter().try_for_each(|(path, _)| out.check(path))?;
        let save =
            |(path, bytes): (PathBuf, Vec<u8>)| Ok(out.write(&path, &bytes).map(|()| path)?);
        self.waiting.drain(..).map(save).collect()
    }
}
