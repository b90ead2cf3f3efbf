//! Gets upstream files once, and checks them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::Duration;

use ohun_store::AtomicFile;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use sha2::{Digest, Sha256};
use ureq::Agent;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

use super::catalogue::Entry;
use crate::files::{hex, write_json};

/// The longest that a server may stay silent.
const TIMEOUT: Duration = Duration::from_secs(60);
/// What is escaped in a URL's path.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.');
const RECORD: &str = "sha256.json";

pub(super) type Fault = Box<dyn std::error::Error + Send + Sync>;

/// The folder that keeps upstream files as they came, and the checksum of each.
pub(super) struct Downloads<'a> {
    server: &'a Uri,
    folder: PathBuf,
    known: &'a BTreeMap<String, String>,
    recorded: BTreeMap<String, String>,
    agent: Agent,
}

impl<'a> Downloads<'a> {
    pub fn open(
        server: &'a Uri,
        folder: PathBuf,
        known: &'a BTreeMap<String, String>,
    ) -> Result<Self, Fault> {
        if server.scheme().is_none() {
            return Err("the server's URL must start with http:// or https://".into());
        }
        let recorded = match fs::read(folder.join(RECORD)) {
            Ok(json) => {
                serde_json::from_slice(&json).map_err(|fault| format!("{RECORD}: {fault}"))?
            }
            Err(_) => BTreeMap::new(),
        };
        #[expect(deprecated, reason = "ring lacks post-quantum TLS, but AWS-LC is slow to build")]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .timeout_connect(Some(TIMEOUT))
            .timeout_per_read(Some(TIMEOUT))
            .http_status_as_error(false);
        Ok(Self { server, folder, known, recorded, agent: config.build().into() })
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
        let cached = File::open(&path).and_then(|file| copy_and_hash(file, &mut io::sink()));
        let is_sound = |found: &String| expected.as_ref().is_none_or(|expected| expected == found);
        let found = match cached.ok().filter(is_sound) {
            Some(found) => found,
            None => {
                fs::create_dir_all(path.parent().unwrap_or(&self.folder))?;
                let mut file = AtomicFile::create(&path)?;
                let found =
                    self.download(&name, &mut file).map_err(|fault| format!("{name}: {fault}"))?;
                if !is_sound(&found) {
                    return Err(format!(
                        "{name} has the SHA-256 {found}, and should have {}",
                        expected.unwrap_or_default()
                    )
                    .into());
                }
                file.commit()?;
                found
            }
        };
        self.recorded.insert(name, found);
        write_json(&self.folder.join(RECORD), &self.recorded)?;
        Ok(path)
    }

    /// Streams a file of the server into `file`, and gives its checksum.
    fn download(&self, name: &str, file: &mut impl Write) -> Result<String, Fault> {
        let server = self.server.to_string();
        let (base, query) = server.split_at(server.find('?').unwrap_or(server.len()));
        let path = utf8_percent_encode(name, ESCAPED);
        let url = format!("{}/{path}{query}", base.trim_end_matches('/'));
        let response = self.agent.get(url).call()?;
        if !response.status().is_success() {
            return Err(format!("the server answered {}", response.status()).into());
        }
        Ok(copy_and_hash(response.into_body().into_reader(), file)?)
    }
}

/// Copies all of `from`, and gives its SHA-256.
fn copy_and_hash(mut from: impl Read, to: &mut impl Write) -> io::Result<String> {
    let mut hash = Sha256::new();
    let mut buffer = vec![0; 1 << 16];
    loop {
        let chunk = match from.read(&mut buffer)? {
            0 => return Ok(hex(&hash.finalize())),
            length => &buffer[..length],
        };
        hash.update(chunk);
        to.write_all(chunk)?;
    }
}
