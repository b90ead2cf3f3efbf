//! Text as engines see it: free of encoding, spacing and most of its case.

use ohun_neural::Jagged;
use ohun_text::{Form, Orthography, Strip, Token, TokenKind};

use crate::hash;

/// A longer run of letters is not a word, and is left as it is.
const LONGEST_WORD: usize = 64;

/// What a word's capitals say about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Case {
    /// It has none, or only those that its place or a heading's style demands.
    Lower,
    /// It starts with a capital, as a name does.
    Capital,
    /// It is all capitals, as an acronym is.
    Upper,
}

/// One token of a [`Passage`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item {
    /// What the token is.
    pub kind: TokenKind,
    /// A hash of the token, bare and in lower case.
    pub key: u64,
    /// What its capitals say.
    pub case: Case,
    /// Whether the caller has fixed it as it is typed.
    pub pinned: bool,
}

/// The tokens of one unit of context.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Passage {
    pub(crate) items: Vec<Item>,
    pub(crate) letters: Jagged<Form>,
    /// The words that start with a capital, whatever their place, in order.
    pub(crate) capitals: Vec<usize>,
    /// Those of them that follow a word, a comma or a hyphen, in a line that is no heading.
    inside: Vec<usize>,
    /// The words that have no letter of the orthography, in order.
    pub(crate) other_script: Vec<usize>,
}

impl Passage {
    /// Reads the `tokens` of `text`.
    pub fn read(orthography: &Orthography, text: &str, tokens: &[Token]) -> Self {
        Self::read_with(orthography, text, tokens, Orthography::spell).discount_capitals()
    }

    /// Like [`read`](Self::read), but substitutes and variants are read as the letters that they
    /// mean.
    pub(crate) fn read_as_typed(orthography: &Orthography, text: &str, tokens: &[Token]) -> Self {
        Self::read_with_case(orthography, text, tokens).discount_capitals()
    }

    /// Like [`read_as_typed`](Self::read_as_typed), but every capital counts.
    pub(crate) fn read_with_case(orthography: &Orthography, text: &str, tokens: &[Token]) -> Self {
        Self::read_with(orthography, text, tokens, Orthography::spell_as_typed)
    }

    fn read_with(
        orthography: &Orthography,
        text: &str,
        tokens: &[Token],
        spell: impl Fn(&Orthography, &str, &mut Vec<Form>) -> bool,
    ) -> Self {
        let mut passage = Self {
            items: Vec::with_capacity(tokens.len()),
            letters: Jagged::with_capacity(tokens.len(), 4 * tokens.len()),
            ..Self::default()
        };
        let mut is_inside = false;
        for (index, &Token { kind, ref bytes }) in tokens.iter().enumerate() {
            let token = &text[bytes.clone()];
            let is_word = kind == TokenKind::Word;
            let key = passage.letters.push_with(|letters: &mut Vec<Form>| {
                let start = letters.len();
                let is_spelt = is_word && spell(orthography, token, letters);
                if is_spelt && letters.len() - start <= LONGEST_WORD {
                    return bare_key(orthography, &letters[start..]);
                }
                letters.truncate(start);
                if is_word && orthography.letters(token).next().is_none() {
                    passage.other_script.push(index);
                }
                opaque_key(orthography, kind, token)
            });
            let case = if is_word { case(token) } else { Case::Lower };
            if case != Case::Lower {
                passage.capitals.push(index);
                if is_inside {
                    passage.inside.push(index);
                }
            }
            is_inside = is_word || matches!(token, "," | "-");
            passage.items.push(Item { kind, key, case, pinned: false });
        }
        passage
    }

    /// Forgets the capitals that a word's place or a heading's style demands.
    fn discount_capitals(mut self) -> Self {
        let is_word = |item: &&mut Item| item.kind == TokenKind::Word;
        let is_heading = self.items.iter_mut().filter(is_word).all(|item| item.case != Case::Lower);
        for (item, place) in self.items.iter_mut().filter(is_word).zip(0..) {
            if is_heading || place == 0 && item.case == Case::Capital {
                item.case = Case::Lower;
            }
        }
        if is_heading {
            self.inside.clear();
        }
        self
    }

    /// Whether a token has a capital that only a name would have.
    pub(crate) fn is_capital_inside(&self, token: usize) -> bool {
        self.inside.binary_search(&token).is_ok()
    }

    pub(crate) fn word_count(&self) -> usize {
        self.items.iter().filter(|item| item.kind == TokenKind::Word).count()
    }

    /// A passage with no tokens yet, that is to get those of this one.
    pub(crate) fn emptied(&self) -> Self {
        Self { items: Vec::new(), letters: Jagged::default(), ..self.clone() }
    }

    /// Adds a token with other letters than it was read with.
    pub(crate) fn push(&mut self, orthography: &Orthography, mut item: Item, letters: &[Form]) {
        let letters = if letters.len() <= LONGEST_WORD { letters } else { &[] };
        if !letters.is_empty() {
            item.key = bare_key(orthography, letters);
        }
        self.items.push(item);
        self.letters.push(letters.iter().copied());
    }

    /// The tokens.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// A token's letters, as they were typed. There are none unless it is a word that is written
    /// wholly in the orthography, and only such a word can gain marks.
    #[inline]
    pub fn letters(&self, token: usize) -> &[Form] {
        &self.letters[token]
    }

    /// Whether a token may gain marks.
    #[inline]
    pub fn is_open(&self, token: usize) -> bool {
        !self.items[token].pinned && !self.letters(token).is_empty()
    }

    /// The tokens that may gain marks.
    pub(crate) fn open_tokens(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.len()).filter(|&token| self.is_open(token))
    }

    /// What stands for a token, as it was typed, in a language model.
    #[inline]
    pub(crate) fn symbol(&self, token: usize) -> u64 {
        match self.letters(token) {
            [] => self.items[token].key,
            letters => hash::spelling(letters.iter().copied()),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.items.len()
    }
}

fn case(word: &str) -> Case {
    let mut chars = word.chars();
    if !chars.next().is_some_and(char::is_uppercase) {
        Case::Lower
    } else if chars.clone().any(char::is_uppercase) && !chars.any(char::is_lowercase) {
        Case::Upper
    } else {
        Case::Capital
    }
}

/// The key of a word that is written wholly in the orthography.
#[inline]
pub(crate) fn bare_key(orthography: &Orthography, letters: &[Form]) -> u64 {
    hash::spelling(letters.iter().map(|&form| orthography.plain(form)))
}

fn opaque_key(orthography: &Orthography, kind: TokenKind, token: &str) -> u64 {
    match kind {
        TokenKind::Verbatim => hash::text(['@', '@']),
        TokenKind::Number if token.len() == 4 && token.parse::<u16>().is_ok() => {
            hash::text(['0'; 4])
        }
        TokenKind::Number => hash::text(['0']),
        TokenKind::Symbol if token.is_ascii() => hash::text(token.chars().map(plain_symbol)),
        TokenKind::Symbol => hash::text(orthography.normalize(token).chars().map(plain_symbol)),
        TokenKind::Word => {
            let bare = orthography.normalize(&orthography.strip(token, Strip::Plain));
            hash::text(bare.chars().flat_map(char::to_lowercase))
        }
    }
}

/// Word processors change quotes and dashes as people type.
pub(crate) fn plain_symbol(symbol: char) -> char {
    match symbol {
        '‘' | '’' | 'ʼ' | '`' => '\'',
        '“' | '”' | '«' | '»' => '"',
        '‐' | '‑' => '-',
        '—' => '–',
        other => other,
    }
}
