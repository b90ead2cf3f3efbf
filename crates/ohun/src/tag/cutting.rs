//! Cuts raw text into tokens and sentences as some training data does.
//!
//! The text layer cuts at every punctuation mark. Corpora differ in what they join up again: one
//! has `n'Enugu` as a token, another `n'` and `Enugu`. Each tagger learns its own corpus's habits.

use std::collections::BTreeMap;
use std::ops::Range;

use ohun_text::{Token, TokenKind, Window, letters_only};
use serde::{Deserialize, Serialize};

use crate::engine::plain_symbol;

const SENTENCE_ENDS: [char; 5] = ['.', '!', '?', '؟', '።'];
const CLOSERS: [char; 4] = ['"', '\'', ')', ']'];

/// The sentences of a window. Each is a list of tokens, and each token a run of the window's own.
pub(super) type Cut = Vec<Vec<Range<usize>>>;

/// What a corpus does with a punctuation mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Habit {
    /// It is a token by itself.
    Apart,
    /// It is a token by itself, and although it could end the sentence, it does not.
    Abbreviates,
    JoinsLeft,
    JoinsRight,
    JoinsBoth,
}

/// How to cut text into tokens and sentences. The default makes a token of each punctuation mark.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Cutting {
    /// By a mark and the kinds of its two neighbours, such as `0,0`.
    between: BTreeMap<String, Habit>,
    /// By a mark and the word before it, such as `dr.`.
    after: BTreeMap<String, Habit>,
}

/// Some text and the text layer's tokens of it.
#[derive(Clone, Copy)]
struct Atoms<'a> {
    text: &'a str,
    atoms: &'a [Token],
}

impl Cutting {
    pub(super) fn cut(&self, window: &Window) -> Cut {
        let line = Atoms { text: &window.text, atoms: &window.tokens };
        let habits: Vec<_> = (0..line.atoms.len()).map(|at| self.habit(line, at)).collect();
        let mut sentences = Cut::new();
        let mut may_end = false;
        for (at, &habit) in habits.iter().enumerate() {
            let is_joined = line.is_glued(at)
                && (matches!(habit, Habit::JoinsLeft | Habit::JoinsBoth)
                    || matches!(habits[at - 1], Habit::JoinsRight | Habit::JoinsBoth)
                    // A run of one mark is a token, and so is a number with its suffix.
|| line.symbol(at) == line.symbol(at - 1));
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
                SENTENCE_ENDS.contains(&symbol)
                    && habit == Habit::Apart
                    && !line.follows_initial(at)
                    || CLOSERS.contains(&symbol) && may_end
            });
        }
        sentences
    }

    fn habit(&self, line: Atoms<'_>, at: usize) -> Habit {
        if line.symbol(at).is_none() || !line.is_glued(at) {
            return Habit::Apart;
        }
        let between = line
            .between(at)
            .filter(|_| line.is_glued(at + 1))
            .and_then(|key| self.between.get(&key));
        let habit = between.or_else(|| self.after.get(&line.after(at)?));
        habit.copied().unwrap_or(Habit::Apart)
    }

    /// Learns the habits of a corpus.
    #[cfg(feature = "train")]
    pub(crate) fn learn<'a>(sentences: impl Iterator<Item = &'a [String]>) -> Self {
        let (mut between, mut after) = (Tally::new(), Tally::new());
        for tokens in sentences {
            let text = tokens.join(" ");
            let line = Atoms { text: &text, atoms: &ohun_text::tokenize(&text) };
            for (at, symbol) in (0..line.atoms.len()).filter_map(|at| Some((at, line.symbol(at)?)))
            {
                let could_end = SENTENCE_ENDS.contains(&symbol);
                let habit = match (line.is_glued(at), line.is_glued(at + 1)) {
                    (true, true) => Habit::JoinsBoth,
                    (true, false) => Habit::JoinsLeft,
                    (false, true) => Habit::JoinsRight,
                    _ if could_end && line.between(at).is_some() => Habit::Abbreviates,
                    _ => Habit::Apart,
                };
                let count = |tally: &mut Tally, key| {
                    *tally.entry(key).or_default().entry(habit).or_default() += 1
                };
                // A full stop that has a space after it says nothing of one that has none.
                if !(could_end && habit == Habit::JoinsLeft) {
                    line.between(at).into_iter().for_each(|key| count(&mut between, key));
                }
                if matches!(habit, Habit::Apart | Habit::Abbreviates | Habit::JoinsLeft) {
                    line.after(at).into_iter().for_each(|key| count(&mut after, key));
                }
            }
        }
        Self { between: usual(between), after: usual(after) }
    }
}

#[cfg(feature = "train")]
type Tally = BTreeMap<String, BTreeMap<Habit, usize>>;

/// The habits that were seen at least twice and in most cases, unless they are the default.
#[cfg(feature = "train")]
fn usual(tally: Tally) -> BTreeMap<String, Habit> {
    let usual = |(key, counts): (String, BTreeMap<Habit, usize>)| {
        let total: usize = counts.values().sum();
        let (habit, _) = counts.into_iter().find(|&(_, count)| count > 1 && 2 * count > total)?;
        (habit != Habit::Apart).then_some((key, habit))
    };
    tally.into_iter().filter_map(usual).collect()
}

impl Atoms<'_> {
    fn text(&self, at: usize) -> &str {
        &self.text[self.atoms[at].bytes.clone()]
    }

    fn symbol(&self, at: usize) -> Option<char> {
        self.text(at)
            .chars()
            .next()
            .filter(|_| self.atoms[at].kind == TokenKind::Symbol)
            .map(plain_symbol)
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
