//! Finds the letters that were meant where a writer has typed stand-ins, such as an alif that lacks
//! its hamza.
//!
//! A log-linear model predicts each such letter from a text in which none can be told from its
//! rivals. How often this writer uses each stand-in is then inferred from the whole passage, so that
//! standard spelling is left as it is.

use ohun_neural::softmax;
use ohun_store::{Archive, Error};
use ohun_text::{Form, MOST_RIVALS, Orthography, StandIn};

use super::weights::HashedWeights;
use crate::engine::{Passage, bare_key};
use crate::hash::{mix, mix_forms};

pub(super) const SECTION: &str = "respeller";

/// Kinds of writer: how often each types a stand-in for the standard letter, and its prior.
const WRITERS: [(f32, f32); 3] = [(0.0, 0.965), (0.4, 0.005), (0.99, 0.03)];
/// Scores are multiplied by this, since the model is overconfident on words that it has not seen.
const SHARPNESS: f32 = 0.8;
/// Added to the probability of the typed letter, for the slips of careful writers.
const SMOOTHING: f32 = 0.003;
/// Stands for the places beyond the ends of a word.
const EDGE: Form = Form(u16::MAX);
/// Windows around a letter, as the letters before and after it.
const WINDOWS: [(usize, usize); 8] =
    [(1, 1), (2, 0), (2, 2), (1, 3), (3, 1), (1, 5), (4, 1), (3, 4)];

pub(crate) struct Respeller(HashedWeights);

/// A letter that has rivals.
pub(super) struct Site {
    pub token: usize,
    pub at: usize,
    pub features: Vec<u64>,
}

/// A site, and the probability of each of its letter's rivals.
struct Prediction<'a> {
    token: usize,
    at: usize,
    typed: Form,
    rivals: &'a [Form],
    probabilities: [f32; MOST_RIVALS],
}

impl Respeller {
    pub fn load(archive: &Archive) -> Result<Option<Self>, Error> {
        Ok(HashedWeights::load(archive, SECTION)?.map(Self))
    }

    /// Writes the standard letters into the open words of `passage` that `may_change`.
    pub fn respell(
        &self,
        orthography: &Orthography,
        passage: &mut Passage,
        may_change: impl Fn(usize) -> bool,
    ) {
        let mut predictions = Vec::new();
        for_each_site(orthography, passage, |site| {
            if may_change(site.token) {
                predictions.push(self.predict(orthography, passage, site));
            }
        });
        for stand_in in orthography.stand_ins() {
            let writers = writers(stand_in, &predictions);
            for site in predictions.iter().filter(|site| site.typed == stand_in.typed) {
                let weight = |&letter: &Form| site.probability(letter);
                let meant = stand_in.meant.iter().max_by(|a, b| weight(a).total_cmp(&weight(b)));
                let Some(meant) = meant.filter(|_| site.stands_in(stand_in, writers) > 0.5) else {
                    continue;
                };
                let letters = &mut passage.letters[site.token];
                if let Some(form) = orthography.with_marks_of(*meant, letters[site.at]) {
                    letters[site.at] = form;
                    passage.items[site.token].key = bare_key(orthography, letters);
                }
            }
        }
    }

    fn predict<'a>(
        &self,
        orthography: &'a Orthography,
        passage: &Passage,
        &Site { token, at, ref features }: &Site,
    ) -> Prediction<'a> {
        let typed = orthography.plain(passage.letters(token)[at]);
        let rivals = orthography.rivals(typed);
        let mut probabilities = [0.0; MOST_RIVALS];
        for (class, score) in probabilities[..rivals.len()].iter_mut().enumerate() {
            *score = SHARPNESS * self.0.score(features, class);
        }
        softmax(&mut probabilities[..rivals.len()]);
        Prediction { token, at, typed, rivals, probabilities }
    }
}

impl Prediction<'_> {
    fn probability(&self, letter: Form) -> f32 {
        let class = self.rivals.iter().position(|&rival| rival == letter);
        class.map_or(0.0, |class| self.probabilities[class])
    }

    /// The likelihood of the typed letter as itself, and as a stand-in that is typed at this rate.
    fn likelihoods(&self, stand_in: &StandIn, rate: f32) -> (f32, f32) {
        let meant: f32 = stand_in.meant.iter().map(|&letter| self.probability(letter)).sum();
        (self.probability(self.typed) + SMOOTHING, rate * meant)
    }

    /// The probability that the typed letter means another, given that of each kind of writer.
    fn stands_in(&self, stand_in: &StandIn, writers: [f32; WRITERS.len()]) -> f32 {
        let given = |(probability, (rate, _)): (f32, (f32, f32))| {
            let (as_itself, as_stand_in) = self.likelihoods(stand_in, rate);
            probability * as_stand_in / (as_itself + as_stand_in)
        };
        writers.into_iter().zip(WRITERS).map(given).sum()
    }
}

/// The posterior of each kind of writer, as far as `stand_in` goes.
fn writers(stand_in: &StandIn, sites: &[Prediction<'_>]) -> [f32; WRITERS.len()] {
    let log_posterior = |(rate, prior): (f32, f32)| {
        let likelihood = |site: &Prediction<'_>| {
            if site.typed == stand_in.typed {
                let (as_itself, as_stand_in) = site.likelihoods(stand_in, rate);
                Some(as_itself + as_stand_in)
            } else {
                stand_in.meant.contains(&site.typed).then_some(1.0 - rate)
            }
        };
        prior.ln() + sites.iter().filter_map(likelihood).map(f32::ln).sum::<f32>()
    };
    let mut posterior = WRITERS.map(log_posterior);
    softmax(&mut posterior);
    posterior
}

/// A letter without its marks, as the first of those that it is confused with.
#[inline]
pub(super) fn skeleton(orthography: &Orthography, form: Form) -> Form {
    orthography.rivals(form).first().copied().unwrap_or(orthography.plain(form))
}

/// Visits each letter of an open word that may be a stand-in, or have one.
pub(super) fn for_each_site(
    orthography: &Orthography,
    passage: &Passage,
    mut visit: impl FnMut(&Site),
) {
    let skeletons = |token| passage.letters(token).iter().map(|&form| skeleton(orthography, form));
    let word = |token: usize| match passage.items().get(token) {
        Some(item) if passage.letters(token).is_empty() => [item.key; 3],
        Some(_) => [
            mix_forms(0, skeletons(token)),
            mix_forms(1, skeletons(token).take(2)),
            mix_forms(2, skeletons(token).rev().take(1)),
        ],
        None => [0; 3],
    };
    let may_be_inside = |form| {
        let mut anywhere = orthography.stand_ins().iter().filter(|stand_in| !stand_in.is_final);
        anywhere.any(|stand_in| orthography.rivals(form).contains(&stand_in.typed))
    };

    let mut site = Site { token: 0, at: 0, features: Vec::new() };
    let mut letters = Vec::new();
    for token in passage.open_tokens() {
        letters.clear();
        letters.extend(skeletons(token));
        for (at, &form) in letters.iter().enumerate() {
            if orthography.rivals(form).is_empty() || at + 1 < letters.len() && !may_be_inside(form)
            {
                continue;
            }
            site.token = token;
            site.at = at;
            site.features.clear();
            let neighbours = [word(token.wrapping_sub(1)), word(token + 1)];
            add_features(&letters, at, neighbours, &mut site.features);
            visit(&site);
        }
    }
}

/// Each neighbour is the hashes of its word, its first letters and its last.
fn add_features(word: &[Form], at: usize, neighbours: [[u64; 3]; 2], features: &mut Vec<u64>) {
    let letter = |at: usize| word.get(at).copied().unwrap_or(EDGE);
    let window = |(before, after): (usize, usize)| {
        mix_forms(0, (0..=before + after).map(|step| letter((at + step).wrapping_sub(before))))
    };
    let whole = mix_forms(at as u64, word.iter().copied());
    let rest = mix_forms(at.min(1) as u64, word[at..].iter().copied());
    let start = mix_forms((word.len() - at) as u64, word[..=at].iter().copied());
    // Proclitics change the first letters of a word, and little else.
    let stems = [1, 2, 3].map(|cut| mix_forms(0, word.iter().copied().skip(cut.min(at))));
    let shape = mix(mix_forms(at as u64, [word[at]]), word.len() as u64);

    features.extend([whole, whole, rest, start, shape]);
    features.extend(stems);
    features.extend(WINDOWS.map(window));
    for [neighbour, opening, closing] in neighbours {
        features.extend([mix(whole, neighbour), mix(whole, opening), mix(whole, closing)]);
        features.extend([mix(shape, neighbour), mix(window((1, 1)), opening)]);
    }
    for (kind, feature) in (0..).zip(features) {
        *feature = mix(mix_forms(kind, [word[at]]), *feature);
    }
}
