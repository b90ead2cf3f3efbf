//! An entry in a language whose words take case endings and clitics, which follow the sentence.

use ohun_text::{Form, Orthography};

/// A shorter stem would be found inside too many other words.
const SHORTEST_WITH_CLITICS: usize = 3;
/// Letters around a stem are clitics only if this share of the engine's belief reads them so.
const LEAST_AGREEMENT: f32 = 0.1;

/// An entry's letters, and where in a word they are.
#[derive(Clone, Copy)]
pub(in crate::restore) struct Stem<'a> {
    pub letters: &'a [Form],
    pub start: usize,
}

impl Stem<'_> {
    /// Takes the case ending off the last letter of an entry.
    pub(super) fn cut_ending(orthography: &Orthography, letters: &mut [Form]) {
        let mut cut = letters.to_vec();
        orthography.case_endings().apply(orthography, &mut cut);
        if let (Some(last), Some(&without)) = (letters.last_mut(), cut.last()) {
            *last = without;
        }
    }

    /// Each way to take clitics off a word: where its stem then starts and ends.
    pub(super) fn places_in(orthography: &Orthography, word: &[Form]) -> Vec<(usize, usize)> {
        let is_same = |clitic: &[Form], part: &[Form]| {
            clitic.iter().zip(part).all(|(&a, &b)| orthography.plain(a) == orthography.plain(b))
        };
        let clitics = orthography.clitics();
        let before = clitics.before.iter().filter(|clitic| is_same(clitic, word));
        let mut places = Vec::new();
        for start in before.map(Vec::len).chain([0]) {
            let after = clitics.after.iter().filter_map(|clitic| {
                let end = word.len().checked_sub(clitic.len())?;
                is_same(clitic, &word[end..]).then_some(end)
            });
            let ends = after.chain([word.len()]);
            places.extend(
                ends.filter(|end| start + SHORTEST_WITH_CLITICS <= *end).map(|end| (start, end)),
            );
        }
        places.retain(|&place| place != (0, word.len()));
        places
    }

    /// Whether the stem keeps every mark that was typed.
    pub(super) fn fits(&self, orthography: &Orthography, typed: &[Form]) -> bool {
        let mut spelling = typed.to_vec();
        self.write_into(orthography, &mut spelling);
        orthography.completes_word(typed, &spelling)
    }

    /// Gives `spelling` the stem's marks. Where the stem meets its ending or a clitic, `spelling`
    /// keeps any further ones.
    pub fn write_into(&self, orthography: &Orthography, spelling: &mut [Form]) {
        for (at, (&form, own)) in self.letters.iter().zip(&mut spelling[self.start..]).enumerate() {
            let is_joint = at + 1 == self.letters.len() || at == 0 && self.start > 0;
            if !(is_joint && orthography.completes(form, *own)) {
                *own = form;
            }
        }
    }

    /// The engine's `spellings` of the word that was `typed`, each with the stem's marks. There are
    /// none if the engine is sure that the word is another one.
    pub fn inflect<'a>(
        &self,
        orthography: &Orthography,
        typed: &[Form],
        spellings: impl Iterator<Item = (&'a [Form], f32)>,
    ) -> Vec<(Vec<Form>, f32)> {
        let mut total = 0.0;
        let mut inflected = Vec::new();
        for (spelling, weight) in spellings.filter(|(s, _)| orthography.completes_word(typed, s)) {
            total += weight;
            if self.has_sound_clitics(orthography, spelling) {
                inflected.push((spelling.to_vec(), weight));
            }
        }
        if inflected.is_empty() && typed.len() == self.letters.len() {
            inflected.push((typed.to_vec(), 1.0));
        }
        let agreed: f32 = inflected.iter().map(|(_, weight)| weight).sum();
        if agreed < LEAST_AGREEMENT * total {
            return Vec::new();
        }
        for (spelling, weight) in &mut inflected {
            self.write_into(orthography, spelling);
            *weight /= agreed;
        }
        inflected
    }

    fn has_sound_clitics(&self, orthography: &Orthography, spelling: &[Form]) -> bool {
        let is_among = |clitics: &[Vec<Form>], part: &[Form]| {
            part.is_empty() || clitics.iter().any(|clitic| orthography.completes_word(clitic, part))
        };
        let clitics = orthography.clitics();
        is_among(&clitics.before, &spelling[..self.start])
            && is_among(&clitics.after, &spelling[self.start + self.letters.len()..])
    }
}
