//! A language's letters and the forms in which each is written.

mod cluster;
mod endings;
mod file;
mod find;
mod marks;
mod prose;
mod rewrite;
mod syllables;
mod typing;

use std::ops::Range;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::error::Error;
pub use cluster::clusters;
use cluster::{Cluster, Lookalike};
pub use endings::Endings;
pub use marks::Marks;
pub use rewrite::Strip;
use syllables::Sounds;
pub use syllables::Syllable;
use typing::Typing;
pub use typing::{MOST_RIVALS, StandIn};

/// One way to write a letter, such as `e`, `ẹ` or `ẹ́`, whatever its case or encoding.
///
/// The number indexes the forms of one [`Orthography`]. Models store it, so the numbering of an
/// orthography file must never change: letters in code-point order, each followed by its forms in
/// the order of the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Form(pub u16);

#[derive(Clone, Debug)]
struct FormEntry {
    /// The forms of this letter, of which the first is the plain one.
    letter: Range<u16>,
    marks: Marks,
    lower: String,
    upper: String,
    is_vowel: bool,
    /// Whether this is a consonant that can be a syllable by itself.
    is_syllabic: bool,
}

/// How a language is written: its letters, their marked forms, and what people type in their place.
#[derive(Clone, Debug)]
pub struct Orthography {
    source: String,
    code: String,
    name: String,
    aliases: Vec<String>,
    forms: Vec<FormEntry>,
    /// Each form by its usual encodings, in both cases.
    by_text: HashMap<String, Form>,
    by_ascii: [Option<Form>; 128],
    /// The character behind each bit of [`Marks`]: a combining mark, or a letter such as `ɛ`.
    marks: Vec<char>,
    tones: Marks,
    /// The marks that are a letter of another shape.
    shapes: Marks,
    has_vowel_marks: bool,
    lookalikes: Vec<Lookalike>,
    sounds: Sounds,
    doubled: Endings,
    case_endings: Endings,
    pause: Endings,
    clitics: Clitics,
    abbreviations: Vec<String>,
    /// Whether a word ends in a vowel or a syllabic consonant.
    has_open_syllables: bool,
    typing: Typing,
}

/// The short words that are written as part of their neighbour, with their marks.
#[derive(Clone, Debug, Default)]
pub struct Clitics {
    /// The proclitics, alone and in each sequence that occurs.
    pub before: Vec<Vec<Form>>,
    /// The enclitics.
    pub after: Vec<Vec<Form>>,
}

impl Clitics {
    /// Whether the language has none.
    pub fn is_empty(&self) -> bool {
        self.before.is_empty() && self.after.is_empty()
    }
}

impl Orthography {
    /// Reads the text of an orthography file.
    pub fn parse(source: &str) -> Result<Self, Error> {
        file::parse(source).map_err(Error::Orthography)
    }

    /// The part of the file that training depends on, which is all but last `[speech]` and `[typing]`
    /// tables.
    pub fn written_part(&self) -> &str {
        file::written_part(&self.source)
    }

    /// The text of the file that this was read from.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The language's code, such as `yor`.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// The language's name, such as `Yorùbá`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The language's code and its aliases, one of which is its code in documents.
    pub fn codes(&self) -> impl Iterator<Item = &str> {
        [&self.code].into_iter().chain(&self.aliases).map(String::as_str)
    }

    /// Whether `name` is the language's code, name or alias, whatever its case and marks.
    pub fn is_called(&self, name: &str) -> bool {
        let fold = |name: &str| self.strip(name.trim(), Strip::Plain).to_lowercase();
        let mut names = [&self.code, &self.name].into_iter().chain(&self.aliases);
        names.any(|known| fold(known) == fold(name))
    }

    /// The number of forms of all letters together.
    pub fn form_count(&self) -> usize {
        self.forms.len()
    }

    /// The marks that show tone.
    pub fn tones(&self) -> Marks {
        self.tones
    }

    /// The marks that are a letter of another shape, as Fon `ɛ` is of `e`.
    pub fn shapes(&self) -> Marks {
        self.shapes
    }

    /// Whether vowels are written as marks, as in Arabic.
    pub fn has_vowel_marks(&self) -> bool {
        self.has_vowel_marks
    }

    /// The rules that keep an ending from being written twice, once by a writer and once by a model.
    pub fn doubled(&self) -> &Endings {
        &self.doubled
    }

    /// The rules that take the case ending off a word.
    pub fn case_endings(&self) -> &Endings {
        &self.case_endings
    }

    /// The rules that give a word the form that it is spoken in before a stop.
    pub fn pause(&self) -> &Endings {
        &self.pause
    }

    /// The clitics that may be joined to a stem.
    pub fn clitics(&self) -> &Clitics {
        &self.clitics
    }

    /// Whether `word` is an abbreviation, which takes no marks.
    pub fn is_abbreviation(&self, word: &str) -> bool {
        self.abbreviations.iter().any(|abbreviation| abbreviation == word)
    }

    /// The marks that a form carries.
    #[inline]
    pub fn marks(&self, form: Form) -> Marks {
        self.entry(form).marks
    }

    /// The marks that occur anywhere in a spelling.
    pub fn marks_in(&self, spelling: &[Form]) -> Marks {
        spelling.iter().fold(Marks::NONE, |marks, &form| marks | self.marks(form))
    }

    /// Whether this letter has more than one form.
    #[inline]
    pub fn takes_marks(&self, form: Form) -> bool {
        self.entry(form).letter.len() > 1
    }

    /// The same letter without marks.
    #[inline]
    pub fn plain(&self, form: Form) -> Form {
        Form(self.entry(form).letter.start)
    }

    /// The same letter without the `unwanted` marks. If there is no such form, the plain letter.
    pub fn without(&self, form: Form, unwanted: Marks) -> Form {
        self.with_marks(form, self.marks(form).without(unwanted)).unwrap_or(self.plain(form))
    }

    /// The same letter with exactly these marks, if it has such a form.
    fn with_marks(&self, form: Form, marks: Marks) -> Option<Form> {
        self.entry(form).letter.clone().map(Form).find(|&other| self.marks(other) == marks)
    }

    /// The letter of `letter`, with its own marks and those of `marked`, if it has such a form.
    pub fn with_marks_of(&self, letter: Form, marked: Form) -> Option<Form> {
        self.with_marks(letter, self.marks(letter) | self.marks(marked))
    }

    /// The forms that `typed` may stand for: itself, and those that only add marks to it.
    pub fn completions(&self, typed: Form) -> impl Iterator<Item = Form> + Clone {
        self.entry(typed).letter.clone().map(Form).filter(move |&form| self.completes(typed, form))
    }

    /// Whether `form` is the same letter as `typed`, with at least its marks.
    #[inline]
    pub fn completes(&self, typed: Form, form: Form) -> bool {
        let typed = self.entry(typed);
        typed.letter.contains(&form.0) && self.marks(form).contains(typed.marks)
    }

    /// Whether `spelling` is the same word as `typed`, with at least its marks.
    #[inline]
    pub fn completes_word(&self, typed: &[Form], spelling: &[Form]) -> bool {
        typed.len() == spelling.len()
            && typed.iter().zip(spelling).all(|(&typed, &form)| self.completes(typed, form))
    }

    /// Appends the forms of `word` to `spelling`. If the word holds anything that is not a form
    /// of this orthography, it appends nothing and returns `false`.
    pub fn spell(&self, word: &str, spelling: &mut Vec<Form>) -> bool {
        let start = spelling.len();
        let is_native = if word.is_ascii() {
            word.bytes().all(|b| self.by_ascii[usize::from(b)].map(|f| spelling.push(f)).is_some())
        } else {
            clusters(word).all(|text| self.form_of(text).map(|f| spelling.push(f)).is_some())
        };
        if !is_native {
            spelling.truncate(start);
        }
        is_native
    }

    /// Writes `spelling`, with each letter in the case that it has in `word`.
    pub fn write(&self, spelling: &[Form], word: &str, out: &mut String) {
        for (&form, letter) in spelling.iter().zip(clusters(word)) {
            let entry = self.entry(form);
            let is_upper = letter.starts_with(char::is_uppercase);
            out.push_str(if is_upper { &entry.upper } else { &entry.lower });
        }
    }

    #[inline]
    fn entry(&self, form: Form) -> &FormEntry {
        &self.forms[usize::from(form.0)]
    }

    fn form_of(&self, text: &str) -> Option<Form> {
        if let [byte] = text.as_bytes() {
            return self.by_ascii[usize::from(*byte)];
        }
        let form = self.by_text.get(text).or_else(|| {
            let cluster = Cluster::read(text, &self.lookalikes);
            self.by_text.get(&cluster.chars().nfc().collect::<String>())
        });
        form.copied()
    }
}
