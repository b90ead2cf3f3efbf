//! A model behind an OpenAI-compatible chat endpoint.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use ohun::Error;
use ohun::engine::{Draft, Rewriter};
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde_json::{Map, Value, json};

use crate::address::{Address, KEY_VARIABLE};
use crate::cache::Cache;
use crate::client::{Client, Failure, FailureKind, POLL_INTERVAL};
use crate::prompt::Prompt;
use crate::reply::{Ending, Replier, Reply};

/// How to use an endpoint.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The requests that are open at once.
    pub concurrency: NonZeroU16,
    /// How long one attempt may take.
    pub timeout: Duration,
    /// How often a request is retried after a transient failure.
    pub retries: u32,
    /// The most characters of text in one request.
    pub max_chars: usize,
    /// The most tokens of a reply. Without it, the endpoint decides.
    pub max_tokens: Option<usize>,
    /// Further fields of each request. One that is null is left out.
    pub fields: Map<String, Value>,
    /// The folder that replies are kept in.
    pub cache: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            concurrency: const { NonZeroU16::new(4).unwrap() },
            timeout: Duration::from_secs(60),
            retries: 3,
            max_chars: 1000,
            max_tokens: None,
            fields: Map::new(),
            cache: dirs::cache_dir().map(|folder| folder.join("ohun").join("replies")),
        }
    }
}

/// A chat model that is reached over HTTP. Its methods block, and so are not for async code.
pub struct Endpoint {
    client: Arc<Client>,
    prompt: Prompt,
    options: Options,
    cache: Option<Arc<Cache>>,
    /// A thread for each request that may be open, shared by all callers.
    pool: ThreadPool,
    /// Whether any reply so far has had text.
    has_replied: AtomicBool,
}

/// Cancels a call's outstanding requests when the call returns or unwinds.
#[derive(Default)]
struct CancelOnDrop(Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// What a failed request does to the call that made it.
#[derive(Clone, Copy, PartialEq)]
enum OnFailure {
    Abort,
    /// It becomes a failed reply, unless the failure is fatal.
    Record,
}

impl Endpoint {
    /// The model at `NAME@URL`. The key, if it needs one, is in the environment variable
    /// `OHUN_API_KEY`, or in the one that `#VARIABLE` after the URL names. Nothing is sent yet.
    pub fn new(address: &str, prompt: Prompt, options: Options) -> Result<Self, Error> {
        let address = Address::parse(address).map_err(|fault| Error::Setting(fault.to_owned()))?;
        let name = address.to_string();
        let failed = |fault| Error::Rewriter { name: name.clone(), fault };
        let cache = options.cache.as_deref().map(Cache::open).transpose();
        let concurrency = options.concurrency.get().into();
        let client = Client::new(address, options.timeout, options.retries, concurrency);
        let pool = ThreadPoolBuilder::new().num_threads(concurrency).build();
        Ok(Self {
            client: Arc::new(client.map_err(failed)?),
            cache: cache.map_err(|cause| failed(unwritable(&cause)))?.map(Arc::new),
            pool: pool.map_err(|cause| failed(cause.to_string()))?,
            has_replied: false.into(),
            prompt,
            options,
        })
    }

    /// The server that gets the key in `OHUN_API_KEY`, if this endpoint sends it.
    pub fn server_of_default_key(&self) -> Option<String> {
        let Address { origin, key_variable, .. } = &self.client.address;
        let sends = self.client.has_key() && key_variable == KEY_VARIABLE;
        sends.then(|| origin.clone())
    }

    /// The reply to each text. Equal texts share one request. An error returns at once: queued
    /// requests are never sent, and open ones are not waited for or retried.
    fn ask_all(&self, texts: &[&str], on_failure: OnFailure) -> Result<Vec<Reply>, Error> {
        let cancel = CancelOnDrop::default();
        let (sender, receiver) = mpsc::channel();
        let mut seen = BTreeSet::new();
        for (index, &text) in texts.iter().enumerate() {
            let is_new = seen.insert(text);
            if is_new {
                let sender = sender.clone();
                // The receiver is gone if the call has already failed.
                self.spawn(text, on_failure, &cancel, move |result| {
                    drop(sender.send((index, result)))
                });
            }
        }
        let mut replies = BTreeMap::new();
        while replies.len() < seen.len() {
            if let Ok((index, result)) = receiver.recv_timeout(POLL_INTERVAL) {
                replies.insert(texts[index], result.map_err(|fault| self.failed(fault))?);
            }
            ohun::engine::check_cancelled();
        }
        Ok(texts.iter().map(|text| replies[text].clone()).collect())
    }

    /// Queues the request for `text`, whose result goes to `deliver` unless it is cancelled first.
    fn spawn(
        &self,
        text: &str,
        on_failure: OnFailure,
        cancel: &CancelOnDrop,
        deliver: impl FnOnce(Result<Reply, String>) + Send + 'static,
    ) {
        let body = self.body(text);
        let client = self.client.clone();
        let cache = self.cache.clone();
        let cancelled = cancel.0.clone();
        self.pool.spawn_fifo(move || {
            if cancelled.load(Ordering::Relaxed) {
                return;
            }
            match ask(&client, cache.as_deref(), &body, &cancelled) {
                Ok(reply) => deliver(Ok(reply)),
                Err(Failure { fault, kind })
                    if on_failure == OnFailure::Record && !matches!(kind, FailureKind::Fatal) =>
                {
                    deliver(Ok(Reply::new("", Ending::Failed(fault))));
                }
                Err(Failure { fault, .. }) => {
                    // Only the first failure is reported. It may be what ended the others' retries.
                    let was_cancelled = cancelled.swap(true, Ordering::Relaxed);
                    if !was_cancelled {
                        deliver(Err(fault));
                    }
                }
            }
        });
    }

    fn body(&self, text: &str) -> String {
        let defaults = [
            ("model", json!(self.client.address.model)),
            ("messages", json!(self.prompt.messages(text))),
            ("temperature", json!(0)),
            ("max_tokens", json!(self.options.max_tokens)),
        ];
        let mut fields = Map::from_iter(defaults.map(|(name, value)| (name.to_owned(), value)));
        fields.extend(self.options.fields.clone());
        fields.retain(|_, value| !value.is_null());
        Value::Object(fields).to_string()
    }

    fn failed(&self, fault: String) -> Error {
        Error::Rewriter { name: self.to_string(), fault }
    }
}

/// The cached reply to `body`, or else the endpoint's, which is then cached.
fn ask(
    client: &Client,
    cache: Option<&Cache>,
    body: &str,
    cancelled: &AtomicBool,
) -> Result<Reply, Failure> {
    let Some(cache) = cache else { return client.send(body, cancelled) };
    let url = client.address.url.to_string();
    let request = [url.as_str(), body];
    if let Some(reply) = cache.get(request) {
        return Ok(reply);
    }
    let reply = client.send(body, cancelled)?;
    if !matches!(reply.ending, Ending::Failed(_)) {
        let failure = |cause| Failure { fault: unwritable(&cause), kind: FailureKind::Fatal };
        cache.put(request, &reply).map_err(failure)?;
    }
    Ok(reply)
}

fn unwritable(cause: &std::io::Error) -> String {
    format!("its replies cannot be cached ({cause}); choose another cache folder, or none")
}

impl Rewriter for Endpoint {
    fn fits(&self, text: &str) -> bool {
        text.chars().nth(self.options.max_chars).is_none()
    }

    fn rewrite(&self, drafts: &[Draft]) -> Result<Vec<String>, Error> {
        let texts: Vec<_> = drafts.iter().map(|draft| draft.text.as_str()).collect();
        let replies = self.ask_all(&texts, OnFailure::Abort)?;
        let answers: Vec<_> = replies.iter().map(|reply| reply.whole_words().to_owned()).collect();
        if answers.iter().any(|answer| !answer.trim().is_empty()) {
            self.has_replied.store(true, Ordering::Relaxed);
        }
        if !self.has_replied.load(Ordering::Relaxed) {
            let is_cut = replies.iter().any(|reply| reply.ending == Ending::CutOff);
            let advice = if is_cut { " before it is cut off; raise the token limit" } else { "" };
            return Err(self.failed(format!("no reply has any text{advice}")));
        }
        Ok(answers)
    }
}

impl Replier for Endpoint {
    fn reply(&self, texts: &[&str]) -> Result<Vec<Reply>, Error> {
        self.ask_all(texts, OnFailure::Record)
    }

    fn is_constrained(&self) -> bool {
        false
    }
}

/// `chat:NAME@URL`, with nothing that could be a secret.
impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.client.address.fmt(f)
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Endpoint").field(&self.to_string()).finish()
    }
}
