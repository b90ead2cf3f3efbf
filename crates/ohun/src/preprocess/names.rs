//! What a model knows about names.

use ohun_store::{Archive, Error};
use ohun_text::{Form, Orthography};

use crate::lexicon::Lexicon;
use crate::perfect_hash::PerfectHashMap;

pub(super) const CLASSES: &str = "names.classes";
pub(super) const LISTED: &str = "names";

/// What a word with a capital probably is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WordClass {
    /// The training text has it mostly in lower case.
    Common,
    /// It is common, and is also a frequent name in the text of other languages.
    CommonOrForeignName,
    /// Only the text of other languages has it, as a name.
    ForeignName,
    /// Any other.
    Name,
}

impl WordClass {
    pub fn is_common(self) -> bool {
        matches!(self, Self::Common | Self::CommonOrForeignName)
    }
}

pub(crate) struct KnownNames {
    classes: PerfectHashMap,
    /// The names of the lists that the model was given, and those that its marked text repeats.
    pub(super) listed: Lexicon,
}

impl KnownNames {
    pub fn load(archive: &Archive, orthography: &Orthography) -> Result<Option<Self>, Error> {
        if !archive.has(&format!("{CLASSES}.slots")) {
            return Ok(None);
        }
        let classes = PerfectHashMap::load(archive, CLASSES)?;
        Ok(Some(Self { classes, listed: Lexicon::load_as(archive, LISTED, orthography)? }))
    }

    /// The class of the bare word whose hash is `key`.
    pub fn class(&self, key: u64) -> WordClass {
        match self.classes.get(key) {
            Some([class, _]) if class == WordClass::Common as u8 => WordClass::Common,
            Some([class, _]) if class == WordClass::ForeignName as u8 => WordClass::ForeignName,
            Some(_) => WordClass::CommonOrForeignName,
            None => WordClass::Name,
        }
    }

    /// The listed names that only add marks to `typed`, each with its share.
    pub fn spellings(
        &self,
        orthography: &Orthography,
        key: u64,
        typed: &[Form],
    ) -> Vec<(Vec<Form>, f32)> {
        let entries = self.listed.completions(orthography, key, typed);
        let total: f32 = entries.clone().map(|entry| self.listed.count(entry)).sum();
        let share =
            |entry| (self.listed.spelling(entry).collect(), self.listed.count(entry) / total);
        entries.map(share).collect()
    }
}
