//! Language identification: logistic regression on words and their character n-grams gives each
//! word a log-likelihood ratio, and a two-state hidden Markov model joins them into stretches.

use ohun_store::{Archive, Error};
use ohun_text::{Form, Orthography, TokenKind};

use super::weights::HashedWeights;
use crate::engine::{Case, Passage};
use crate::hash::{mix, mix_forms};

pub(super) const SECTION: &str = "identifier";

/// The odds that a line starts in the language that its user has named.
const OWN_ODDS: f32 = 1.3;
/// The probability that the language changes between two words.
const SWITCH: f32 = 0.0002;
/// No one word is worth more, in nats.
const MOST_EVIDENCE: f32 = 12.0;
/// A smaller probability of being foreign counts as none.
const NEGLIGIBLE: f32 = 0.02;
/// The same in a line that is partly of the language. An engine is better at finding where a foreign
/// clause begins and ends.
const NEGLIGIBLE_IF_MIXED: f32 = 0.97;

const LONGEST_NGRAM: usize = 4;
/// Stands for the two ends of a word.
const EDGE: Form = Form(u16::MAX);

#[repr(u64)]
enum FeatureKind {
    Word = 200,
    Shape,
    Bigram,
    Ngram,
    Spelling,
    MarkedLetter,
}

pub(crate) struct Identifier(HashedWeights);

impl Identifier {
    pub fn load(archive: &Archive) -> Result<Option<Self>, Error> {
        Ok(HashedWeights::load(archive, SECTION)?.map(Self))
    }

    /// The words of `passage` that bear on its language, each with the log odds that it gives
    /// this one.
    pub fn evidence(&self, orthography: &Orthography, passage: &Passage) -> Vec<(usize, f32)> {
        let mut features = WordFeatures::default();
        let evidence = |token| {
            let score = self.0.score(features.of_next(orthography, passage, token), 0);
            (token, score.clamp(-MOST_EVIDENCE, MOST_EVIDENCE))
        };
        words(passage).map(evidence).collect()
    }

    /// For each token, the probability that it is in a stretch of another language.
    pub fn foreign(&self, orthography: &Orthography, passage: &Passage) -> Vec<f32> {
        let switched =
            |odds: f32| (odds * (1.0 - SWITCH) + SWITCH) / (odds * SWITCH + 1.0 - SWITCH);
        let mut evidence = self.evidence(orthography, passage);
        evidence.iter_mut().for_each(|(_, score)| *score = score.exp());

        let mut foreign = vec![0.0; passage.len()];
        let mut odds = OWN_ODDS;
        for &(token, ratio) in &evidence {
            foreign[token] = odds * ratio;
            odds = switched(odds * ratio);
        }
        let mut later = 1.0;
        for &(token, ratio) in evidence.iter().rev() {
            foreign[token] = 1.0 / (1.0 + foreign[token] * later);
            later = switched(later * ratio);
        }
        let is_mixed = evidence.iter().any(|&(token, _)| foreign[token] < NEGLIGIBLE);
        let least = if is_mixed { NEGLIGIBLE_IF_MIXED } else { NEGLIGIBLE };
        foreign.iter_mut().filter(|probability| **probability < least).for_each(|p| *p = 0.0);
        foreign
    }
}

/// The tokens that bear on the language. A word in another script is never marked, and says nothing
/// of its neighbours.
pub(super) fn words(passage: &Passage) -> impl Iterator<Item = usize> {
    let is_word = |&token: &usize| passage.items()[token].kind == TokenKind::Word;
    (0..passage.len()).filter(is_word).filter(|token| !passage.other_script.contains(token))
}

/// Gives the features of one word after another.
#[derive(Default)]
pub(super) struct WordFeatures {
    features: Vec<u64>,
    letters: Vec<Form>,
    previous: u64,
}

impl WordFeatures {
    pub fn of_next(
        &mut self,
        orthography: &Orthography,
        passage: &Passage,
        token: usize,
    ) -> &[u64] {
        let item = &passage.items()[token];
        let typed = passage.letters(token);
        self.letters.clear();
        self.letters.push(EDGE);
        self.letters
            .extend(typed.iter().map(|&form| super::respeller::skeleton(orthography, form)));
        self.letters.push(EDGE);
        let word =
            if typed.is_empty() { item.key } else { mix_forms(0, self.letters.iter().copied()) };
        let is_lower = u64::from(item.case == Case::Lower);

        self.features.clear();
        self.features.extend([
            mix(FeatureKind::Word as u64, word),
            mix(mix(FeatureKind::Word as u64, word), is_lower),
            mix(mix(FeatureKind::Shape as u64, typed.len().min(10) as u64), is_lower),
            mix(mix(FeatureKind::Bigram as u64, self.previous), word),
        ]);
        self.previous = word;
        if typed.is_empty() {
            return &self.features;
        }
        // Names travel between languages, so their letters are weighed apart.
        let kind = mix(FeatureKind::Ngram as u64, is_lower);
        for start in 0..self.letters.len() - 1 {
            let mut ngram = mix_forms(kind, [self.letters[start]]);
            for &letter in self.letters[start + 1..].iter().take(LONGEST_NGRAM - 1) {
                ngram = mix_forms(ngram, [letter]);
                self.features.push(ngram);
            }
        }
        let marked = typed.iter().filter(|&&form| !orthography.marks(form).is_empty());
        let unmarked = self.features.len();
        self.features
            .extend(marked.map(|&form| mix_forms(FeatureKind::MarkedLetter as u64, [form])));
        if self.features.len() > unmarked {
            self.features.push(mix_forms(FeatureKind::Spelling as u64, typed.iter().copied()));
        }
        &self.features
    }
}
