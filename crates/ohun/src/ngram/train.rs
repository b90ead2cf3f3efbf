//! Trains the n-gram engine.

use ohun_store::Archive;
use serde::{Deserialize, Serialize};

use super::{NgramConfig, Unit, spell_out};
use crate::engine::Passage;
use crate::error::Error;
use crate::lexicon::SpellingCounts;
use crate::lm::{MAX_ORDER, NgramCounts, Smoothing};
use crate::model::{Model, RestorerConfig};
use crate::train::Corpus;

/// How to train the n-gram engine. The default is the paper's interpolated word trigram.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct NgramSettings {
    /// The length of the longest n-gram, from 1 to 8. The default is 3 words or 7 letters.
    pub order: Option<usize>,
    /// How probability mass is reserved for unseen n-grams.
    pub smoothing: Smoothing,
    /// What an n-gram is a run of.
    pub unit: Unit,
}

impl NgramSettings {
    /// Refuses settings that are out of range.
    pub fn check(&self) -> Result<(), Error> {
        if self.order.is_none_or(|order| (1..=MAX_ORDER).contains(&order)) {
            return Ok(());
        }
        Err(Error::Setting(format!("the order must be from 1 to {MAX_ORDER}")))
    }
}

/// Trains the n-gram engine. Foreign text is counted like any other, so its words stay bare.
pub fn train_ngram(corpus: &Corpus, settings: NgramSettings) -> Result<Model, Error> {
    settings.check()?;
    let NgramSettings { order, smoothing, unit } = settings;
    let order = order.unwrap_or(if unit == Unit::Word { 3 } else { 7 });
    let split = corpus.split()?;
    let foreign = corpus.foreign().map(|passage| (passage, 1.0));
    let training = || split.training.iter().copied().chain(foreign.clone());

    let mut counts = NgramCounts::new(order);
    training().for_each(|(passage, weight)| counts.add(symbols(passage, unit), weight));
    let weights = (smoothing == Smoothing::Interpolation)
        .then(|| counts.fit_weights(split.dev.iter().map(|passage| symbols(passage, unit))));
    for &(passage, weight) in &split.held_out {
        counts.add(symbols(passage, unit), weight);
    }

    let mut archive = Archive::default();
    match weights {
        Some(weights) => counts.store_interpolated(&weights, &mut archive),
        None => counts.store_kneser_ney(1, &mut archive),
    }
    let lexicon =
        SpellingCounts::new(training().chain(split.held_out.iter().copied()), [].into_iter())
            .lexicon(0.0);
    lexicon.store(&mut archive);

    // Words seen once stand in for words never seen.
    let once = (0..lexicon.len()).filter(|&entry| lexicon.count(entry) <= 1.0);
    let is_bare =
        |&entry: &usize| lexicon.spelling(entry).all(|f| corpus.orthography().plain(f) == f);
    let unseen_confidence =
        (1 + once.clone().filter(is_bare).count()) as f32 / (2 + once.count()) as f32;

    let unit_name = if unit == Unit::Word { "word" } else { "letter" };
    let method = if smoothing == Smoothing::KneserNey { "Kneser-Ney" } else { "interpolated" };
    let config = RestorerConfig::Ngram(NgramConfig { unit, unseen_confidence });
    Ok(corpus.model(format!("{method} {unit_name} {order}-grams"), &config, archive))
}

fn symbols(passage: &Passage, unit: Unit) -> Box<dyn Iterator<Item = u64> + '_> {
    let tokens = 0..passage.len();
    match unit {
        Unit::Word => Box::new(tokens.map(|token| passage.symbol(token))),
        Unit::Letter => {
            Box::new(tokens.flat_map(|t| spell_out(passage.letters(t), passage.symbol(t))))
        }
    }
}
