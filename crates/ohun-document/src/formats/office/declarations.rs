//! Decides which of a document's declarations of language are meant.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::language::{Language, primary_subtag};

/// A language that has this many times the text for which none is declared is a template's.
const TEMPLATE_RATIO: usize = 4;

/// The languages of a run: that of its Latin text, and that of its complex scripts, such as Arabic.
#[derive(Clone, Debug, Default)]
pub struct Declared([Option<Rc<str>>; 2]);

impl Declared {
    pub fn new(tags: [Option<impl AsRef<str>>; 2]) -> Self {
        Self(tags.map(|tag| primary_subtag(tag?.as_ref()).map(Rc::from)))
    }

    /// Takes the languages that `inner` declares.
    pub fn update(&mut self, inner: Self) {
        for (own, inner) in self.0.iter_mut().zip(inner.0) {
            *own = inner.or(own.take());
        }
    }
}

#[derive(Default)]
pub struct Declarations {
    letters: BTreeMap<Option<Rc<str>>, usize>,
    foreign: Vec<Rc<str>>,
}

impl Declarations {
    /// Counts `text`, and says whether it is to be left out.
    pub fn is_foreign(&mut self, Declared(tags): &Declared, text: &str) -> bool {
        let Some(letter) = text.chars().find(|c| c.is_alphabetic()) else { return false };
        let is_complex = matches!(letter, '\u{590}'..='\u{EFF}' | '\u{FB1D}'..='\u{FEFC}');
        let tag = &tags[usize::from(is_complex)];
        *self.letters.entry(tag.clone()).or_default() += text.len();
        tag.as_ref().is_some_and(|tag| self.foreign.contains(tag))
    }

    /// A template declares its own language for whatever is typed into it, so the one that covers
    /// nearly all of a document is believed only if `language` is declared too.
    pub fn choose_foreign(&mut self, language: &Language) {
        let undeclared = self.letters.get(&None).copied().unwrap_or(0);
        let declared =
            || self.letters.iter().filter_map(|(tag, &count)| Some((tag.as_ref()?, count)));
        let declares_ours = declared().any(|(tag, _)| !language.differs_from(tag));
        let commonest = declared().max_by_key(|&(_, count)| count);
        let of_template =
            commonest.filter(|&(_, count)| !declares_ours && count > TEMPLATE_RATIO * undeclared);
        let believed = declared().filter(|&found| Some(found) != of_template).map(|(tag, _)| tag);
        self.foreign = believed.filter(|tag| language.differs_from(tag)).cloned().collect();
    }

    pub fn foreign(&self) -> &[Rc<str>] {
        &self.foreign
    }
}
