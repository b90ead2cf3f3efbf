//! What makes a file the same file.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::SystemTime;

/// A file or a folder, by whatever path or link it is reached.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FileId(#[cfg(unix)] (u64, u64), #[cfg(not(unix))] std::path::PathBuf);

impl FileId {
    /// There is none for a terminal or a pipe, which can safely be both read and written.
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok().filter(|found| found.is_file() || found.is_dir())?;
        #[cfg(unix)]
        return {
            use std::os::unix::fs::MetadataExt;
            Some(Self((metadata.dev(), metadata.ino())))
        };
        #[cfg(not(unix))]
        return Some(metadata).and(fs::canonicalize(path).ok().map(Self));
    }
}

/// A file as it was at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    id: Option<FileId>,
    length: u64,
    modified: SystemTime,
}

impl Version {
    /// The file at `path`, as it is now.
    pub fn of(path: &Path) -> io::Result<Self> {
        let metadata = fs::metadata(path)?;
        Ok(Self { id: FileId::of(path), length: metadata.len(), modified: metadata.modified()? })
    }
}

/// Gives `new` the owner, group, mode and extended attributes of the file at `old`. It fails if
/// `new` cannot stand in for that file.
#[cfg(unix)]
pub(crate) fn take_identity(new: &File, old: &Path) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};

    use xattr::FileExt;

    let metadata = fs::metadata(old)?;
    if metadata.nlink() > 1 {
        return Err(io::ErrorKind::TooManyLinks.into());
    }
    fchown(new, Some(metadata.uid()), Some(metadata.gid()))?;
    // A file system that cannot list attributes has none.
    for name in xattr::list(old).into_iter().flatten() {
        new.set_xattr(&name, &xattr::get(old, &name)?.unwrap_or_default())?;
    }
    new.set_permissions(metadata.permissions())
}

#[cfg(not(unix))]
pub(crate) fn take_identity(new: &File, old: &Path) -> io::Result<()> {
    new.set_permissions(fs::metadata(old)?.permissions())
}
