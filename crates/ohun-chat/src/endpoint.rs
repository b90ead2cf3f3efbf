//! A model behind an OpenAI-compatible chat endpoint.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use ohun::Error;
use ohun::engine::{Draft, Rewriter};
use serde_json::{Map, Value, json};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::Semaphore;

use crate::address::{Address, KEY_VARIABLE};
use crate::cache::Cache;
use crate::client::{Client, Failure, Outlook};
use crate::prompt::Prompt;
use crate::reply::{Ending, Replier, Reply};

/// How to use an endpoint.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The requests that are open at once.
    pub concurrency: NonZeroU16,
    /// How long one attempt may take.
    pub timeout: Duration,
    /// How often a request is tried again after a fault that may pass.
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
    client: Client,
    prompt: Prompt,
    options: Options,
    cache: Option<Cache>,
    runtime: Runtime,
    /// Holds calls from several threads to one limit.
    turns: Semaphore,
    has_spoken: AtomicBool,
}

impl Endpoint {
    /// The model at `NAME@URL`. The key, if it needs one, is in the environment variable
    /// `OHUN_API_KEY`, or in the one that `#VARIABLE` after the URL names. Nothing is sent yet.
    pub fn new(address: &str, prompt: Prompt, options: Options) -> Result<Self, Error> {
        let address = Address::parse(address).map_err(|fault| Error::Setting(fault.to_owned()))?;
        let name = address.to_string();
        let failed = |fault| Error::Rewriter { name: name.clone(), fault };
        let cache = options.cache.as_deref().map(Cache::open).transpose();
        let runtime = Builder::new_current_thread().enable_all().build();
        Ok(Self {
            client: Client::new(address, options.timeout, options.retries).map_err(failed)?,
            cache: cache.map_err(|cause| failed(unwritable(&cause)))?,
            runtime: runtime.map_err(|cause| failed(cause.to_string()))?,
            turns: Semaphore::new(options.concurrency.get().into()),
            has_spoken: false.into(),
            prompt,
            options,
        })
    }

    /// The server that gets the key in `OHUN_API_KEY`, if this endpoint sends it.
    pub fn server_of_usual_key(&self) -> Option<String> {
        let Address { url, key_variable, .. } = &self.client.address;
        let sends = self.client.has_key() && key_variable == KEY_VARIABLE;
        sends.then(|| url.origin().ascii_serialization())
    }

    /// The reply to each text. An error drops the requests that are open. A request that fails is
    /// an error too, unless this `tolerates` it.
    fn ask_all(&self, texts: &[&str], tolerates: bool) -> Result<Vec<Reply>, Error> {
        let mut firsts = BTreeMap::new();
        let numbered = texts.iter().copied().enumerate();
        let new = numbered.filter(|&(index, text)| *firsts.entry(text).or_insert(index) == index);
        let asked = stream::iter(new).map(|(index, text)| async move {
            match self.ask(text).await {
                Ok(reply) => Ok((index, reply)),
                Err(Failure { fault, outlook: Outlook::Passing(_) | Outlook::Lasting })
                    if tolerates =>
                {
                    Ok((index, Reply::new("", Ending::Failed(fault))))
                }
                Err(Failure { fault, .. }) => Err(self.failed(fault)),
            }
        });
        let replies = asked.buffer_unordered(self.options.concurrency.get().into()).try_collect();
        let replies: BTreeMap<usize, Reply> = self.runtime.block_on(replies)?;
        Ok(texts.iter().map(|text| replies[&firsts[text]].clone()).collect())
    }

    async fn ask(&self, text: &str) -> Result<Reply, Failure> {
        let body = self.body(text);
        let request = [self.client.address.url.as_str(), &body];
        if let Some(reply) = self.cache.as_ref().and_then(|cache| cache.get(request)) {
            return Ok(reply);
        }
        let _turn = self.turns.acquire().await;
        let reply = self.client.ask(&body).await?;
        if let Some(cache) =
            self.cache.as_ref().filter(|_| !matches!(reply.ending, Ending::Failed(_)))
        {
            let failure = |cause| Failure { fault: unwritable(&cause), outlook: Outlook::Hopeless };
            cache.put(request, &reply).map_err(failure)?;
        }
        Ok(reply)
    }

    fn body(&self, text: &str) -> String {
        let usual = [
            ("model", json!(self.client.address.model)),
            ("messages", json!(self.prompt.messages(text))),
            ("temperature", json!(0)),
            ("max_tokens", json!(self.options.max_tokens)),
        ];
        let mut fields = Map::from_iter(usual.map(|(name, value)| (name.to_owned(), value)));
        fields.extend(self.options.fields.clone());
        fields.retain(|_, value| !value.is_null());
        Value::Object(fields).to_string()
    }

    fn failed(&self, fault: String) -> Error {
        Error::Rewriter { name: self.to_string(), fault }
    }
}

fn unwritable(cause: &std::io::Error) -> String {
    format!("its replies cannot be kept ({cause}); give another --cache, or --no-cache")
}

impl Rewriter for Endpoint {
    fn fits(&self, text: &str) -> bool {
        text.chars().nth(self.options.max_chars).is_none()
    }

    fn rewrite(&self, drafts: &[Draft]) -> Result<Vec<String>, Error> {
        let texts: Vec<_> = drafts.iter().map(|draft| draft.text.as_str()).collect();
        let replies = self.ask_all(&texts, false)?;
        let said: Vec<_> = replies.iter().map(|reply| reply.whole_words().to_owned()).collect();
        let speaks = said.iter().any(|words| !words.trim().is_empty());
        if !(self.has_spoken.fetch_or(speaks, Ordering::Relaxed) || speaks) {
            let is_cut = replies.iter().any(|reply| reply.ending == Ending::CutOff);
            let advice = if is_cut { " before it is cut off; raise --max-tokens" } else { "" };
            return Err(self.failed(format!("no reply has any text{advice}")));
        }
        Ok(said)
    }
}

impl Replier for Endpoint {
    fn reply(&self, texts: &[&str]) -> Result<Vec<Reply>, Error> {
        self.ask_all(texts, true)
    }

    fn is_steered(&self) -> bool {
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
