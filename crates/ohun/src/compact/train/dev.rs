//! Measures the engine on dev text, and fits the weights that blend its two models.

use ohun_store::{Archive, Error};
use ohun_text::Orthography;
use rayon::prelude::*;

use super::example::Example;
use crate::compact::{Compact, CompactConfig};
use crate::engine::{Engine, Passage};

/// The powers that are tried for the network's probabilities and for the trigram's.
const NETWORK_WEIGHTS: [f32; 3] = [0.45, 0.6, 0.8];
const TRIGRAM_WEIGHTS: [f32; 4] = [0.15, 0.3, 0.45, 0.6];
/// Added to the right spelling's probability, so that errors in the dev text do not dominate the
/// loss.
const SMOOTHING: f32 = 0.02;

/// The passages that an engine is given at once.
const BATCH: usize = 64;

/// Marked passages, to be restored from bare.
pub(super) struct DevSet<'a> {
    pub orthography: &'a Orthography,
    pub passages: Vec<&'a Passage>,
}

/// Means over the dev words.
pub(super) struct DevMetrics {
    pub accuracy: f64,
    pub loss: f64,
}

impl DevSet<'_> {
    pub fn measure(&self, config: CompactConfig, archive: &Archive) -> Result<DevMetrics, Error> {
        let engine = Compact::load(config, self.orthography.clone(), archive)?;
        let words: Vec<_> = self
            .passages
            .par_chunks(BATCH)
            .flat_map_iter(|gold| self.judge(&engine, gold))
            .collect();
        let count = words.len().max(1) as f64;
        Ok(DevMetrics {
            accuracy: words.iter().filter(|&&(is_right, _)| is_right).count() as f64 / count,
            loss: words.iter().map(|&(_, weight)| -f64::from(weight + SMOOTHING).ln()).sum::<f64>()
                / count,
        })
    }

    /// The accuracy of leaving every word bare.
    pub fn baseline(&self) -> f64 {
        let words =
            self.passages.iter().flat_map(|gold| gold.open_tokens().map(|at| gold.letters(at)));
        let bare = words.clone().filter(|word| self.orthography.marks_in(word).is_empty());
        bare.count() as f64 / words.count().max(1) as f64
    }

    /// `config` with the weights under which the dev text is likeliest. Fitting the loss, rather
    /// than accuracy, also calibrates the confidences.
    pub fn fit_blend(
        &self,
        config: CompactConfig,
        archive: &Archive,
    ) -> Result<CompactConfig, Error> {
        let mut best = (f64::INFINITY, config);
        for network_weight in NETWORK_WEIGHTS {
            for trigram_weight in TRIGRAM_WEIGHTS {
                let config = CompactConfig { network_weight, trigram_weight, ..config };
                let loss = self.measure(config, archive)?.loss;
                if loss < best.0 {
                    best = (loss, config);
                }
            }
        }
        Ok(best.1)
    }

    /// For each word, whether it is restored rightly, and the right spelling's probability.
    fn judge(&self, engine: &Compact, gold: &[&Passage]) -> Vec<(bool, f32)> {
        let mut words = Vec::new();
        for (gold, candidates) in gold.iter().zip(engine.weigh(&bare(self.orthography, gold))) {
            for token in gold.open_tokens() {
                let options = candidates.of(token);
                let symbol = gold.symbol(token);
                let right = options.iter().find(|option| option.symbol == symbol);
                let weight = right.map_or(0.0, |right| right.weight);
                words.push((options.iter().all(|option| option.weight <= weight), weight));
            }
        }
        words
    }
}

/// Marked passages with the spellings that `engine` gives them from bare.
pub(super) fn restore_from_bare(engine: &dyn Engine, gold: &[&Passage]) -> Vec<Passage> {
    let restore_from_bare = |gold: &[&Passage]| {
        let mut passages = bare(engine.orthography(), gold);
        let weighed = engine.weigh(&passages);
        for (passage, candidates) in passages.iter_mut().zip(weighed) {
            for token in passage.open_tokens().collect::<Vec<_>>() {
                let best = candidates.of(token).iter().max_by(|a, b| a.weight.total_cmp(&b.weight));
                if let Some(best) = best {
                    passage.letters[token].copy_from_slice(candidates.spelling(best));
                }
            }
        }
        passages
    };
    gold.par_chunks(BATCH).flat_map_iter(restore_from_bare).collect()
}

fn bare(orthography: &Orthography, gold: &[&Passage]) -> Vec<Passage> {
    gold.iter().map(|gold| Example::bare(orthography, gold).typed).collect()
}
