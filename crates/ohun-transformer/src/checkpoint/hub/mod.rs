//! Downloads from the Hugging Face hub, into the cache that Python's libraries use.

mod cache;
mod client;

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs, thread};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};
use cache::{CacheEntry, HubCache};
use client::{FileLookup, FileMetadata, HubClient, HubError};

/// One of these is in every model that ohun can load.
const FIRST_FILES: [&str; 3] = ["config.json", "adapter_config.json", "ohun.json"];
/// The wait before each retry of a download that had a transient error.
const BACKOFF: [Duration; 2] = [Duration::from_millis(200), Duration::from_millis(800)];

/// One commit of a model.
#[derive(Clone)]
pub(super) struct Repository {
    /// The model as its user named it, without `hf:`.
    name: String,
    client: HubClient,
    cache: HubCache,
    revision: String,
    pub is_offline: bool,
}

impl Repository {
    /// Resolves `name` to a commit, so that all files come from the same one.
    pub fn open(name: &str) -> Result<Self> {
        let (id, revision) = name.split_once('@').unwrap_or((name, "main"));
        if id.matches('/').count() > 1 || !id.split('/').chain(revision.split('/')).all(is_name) {
            let fault = "a name on the hub looks like hf:OWNER/MODEL or hf:OWNER/MODEL@REVISION";
            return Err(hub_error(name, fault, None));
        }
        let endpoint = variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".to_owned());
        let mut repository = Self {
            name: name.to_owned(),
            client: HubClient::new(&endpoint, id, token()),
            cache: HubCache::new(&cache_folder(), id),
            revision: revision.to_owned(),
            is_offline: is_enabled("HF_HUB_OFFLINE"),
        };
        for file in FIRST_FILES {
            // The cache keeps a commit's files in a folder that is named for it.
            let path = repository.refresh(file)?;
            if let Some(commit) = path.as_deref().and_then(|path| path.parent()?.file_name()) {
                repository.revision = commit.to_string_lossy().into_owned();
                return Ok(repository);
            }
        }
        let fault = if repository.is_offline {
            "it is not in the cache; unset HF_HUB_OFFLINE to fetch it"
        } else {
            "the hub has no such model, or it has no config.json; check the name"
        };
        Err(hub_error(name, fault, None))
    }

    /// A file's path in the cache, if the model has it. The hub is asked only on a cache miss.
    pub fn fetch(&self, file: &str) -> Result<Option<PathBuf>> {
        match self.cache.find(&self.revision, file) {
            Some(entry) => Ok(entry.into_path()),
            None => self.refresh(file),
        }
    }

    /// Asks the hub for a file. The cache answers instead if the hub is unavailable.
    fn refresh(&self, file: &str) -> Result<Option<PathBuf>> {
        let cached = self.cache.find(&self.revision, file);
        if self.is_offline {
            return Ok(cached.and_then(CacheEntry::into_path));
        }
        let mut result = self.download(file);
        for wait in BACKOFF {
            if result.as_ref().is_err_and(HubError::is_transient) {
                thread::sleep(wait);
                result = self.download(file);
            }
        }
        match (result, cached) {
            (Ok(path), _) => Ok(path),
            (Err(error), Some(entry)) if error.is_transient() => Ok(entry.into_path()),
            (Err(error), _) => Err(hub_error(&self.name, error.advice(), Some(error))),
        }
    }

    fn download(&self, file: &str) -> std::result::Result<Option<PathBuf>, HubError> {
        let metadata = match self.client.look_up(&self.revision, file)? {
            FileLookup::Found(metadata) => metadata,
            FileLookup::Missing { commit: None } => return Ok(None),
            FileLookup::Missing { commit: Some(commit) } => {
                self.cache.set_ref(&self.revision, &commit)?;
                self.cache.mark_missing(&commit, file)?;
                return Ok(None);
            }
        };
        let FileMetadata { commit, etag, .. } = &metadata;
        let path =
            self.cache.insert(commit, file, etag, |blob| self.copy(file, &metadata, blob))?;
        self.cache.set_ref(&self.revision, commit)?;
        Ok(Some(path))
    }

    /// Streams a file into `blob`, and checks it against its metadata.
    fn copy(
        &self,
        file: &str,
        metadata: &FileMetadata,
        blob: &mut impl Write,
    ) -> std::result::Result<(), HubError> {
        let mut body = progress_bar(file, metadata.size).wrap_read(self.client.get(metadata)?);
        let mut buffer = vec![0; 1 << 16];
        let mut hash = Sha256::new();
        let mut size = 0;
        loop {
            let length = body.read(&mut buffer).map_err(HubError::Interrupted)?;
            if length == 0 {
                break;
            }
            hash.update(&buffer[..length]);
            blob.write_all(&buffer[..length])?;
            size += length as u64;
        }
        if metadata.size.is_some_and(|expected| size < expected) {
            return Err(HubError::Interrupted(io::ErrorKind::UnexpectedEof.into()));
        }
        let found: String = hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        match metadata.sha256() {
            Some(expected) if !expected.eq_ignore_ascii_case(&found) => {
                Err(HubError::Checksum { found, expected: expected.to_owned() })
            }
            _ => Ok(()),
        }
    }
}

fn hub_error(name: &str, fault: &str, cause: Option<HubError>) -> Error {
    let cause = cause.map(Into::into);
    Error::Hub { name: format!("hf:{name}"), fault: fault.to_owned(), cause }
}

/// Whether `part` is safe as one segment of a URL and of a path.
fn is_name(part: &str) -> bool {
    part.starts_with(|c: char| c.is_ascii_alphanumeric())
        && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

fn progress_bar(file: &str, size: Option<u64>) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes} of {total_bytes}");
    size.map_or_else(ProgressBar::no_length, ProgressBar::new)
        .with_style(style.expect("the template is valid"))
        .with_message(file.to_owned())
        .with_finish(ProgressFinish::AndClear)
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn is_enabled(name: &str) -> bool {
    variable(name).is_some_and(|value| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase()))
}

fn home_folder() -> PathBuf {
    let default = || {
        let caches = variable("XDG_CACHE_HOME").map(PathBuf::from);
        caches.unwrap_or(env::home_dir().unwrap_or_default().join(".cache")).join("huggingface")
    };
    variable("HF_HOME").map_or_else(default, PathBuf::from)
}

fn cache_folder() -> PathBuf {
    let named = variable("HF_HUB_CACHE").or(variable("HUGGINGFACE_HUB_CACHE"));
    named.map_or(home_folder().join("hub"), PathBuf::from)
}

/// `HF_TOKEN`, or else the token that logging in has saved.
fn token() -> Option<String> {
    if is_enabled("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
        return None;
    }
    let file = variable("HF_TOKEN_PATH").map_or(home_folder().join("token"), PathBuf::from);
    let token = variable("HF_TOKEN").or_else(|| fs::read_to_string(file).ok())?;
    Some(token.trim().to_owned()).filter(|token| !token.is_empty())
}
