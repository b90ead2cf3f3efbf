//! A house lexicon: spellings that win over the model, and words that are never touched.

mod line;
mod stem;

use foldhash::HashMap;
use ohun_text::{Form, Orthography, Strip, TokenKind, tokenize};

use crate::engine::{Case, Passage, bare_key};
use crate::hash;
pub(super) use stem::Stem;

/// The most tokens in an entry. A window's context is longer, so no seam can hide a phrase.
const LONGEST_PHRASE: usize = 16;
/// The signs that a phrase may hold. Any other sets off a note, which no text would match.
const SIGNS: &str = "-‐'’ʼ.,،&?!";

/// Entries by the hash of their bare tokens.
#[derive(Debug, Default)]
pub(super) struct HouseLexicon {
    entries: HashMap<u64, Vec<Entry>>,
    longest: usize,
}

#[derive(Debug)]
struct Entry {
    line: usize,
    words: Passage,
    /// The words that match only those with a capital.
    capitals: Vec<usize>,
    /// Whether its words stay as they are typed, whatever marks they have.
    is_untouchable: bool,
}

/// What the lexicon says of a token.
#[derive(Clone, Copy)]
pub(super) enum Ruling<'a> {
    Untouchable,
    Spelling(&'a [Form]),
    Stem(Stem<'a>),
}

/// An entry, and how many letters of proclitics come before it.
type Match<'a> = (&'a Entry, usize);

impl HouseLexicon {
    /// Reads a lexicon file's text. A fault comes with its line.
    pub fn parse(orthography: &Orthography, source: &str) -> Result<Self, (usize, String)> {
        let mut lexicon = Self::default();
        let source = source.trim_start_matches('\u{FEFF}').replace("\r\n", "\n");
        for (text, line) in source.split(['\r', '\n']).zip(1..) {
            lexicon.add_line(orthography, text, line).map_err(|fault| (line, fault))?;
        }
        Ok(lexicon)
    }

    fn add_line(
        &mut self,
        orthography: &Orthography,
        text: &str,
        line: usize,
    ) -> Result<(), String> {
        for (text, is_untouchable) in line::items(orthography, text)? {
            self.add(Entry::parse(orthography, text, is_untouchable, line)?)?;
        }
        Ok(())
    }

    fn add(&mut self, entry: Entry) -> Result<(), String> {
        let key = entry.words.items().iter().fold(0, |key, item| hash::mix(key, item.key));
        let known = self.entries.entry(key).or_default();
        let Some(other) = known.iter().find(|other| other.capitals == entry.capitals) else {
            self.longest = self.longest.max(entry.words.len());
            known.push(entry);
            return Ok(());
        };
        let agrees = other.is_untouchable == entry.is_untouchable
            && (entry.is_untouchable || other.words.letters == entry.words.letters);
        if agrees {
            Ok(())
        } else {
            Err(format!("line {} treats the same word in another way; keep one", other.line))
        }
    }

    /// The tokens of `passage` that entries cover, in order. At each place the longest entry wins,
    /// then the one that needs the fewest clitics, and then the one with the most capitals.
    pub fn settle(
        &self,
        orthography: &Orthography,
        passage: &Passage,
        is_capital: impl Fn(usize) -> bool,
    ) -> Vec<(usize, Ruling<'_>)> {
        let mut rulings = Vec::new();
        let mut start = 0;
        while start < passage.len() && self.longest > 0 {
            let fits = |&(entry, offset): &Match<'_>| {
                let keeps_marks = |at| {
                    entry
                        .ruling(orthography, at, offset)
                        .fits(orthography, passage.letters(start + at))
                };
                entry.capitals.iter().all(|at| is_capital(start + at))
                    && (0..entry.words.len()).all(keeps_marks)
            };
            let rank = |(entry, _): &Match<'_>| {
                (entry.words.len(), entry.words.letters(0).len(), entry.capitals.len())
            };
            let matches = self.matches(orthography, passage, start).into_iter();
            let Some((entry, offset)) = matches.filter(fits).max_by_key(rank) else {
                start += 1;
                continue;
            };
            for at in (0..entry.words.len()).filter(|at| passage.is_open(start + at)) {
                rulings.push((start + at, entry.ruling(orthography, at, offset)));
            }
            start += entry.words.len();
        }
        rulings
    }

    /// The entries that have the letters of the tokens from `start` on.
    fn matches(
        &self,
        orthography: &Orthography,
        passage: &Passage,
        start: usize,
    ) -> Vec<Match<'_>> {
        let word = passage.letters(start);
        let mut matches = Vec::new();
        let mut look_up = |first_key: u64, offset: usize, longest: usize| {
            let later_keys = passage.items()[start + 1..].iter().map(|item| item.key);
            let mut key = 0;
            for next in [first_key].into_iter().chain(later_keys).take(longest) {
                key = hash::mix(key, next);
                matches.extend(self.entries.get(&key).into_iter().flatten().map(|e| (e, offset)));
            }
        };
        look_up(passage.items()[start].key, 0, self.longest);
        for (from, to) in Stem::places_in(orthography, word) {
            let longest = if to == word.len() { self.longest } else { 1 };
            look_up(bare_key(orthography, &word[from..to]), from, longest);
        }
        // A word that only holds an untouchable one may be another word altogether.
        matches.retain(|(entry, _)| {
            !entry.is_untouchable || entry.words.letters(0).len() == word.len()
        });
        matches
    }
}

impl Entry {
    fn parse(
        orthography: &Orthography,
        text: &str,
        is_untouchable: bool,
        line: usize,
    ) -> Result<Self, String> {
        let tokens = tokenize(text);
        if tokens.iter().all(|token| token.kind == TokenKind::Symbol) {
            return Err("there is no word on this line".to_owned());
        }
        if tokens.len() > LONGEST_PHRASE {
            return Err(format!("a phrase has at most {LONGEST_PHRASE} words and signs"));
        }
        let token = |at: usize| &text[tokens[at].bytes.clone()];
        let mut signs = (0..tokens.len()).filter(|&at| tokens[at].kind == TokenKind::Symbol);
        let stray = signs.find(|&at| !SIGNS.contains(token(at))).map(token);
        if let Some(sign) = stray.or(text.contains(" - ").then_some("-")) {
            return Err(format!("an entry cannot hold {sign:?}; put any note after #"));
        }
        let mut words = Passage::read_with_case(orthography, text, &tokens);
        if !is_untouchable {
            check_spelling(orthography, &words, token)?;
        }
        for at in 0..words.len() {
            Stem::cut_ending(orthography, &mut words.letters[at]);
        }
        // People differ on the capital after a hyphen.
        let needs_capital = |&at: &usize| {
            words.items()[at].case != Case::Lower && (at == 0 || token(at - 1) != "-")
        };
        let capitals = (0..words.len()).filter(needs_capital).collect();
        Ok(Self { line, words, capitals, is_untouchable })
    }

    /// What the entry says of its word `at`, where its first has `offset` letters of proclitics.
    fn ruling(&self, orthography: &Orthography, at: usize, offset: usize) -> Ruling<'_> {
        let letters = self.words.letters(at);
        if self.is_untouchable {
            Ruling::Untouchable
        } else if orthography.case_endings().is_empty() && orthography.clitics().is_empty() {
            Ruling::Spelling(letters)
        } else {
            Ruling::Stem(Stem { letters, start: if at == 0 { offset } else { 0 } })
        }
    }
}

/// Refuses an entry that the restorer could never write.
fn check_spelling<'a>(
    orthography: &Orthography,
    words: &Passage,
    token: impl Fn(usize) -> &'a str,
) -> Result<(), String> {
    let language = orthography.name();
    let is_spelt = |word: &str| orthography.spell(word, &mut Vec::new());
    let mut tokens = (0..words.len()).map(token);
    let fault = match tokens.find(|w| !is_spelt(w) && is_spelt(&orthography.strip(w, Strip::Marks)))
    {
        Some(word) => format!("{word} has a mark that {language} does not put there"),
        None if words.open_tokens().next().is_none() => format!("it has no word of {language}"),
        None => return Ok(()),
    };
    Err(format!("{fault}; start the line with ! to leave it alone"))
}

impl Ruling<'_> {
    /// Whether it keeps every mark that was typed.
    fn fits(&self, orthography: &Orthography, typed: &[Form]) -> bool {
        match self {
            Self::Untouchable => true,
            Self::Spelling(spelling) => orthography.completes_word(typed, spelling),
            Self::Stem(stem) => stem.fits(orthography, typed),
        }
    }
}
