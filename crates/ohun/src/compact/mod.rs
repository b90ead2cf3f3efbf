//! The compact engine: a BiLSTM weighs each word's spellings, and a word trigram joins them up.

mod features;
mod letter_inputs;
mod network;
mod predict;
mod sizes;
#[cfg(feature = "train")]
pub(crate) mod train;

use ohun_neural::{Int8, Jagged, Matrix, softmax};
use ohun_store::{Archive, Error};
use ohun_text::{Form, Orthography};
use serde::{Deserialize, Serialize};

use crate::engine::{Candidates, Engine, Passage, beam_search};
use crate::lexicon::Lexicon;
use crate::lm::{Lattice, NgramLm};
pub(crate) use features::Features;
use letter_inputs::ContextRows;
pub(crate) use network::{BiLstmEncoder, WORDS};
use network::{RestorerNetwork, ScoredPairs};
use predict::{BatchPredictions, WordPrediction};
pub use sizes::Sizes;

/// A spelling with less probability than this is not worth the language model's time.
const NEGLIGIBLE: f32 = 0.001;
/// The spellings that are tried for a rare word, letter by letter.
const PROPOSALS: usize = 4;

/// The probability that the right spelling is among the candidates at all, for a word that the
/// training text has and for one that it lacks. A speller's own probabilities allow for the latter.
const SEEN_TRUST: f32 = 0.97;
const UNSEEN_TRUST: f32 = 0.75;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct CompactConfig {
    pub sizes: Sizes,
    /// The powers that the network's and the trigram's probabilities are raised to. If the
    /// second is 0, there is no trigram.
    network_weight: f32,
    trigram_weight: f32,
    /// A word that was seen more often than this is not spelt letter by letter.
    rare: f32,
    /// The lexicon holds only the words that were seen more often than this.
    #[serde(default)]
    lexicon_floor: f32,
}

pub(crate) struct Compact {
    orthography: Orthography,
    config: CompactConfig,
    network: RestorerNetwork,
    weights: Int8,
    lexicon: Lexicon,
    trigram: Option<NgramLm>,
}

impl Compact {
    pub fn load(
        config: CompactConfig,
        orthography: Orthography,
        archive: &Archive,
    ) -> Result<Self, Error> {
        if !config.sizes.are_valid() {
            return Err(Error::Section("restore".to_owned()));
        }
        let network = RestorerNetwork::new(config.sizes, orthography.form_count(), 0.0);
        Ok(Self {
            weights: Int8::load(&network.spec, archive)?,
            lexicon: Lexicon::load(archive, &orthography)?,
            trigram: (config.trigram_weight > 0.0)
                .then(|| NgramLm::load(archive, config.trigram_weight))
                .transpose()?,
            orthography,
            config,
            network,
        })
    }

    fn features(&self) -> Features<'_> {
        Features { orthography: &self.orthography, sizes: &self.config.sizes }
    }

    /// The network's candidates for a passage whose open words are `words`. Each token's typed
    /// spelling comes first.
    fn propose(
        &self,
        passage: &Passage,
        words: &[WordPrediction],
        predictions: &BatchPredictions,
    ) -> Candidates {
        let mut candidates = Candidates::new(passage);
        let mut words = words.iter();
        for token in 0..passage.len() {
            candidates.add_typed(passage, f32::from(!passage.is_open(token)));
            let word = if passage.is_open(token) { words.next() } else { None };
            if let Some(word) = word {
                let mut share = 1.0;
                if let Some(rows) = word.letter_context {
                    // Spelling a word out counts for as much as having seen it once.
                    share = word.count / (word.count + 1.0);
                    for (spelling, weight) in
                        self.spell(&predictions.letter_contexts, rows, passage.letters(token))
                    {
                        candidates.add(spelling, (1.0 - share) * weight);
                    }
                }
                let attested = &predictions.attested[word.attested.clone()];
                for &(entry, weight) in attested.iter().filter(|(_, weight)| *weight >= NEGLIGIBLE)
                {
                    candidates.add(self.lexicon.spelling(entry), share * weight);
                }
                if attested.is_empty() {
                    candidates.add_typed(passage, f32::MIN_POSITIVE);
                }
            }
            candidates.end_token();
            for option in
                candidates.of_mut(token).iter_mut().filter(|o| o.weight != 0.0 && o.weight != 1.0)
            {
                option.weight = option.weight.powf(self.config.network_weight);
            }
        }
        candidates
    }

    /// The likeliest spellings of a rare word, which has these rows of `contexts`.
    fn spell(&self, contexts: &Matrix, rows: ContextRows, typed: &[Form]) -> Vec<(Vec<Form>, f32)> {
        beam_search(&self.orthography, typed, PROPOSALS, |so_far, forms| {
            if forms.len() == 1 {
                return vec![1.0; so_far.len()];
            }
            let bags = forms.iter().map(|&form| self.features().form(form)).collect();
            let mut letters = Jagged::default();
            let mut options = ScoredPairs { bags, pairs: Vec::new() };
            for (chosen, letter) in so_far.iter().zip(0..) {
                letters.push_with(|rows| self.features().letter(chosen, typed, rows));
                options.pairs.extend((0..forms.len() as u32).map(|form| [letter, form]));
            }
            let words = vec![rows.of_letter(so_far[0].len()); so_far.len()];
            let Ok(scores) =
                self.network.form_scores(&self.weights, contexts, &words, &letters, &options);
            let mut scores = scores.into_values();
            scores.chunks_exact_mut(forms.len()).for_each(softmax);
            scores
        })
    }
}

impl Engine for Compact {
    fn orthography(&self) -> &Orthography {
        &self.orthography
    }

    fn knows_tones(&self) -> bool {
        self.lexicon.has_tones(&self.orthography)
    }

    fn weigh(&self, passages: &[Passage]) -> Vec<Candidates> {
        let predictions = BatchPredictions::new(self, passages);
        let mut words = &predictions.words[..];
        let mut lattice = Lattice::default();
        let weigh = |passage: &Passage| {
            let (own, rest) = words.split_at(passage.open_tokens().count());
            words = rest;
            let mut candidates = self.propose(passage, own, &predictions);
            if let Some(trigram) = &self.trigram {
                lattice.decode_words(trigram, &mut candidates);
            }
            for (token, word) in passage.open_tokens().zip(own) {
                let is_guess = word.count == 0.0 && self.config.sizes.speller == 0;
                let trust = if is_guess { UNSEEN_TRUST } else { SEEN_TRUST };
                let options = candidates.of_mut(token);
                options.iter_mut().for_each(|option| option.weight *= trust * (1.0 - word.foreign));
                options[0].weight += word.foreign;
                candidates.set_foreign(token, word.foreign);
            }
            candidates
        };
        passages.iter().map(weigh).collect()
    }
}

/// What a spelling's count adds to the network's score for it.
fn prior(count: f32) -> f32 {
    count.ln()
}
