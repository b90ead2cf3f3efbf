//! The one rule for what a job may replace.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::atomic::AtomicFile;
use crate::folder::is_recorded;
use crate::identity::FileId;

/// How a model file starts.
pub const MODEL_MAGIC: [u8; 8] = *b"OHUNMODL";

/// Why something was not written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// The job reads it.
    #[error("the output would replace {}, which is being read", .0.display())]
    IsRead(PathBuf),
    /// It is a model or a report, and [`WriteRule::new`] was not told to overwrite.
    #[error("{} holds an earlier model or report", .0.display())]
    Exists(PathBuf),
    /// Something that ohun did not write is in the place of a model or a report.
    #[error("{} is in the way, and is not as ohun wrote it; move it, or write elsewhere", .0.display())]
    NotOurs(PathBuf),
    /// The system refused.
    #[error("cannot write {}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system reported.
        source: io::Error,
    },
}

impl WriteError {
    /// Makes the error for a failure to write `path`.
    pub fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }
}

/// What a job may replace.
///
/// - Nothing that it reads, by whatever path or link, except a document by its own rewritten form.
/// - A model or a report only if it may overwrite.
/// - Nothing that ohun did not write, to make room for a model or a report.
#[derive(Clone, Debug, Default)]
pub struct WriteRule {
    may_overwrite: bool,
    documents: HashMap<FileId, PathBuf>,
    /// Models, lexicons, corpora and the like. A folder stands for all that is in it.
    resources: HashMap<FileId, PathBuf>,
}

impl WriteRule {
    /// The rule for a job that reads nothing.
    pub fn new(may_overwrite: bool) -> Self {
        Self { may_overwrite, ..Self::default() }
    }

    /// Adds files and folders that the job reads and never changes.
    #[must_use]
    pub fn reading(mut self, paths: impl IntoIterator<Item: AsRef<Path>>) -> Self {
        self.resources.extend(paths.into_iter().filter_map(identified));
        self
    }

    /// Adds documents that the job reads, each of which its own rewritten form may replace.
    #[must_use]
    pub fn rewriting(mut self, paths: impl IntoIterator<Item: AsRef<Path>>) -> Self {
        self.documents.extend(paths.into_iter().filter_map(identified));
        self
    }

    /// Whether the job may replace an earlier model or report.
    pub fn may_overwrite(&self) -> bool {
        self.may_overwrite
    }

    /// Whether `path` is one of those given to [`reading`](Self::reading).
    pub fn is_resource(&self, path: &Path) -> bool {
        FileId::of(path).is_some_and(|id| self.resources.contains_key(&id))
    }

    /// Checks that a result may be written to `path`. If it is nothing but the rewritten form of
    /// one document, `rewritten` is that document.
    pub fn check_result(&self, path: &Path, rewritten: Option<&Path>) -> Result<(), WriteError> {
        self.check_unread(path, rewritten)?;
        if !self.may_overwrite && (is_model(path) || is_recorded(path)) {
            return Err(WriteError::Exists(path.to_owned()));
        }
        Ok(())
    }

    /// Checks that a model file may be written to `path`, and that the system will allow it.
    pub fn check_model(&self, path: &Path) -> Result<(), WriteError> {
        self.check_result(path, None)?;
        let has_content = fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() > 0);
        if has_content && !is_model(path) {
            return Err(WriteError::NotOurs(path.to_owned()));
        }
        AtomicFile::create(path).map(drop).map_err(WriteError::at(path))
    }

    /// Checks that the job does not read `path`, unless as the document `rewritten`.
    pub fn check_unread(&self, path: &Path, rewritten: Option<&Path>) -> Result<(), WriteError> {
        let Some(id) = FileId::of(path) else { return Ok(()) };
        let own = rewritten.and_then(FileId::of);
        let document = self.documents.get(&id).filter(|_| own.as_ref() != Some(&id));
        let real = fs::canonicalize(path).map_err(WriteError::at(path))?;
        let mut holders = real.ancestors().filter_map(FileId::of);
        let resource = holders.find_map(|holder| self.resources.get(&holder));
        document.or(resource).map_or(Ok(()), |read| Err(WriteError::IsRead(read.clone())))
    }
}

fn identified(path: impl AsRef<Path>) -> Option<(FileId, PathBuf)> {
    Some((FileId::of(path.as_ref())?, path.as_ref().to_owned()))
}

fn is_model(path: &Path) -> bool {
    let mut start = [0; MODEL_MAGIC.len()];
    let mut read = || File::open(path)?.read_exact(&mut start);
    path.is_file() && read().is_ok() && start == MODEL_MAGIC
}
