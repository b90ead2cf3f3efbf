//! The list of corpora that can be fetched.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Component, Path};

use ohun::text::{TextReader, parse_toml};
use serde::Deserialize;

use crate::error::Error;
use crate::pattern::Pattern;

const BUILTIN: &str = concat!(include_str!("catalogue.toml"), include_str!("checksums.toml"));

/// Where corpora come from, and how they are laid out.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Catalogue {
    #[serde(rename = "source")]
    pub(super) entries: Vec<Entry>,
    #[serde(default)]
    exclude: Vec<Exclusion>,
    /// The checksums that are known, by repository and path.
    #[serde(default)]
    pub(super) sha256: BTreeMap<String, String>,
}

/// One file of a data folder, and how it is made from upstream files.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// Where it goes.
    pub path: String,
    /// The repository, as `OWNER/NAME`.
    pub repository: String,
    /// Its licence, as the repository states it.
    pub licence: String,
    /// Who made it.
    pub makers: String,
    /// Whether the layout of the upstream files has been seen, and is not only inferred.
    #[serde(default)]
    pub seen: bool,
    pub(super) commit: String,
    #[serde(default)]
    pub(super) files: Vec<String>,
    /// In place of `files`: all those whose paths match, and that have at most `largest` bytes.
    pub(super) pattern: Option<Pattern>,
    pub(super) largest: Option<u64>,
    /// Makes an entry for each way to put these values in the place of `{NAME}`.
    #[serde(default)]
    each: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    pub(super) verbatim: bool,
    #[serde(default)]
    pub(super) before: Vec<(Pattern, String)>,
    #[serde(default)]
    pub(super) columns: Vec<String>,
    #[serde(default)]
    pub(super) rules: Vec<(Pattern, String)>,
    #[serde(default)]
    pub(super) sentences: bool,
    pub(super) marked: Option<[f32; 2]>,
    pub(super) sample: Option<NonZeroUsize>,
}

/// The files whose paths match `from` hold no passage of those that match `held_out`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Exclusion {
    from: Pattern,
    held_out: Pattern,
}

impl Catalogue {
    /// The corpora that ohun's own recipes name.
    pub fn builtin() -> Self {
        Self::parse(BUILTIN).expect("the built-in catalogue is valid")
    }

    /// Reads a catalogue's file.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let source = TextReader::open(path)?.into_string()?;
        Self::parse(&source).map_err(|fault| Error::Recipe { path: path.to_owned(), fault })
    }

    /// The entry that makes the file at `path`.
    pub fn find(&self, path: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.path == path)
    }

    /// The entries that `is_wanted`, after those of the dev and test text that is taken out of them.
    pub fn select(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<&Entry> {
        let wanted = || self.entries.iter().filter(|entry| is_wanted(&entry.path));
        let held_out = Vec::from_iter(
            wanted().flat_map(|entry| self.held_out(entry)).map(|entry| &entry.path),
        );
        let (mut first, rest): (Vec<_>, Vec<_>) =
            self.entries.iter().partition(|entry| held_out.contains(&&entry.path));
        first.extend(rest.into_iter().filter(|entry| is_wanted(&entry.path)));
        first
    }

    /// The entries whose text must not be in that of `entry`.
    pub(super) fn held_out(&self, entry: &Entry) -> impl Iterator<Item = &Entry> {
        let rules = self.exclude.iter().filter(|rule| rule.from.0.is_match(&entry.path));
        rules.flat_map(|rule| {
            self.entries.iter().filter(|other| rule.held_out.0.is_match(&other.path))
        })
    }

    fn parse(source: &str) -> Result<Self, String> {
        let mut catalogue: Self = parse_toml(source)?;
        catalogue.entries = catalogue.entries.into_iter().flat_map(Entry::repeated).collect();
        for entry @ Entry { path, repository, commit, files, pattern, .. } in &catalogue.entries {
            let stays_inside = |path: &String| {
                Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
            };
            if ![path, repository, commit].into_iter().chain(files).all(stays_inside) {
                return Err(format!("{path}: a path leads outside the data folder"));
            } else if files.is_empty() == pattern.is_none() {
                return Err(format!("{path}: give either `files` or `pattern`"));
            } else if entry.verbatim && catalogue.held_out(entry).next().is_some() {
                return Err(format!("{path}: nothing can be taken out of a verbatim file"));
            }
        }
        Ok(catalogue)
    }
}

impl Entry {
    fn repeated(mut self) -> Vec<Self> {
        let Some((name, values)) = self.each.pop_first() else { return vec![self] };
        let with = |value: &String| {
            let mut entry = self.clone();
            for path in entry.files.iter_mut().chain([&mut entry.path]) {
                *path = path.replace(&format!("{{{name}}}"), value);
            }
            entry.repeated()
        };
        values.iter().flat_map(with).collect()
    }
}
