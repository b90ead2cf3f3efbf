//! One request, tried until it is answered or there is no point.

use std::time::{Duration, SystemTime};

use reqwest::header::{CONTENT_TYPE, HeaderMap, RETRY_AFTER};
use reqwest::redirect::Policy;
use serde_json::Value;

use crate::address::Address;
use crate::reply::{Ending, Reply};

/// The wait before the first retry. Each later one is twice as long, up to the longest.
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// An endpoint that asks for a longer wait than this is not waited for.
const PATIENCE: Duration = Duration::from_secs(300);
const LARGEST_BODY: usize = 4 << 20;
/// The characters of an endpoint's own message that are passed on.
const LONGEST_MESSAGE: usize = 200;
/// A shorter key is a stand-in for a server that wants none, and may well be a word of a reply.
const SHORTEST_SECRET: usize = 8;

pub(crate) struct Client {
    pub address: Address,
    http: reqwest::Client,
    key: Option<String>,
    timeout: Duration,
    retries: u32,
}

/// Why a request has no reply.
pub(crate) struct Failure {
    pub fault: String,
    pub outlook: Outlook,
}

pub(crate) enum Outlook {
    /// It may work later, and the endpoint may have said when.
    Passing(Option<Duration>),
    /// This request will not work.
    Lasting,
    /// No request will.
    Hopeless,
}

impl Client {
    pub fn new(address: Address, timeout: Duration, retries: u32) -> Result<Self, String> {
        // Text goes to the endpoint that was named, and not to wherever that points.
        let builder = reqwest::Client::builder().timeout(timeout).redirect(Policy::none());
        let builder = if address.is_local() { builder.no_proxy() } else { builder };
        let http = builder.build().map_err(|cause| format!("no client can be made: {cause}"))?;
        Ok(Self { key: address.key()?, address, http, timeout, retries })
    }

    pub fn has_key(&self) -> bool {
        self.key.is_some()
    }

    pub async fn ask(&self, body: &str) -> Result<Reply, Failure> {
        for attempt in 0..self.retries {
            let asked = match self.attempt(body).await {
                Err(Failure { outlook: Outlook::Passing(asked), .. }) => asked,
                result => return result,
            };
            // Requests that failed together should not come back together.
            let usual = FIRST_WAIT.saturating_mul(1 << attempt.min(16)).min(LONGEST_WAIT);
            let wait = usual.mul_f32(1.0 + fastrand::f32() / 4.0).max(asked.unwrap_or_default());
            tokio::time::sleep(wait).await;
        }
        self.attempt(body).await
    }

    async fn attempt(&self, body: &str) -> Result<Reply, Failure> {
        let mut request = self.http.post(self.address.url.clone());
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        let request = request.header(CONTENT_TYPE, "application/json").body(body.to_owned());
        let mut response = request.send().await.map_err(|cause| self.unreachable(&cause))?;
        let (status, wait, mut bytes) =
            (response.status(), retry_after(response.headers()), vec![]);
        loop {
            match response.chunk().await {
                Ok(Some(chunk)) if bytes.len() < LARGEST_BODY => bytes.extend(chunk),
                Err(cause) if status.is_success() => return Err(self.unreachable(&cause)),
                _ => break,
            }
        }
        let json = serde_json::from_slice(&bytes).unwrap_or(Value::Null);
        let reply = status.is_success().then(|| self.read(&json)).flatten();
        reply.ok_or_else(|| {
            let variable = &self.address.key_variable;
            let (advice, outlook) = match status.as_u16() {
                200..=299 if json["error"].is_null() => {
                    ("; that is no chat completion, so check the URL".to_owned(), Outlook::Lasting)
                }
                300..=399 => ("; name the URL that it points to".to_owned(), Outlook::Hopeless),
                401..=403 => (format!("; check the key in {variable}"), Outlook::Hopeless),
                404 | 405 => ("; check the URL and the model's name".to_owned(), Outlook::Hopeless),
                _ if wait > Some(PATIENCE) => {
                    let seconds = wait.unwrap_or_default().as_secs();
                    (format!("; try again in {seconds} seconds"), Outlook::Hopeless)
                }
                200..=299 | 408 | 409 | 429 | 500.. => (String::new(), Outlook::Passing(wait)),
                _ => (String::new(), Outlook::Lasting),
            };
            Failure {
                fault: format!("it answered {status}{}{advice}", self.message(&json)),
                outlook,
            }
        })
    }

    fn read(&self, json: &Value) -> Option<Reply> {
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

    /// What an endpoint says of its error, fit for a terminal. The one thing that it has to say of
    /// a wrong key is that key, or some of it.
    fn message(&self, json: &Value) -> String {
        let places = [&json["error"]["message"], &json["error"], &json["message"], &json["detail"]];
        let said = places.into_iter().find_map(Value::as_str).map(|said| self.redact(said));
        let said = said.filter(|said| !said.to_lowercase().contains("key"));
        said.map_or_else(String::new, |said| {
            let shown = said.chars().filter(|c| !c.is_control()).take(LONGEST_MESSAGE);
            format!(" ({})", String::from_iter(shown))
        })
    }

    fn redact(&self, text: &str) -> String {
        let query = self.address.url.query_pairs().map(|(_, value)| value.into_owned());
        let secrets = self.key.iter().cloned().chain(query);
        let secrets = secrets.filter(|secret| secret.len() >= SHORTEST_SECRET);
        secrets.fold(text.to_owned(), |text, secret| text.replace(&secret, "[hidden]"))
    }

    fn unreachable(&self, cause: &reqwest::Error) -> Failure {
        let causes =
            std::iter::successors(std::error::Error::source(cause), |cause| cause.source());
        let root = causes.last().map(ToString::to_string).unwrap_or_default();
        let fault = if cause.is_timeout() {
            format!("it did not answer in {} seconds; raise --timeout", self.timeout.as_secs_f32())
        } else if cause.is_connect() {
            format!("it cannot be reached ({root}); check the URL, and that the server is running")
        } else {
            format!("the connection was dropped ({root})")
        };
        Failure { fault, outlook: Outlook::Passing(None) }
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
