//! A house lexicon: spellings that win over the model, and words that are never touched.

use foldhash::HashMap;
use ohun_text::{Form, Orthography, Strip, TokenKind, tokenize};

use crate::engine::{Case, Passage};
use crate::hash;

/// The most tokens in an entry. A window's context is longer, so no seam can hide a phrase.
const LONGEST_PHRASE: usize = 16;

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
    /// Whether its words stay as they are typed, whatever marks they have.
    is_untouchable: bool,
}

/// A token that the lexicon has settled.
pub(super) struct Settled<'a> {
    pub token: usize,
    /// Its spelling, unless it stays as it is typed.
    pub spelling: Option<&'a [Form]>,
}

impl HouseLexicon {
    /// Reads a lexicon file's text. A fault comes with its line.
    pub fn parse(orthography: &Orthography, source: &str) -> Result<Self, (usize, String)> {
        let mut lexicon = Self::default();
        let source = source.trim_start_matches('\u{FEFF}').replace("\r\n", "\n");
        for (text, line) in source.split(['\r', '\n']).map(str::trim).zip(1..) {
            if !text.is_empty() && !text.starts_with('#') {
                let entry = Entry::parse(orthography, text, line);
                entry.and_then(|entry| lexicon.add(entry)).map_err(|fault| (line, fault))?;
            }
        }
        Ok(lexicon)
    }

    fn add(&mut self, entry: Entry) -> Result<(), String> {
        let key = entry.words.items().iter().fold(0, |key, item| hash::mix(key, item.key));
        let known = self.entries.entry(key).or_default();
        let Some(other) = known.iter().find(|other| other.is_capital() == entry.is_capital())
        else {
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

    /// The tokens of `passage` that entries cover, in order. The longest entry at each place wins,
    /// and then the one whose capital agrees with the text.
    pub fn settle(
        &self,
        orthography: &Orthography,
        passage: &Passage,
        is_capital: impl Fn(usize) -> bool,
    ) -> Vec<Settled<'_>> {
        let (mut settled, mut start) = (Vec::new(), 0);
        while start < passage.len() && self.longest > 0 {
            let keys = passage.items()[start..].iter().take(self.longest).scan(0, |key, item| {
                *key = hash::mix(*key, item.key);
                Some(*key)
            });
            let entries = keys.filter_map(|key| self.entries.get(&key)).flatten();
            let best = entries
                .filter(|entry| entry.fits(orthography, passage, start))
                .max_by_key(|entry| (entry.words.len(), entry.is_capital() == is_capital(start)));
            if let Some(Entry { words, is_untouchable, .. }) = best {
                let open = (0..words.len()).filter(|at| passage.is_open(start + at));
                settled.extend(open.map(|at| Settled {
                    token: start + at,
                    spelling: (!is_untouchable).then(|| words.letters(at)),
                }));
            }
            start += best.map_or(1, |entry| entry.words.len());
        }
        settled
    }
}

impl Entry {
    fn parse(orthography: &Orthography, text: &str, line: usize) -> Result<Self, String> {
        let (text, is_untouchable) = text.strip_prefix('!').map_or((text, false), |t| (t, true));
        // A spreadsheet pads a one-column file with its separator, and may quote each cell.
        let text = text.trim_matches(|c: char| c.is_whitespace() || ",;\"".contains(c));
        let tokens = tokenize(text);
        if text.contains(['\t', '=', '→']) || text.contains("->") {
            return Err("a line holds one spelling or phrase, not a pair".to_owned());
        }
        if tokens.iter().all(|token| token.kind == TokenKind::Symbol) {
            return Err("there is no word on this line".to_owned());
        }
        if tokens.len() > LONGEST_PHRASE {
            return Err(format!("a phrase has at most {LONGEST_PHRASE} words and signs"));
        }
        let is_spelt = |word: &str| orthography.spell(word, &mut Vec::new());
        let mut words = tokens.iter().map(|token| &text[token.bytes.clone()]);
        let unwritable =
            words.find(|word| !is_spelt(word) && is_spelt(&orthography.strip(word, Strip::Marks)));
        if let Some(word) = unwritable.filter(|_| !is_untouchable) {
            return Err(format!(
                "{word} has a mark that {} does not put there; start the line with ! to leave it alone",
                orthography.name()
            ));
        }
        Ok(Self {
            line,
            words: Passage::read_with_case(orthography, text, &tokens),
            is_untouchable,
        })
    }

    fn is_capital(&self) -> bool {
        self.words.items()[0].case != Case::Lower
    }

    /// Whether the entry keeps every mark that was typed, from token `start` on.
    fn fits(&self, orthography: &Orthography, passage: &Passage, start: usize) -> bool {
        let completes = |(at, spelling): (usize, &[Form])| {
            orthography.completes_word(passage.letters(start + at), spelling)
        };
        self.is_untouchable || self.words.letters.iter().enumerate().all(completes)
    }
}
