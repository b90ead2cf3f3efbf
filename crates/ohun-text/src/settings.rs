use serde::de::DeserializeOwned;

/// Reads a TOML file's text. A fault is given in one line, with its line number.
pub fn parse_toml<T: DeserializeOwned>(source: &str) -> Result<T, String> {
    toml::from_str(source).map_err(|error| {
        let line = source[..error.span().map_or(0, |span| span.start)].split('\n').count();
        format!("line {line}: {}", error.message().trim_end())
    })
}
