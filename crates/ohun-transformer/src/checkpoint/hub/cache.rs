//! One model's folder in the cache layout of `huggingface_hub`.
//!
//! | Path | Holds |
//! | --- | --- |
//! | `blobs/ETAG` | A file's bytes |
//! | `snapshots/COMMIT/FILE` | A link to its blob |
//! | `refs/REVISION` | The commit that a branch or a tag last resolved to |
//! | `.no_exist/COMMIT/FILE` | Nothing. It records that the commit has no such file |

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use ohun_store::write_atomically;

#[derive(Clone)]
pub(super) struct HubCache {
    folder: PathBuf,
    locks: PathBuf,
}

/// What the cache knows of a file.
pub(super) enum CacheEntry {
    Present(PathBuf),
    Missing,
}

impl CacheEntry {
    pub fn into_path(self) -> Option<PathBuf> {
        match self {
            Self::Present(path) => Some(path),
            Self::Missing => None,
        }
    }
}

impl HubCache {
    /// The part of the cache at `root` that holds the model `id`.
    pub fn new(root: &Path, id: &str) -> Self {
        let name = format!("models--{}", id.replace('/', "--"));
        Self { folder: root.join(&name), locks: root.join(".locks").join(name) }
    }

    pub fn find(&self, revision: &str, file: &str) -> Option<CacheEntry> {
        let commit = self.read_ref(revision).unwrap_or(revision.to_owned());
        let path = self.path("snapshots", &commit, file);
        if path.exists() {
            Some(CacheEntry::Present(path))
        } else if self.path(".no_exist", &commit, file).exists() {
            Some(CacheEntry::Missing)
        } else {
            None
        }
    }

    /// Adds a file to a commit's snapshot, and gives its path. `download` runs only if the blob is
    /// new, and what it writes becomes the blob only if it succeeds.
    pub fn insert<E: From<io::Error>>(
        &self,
        commit: &str,
        file: &str,
        etag: &str,
        download: impl FnOnce(&mut File) -> Result<(), E>,
    ) -> Result<PathBuf, E> {
        let path = self.path("snapshots", commit, file);
        if path.exists() {
            return Ok(path);
        }
        // Python's client takes the same lock, so only one process downloads a blob.
        let lock = create(&self.locks.join(format!("{etag}.lock")))?;
        lock.lock()?;
        if path.exists() {
            return Ok(path);
        }
        let blob = self.folder.join("blobs").join(etag);
        if !blob.exists() {
            let incomplete = blob.with_added_extension("incomplete");
            let mut out = create(&incomplete)?;
            if let Err(error) = download(&mut out) {
                // Python's client would resume from these bytes, which may be wrong.
                out.set_len(0)?;
                return Err(error);
            }
            out.sync_all()?;
            drop(out);
            fs::rename(incomplete, &blob)?;
        }
        create_parent(&path)?;
        cfg_select! {
            unix => {
                let up = "../".repeat(2 + file.matches('/').count());
                // A link is left dangling when its blob is deleted.
                if path.is_symlink() {
                    fs::remove_file(&path)?;
                }
                std::os::unix::fs::symlink(format!("{up}blobs/{etag}"), &path)?;
            }
            // A link needs privileges on Windows, so the layout has the file itself there.
            _ => {
                fs::rename(&blob, &path)?;
            }
        }
        Ok(path)
    }

    pub fn mark_missing(&self, commit: &str, file: &str) -> io::Result<()> {
        create(&self.path(".no_exist", commit, file)).map(drop)
    }

    /// Records that `revision` resolves to `commit`.
    pub fn set_ref(&self, revision: &str, commit: &str) -> io::Result<()> {
        if revision == commit || self.read_ref(revision).as_deref() == Some(commit) {
            return Ok(());
        }
        let path = self.folder.join("refs").join(revision);
        create_parent(&path)?;
        write_atomically(&path, commit.as_bytes())
    }

    fn read_ref(&self, revision: &str) -> Option<String> {
        let commit = fs::read_to_string(self.folder.join("refs").join(revision)).ok()?;
        Some(commit.trim().to_owned())
    }

    fn path(&self, kind: &str, commit: &str, file: &str) -> PathBuf {
        self.folder.join(kind).join(commit).join(file)
    }
}

fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

fn create(path: &Path) -> io::Result<File> {
    create_parent(path)?;
    File::create(path)
}
