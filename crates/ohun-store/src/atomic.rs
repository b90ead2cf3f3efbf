//! Files that are replaced whole or not at all.

use std::collections::BTreeSet;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::identity::{Version, take_identity};

/// The temporary files of this process.
static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// A file that takes the place of its target only when it is committed. If it is dropped first,
/// or the process dies, the target stays as it was.
///
/// The target keeps its owner, group, mode and extended attributes, and every link to it still
/// reaches it. Where a new file cannot have all that, the finished bytes are copied into the old
/// one. A target that cannot be replaced, such as a pipe or a device, is written directly.
#[derive(Debug)]
pub struct AtomicFile {
    file: File,
    pending: Option<Pending>,
}

/// A temporary file, which is removed when this is dropped.
#[derive(Debug)]
struct Pending {
    temporary: PathBuf,
    target: PathBuf,
    /// What the target must still be, if it is being edited.
    edited: Option<Version>,
}

impl AtomicFile {
    /// Starts the file that will be at `path`.
    pub fn create(path: &Path) -> io::Result<Self> {
        Self::start(path, false)
    }

    /// Like [`create`](Self::create), but only its owner can read a new file.
    pub fn create_private(path: &Path) -> io::Result<Self> {
        Self::start(path, true)
    }

    /// Starts the file that will replace `version` of the one at `path`. Committing fails if that
    /// has been changed meanwhile.
    pub fn edit(path: &Path, version: Version) -> io::Result<Self> {
        let mut file = Self::create(path)?;
        if let Some(pending) = &mut file.pending {
            pending.edited = Some(version);
        }
        Ok(file)
    }

    fn start(path: &Path, is_private: bool) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if let Some(existing) = &existing {
            // Opening it also refuses a folder, and a file that its owner has protected.
            let file = OpenOptions::new().write(true).open(path)?;
            if !existing.is_file() {
                return Ok(Self { file, pending: None });
            }
        }
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
        let mut options = OpenOptions::new();
        options.read(true).write(true).create_new(true);
        // The target may be private, and its mode is copied only at the end.
        if is_private || existing.is_some() {
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }

        let mut unfinished = unfinished();
        let made =
            tempfile::Builder::new().prefix(".ohun-").make_in(folder, |p| options.open(p))?;
        let (file, temporary) = made.keep()?;
        unfinished.insert(temporary.clone());
        Ok(Self { file, pending: Some(Pending { temporary, target, edited: None }) })
    }

    /// Puts the file in its place.
    pub fn commit(mut self) -> io::Result<()> {
        let Some(Pending { temporary, target, edited }) = &self.pending else { return Ok(()) };
        let can_rename = !target.exists() || take_identity(&self.file, target).is_ok();
        self.file.sync_all()?;

        // While this is held, a signal waits for the target to be whole.
        let mut unfinished = unfinished();
        if edited.is_some() && Version::of(target).ok() != *edited {
            return Err(io::Error::other("another program has changed it, so it is left as it is"));
        }
        if can_rename {
            fs::rename(temporary, target)?;
            unfinished.remove(temporary);
            return Ok(());
        }
        let mut old = OpenOptions::new().write(true).open(target)?;
        copy_over(&mut self.file, &mut old).map_err(|cause| {
            unfinished.remove(temporary);
            let kept = temporary.display();
            io::Error::new(cause.kind(), format!("{cause}; its whole text is in {kept}"))
        })
    }
}

fn copy_over(new: &mut File, old: &mut File) -> io::Result<()> {
    new.rewind()?;
    let length = io::copy(new, old)?;
    old.set_len(length)?;
    old.sync_all()
}

impl Drop for Pending {
    fn drop(&mut self) {
        let mut unfinished = unfinished();
        if unfinished.remove(&self.temporary) {
            fs::remove_file(&self.temporary).ok();
        }
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Seek for AtomicFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

/// Writes a whole file through an [`AtomicFile`].
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = AtomicFile::create(path)?;
    file.write_all(bytes)?;
    file.commit()
}

/// Removes the temporary file of each [`AtomicFile`] that is not committed, and calls `exit`, which
/// should end the process. No file is started or committed in between.
pub fn discard_unfinished(exit: impl FnOnce()) {
    let unfinished = unfinished();
    for temporary in unfinished.iter() {
        fs::remove_file(temporary).ok();
    }
    exit();
}

fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}
