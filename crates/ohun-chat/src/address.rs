//! `NAME@URL`, and the key that goes with it.

use std::fmt;
use std::net::IpAddr;

use ureq::http::Uri;

/// The variable that holds the key, unless the address names another.
pub(crate) const KEY_VARIABLE: &str = "OHUN_API_KEY";
const PATH: &str = "/chat/completions";

/// A model at an endpoint. It is shown without its query, where some services put a key.
#[derive(Clone)]
pub(crate) struct Address {
    pub model: String,
    pub url: Uri,
    /// The URL's scheme, host and port.
    pub origin: String,
    pub key_variable: String,
    shown: String,
}

impl Address {
    /// No error quotes the address, which may hold a secret.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let form =
            "an endpoint is named chat:NAME@URL, such as chat:llama3@http://localhost:11434/v1";
        let at = ["@http://", "@https://"].iter().filter_map(|start| text.find(start)).min();
        let at = at.filter(|&at| at > 0).ok_or(form)?;
        let model = &text[..at];
        let url = &text[at + 1..];
        let (url, key_variable) = url.split_once('#').unwrap_or((url, KEY_VARIABLE));
        let url: Uri = url.parse().map_err(|_| form)?;
        if url.authority().is_some_and(|authority| authority.as_str().contains('@')) {
            return Err("the URL holds a name or a password; put the key in OHUN_API_KEY");
        }
        let origin = origin(&url).ok_or(form)?;
        let is_name = |b: u8| b.is_ascii_uppercase() || b.is_ascii_digit() || b == b'_';
        if key_variable.is_empty() || !key_variable.bytes().all(is_name) {
            return Err("after # goes the name of the variable that holds the key, in capitals");
        }
        let base = url.path().trim_end_matches('/');
        let shown = format!("chat:{model}@{origin}{base}");
        let base = if base.is_empty() { "/v1" } else { base.trim_end_matches(PATH) };
        let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
        Ok(Self {
            model: model.to_owned(),
            url: format!("{origin}{base}{PATH}{query}").parse().map_err(|_| form)?,
            key_variable: key_variable.to_owned(),
            origin,
            shown,
        })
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
        let host = self.url.host().unwrap_or_default().trim_matches(['[', ']']);
        host == "localhost" || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
    }
}

/// The origin in its normal form: in lower case, and without a default port.
fn origin(url: &Uri) -> Option<String> {
    let scheme = url.scheme_str()?;
    let host = url.host().filter(|host| !host.is_empty())?;
    let has_port = url.authority()?.as_str() != host;
    let default_port = if scheme == "https" { 443 } else { 80 };
    let port = if has_port { url.port_u16()? } else { default_port };
    let origin = format!("{scheme}://{}", host.to_ascii_lowercase());
    Some(if port == default_port { origin } else { format!("{origin}:{port}") })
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
            ("m@https://H.Example:443/", "m", "https://h.example/v1/chat/completions"),
            ("m@http://[::1]:8/a", "m", "http://[::1]:8/a/chat/completions"),
            ("@cf/m@main@https://h/api/#MY_KEY", "@cf/m@main", "https://h/api/chat/completions"),
            (
                "m@http://h/v1/chat/completions?k=secret",
                "m",
                "http://h/v1/chat/completions?k=secret",
            ),
        ] {
            let address = Address::parse(text).unwrap();
            assert_eq!(address.model, model);
            assert_eq!(address.url.to_string(), url);
            assert!(!address.to_string().contains("secret"));
        }
        for text in [
            "m",
            "@http://h",
            "m@h:1",
            "m@http://",
            "m@http://h:port",
            "m@http://me:secret@h",
            "m@http://h#sk-1",
        ] {
            assert!(Address::parse(text).is_err(), "{text}");
        }
    }
}
