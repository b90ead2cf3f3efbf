//! Loads models that are behind a chat endpoint.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::Arc;

use ohun::ModelRef;
use ohun::text::{Orthography, read_lines};
use ohun_chat::{Endpoint, Prompt};

use crate::error::Error;
use crate::loaded::{Kind, LoadedModel};
use crate::loader::Loader;
use crate::options::EndpointOptions;

impl Loader {
    pub(crate) fn chat_model(&self, address: &str) -> Result<LoadedModel, Error> {
        let guard = self.guard()?;
        let endpoint = self.endpoint(address, guard.orthography())?;
        let name = endpoint.to_string();
        Ok(LoadedModel { name, kind: Kind::Language(Arc::new(endpoint), guard) })
    }

    /// Refuses to send the default key to more than one server.
    pub(crate) fn check_keys(&self, models: &[ModelRef]) -> Result<(), Error> {
        let mut servers = BTreeSet::new();
        for model in models {
            if let ModelRef::Chat(address) = model {
                let endpoint = self.endpoint(address, self.guard()?.orthography())?;
                servers.extend(endpoint.server_of_default_key());
            }
        }
        if servers.len() > 1 {
            let fault = "OHUN_API_KEY would go to more than one server; unset it, and name each \
                key's variable, as in chat:NAME@URL#VARIABLE";
            return Err(ohun::Error::Setting(fault.to_owned()).into());
        }
        Ok(())
    }

    pub(crate) fn all_examples(&self) -> Result<Vec<String>, Error> {
        let mut examples = self.examples.clone();
        if let Some(path) = &self.options.generation.examples {
            examples.extend(read_lines(path)?);
        }
        Ok(examples)
    }

    fn endpoint(&self, address: &str, orthography: &Orthography) -> Result<Endpoint, Error> {
        let prompt = match &self.options.generation.prompt {
            Some(instruction) => Prompt::new(instruction),
            None => Prompt::for_chat(orthography),
        };
        let prompt = prompt.with_examples(orthography, &self.all_examples()?);
        let EndpointOptions { concurrency, retries, timeout, max_chars, request, cache, no_cache } =
            self.options.endpoint.clone();
        let defaults = ohun_chat::Options::default();
        let options = ohun_chat::Options {
            concurrency: concurrency.unwrap_or(defaults.concurrency),
            timeout: timeout.map_or(defaults.timeout, |seconds| seconds.0),
            retries: retries.unwrap_or(defaults.retries),
            max_chars: max_chars.map_or(defaults.max_chars, NonZeroUsize::get),
            max_tokens: self.options.generation.max_tokens.map(NonZeroUsize::get),
            fields: request.unwrap_or_default(),
            cache: if no_cache { None } else { cache.or(defaults.cache) },
        };
        Ok(Endpoint::new(address, prompt, options)?)
    }
}
