//! Gets upstream files once, and checks them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ohun_store::AtomicFile;
use reqwest::{Client, Url};
use sha2::{Digest, Sha256};
use tokio::runtime::{Builder, Runtime};

use super::catalogue::Entry;
use crate::files::{hex, write_json};

/// The longest that a server may stay silent.
const PATIENCE: Duration = Duration::from_secs(60);
const RECORD: &str = "sha256.json";

pub(super) type Fault = Box<dyn std::error::Error + Send + Sync>;

/// The folder that keeps upstream files as they came, and the checksum of each.
pub(super) struct Downloads<'a> {
    server: &'a Url,
    folder: PathBuf,
    known: &'a BTreeMap<String, String>,
    recorded: BTreeMap<String, String>,
    client: Client,
    runtime: Runtime,
}

impl<'a> Downloads<'a> {
    pub fn open(
        server: &'a Url,
        folder: PathBuf,
        known: &'a BTreeMap<String, String>,
    ) -> Result<Self, Fault> {
        let recorded = match fs::read(folder.join(RECORD)) {
            Ok(json) => {
                serde_json::from_slice(&json).map_err(|fault| format!("{RECORD}: {fault}"))?
            }
            Err(_) => BTreeMap::new(),
        };
        let client = Client::builder().connect_timeout(PATIENCE).read_timeout(PATIENCE).build()?;
        let runtime = Builder::new_current_thread().enable_all().build()?;
        Ok(Self { server, folder, known, recorded, client, runtime })
    }

    /// One of an entry's files.
    pub fn file(
        &mut self,
        Entry { repository, commit, .. }: &Entry,
        file: &str,
    ) -> Result<PathBuf, Fault> {
        let name = format!("{repository}/raw/{commit}/{file}");
        let expected = self.known.get(&format!("{repository}/{file}")).or(self.recorded.get(&name));
        self.get(name, expected.cloned())
    }

    /// All of its repository, as a zip file. A server may pack the same files in another way each
    /// time, so its checksum is only recorded.
    pub fn archive(&mut self, Entry { repository, commit, .. }: &Entry) -> Result<PathBuf, Fault> {
        self.get(format!("{repository}/archive/{commit}.zip"), None)
    }

    fn get(&mut self, name: String, expected: Option<String>) -> Result<PathBuf, Fault> {
        let path = self.folder.join(&name);
        let is_sound = |found: &String| expected.as_ref().is_none_or(|expected| expected == found);
        let found = match checksum(&path).ok().filter(is_sound) {
            Some(found) => found,
            None => {
                fs::create_dir_all(path.parent().unwrap_or(&self.folder))?;
                let mut file = AtomicFile::create(&path)?;
                let found = self
                    .runtime
                    .block_on(self.download(&name, &mut file))
                    .map_err(|fault| format!("{name}: {}", root(&*fault)))?;
                if !is_sound(&found) {
                    return Err(format!(
                        "{name} has the SHA-256 {found}, and should have {}",
                        expected.unwrap_or_default()
                    )
                    .into());
                }
                file.commit().map(|()| found)?
            }
        };
        self.recorded.insert(name, found);
        write_json(&self.folder.join(RECORD), &self.recorded)?;
        Ok(path)
    }

    async fn download(&self, name: &str, file: &mut impl Write) -> Result<String, Fault> {
        let (mut url, mut hash) = (self.server.clone(), Sha256::new());
        url.path_segments_mut()
            .map_err(|()| "the server's URL can have no path")?
            .pop_if_empty()
            .extend(name.split('/'));
        let mut response = self.client.get(url).send().await?;
        if !response.status().is_success() {
            return Err(format!("the server answered {}", response.status()).into());
        }
        while let Some(chunk) = response.chunk().await? {
            hash.update(&chunk);
            file.write_all(&chunk)?;
        }
        Ok(hex(&hash.finalize()))
    }
}

fn checksum(path: &Path) -> io::Result<String> {
    let (mut file, mut hash) = (io::BufReader::new(File::open(path)?), Sha256::new());
    while let chunk @ [_, ..] = io::BufRead::fill_buf(&mut file)? {
        let length = chunk.len();
        hash.update(chunk);
        io::BufRead::consume(&mut file, length);
    }
    Ok(hex(&hash.finalize()))
}

fn root(fault: &dyn std::error::Error) -> String {
    fault.source().map_or_else(|| fault.to_string(), root)
}
