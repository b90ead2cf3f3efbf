//! The two requests that fetch a file from the hub: `HEAD` for its metadata, and then `GET`.

use std::io::{self, Read};
use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use ureq::http::{Response, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::WithoutBody;
use ureq::{Agent, Body, RequestBuilder};

use super::is_name;

/// The longest that the hub may take to connect, or stay silent.
const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_REDIRECTS: usize = 10;
/// What is escaped in a segment of a URL's path.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// A client for one model.
#[derive(Clone)]
pub(super) struct HubClient {
    agent: Agent,
    /// The scheme and the host of the endpoint. The token goes to no other origin.
    origin: String,
    model_url: String,
    token: Option<String>,
}

pub(super) enum FileLookup {
    Found(FileMetadata),
    /// There is no such file. The hub names the commit if the revision exists.
    Missing {
        commit: Option<String>,
    },
}

pub(super) struct FileMetadata {
    pub commit: String,
    pub etag: String,
    pub size: Option<u64>,
    /// Where the file is on the hub, which may redirect to a CDN.
    url: String,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum HubError {
    #[error(transparent)]
    Unreachable(#[from] ureq::Error),
    #[error("the hub answered {0}")]
    Status(StatusCode),
    #[error("its answer has no valid {0} header")]
    Header(&'static str),
    #[error(transparent)]
    Interrupted(io::Error),
    #[error("its SHA-256 is {found}, and should be {expected}")]
    Checksum { found: String, expected: String },
    #[error(transparent)]
    Cache(#[from] io::Error),
}

impl HubError {
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Unreachable(_) | Self::Interrupted(_) => true,
            Self::Status(status) => matches!(status.as_u16(), 408 | 429 | 500..),
            Self::Header(_) | Self::Checksum { .. } | Self::Cache(_) => false,
        }
    }

    /// What the error means to a user, and what to do.
    pub fn advice(&self) -> &'static str {
        match self {
            Self::Status(StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => {
                "the model is unknown, private or gated; check the name or, if it is right, accept \
                 the model's terms on the hub and set HF_TOKEN"
            }
            Self::Status(_) => "the request failed",
            Self::Unreachable(_) => {
                "the hub cannot be reached; check the network and HF_ENDPOINT, set \
                 HF_HUB_OFFLINE=1 to use what is cached, or name a folder"
            }
            Self::Header(_) => "the server does not answer as the hub does; check HF_ENDPOINT",
            Self::Interrupted(_) => "the download was cut off; try again",
            Self::Checksum { .. } => "the download is corrupt; try again",
            Self::Cache(_) => "the cache cannot be written; check HF_HOME and HF_HUB_CACHE",
        }
    }
}

impl FileMetadata {
    /// The ETag of a file in large-file storage is its SHA-256.
    pub fn sha256(&self) -> Option<&str> {
        let is_sha256 = self.etag.len() == 64 && self.etag.bytes().all(|b| b.is_ascii_hexdigit());
        is_sha256.then_some(&self.etag)
    }
}

impl HubClient {
    pub fn new(endpoint: &str, id: &str, token: Option<String>) -> Self {
        #[expect(deprecated, reason = "ring lacks post-quantum TLS, but AWS-LC is slow to build")]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .timeout_connect(Some(TIMEOUT))
            .timeout_per_read(Some(TIMEOUT));
        let scheme_and_host: Vec<_> = endpoint.split('/').take(3).collect();
        Self {
            agent: config.build().into(),
            origin: scheme_and_host.join("/"),
            model_url: format!("{}/{id}", endpoint.trim_end_matches('/')),
            token,
        }
    }

    /// Follows redirects within the hub. The one that leaves it for a CDN holds the metadata.
    pub fn look_up(&self, revision: &str, file: &str) -> Result<FileLookup, HubError> {
        let mut url = format!("{}/resolve", self.model_url);
        for segment in [revision].into_iter().chain(file.split('/')) {
            url += &format!("/{}", utf8_percent_encode(segment, ESCAPED));
        }
        for _ in 0..MAX_REDIRECTS {
            let request = self.authorized(self.agent.head(&url));
            let response = request.config().max_redirects(0).build().call()?;
            match self.redirect_within_hub(&response) {
                Some(target) => url = target,
                None => return read_lookup(&response, url),
            }
        }
        Err(ureq::Error::TooManyRedirects.into())
    }

    /// The bytes of a file. The agent drops the token when it follows a redirect.
    pub fn get(&self, file: &FileMetadata) -> Result<impl Read + use<>, HubError> {
        let response = self.authorized(self.agent.get(&file.url)).call()?;
        if !response.status().is_success() {
            return Err(HubError::Status(response.status()));
        }
        Ok(response.into_body().into_reader())
    }

    fn authorized(&self, request: RequestBuilder<WithoutBody>) -> RequestBuilder<WithoutBody> {
        match &self.token {
            Some(token) => request.header("authorization", format!("Bearer {token}")),
            None => request,
        }
    }

    fn redirect_within_hub(&self, response: &Response<Body>) -> Option<String> {
        if !response.status().is_redirection() {
            return None;
        }
        let location = header(response, "location")?;
        let path = location.strip_prefix(&self.origin).unwrap_or(location);
        let is_path = path.starts_with('/') && !path.starts_with("//");
        is_path.then(|| format!("{}{path}", self.origin))
    }
}

fn read_lookup(response: &Response<Body>, url: String) -> Result<FileLookup, HubError> {
    // The commit and the ETag become file names, so a server must not be able to put a path there.
    let commit = header(response, "x-repo-commit").filter(|commit| is_name(commit));
    let status = response.status();
    if status == StatusCode::NOT_FOUND {
        return Ok(FileLookup::Missing { commit: commit.map(str::to_owned) });
    }
    if !status.is_success() && !status.is_redirection() {
        return Err(HubError::Status(status));
    }
    let etag = header(response, "x-linked-etag").or(header(response, "etag"));
    let etag = etag.map(|etag| etag.trim_start_matches("W/").trim_matches('"'));
    let size_header = if status.is_success() { "content-length" } else { "x-linked-size" };
    Ok(FileLookup::Found(FileMetadata {
        commit: commit.ok_or(HubError::Header("X-Repo-Commit"))?.to_owned(),
        etag: etag.filter(|etag| is_name(etag)).ok_or(HubError::Header("ETag"))?.to_owned(),
        size: header(response, size_header).and_then(|size| size.parse().ok()),
        url,
    }))
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}
