//! `NAME@URL`, and the key that goes with it.

use std::fmt;
use std::net::IpAddr;

use reqwest::Url;

/// The variable that holds the key, unless the address names another.
pub(crate) const KEY_VARIABLE: &str = "OHUN_API_KEY";
const PATH: &str = "/chat/completions";

/// A model at an endpoint. It is shown without its query, where some services put a key.
#[derive(Clone)]
pub(crate) struct Address {
    pub model: String,
    pub url: Url,
    pub key_variable: String,
    shown: String,
}

impl Address {
    /// No fault quotes the address, which may hold a secret.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let form =
            "an endpoint is named chat:NAME@URL, such as chat:llama3@http://localhost:11434/v1";
        let at = ["@http://", "@https://"].iter().filter_map(|start| text.find(start)).min();
        let at = at.filter(|&at| at > 0).ok_or(form)?;
        let (model, mut url) = (&text[..at], Url::parse(&text[at + 1..]).map_err(|_| form)?);
        if !url.username().is_empty() || url.password().is_some() {
            return Err("the URL holds a name or a password; put the key in OHUN_API_KEY");
        }
        let key_variable = url.fragment().unwrap_or(KEY_VARIABLE).to_owned();
        let is_name = |b: u8| b.is_ascii_uppercase() || b.is_ascii_digit() || b == b'_';
        if key_variable.is_empty() || !key_variable.bytes().all(is_name) {
            return Err("after # goes the name of the variable that holds the key, in capitals");
        }
        let base = url.path().trim_end_matches('/').to_owned();
        let shown = format!("chat:{model}@{}{base}", url.origin().ascii_serialization());
        let base = if base.is_empty() { "/v1" } else { base.trim_end_matches(PATH) };
        url.set_path(&format!("{base}{PATH}"));
        url.set_fragment(None);
        Ok(Self { model: model.to_owned(), url, key_variable, shown })
    }

    /// The key, if there is one. A variable that was named must be set.
    pub fn key(&self) -> Result<Option<String>, String> {
        let key = std::env::var(&self.key_variable).map(|key| key.trim().to_owned());
        match key.ok().filter(|key| !key.is_empty()) {
            None if self.key_variable != KEY_VARIABLE => {
                Err("the variable that is named after # is not set".to_owned())
            }
            Some(key) if !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
                Err(format!("{} holds a character that no key has", self.key_variable))
            }
            key => Ok(key),
        }
    }

    /// Whether the endpoint is on this machine.
    pub fn is_local(&self) -> bool {
        let host = self.url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        host == "localhost" || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.shown)
    }
}

#[cfg(test)]
mod tests {
    use super::Address;

    #[test]
    fn addresses_are_completed_and_shown_without_secrets() {
        for (text, model, url) in [
            ("m@http://h:1", "m", "http://h:1/v1/chat/completions"),
            ("@cf/m@main@https://h/api/#MY_KEY", "@cf/m@main", "https://h/api/chat/completions"),
            (
                "m@http://h/v1/chat/completions?k=secret",
                "m",
                "http://h/v1/chat/completions?k=secret",
            ),
        ] {
            let address = Address::parse(text).unwrap();
            assert_eq!((address.model.as_str(), address.url.as_str()), (model, url));
            assert!(!address.to_string().contains("secret"));
        }
        for text in
            ["m", "@http://h", "m@h:1", "m@http://", "m@http://me:secret@h", "m@http://h#sk-1"]
        {
            assert!(Address::parse(text).is_err(), "{text}");
        }
    }
}
