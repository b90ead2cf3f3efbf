//! One request, retried with exponential backoff.

use std::io::{ErrorKind, Read};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use serde_json::Value;
use ureq::Agent;
use ureq::http::header::{AUTHORIZATION, RETRY_AFTER};
use ureq::http::{HeaderMap, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};

use crate::address::Address;
use crate::reply::{Ending, Reply};

/// The wait before the first retry. Each later one is twice as long, up to the longest.
const INITIAL_BACKOFF: Duration = Duration::from_millis(500);
const MAX_BACKOFF: Duration = Duration::from_secs(30);
/// An endpoint that asks for a longer wait than this is not waited for.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(300);
/// A longer timeout is as good as none, and could overflow the clock.
const MAX_TIMEOUT: Duration = Duration::from_secs(u32::MAX as u64);
/// How often a waiting thread checks for cancellation.
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(50);
const MAX_BODY_BYTES: u64 = 4 << 20;
/// The characters of an endpoint's own message that are passed on.
const MAX_MESSAGE_CHARS: usize = 200;
/// A shorter key is a placeholder for a server that wants none, and may well be a word of a reply.
const MIN_SECRET_BYTES: usize = 8;

pub(crate) struct Client {
    pub address: Address,
    agent: Agent,
    key: Option<String>,
    timeout: Duration,
    retries: u32,
}

/// Why a request has no reply.
pub(crate) struct Failure {
    pub fault: String,
    pub kind: FailureKind,
}

pub(crate) enum FailureKind {
    /// A retry may work. The endpoint may have said how long to wait.
    Transient(Option<Duration>),
    /// This request will not work, though others may.
    Permanent,
    /// No request will work.
    Fatal,
}

impl Client {
    /// A client that keeps up to `connections` alive.
    pub fn new(
        address: Address,
        timeout: Duration,
        retries: u32,
        connections: usize,
    ) -> Result<Self, String> {
        #[expect(deprecated, reason = "ring lacks post-quantum TLS, but AWS-LC is slow to build")]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
        let mut config = Agent::config_builder()
            .tls_config(tls.build())
            // Text goes to the endpoint that was named, and not to wherever that redirects.
            .max_redirects(0)
            .timeout_global(Some(timeout.min(MAX_TIMEOUT)))
            .max_idle_connections(connections)
            .max_idle_connections_per_host(connections)
            .http_status_as_error(false);
        if address.is_local() {
            config = config.proxy(None);
        }
        Ok(Self { key: address.key()?, address, agent: config.build().into(), timeout, retries })
    }

    pub fn has_key(&self) -> bool {
        self.key.is_some()
    }

    /// Posts `body`, and retries transient failures until the call is `cancelled`.
    pub fn send(&self, body: &str, cancelled: &AtomicBool) -> Result<Reply, Failure> {
        for attempt in 0..self.retries {
            let result = self.attempt(body);
            let Err(Failure { kind: FailureKind::Transient(retry_after), .. }) = result else {
                return result;
            };
            let backoff = INITIAL_BACKOFF.saturating_mul(1 << attempt.min(16)).min(MAX_BACKOFF);
            // Jitter keeps requests that failed together from retrying together.
            let backoff = backoff.mul_f32(1.0 + fastrand::f32() / 4.0);
            let retry_at = Instant::now() + backoff.max(retry_after.unwrap_or_default());
            while Instant::now() < retry_at {
                thread::sleep(POLL_INTERVAL);
                if cancelled.load(Ordering::Relaxed) {
                    return result;
                }
            }
        }
        self.attempt(body)
    }

    fn attempt(&self, body: &str) -> Result<Reply, Failure> {
        let mut request = self.agent.post(&self.address.url).content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header(AUTHORIZATION, format!("Bearer {key}"));
        }
        let response = request.send(body).map_err(|cause| self.transport_failure(cause))?;
        let (head, body) = response.into_parts();
        let mut bytes = Vec::new();
        let received = body.into_reader().take(MAX_BODY_BYTES).read_to_end(&mut bytes);
        let json = serde_json::from_slice(&bytes).unwrap_or(Value::Null);
        if head.status.is_success() {
            received.map_err(|cause| self.transport_failure(cause.into()))?;
            if let Some(reply) = self.parse_completion(&json) {
                return Ok(reply);
            }
        }
        Err(self.status_failure(head.status, retry_after(&head.headers), &json))
    }

    fn status_failure(&self, status: StatusCode, wait: Option<Duration>, json: &Value) -> Failure {
        use FailureKind::{Fatal, Permanent, Transient};

        let (advice, kind) = match status.as_u16() {
            200..=299 if json["error"].is_null() => {
                ("; that is no chat completion, so check the URL".to_owned(), Permanent)
            }
            300..=399 => ("; name the URL that it points to".to_owned(), Fatal),
            401..=403 => (format!("; check the key in {}", self.address.key_variable), Fatal),
            404 | 405 => ("; check the URL and the model's name".to_owned(), Fatal),
            _ if wait > Some(MAX_RETRY_AFTER) => {
                let seconds = wait.unwrap_or_default().as_secs();
                (format!("; try again in {seconds} seconds"), Fatal)
            }
            200..=299 | 408 | 409 | 429 | 500.. => (String::new(), Transient(wait)),
            _ => (String::new(), Permanent),
        };
        Failure { fault: format!("it answered {status}{}{advice}", self.error_message(json)), kind }
    }

    fn parse_completion(&self, json: &Value) -> Option<Reply> {
        let choice = &json["choices"][0];
        let text = match choice.get("message")?.get("content") {
            Some(Value::String(text)) => text.clone(),
            Some(Value::Array(parts)) => parts.iter().flat_map(|p| p["text"].as_str()).collect(),
            _ => String::new(),
        };
        let ending = match choice["finish_reason"].as_str() {
            Some("length") => Ending::CutOff,
            _ if text.trim().is_empty() => Ending::Failed("the reply has no text".to_owned()),
            _ => Ending::Finished,
        };
        Some(Reply::new(self.redact(&text), ending))
    }

    /// The endpoint's own error message, made safe for a terminal. One that mentions a key is
    /// dropped, since it may quote part of the key.
    fn error_message(&self, json: &Value) -> String {
        let fields = [&json["error"]["message"], &json["error"], &json["message"], &json["detail"]];
        let message =
            fields.into_iter().find_map(Value::as_str).map(|message| self.redact(message));
        let message = message.filter(|message| !message.to_lowercase().contains("key"));
        message.map_or_else(String::new, |message| {
            let shown = message.chars().filter(|c| !c.is_control()).take(MAX_MESSAGE_CHARS);
            format!(" ({})", String::from_iter(shown))
        })
    }

    fn redact(&self, text: &str) -> String {
        let query = self.address.url.query().unwrap_or_default();
        let query = form_urlencoded::parse(query.as_bytes()).map(|(_, value)| value.into_owned());
        let secrets = self.key.iter().cloned().chain(query);
        let secrets = secrets.filter(|secret| secret.len() >= MIN_SECRET_BYTES);
        secrets.fold(text.to_owned(), |text, secret| text.replace(&secret, "[hidden]"))
    }

    fn transport_failure(&self, cause: ureq::Error) -> Failure {
        use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};

        let is_timeout = matches!(cause, ureq::Error::Timeout(_));
        let is_malformed = matches!(cause, ureq::Error::Protocol(_));
        let cause = cause.into_io();
        let is_closed = matches!(
            cause.kind(),
            UnexpectedEof | ConnectionReset | ConnectionAborted | BrokenPipe
        );
        let cause = self.redact(&cause.to_string());
        let fault = if is_timeout {
            format!(
                "it did not answer in {} seconds; raise the timeout",
                self.timeout.as_secs_f32()
            )
        } else if is_closed || is_malformed {
            format!("the connection was dropped ({cause})")
        } else {
            format!("it cannot be reached ({cause}); check the URL, and that the server is running")
        };
        Failure { fault, kind: FailureKind::Transient(None) }
    }
}

/// `Retry-After`, which is in seconds or is a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    match value.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).ok(),
    }
}
