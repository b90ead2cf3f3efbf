//! Finds an orthography by its name: a built-in one, a file, or the generic one.

use std::path::Path;

use super::{Orthography, file};
use crate::encoding::TextReader;
use crate::error::Error;

const BUILTIN: [&str; 4] = [
    include_str!("../../orthographies/yor.toml"),
    include_str!("../../orthographies/ibo.toml"),
    include_str!("../../orthographies/fon.toml"),
    include_str!("../../orthographies/ara.toml"),
];

impl Orthography {
    /// The ISO 639 code for a language that is not named.
    pub const UNNAMED: &str = "und";

    /// The orthographies that come with ohun.
    pub fn builtins() -> impl Iterator<Item = Self> {
        BUILTIN.iter().map(|source| Self::parse(source).expect("built-in orthographies are valid"))
    }

    /// The built-in orthography with this code or name, in any case.
    pub fn builtin(name: &str) -> Result<Self, Error> {
        Self::builtins()
            .find(|orthography| orthography.is_called(name))
            .ok_or_else(|| Error::UnknownLanguage { name: name.to_owned(), known: Self::known() })
    }

    /// The built-in languages, as a list for people.
    pub fn known() -> String {
        let names: Vec<_> = Self::builtins().map(|o| format!("{} ({})", o.code, o.name)).collect();
        names.join(", ")
    }

    /// The built-in orthography called `language`, or the file of that name if it ends in `.toml`.
    pub fn find(language: &str) -> Result<Self, Error> {
        let path = Path::new(language);
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            let source = TextReader::open(path)?.into_string()?;
            file::parse(&source).map_err(|fault| Error::Orthography(format!("{language}: {fault}")))
        } else {
            Self::builtin(language)
        }
    }

    /// Like [`find`](Self::find), but a language that has no orthography gets a generic one. That
    /// knows only how to strip the Latin script, which is all that a tagger needs.
    pub fn find_or_generic(language: &str) -> Result<Self, Error> {
        match Self::find(language) {
            Err(Error::UnknownLanguage { name, .. }) => {
                let name = toml::Value::from(name);
                let letters = include_str!("../../orthographies/generic.toml");
                Self::parse(&format!("code = {name}\nname = {name}\n{letters}"))
            }
            found => found,
        }
    }

    /// Reads the copy of an orthography file that a model holds. A copy of a built-in file gains
    /// what has since been added to the end of that file, in `[speech]` and `[typing]`.
    pub fn parse_copy(source: &str) -> Result<Self, Error> {
        let is_original = |builtin: &&str| {
            builtin.starts_with(source) && file::written_part(builtin) == file::written_part(source)
        };
        let builtin = BUILTIN.into_iter().find(is_original);
        Self::parse(builtin.unwrap_or(source))
    }
}
