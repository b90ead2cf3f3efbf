//! Prepares a window for the engine, and keeps what is admissible of its answer.

use ohun_text::{Form, Marks, Orthography, Window};

use super::FallibleRestorer;
use super::choose::Choices;
use super::house::Ruling;
use super::names::{NameSource, NameUses, Spellings, find_names, is_among_foreign};
use super::trust::{trust_the_keyboard, trust_the_writer};
use crate::engine::{Candidates, Passage};

/// What a spelling's probability is multiplied by if it lacks a mark that was hidden.
const LACKS_HIDDEN: f32 = 0.02;

/// A window that is being put to the engine.
pub(super) struct Question<'a> {
    restorer: &'a FallibleRestorer,
    window: &'a Window,
    /// The window as it was typed.
    passage: Passage,
    /// For each token, the probability that it is in a stretch of another language, if that is known.
    foreign: Vec<f32>,
    /// The tokens that the house lexicon has settled, in order.
    settled: Vec<(usize, Ruling<'a>)>,
    /// The bare names that take a spelling which was typed elsewhere.
    carried: Vec<(usize, Vec<Form>)>,
    /// The words that have marks which the engine is not shown, each as it is shown.
    hidden: Vec<(usize, Vec<Form>)>,
    names: Vec<(usize, NameSource)>,
}

/// What takes the place of the engine's answer for one word.
struct Revision {
    token: usize,
    spellings: Spellings,
    foreign: f32,
}

impl<'a> Question<'a> {
    /// Adds to `asked` what the engine is to see: the window, and then each name that it is to spell
    /// alone. Settled spellings are written in and pinned, so that their neighbours are chosen to fit.
    pub fn new(
        restorer: &'a FallibleRestorer,
        window: &'a Window,
        passage: Passage,
        asked: &mut Vec<Passage>,
    ) -> Self {
        let orthography = restorer.orthography();
        let preprocessor = &restorer.preprocessor;
        let (mut shown, hidden) = restorer.shown(window, &passage);
        let foreign = match &preprocessor.identifier {
            Some(identifier) => identifier.foreign(orthography, &shown),
            None => Vec::new(),
        };

        let settled = restorer.settle(window, &passage);
        for &(token, ruling) in &settled {
            let letters = &mut shown.letters[token];
            match ruling {
                Ruling::Spelling(spelling) => letters.copy_from_slice(spelling),
                Ruling::Stem(stem) if stem.letters.len() == letters.len() => {
                    stem.write_into(orthography, letters);
                }
                // With letters around a stem, the engine must first say whether they are clitics.
                Ruling::Stem(_) | Ruling::Untouchable => {}
            }
            shown.items[token].pinned = !matches!(ruling, Ruling::Stem(_));
        }

        let known = preprocessor.names.as_ref();
        let uses = &restorer.name_uses(&shown);
        let carried = carried_names(restorer, uses, &passage, &shown);
        carried.iter().for_each(|&(token, _)| shown.items[token].pinned = true);
        let names = find_names(orthography, known, uses, &shown);

        asked.push(shown);
        for (_, source) in &names {
            if let NameSource::Alone(alone, _) = source {
                asked.push(alone.clone());
            }
        }
        Self { restorer, window, passage, foreign, settled, carried, hidden, names }
    }

    /// Takes the engine's next answers, and writes their spellings as the options would have them.
    pub fn answer<'b>(mut self, answers: &mut impl Iterator<Item = &'b Candidates>) -> Choices<'a> {
        let weighed = answers.next().expect("an engine answers for every passage");
        let revisions = self.revisions(weighed, answers);
        let (fixed, untouchable) = self.fix_settled(weighed);
        let Self { restorer, window, passage, foreign, .. } = self;
        let orthography = restorer.orthography();

        let mut candidates = Candidates::new(&passage);
        let mut styled = Vec::new();
        let mut fixed = fixed.iter().peekable();
        let mut revisions = revisions.iter().peekable();
        for token in 0..passage.len() {
            let typed = passage.letters(token);
            let fixed = fixed.next_if(|(settled, _)| *settled == token);
            let revision = revisions.next_if(|revision| revision.token == token);
            let in_foreign_stretch = foreign.get(token).copied().unwrap_or(0.0);
            let stays = match fixed {
                Some(_) => 0.0,
                None if passage.is_open(token) => in_foreign_stretch,
                None => 1.0,
            };
            candidates.add_typed(&passage, stays);
            let mut add = |spelling: &[Form], weight: f32| {
                if orthography.completes_word(typed, spelling) {
                    spelling.clone_into(&mut styled);
                    restorer.style(window, token, typed, &mut styled);
                    candidates.add(styled.iter().copied(), (1.0 - stays) * weight);
                }
            };
            match fixed
                .map(|(_, spellings)| spellings)
                .or(revision.map(|revision| &revision.spellings))
            {
                _ if stays == 1.0 => {}
                Some(spellings) => {
                    spellings.iter().for_each(|(spelling, weight)| add(spelling, *weight))
                }
                None => likely(weighed, token).for_each(|(spelling, weight)| add(spelling, weight)),
            }
            candidates.end_token();
            let by_itself =
                revision.map_or_else(|| weighed.foreign(token), |revision| revision.foreign);
            candidates.set_foreign(token, by_itself + (1.0 - by_itself) * in_foreign_stretch);
        }
        trust_the_keyboard(orthography, &passage, &mut candidates);
        let finished = trust_the_writer(orthography, restorer.slip, &passage, &mut candidates);
        Choices::new(restorer, window, passage, candidates, untouchable, finished)
    }

    /// The spellings of names and of words with hidden marks, in order.
    fn revisions<'b>(
        &mut self,
        weighed: &Candidates,
        answers: &mut impl Iterator<Item = &'b Candidates>,
    ) -> Vec<Revision> {
        let mut revisions = Vec::new();
        for (token, source) in std::mem::take(&mut self.names) {
            let revision = match source {
                NameSource::Listed(spellings) => Revision { token, spellings, foreign: 0.0 },
                NameSource::Alone(alone, stays) => {
                    let answer = answers.next().expect("an engine answers for every passage");
                    let scaled =
                        owned(answer, 0).into_iter().map(|(s, weight)| (s, (1.0 - stays) * weight));
                    let spellings = scaled.chain([(alone.letters(0).to_vec(), stays)]).collect();
                    Revision {
                        token,
                        spellings,
                        foreign: stays + (1.0 - stays) * answer.foreign(0),
                    }
                }
            };
            if !is_among_foreign(&self.passage, weighed, token) {
                revisions.push(revision);
            }
        }
        for &(token, ref shown) in &self.hidden {
            let at = revisions.partition_point(|revision| revision.token < token);
            if revisions.get(at).is_none_or(|revision| revision.token != token) {
                let spellings = owned(weighed, token);
                revisions
                    .insert(at, Revision { token, spellings, foreign: weighed.foreign(token) });
            }
            revisions[at].impose(self.restorer.orthography(), shown, self.passage.letters(token));
        }
        revisions
    }

    /// Pins the words that the house lexicon or the writer has settled. Gives their spellings, in
    /// order, and the tokens that are never to be touched.
    fn fix_settled(&mut self, weighed: &Candidates) -> (Vec<(usize, Spellings)>, Vec<usize>) {
        let carried = self.carried.drain(..);
        let mut fixed =
            Vec::from_iter(carried.map(|(token, spelling)| (token, vec![(spelling, 1.0)])));
        let mut untouchable = Vec::new();
        for &(token, ruling) in &self.settled {
            let typed = self.passage.letters(token);
            match ruling {
                Ruling::Spelling(spelling) => fixed.push((token, vec![(spelling.to_vec(), 1.0)])),
                Ruling::Stem(stem) => {
                    let orthography = self.restorer.orthography();
                    fixed.push((token, stem.inflect(orthography, typed, likely(weighed, token))));
                }
                Ruling::Untouchable => untouchable.push(token),
            }
        }
        fixed.retain(|(_, spellings)| !spellings.is_empty());
        fixed.sort_by_key(|&(token, _)| token);
        for &token in fixed.iter().map(|(token, _)| token).chain(&untouchable) {
            self.passage.items[token].pinned = true;
        }
        (fixed, untouchable)
    }
}

impl FallibleRestorer {
    /// The passage as the engine is to see it, and the words whose marks that hides.
    ///
    /// Whoever types `sh` has no key for a dot, so it must not suggest that dots were typed. To an
    /// engine that has learnt no tones, a word with one would look foreign.
    fn shown(&self, window: &Window, passage: &Passage) -> (Passage, Vec<(usize, Vec<Form>)>) {
        let orthography = self.orthography();
        let mut shown = passage.clone();
        let mut hidden = Vec::new();
        for token in passage.open_tokens() {
            let unwanted = match self.knows_tones {
                _ if window.token(token).is_ascii() => Marks::ALL,
                true => continue,
                false => orthography.tones(),
            };
            let letters = &mut shown.letters[token];
            if !(orthography.marks_in(letters) & unwanted).is_empty() {
                letters.iter_mut().for_each(|form| *form = orthography.without(*form, unwanted));
                hidden.push((token, letters.to_vec()));
            }
        }
        (shown, hidden)
    }
}

impl Revision {
    /// Gives each spelling of `shown` the marks of `typed`, and favours those that had them.
    fn impose(&mut self, orthography: &Orthography, shown: &[Form], typed: &[Form]) {
        self.spellings.retain(|(spelling, _)| orthography.completes_word(shown, spelling));
        let total = |spellings: &Spellings| spellings.iter().map(|(_, weight)| weight).sum::<f32>();
        let mut foreign = self.foreign;
        for (spelling, weight) in &mut self.spellings {
            if spelling == shown {
                let own = (*weight - foreign).max(0.0);
                foreign -= *weight - own;
                *weight = own;
            }
        }
        let before = total(&self.spellings);
        for (spelling, weight) in &mut self.spellings {
            if !orthography.completes_word(typed, spelling) {
                *weight *= LACKS_HIDDEN;
            }
            for (form, &typed) in spelling.iter_mut().zip(typed) {
                *form = orthography.with_marks_of(*form, typed).unwrap_or(typed);
            }
        }
        let scale = before / total(&self.spellings).max(f32::MIN_POSITIVE);
        self.spellings.iter_mut().for_each(|(_, weight)| *weight *= scale);
        self.spellings.push((typed.to_vec(), self.foreign));
    }
}

/// The bare names of `passage` that were typed elsewhere with all their marks. `shown` is the same
/// passage as the engine sees it.
fn carried_names(
    restorer: &FallibleRestorer,
    uses: &NameUses,
    passage: &Passage,
    shown: &Passage,
) -> Vec<(usize, Vec<Form>)> {
    let orthography = restorer.orthography();
    let is_bare = |&&token: &&usize| {
        shown.is_open(token) && orthography.marks_in(shown.letters(token)).is_empty()
    };
    let carry = |&token: &usize| {
        let spelling = uses.typed(passage.items()[token].key)?;
        let has_tones = !(orthography.marks_in(spelling) & orthography.tones()).is_empty();
        let fits = orthography.completes_word(passage.letters(token), spelling);
        (fits && (has_tones || !restorer.knows_tones)).then(|| (token, spelling.to_vec()))
    };
    passage.capitals.iter().filter(is_bare).filter_map(carry).collect()
}

fn likely(weighed: &Candidates, token: usize) -> impl Iterator<Item = (&[Form], f32)> {
    let likely = weighed.of(token).iter().filter(|option| option.weight > 1e-4);
    likely.map(|option| (weighed.spelling(option), option.weight))
}

fn owned(weighed: &Candidates, token: usize) -> Spellings {
    likely(weighed, token).map(|(spelling, weight)| (spelling.to_vec(), weight)).collect()
}
