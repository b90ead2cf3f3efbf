//! The languages that documents declare their text to be in.

use ohun_text::Orthography;

/// The tags that name no language.
const NO_LANGUAGE: [&str; 7] = ["", "x", "und", "mul", "mis", "zxx", "none"];

/// The language whose marks are to change. By default there is none, and all text is read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Language(Vec<String>);

impl Language {
    /// The language of an orthography, which documents name by its code or by one of its aliases.
    pub fn of(orthography: &Orthography) -> Self {
        Self::any_of([orthography])
    }

    /// Any of several languages.
    pub fn any_of<'a>(orthographies: impl IntoIterator<Item = &'a Orthography>) -> Self {
        Self(
            orthographies
                .into_iter()
                .flat_map(Orthography::codes)
                .filter_map(primary_subtag)
                .collect(),
        )
    }

    /// Whether marks are to change, so that text can be worth protecting from them.
    pub(crate) fn is_given(&self) -> bool {
        !self.0.is_empty()
    }

    /// Whether a tag, such as `en-GB` or `pt_BR`, names another language.
    pub(crate) fn differs_from(&self, tag: &str) -> bool {
        self.is_given() && primary_subtag(tag).is_some_and(|other| !self.0.contains(&other))
    }
}

pub(crate) fn primary_subtag(tag: &str) -> Option<String> {
    let subtag = tag.trim().split(['-', '_', '@']).next()?.to_ascii_lowercase();
    (!NO_LANGUAGE.contains(&subtag.as_str())).then_some(subtag)
}

/// What the user is told where a declaration that is not in sight keeps text from being read.
pub(crate) fn note_on(tag: &str) -> String {
    format!("text that it declares to be in the language {tag:?} is left as it is")
}
