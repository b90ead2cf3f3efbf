//! Replies on disk, so that none is paid for twice.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ohun_store::AtomicFile;
use sha2::{Digest, Sha256};

use crate::reply::Reply;

/// A folder with a file for each reply, which is named for a hash of its request.
pub(crate) struct Cache(PathBuf);

impl Cache {
    /// Replies hold the user's text, so each file, and a new folder, is theirs alone.
    pub fn open(folder: &Path) -> io::Result<Self> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder)?;
        Ok(Self(folder.to_owned()))
    }

    /// A damaged file is as good as none.
    pub fn get(&self, request: [&str; 2]) -> Option<Reply> {
        let reply = serde_json::from_slice(&fs::read(self.path(request)).ok()?).ok()?;
        Some(Reply { is_cached: true, ..reply })
    }

    pub fn put(&self, request: [&str; 2], reply: &Reply) -> io::Result<()> {
        let mut file = AtomicFile::create_private(&self.path(request))?;
        file.write_all(&serde_json::to_vec(reply)?)?;
        file.commit()
    }

    fn path(&self, request: [&str; 2]) -> PathBuf {
        let hash = Sha256::digest(request.join("\n"));
        self.0.join(String::from_iter(hash.iter().map(|byte| format!("{byte:02x}"))) + ".json")
    }
}
