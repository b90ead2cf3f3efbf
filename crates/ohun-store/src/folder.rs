//! A folder of models or reports, with a record of what ohun wrote there.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::atomic::write_atomically;
use crate::rule::{WriteError, WriteRule};

const RECORD: &str = "ohun-files.json";

/// A folder in which only what ohun wrote, and nobody has changed since, is ever replaced.
#[derive(Debug)]
pub struct OutputFolder {
    path: PathBuf,
    rule: WriteRule,
    record: Mutex<Record>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Record {
    /// The job that may go on with these files.
    job: Option<String>,
    /// The CRC-32 of each file. A file that is being replaced has its old one and its new one, and
    /// a folder, which keeps its own record, has none.
    files: BTreeMap<String, Vec<u32>>,
}

impl OutputFolder {
    /// Opens a folder, which need not exist. What ohun wrote there may be replaced if `rule` may
    /// overwrite, or if the same `job` wrote it.
    ///
    /// If the folder has no record, `recognise` gives the files in it that their contents show to
    /// be those of this job.
    pub fn open(
        path: &Path,
        rule: &WriteRule,
        job: Option<&str>,
        recognise: impl FnOnce() -> Vec<PathBuf>,
    ) -> Result<Self, WriteError> {
        let job = job.map(str::to_owned);
        let record = match Record::read(path) {
            Some(record) => record,
            None => Record { job: job.clone(), files: checksums(path, recognise())? },
        };
        let is_resumed = job.is_some() && record.job == job;
        let has_files = record.files.keys().any(|name| path.join(name).exists());
        if has_files && !is_resumed && !rule.may_overwrite() {
            return Err(WriteError::Exists(path.to_owned()));
        }
        let record = Mutex::new(Record { job, ..record });
        Ok(Self { path: path.to_owned(), rule: rule.clone(), record })
    }

    /// Records that ohun has just written all that is in the folder at `path`.
    pub fn record_all(path: &Path) -> Result<(), WriteError> {
        Record { job: None, files: checksums(path, files_in(path)?)? }.save(path)
    }

    /// Where the folder is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the record lists `path`.
    pub fn has(&self, path: &Path) -> bool {
        self.record().files.contains_key(&name_in(&self.path, path))
    }

    /// Checks that the file at `path`, in this folder, may be written.
    pub fn check(&self, path: &Path) -> Result<(), WriteError> {
        self.checked(path).map(drop)
    }

    /// Checks that the whole folder may be replaced.
    pub fn check_all(&self) -> Result<(), WriteError> {
        files_in(&self.path)?.iter().try_for_each(|file| self.check(file))
    }

    /// Writes the file at `path`, in this folder.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), WriteError> {
        let mut checksums = Vec::from_iter(self.checked(path)?);
        checksums.push(crc32fast::hash(bytes));
        checksums.dedup();
        fs::create_dir_all(path.parent().unwrap_or(&self.path)).map_err(WriteError::at(path))?;
        self.add(path, checksums)?;
        write_atomically(path, bytes).map_err(WriteError::at(path))
    }

    /// Records that the job has made the folder at `path`, inside this one.
    pub fn add_folder(&self, path: &Path) -> Result<(), WriteError> {
        self.add(path, Vec::new())
    }

    /// Removes the files that ohun wrote, unless they `stay`, are being read or have been changed.
    pub fn clear(&self, stay: impl Fn(&Path) -> bool) -> Result<(), WriteError> {
        let names = Vec::from_iter(self.record().files.keys().cloned());
        for name in names {
            let path = self.path.join(&name);
            let is_inside = !name.split('/').any(|part| part.is_empty() || part == "..");
            if is_inside && !stay(&path) && path.is_file() && self.check(&path).is_ok() {
                fs::remove_file(&path).map_err(WriteError::at(&path))?;
                self.record().files.remove(&name);
                // This fails, as it should, while the folder holds anything else.
                path.parent().map(fs::remove_dir);
            }
        }
        self.record().save(&self.path)
    }

    /// The checksum of the file that is at `path` now, if there is one and it may be replaced.
    fn checked(&self, path: &Path) -> Result<Option<u32>, WriteError> {
        self.rule.check_unread(path, None)?;
        if !path.exists() {
            return Ok(None);
        }
        let written = self.record().files.get(&name_in(&self.path, path)).cloned();
        let found = written.as_ref().and_then(|_| checksum(path).ok());
        match written.zip(found) {
            Some((written, found)) if written.contains(&found) => Ok(Some(found)),
            _ => Err(WriteError::NotOurs(path.to_owned())),
        }
    }

    fn add(&self, path: &Path, checksums: Vec<u32>) -> Result<(), WriteError> {
        let mut record = self.record();
        record.files.insert(name_in(&self.path, path), checksums);
        record.save(&self.path)
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Record {
    /// A damaged record is as good as none.
    fn read(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(folder.join(RECORD)).ok()?).ok()
    }

    fn save(&self, folder: &Path) -> Result<(), WriteError> {
        let path = folder.join(RECORD);
        let save = || write_atomically(&path, &serde_json::to_vec(self)?);
        save().map_err(WriteError::at(&path))
    }
}

/// Whether the record of the folder that holds `path` lists it.
pub(crate) fn is_recorded(path: &Path) -> bool {
    let Ok(real) = fs::canonicalize(path) else { return false };
    let Some(folder) = real.parent() else { return false };
    Record::read(folder).is_some_and(|record| record.files.contains_key(&name_in(folder, &real)))
}

/// The same on every system.
fn name_in(folder: &Path, path: &Path) -> String {
    let parts = path.strip_prefix(folder).unwrap_or(path).iter();
    Vec::from_iter(parts.map(|part| part.to_string_lossy())).join("/")
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>, WriteError> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder) {
        let entry = entry.map_err(|cause| WriteError::at(folder)(cause.into()))?;
        let is_record = entry.depth() == 1 && entry.file_name() == RECORD;
        if !entry.file_type().is_dir() && !is_record {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

fn checksums(folder: &Path, paths: Vec<PathBuf>) -> Result<BTreeMap<String, Vec<u32>>, WriteError> {
    let mut files = BTreeMap::new();
    for path in paths.iter().filter(|path| path.exists()) {
        let found = path.is_file().then(|| checksum(path)).transpose();
        let found = found.map_err(WriteError::at(path))?;
        files.insert(name_in(folder, path), Vec::from_iter(found));
    }
    Ok(files)
}

fn checksum(path: &Path) -> io::Result<u32> {
    let mut file = BufReader::with_capacity(1 << 20, File::open(path)?);
    let mut hasher = crc32fast::Hasher::new();
    while let block @ [_, ..] = file.fill_buf()? {
        let length = block.len();
        hasher.update(block);
        file.consume(length);
    }
    Ok(hasher.finalize())
}
