//! The n-gram engine of Adegbola and Odilinye (2012), over words or over letters.

#[cfg(feature = "train")]
pub(crate) mod train;

use ohun_store::{Archive, Error};
use ohun_text::{Form, Orthography};
use serde::{Deserialize, Serialize};

use crate::engine::{Candidates, Engine, Passage, beam_search};
use crate::hash;
use crate::lexicon::Lexicon;
use crate::lm::{Lattice, LmState, NgramLm};

/// Follows each token in a model of letters.
const SPACE: u64 = 4;
/// The spellings of each word that a model of letters carries into the passage's lattice.
const PROPOSALS: usize = 12;

/// What an n-gram is a run of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Unit {
    /// Words and punctuation. A word that was never seen is left as it is.
    #[default]
    Word,
    /// Letters with their marks, spaces and punctuation.
    Letter,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct NgramConfig {
    unit: Unit,
    /// How often a word that was never seen is right as it is typed.
    unseen_confidence: f32,
}

pub(crate) struct Ngram {
    orthography: Orthography,
    config: NgramConfig,
    lexicon: Lexicon,
    model: NgramLm,
}

impl Ngram {
    pub fn load(
        config: NgramConfig,
        orthography: Orthography,
        archive: &Archive,
    ) -> Result<Self, Error> {
        let lexicon = Lexicon::load(archive, &orthography)?;
        Ok(Self { orthography, config, lexicon, model: NgramLm::load(archive, 1.0)? })
    }

    fn weigh_words(&self, passage: &Passage, lattice: &mut Lattice) -> Candidates {
        let mut candidates = Candidates::new(passage);
        let mut unseen = Vec::new();
        for (token, item) in passage.items().iter().enumerate() {
            let mut is_attested = false;
            if passage.is_open(token) {
                let typed = passage.letters(token);
                for entry in self.lexicon.completions(&self.orthography, item.key, typed) {
                    candidates.add(self.lexicon.spelling(entry), 1.0);
                    is_attested = true;
                }
            }
            if !is_attested {
                candidates.add_typed(passage, 1.0);
                if passage.is_open(token) {
                    unseen.push(token);
                }
            }
            candidates.end_token();
        }
        lattice.decode_words(&self.model, &mut candidates);
        for token in unseen {
            candidates.of_mut(token)[0].weight = self.config.unseen_confidence;
        }
        candidates
    }

    fn weigh_letters(&self, passage: &Passage, lattice: &mut Lattice) -> Candidates {
        let mut candidates = Candidates::new(passage);
        for token in 0..passage.len() {
            if passage.is_open(token) {
                self.propose(passage.letters(token))
                    .for_each(|spelling| candidates.add(spelling, 1.0));
            } else {
                candidates.add_typed(passage, 1.0);
            }
            candidates.end_token();
        }
        lattice.decode(&self.model, &mut candidates, |state, candidates, candidate| {
            self.model
                .advance_all(state, spell_out(candidates.spelling(candidate), candidate.symbol))
        });
        candidates
    }

    /// The likeliest spellings of a word by itself.
    fn propose(&self, typed: &[Form]) -> impl Iterator<Item = Vec<Form>> {
        let (_, start) = self.model.advance(&LmState::default(), SPACE);
        let spellings = beam_search(&self.orthography, typed, PROPOSALS, |so_far, options| {
            let mut weights = Vec::new();
            for spelling in so_far {
                let (_, state) = self.model.advance_all(&start, spelling.iter().map(letter_symbol));
                weights
                    .extend(options.iter().map(|f| self.model.advance(&state, letter_symbol(f)).0));
            }
            // Only the order matters, and long words would otherwise underflow.
            let highest = weights.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
            weights.iter().map(|weight| weight / highest).collect()
        });
        spellings.into_iter().map(|(spelling, _)| spelling)
    }
}

impl Engine for Ngram {
    fn orthography(&self) -> &Orthography {
        &self.orthography
    }

    fn knows_tones(&self) -> bool {
        self.lexicon.has_tones(&self.orthography)
    }

    fn weigh(&self, passages: &[Passage]) -> Vec<Candidates> {
        let mut lattice = Lattice::default();
        let weigh = match self.config.unit {
            Unit::Word => Self::weigh_words,
            Unit::Letter => Self::weigh_letters,
        };
        passages.iter().map(|passage| weigh(self, passage, &mut lattice)).collect()
    }
}

fn letter_symbol(form: &Form) -> u64 {
    hash::spelling([*form])
}

/// A token as a model of letters reads it: its letters or, if it has none, its own symbol.
fn spell_out(letters: &[Form], symbol: u64) -> impl Iterator<Item = u64> {
    letters.iter().map(letter_symbol).chain(letters.is_empty().then_some(symbol)).chain([SPACE])
}
