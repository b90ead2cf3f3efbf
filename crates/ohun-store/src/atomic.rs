//! Files that are replaced whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// A file that takes the place of its target only when it is committed. If it is dropped first,
/// or the process dies, the target stays as it was.
///
/// The target keeps its permissions, and a symbolic link keeps pointing to it. A target that
/// cannot be replaced, such as a pipe or a device, is written directly.
#[derive(Debug)]
pub struct AtomicFile {
    file: File,
    rename: Option<(TempPath, PathBuf)>,
}

impl AtomicFile {
    /// Starts the file that will be at `path`.
    pub fn create(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if let Some(existing) = &existing {
            // Opening it also refuses a folder, and a file that its owner has protected.
            let file = OpenOptions::new().write(true).open(path)?;
            if !existing.is_file() {
                return Ok(Self { file, rename: None });
            }
        }
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
        let mut builder = tempfile::Builder::new();
        let temporary = builder.prefix(".ohun-").make_in(folder, |path| File::create_new(path))?;
        let (file, temporary) = temporary.into_parts();
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        Ok(Self { file, rename: Some((temporary, target)) })
    }

    /// Puts the file in its place.
    pub fn commit(self) -> io::Result<()> {
        let Some((temporary, target)) = self.rename else { return Ok(()) };
        self.file.sync_all()?;
        drop(self.file);
        Ok(temporary.persist(target)?)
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
