//! Regular expressions in recipes and catalogues.

use regex::Regex;
use serde::Deserialize;

/// A regular expression, which is checked when the recipe is read.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Pattern(pub Regex);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        // The lines before the last one draw the pattern, with a caret under the fault.
        let last_line = |error: regex::Error| error.to_string().lines().last().map(str::to_owned);
        Regex::new(&source)
            .map(Self)
            .map_err(|error| format!("{source:?}: {}", last_line(error).unwrap_or_default()))
    }
}

/// `text` with each pattern replaced in turn.
pub(crate) fn rewrite(text: String, rules: &[(Pattern, String)]) -> String {
    rules.iter().fold(text, |text, (pattern, replacement)| {
        pattern.0.replace_all(&text, replacement).into_owned()
    })
}
