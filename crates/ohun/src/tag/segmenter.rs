//! Segments raw text into tokens and sentences as some training data does.
//!
//! The text layer splits at every punctuation mark. Corpora differ in what they join up again: one
//! has `n'Enugu` as a token, another `n'` and `Enugu`. Each tagger learns its own corpus's
//! conventions.

use std::collections::BTreeMap;
use std::ops::Range;

use ohun_text::{Token, TokenKind, Window, letters_only};
use serde::{Deserialize, Serialize};

use crate::engine::plain_symbol;

const SENTENCE_ENDS: [char; 5] = ['.', '!', '?', '؟', '።'];
const CLOSERS: [char; 4] = ['"', '\'', ')', ']'];

/// The sentences of a window. Each is a list of tokens, and each token a run of the window's own.
pub(super) type Segmentation = Vec<Vec<Range<usize>>>;

/// How a corpus attaches a punctuation mark to its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Attachment {
    /// It is a token by itself.
    Apart,
    /// It is a token by itself, and although it could end the sentence, it does not.
    Abbreviates,
    JoinsLeft,
    JoinsRight,
    JoinsBoth,
}

/// A tokenizer and sentence splitter whose rules are learnt from a corpus. The default makes a
/// token of each punctuation mark.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Segmenter {
    /// By a mark and the kinds of its two neighbours, such as `0,0`.
    between: BTreeMap<String, Attachment>,
    /// By a mark and the word before it, such as `dr.`.
    after: BTreeMap<String, Attachment>,
    /// By a mark alone, where it touches only the word after it, or only the word before it.
    opening: BTreeMap<char, Attachment>,
    closing: BTreeMap<char, Attachment>,
}

/// Some text and the text layer's tokens of it.
#[derive(Clone, Copy)]
struct Atoms<'a> {
    text: &'a str,
    atoms: &'a [Token],
}

impl Segmenter {
    pub(super) fn segment(&self, window: &Window) -> Segmentation {
        let line = Atoms { text: &window.text, atoms: &window.tokens };
        let attachments: Vec<_> =
            (0..line.atoms.len()).map(|at| self.attachment(line, at)).collect();
        let mut sentences = Segmentation::new();
        let mut may_end = false;
        for (at, &attachment) in attachments.iter().enumerate() {
            let is_joined = line.is_glued(at) && {
                let joins_left =
                    matches!(attachment, Attachment::JoinsLeft | Attachment::JoinsBoth);
                let is_joined_from_left =
                    matches!(attachments[at - 1], Attachment::JoinsRight | Attachment::JoinsBoth);
                // A run of one punctuation mark is a token, and so is a number with its suffix.
                let is_same_kind = line.symbol(at) == line.symbol(at - 1);
                joins_left || is_joined_from_left || is_same_kind
            };
            let goes_on =
                !may_end || line.is_glued(at) || line.text(at).starts_with(char::is_lowercase);
            match sentences.last_mut().filter(|_| goes_on) {
                Some(sentence) => match sentence.last_mut().filter(|_| is_joined) {
                    Some(token) => token.end += 1,
                    None => sentence.push(at..at + 1),
                },
                None => sentences.push(std::iter::once(at..at + 1).collect()),
            }
            may_end = line.symbol(at).is_some_and(|symbol| {
                let is_stop = SENTENCE_ENDS.contains(&symbol)
                    && attachment == Attachment::Apart
                    && !line.follows_initial(at);
                is_stop || (CLOSERS.contains(&symbol) && may_end)
            });
        }
        sentences
    }

    fn attachment(&self, line: Atoms<'_>, at: usize) -> Attachment {
        let Some(symbol) = line.symbol(at) else { return Attachment::Apart };
        let [left, right] = [at, at + 1].map(|at| line.is_glued(at));
        let between =
            line.between(at).filter(|_| left && right).and_then(|key| self.between.get(&key));
        let after = || self.after.get(&line.after(at).filter(|_| left)?);
        let at_edge = || {
            let follows_word = left && line.symbol(at - 1).is_none();
            let precedes_word = right && line.symbol(at + 1).is_none();
            match (follows_word, precedes_word) {
                (true, false) => self.closing.get(&symbol),
                (false, true) => self.opening.get(&symbol),
                _ => None,
            }
        };
        between.or_else(after).or_else(at_edge).copied().unwrap_or(Attachment::Apart)
    }

    /// Learns the conventions of a corpus.
    #[cfg(feature = "train")]
    pub fn learn<'a>(sentences: impl Iterator<Item = &'a [String]>) -> Self {
        let mut between = Votes::default();
        let mut after = Votes::default();
        let mut opening = Votes::default();
        let mut closing = Votes::default();
        for tokens in sentences {
            let text = tokens.join(" ");
            let line = Atoms { text: &text, atoms: &ohun_text::tokenize(&text) };
            for (at, symbol) in (0..line.atoms.len()).filter_map(|at| Some((at, line.symbol(at)?)))
            {
                let could_end = SENTENCE_ENDS.contains(&symbol);
                let joins = |at: usize| line.is_glued(at) && line.symbol(at) != line.symbol(at - 1);
                let attachment = match (joins(at), joins(at + 1)) {
                    (true, true) => Attachment::JoinsBoth,
                    (true, false) => Attachment::JoinsLeft,
                    (false, true) => Attachment::JoinsRight,
                    _ if could_end && line.between(at).is_some() => Attachment::Abbreviates,
                    _ => Attachment::Apart,
                };
                // A full stop that has a space after it says nothing of one that has none.
                let is_abbreviation = could_end && attachment == Attachment::JoinsLeft;
                between.count(line.between(at).filter(|_| !is_abbreviation), attachment);
                if matches!(
                    attachment,
                    Attachment::Apart | Attachment::Abbreviates | Attachment::JoinsLeft
                ) {
                    after.count(line.after(at), attachment);
                }
                // A mark that a corpus keeps inside its words stays on their ends too.
                let in_word = attachment == Attachment::JoinsBoth
                    && line.between(at).is_some_and(|key| !key.contains('0'));
                let at_edge = |joined| if in_word { joined } else { attachment };
                let symbol = (!could_end).then_some(symbol);
                opening.count(
                    symbol.filter(|_| attachment != Attachment::JoinsLeft),
                    at_edge(Attachment::JoinsRight),
                );
                closing.count(
                    symbol.filter(|_| attachment != Attachment::JoinsRight),
                    at_edge(Attachment::JoinsLeft),
                );
            }
        }
        Self {
            between: between.majority(0.5),
            after: after.majority(0.5),
            // At a word's edge an apostrophe may be a quote, so it joins only if it nearly always
            // does.
            opening: opening.majority(0.9),
            closing: closing.majority(0.9),
        }
    }
}

#[cfg(feature = "train")]
#[derive(Default)]
struct Votes<Key>(BTreeMap<Key, BTreeMap<Attachment, usize>>);

#[cfg(feature = "train")]
impl<Key: Ord> Votes<Key> {
    fn count(&mut self, key: Option<Key>, attachment: Attachment) {
        if let Some(key) = key {
            *self.0.entry(key).or_default().entry(attachment).or_default() += 1;
        }
    }

    /// The attachments that were seen at least twice and in more than `share` of cases, but the
    /// default.
    fn majority(self, share: f64) -> BTreeMap<Key, Attachment> {
        let majority = |(key, counts): (Key, BTreeMap<Attachment, usize>)| {
            let total: usize = counts.values().sum();
            let (attachment, _) = counts
                .into_iter()
                .find(|&(_, count)| count > 1 && count as f64 > share * total as f64)?;
            (attachment != Attachment::Apart).then_some((key, attachment))
        };
        self.0.into_iter().filter_map(majority).collect()
    }
}

impl Atoms<'_> {
    fn text(&self, at: usize) -> &str {
        &self.text[self.atoms[at].bytes.clone()]
    }

    fn symbol(&self, at: usize) -> Option<char> {
        self.atoms.get(at).filter(|atom| atom.kind == TokenKind::Symbol)?;
        self.text(at).chars().next().map(plain_symbol)
    }

    /// Whether this atom touches the one before it.
    fn is_glued(&self, at: usize) -> bool {
        at > 0
            && self
                .atoms
                .get(at)
                .is_some_and(|atom| atom.bytes.start == self.atoms[at - 1].bytes.end)
    }

    fn follows_initial(&self, at: usize) -> bool {
        self.is_glued(at)
            && self.text(at - 1).starts_with(char::is_uppercase)
            && letters_only(self.text(at - 1)).chars().count() == 1
    }

    fn between(&self, at: usize) -> Option<String> {
        let kind = |at: usize| match self.atoms.get(at)?.kind {
            TokenKind::Symbol => None,
            TokenKind::Number => Some('0'),
            TokenKind::Word | TokenKind::Verbatim => Some('a'),
        };
        Some(String::from_iter([kind(at.checked_sub(1)?)?, self.symbol(at)?, kind(at + 1)?]))
    }

    fn after(&self, at: usize) -> Option<String> {
        let word = at.checked_sub(1).filter(|&word| self.atoms[word].kind == TokenKind::Word)?;
        Some(format!("{}{}", letters_only(self.text(word)), self.symbol(at)?))
    }
}
