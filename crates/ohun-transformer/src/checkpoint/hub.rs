//! Downloads from the Hugging Face hub, into the cache that Python's libraries use.

use std::path::PathBuf;
use std::sync::Arc;

use hf_hub::progress::{DownloadEvent, ProgressEvent, ProgressHandler};
use hf_hub::repository::RepoTypeModel;
use hf_hub::{HFClient, HFError, HFRepositorySync};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::error::{Error, Result};

/// One of these is in every model that ohun can load.
const FIRST_FILES: [&str; 3] = ["config.json", "adapter_config.json", "ohun.json"];

/// One commit of a model.
#[derive(Clone)]
pub(super) struct Repository {
    name: String,
    client: Arc<HFRepositorySync<RepoTypeModel>>,
    revision: String,
    pub is_offline: bool,
}

impl Repository {
    /// Finds the commit that `name` stands for now, so that all files come from the same one.
    pub fn open(name: &str) -> Result<Self> {
        let (id, revision) = name.split_once('@').unwrap_or((name, "main"));
        let is_part = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        if id.matches('/').count() > 1 || !id.split('/').chain(revision.split('/')).all(is_part) {
            let fault = "a name on the hub looks like hf:OWNER/MODEL or hf:OWNER/MODEL@REVISION";
            return Err(Error::Hub { name: format!("hf:{name}"), fault: fault.to_owned() });
        }
        let client = HFClient::builder().retry_max_attempts(2).build_sync();
        let (owner, model) = hf_hub::split_id(id);
        let offline = std::env::var("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
        let mut repository = Self {
            client: Arc::new(client.map_err(|cause| explain(name, &cause))?.model(owner, model)),
            name: name.to_owned(),
            revision: revision.to_owned(),
            is_offline: ["1", "on", "yes", "true"].contains(&offline.as_str()),
        };
        for file in FIRST_FILES {
            // The cache keeps a commit's files in a folder that is named for it.
            let path = repository.download(file, repository.is_offline)?;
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
        Err(Error::Hub { name: format!("hf:{name}"), fault: fault.to_owned() })
    }

    /// A file's path in the cache, if the model has it. What the cache knows is not asked again.
    pub fn fetch(&self, file: &str) -> Result<Option<PathBuf>> {
        let request = self.client.download_file().filename(file).revision(&self.revision);
        match request.local_files_only(true).send() {
            Err(HFError::EntryNotFound { .. }) => Ok(None),
            Ok(path) => Ok(Some(path)),
            Err(_) => self.download(file, self.is_offline),
        }
    }

    fn download(&self, file: &str, from_cache: bool) -> Result<Option<PathBuf>> {
        let request = self.client.download_file().filename(file).revision(&self.revision);
        match request.local_files_only(from_cache).progress(Bar::new(file)).send() {
            Ok(path) => Ok(Some(path)),
            Err(HFError::EntryNotFound { .. } | HFError::LocalEntryNotFound { .. }) => Ok(None),
            Err(cause) => Err(explain(&self.name, &cause)),
        }
    }
}

fn explain(name: &str, cause: &HFError) -> Error {
    let fault = match cause {
        HFError::AuthRequired { .. } | HFError::Forbidden { .. } | HFError::RepoNotFound { .. } => {
            "the model is unknown, private or gated; check the name or, if it is right, accept \
             the model's terms on the hub and set HF_TOKEN"
                .to_owned()
        }
        HFError::Request { source, .. } if source.is_body() || source.is_decode() => {
            "the download was cut off; run the command again".to_owned()
        }
        HFError::Request { .. } => "the hub cannot be reached; check the network and HF_ENDPOINT, \
             set HF_HUB_OFFLINE=1 to use what is cached, or name a folder"
            .to_owned(),
        _ => cause.to_string(),
    };
    Error::Hub { name: format!("hf:{name}"), fault }
}

/// Shows a download on a terminal.
struct Bar(ProgressBar);

impl Bar {
    fn new(file: &str) -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes} of {total_bytes}");
        let bar = ProgressBar::no_length().with_style(style.expect("the template is valid"));
        Self(bar.with_message(file.to_owned()).with_finish(ProgressFinish::AndClear))
    }
}

impl ProgressHandler for Bar {
    fn on_progress(&self, event: &ProgressEvent) {
        let ProgressEvent::Download(event) = event else { return };
        match event {
            DownloadEvent::Start { total_bytes, .. } => self.0.set_length(*total_bytes),
            DownloadEvent::Progress { files } => {
                files.iter().for_each(|file| self.0.set_position(file.bytes_completed));
            }
            DownloadEvent::AggregateProgress { bytes_completed, .. } => {
                self.0.set_position(*bytes_completed);
            }
            DownloadEvent::Complete => {}
        }
    }
}
