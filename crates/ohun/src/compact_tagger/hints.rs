//! What other text says about a word: what kind of name it is in other corpora, and how often it
//! has a capital in running text.

use ohun_store::{Archive, Error};
use ohun_text::letters_only;

use crate::hash;
use crate::perfect_hash::PerfectHashMap;

#[derive(Clone)]
pub(super) struct Hints(PerfectHashMap);

impl Hints {
    pub fn load(archive: &Archive, name: &str) -> Result<Self, Error> {
        PerfectHashMap::load(archive, name).map(Self)
    }

    /// A class for the token as a name, and one for its capitals. 0 stands for no evidence.
    pub fn of(&self, token: &str) -> [u8; 2] {
        self.0.get(key(token)).unwrap_or_default()
    }
}

/// What follows an elided word, as in `n'Enugu`, is the word that matters.
fn key(token: &str) -> u64 {
    let word =
        token.rsplit(['\'', '’']).find(|part| part.chars().nth(1).is_some()).unwrap_or(token);
    hash::text(letters_only(word).chars())
}

#[cfg(feature = "train")]
impl Hints {
    /// Stores the hints of `names` and `text`, under a name that their content decides.
    pub fn store<'a>(
        names: impl Iterator<Item = &'a ohun_text::Sentence>,
        text: impl Iterator<Item = &'a String>,
        archive: &mut Archive,
    ) -> Option<String> {
        let mut classes = std::collections::BTreeMap::<u64, [u8; 2]>::new();
        name_classes(names).for_each(|(key, class)| classes.entry(key).or_default()[0] = class);
        capital_classes(text).for_each(|(key, class)| classes.entry(key).or_default()[1] = class);
        let digest = classes
            .iter()
            .fold(0, |h, (&key, &value)| hash::mix(h ^ key, u16::from_le_bytes(value).into()));
        let name = (!classes.is_empty()).then(|| format!("hints.{digest:016x}"))?;
        PerfectHashMap::store(classes.into_iter().collect(), archive, &name);
        Some(name)
    }
}

/// For each word that is mostly in entities of one type when it has a capital: that type, and
/// whether it was seen more than twice.
#[cfg(feature = "train")]
fn name_classes<'a>(
    names: impl Iterator<Item = &'a ohun_text::Sentence>,
) -> impl Iterator<Item = (u64, u8)> {
    let mut occurrences = foldhash::HashMap::<u64, Vec<&str>>::default();
    for (token, tag) in names.flat_map(|sentence| sentence.tokens.iter().zip(&sentence.tags)) {
        if token.contains(char::is_uppercase) {
            occurrences
                .entry(key(token))
                .or_default()
                .push(ohun_text::Place::of(tag).map_or("", |(_, label)| label));
        }
    }
    occurrences.into_iter().filter_map(|(key, mut labels)| {
        labels.sort_unstable();
        let commonest = labels.chunk_by(|a, b| a == b).max_by_key(|run| run.len())?;
        let class =
            2 + 2 * (hash::text(commonest[0].chars()) % 127) as u8 + u8::from(commonest.len() > 2);
        (!commonest[0].is_empty() && 2 * commonest.len() > labels.len()).then_some((key, class))
    })
}

/// For each word that was seen twice after a word in lower case: how often it had a capital there.
#[cfg(feature = "train")]
fn capital_classes<'a>(text: impl Iterator<Item = &'a String>) -> impl Iterator<Item = (u64, u8)> {
    let mut occurrences = foldhash::HashMap::<u64, [u32; 2]>::default();
    for line in text {
        let tokens = ohun_text::tokenize(line);
        let words: Vec<_> = tokens.into_iter().map(|token| &line[token.bytes]).collect();
        for pair in words.windows(2) {
            if pair[0].starts_with(char::is_lowercase) && pair[1].starts_with(char::is_alphabetic) {
                let is_capitalized = pair[1].starts_with(char::is_uppercase);
                let counts = occurrences.entry(key(pair[1])).or_default();
                counts[usize::from(is_capitalized)] += 1;
            }
        }
    }
    let seen = occurrences.into_iter().filter(|(_, [small, capital])| small + capital > 1);
    seen.map(|(key, [small, capital])| (key, 1 + (5 * capital / (small + capital + 1)) as u8))
}
