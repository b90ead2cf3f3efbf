//! The restorer's training objective.

use fastrand::Rng;
use ohun_neural::train::{Graph, Objective, RunId, Tensor, TensorError, Weights, shards};
use ohun_store::Archive;
use ohun_text::Orthography;

use super::CompactSettings;
use super::batch::{Batcher, RestorerBatch};
use super::dev::{DevSet, restore_from_bare};
use super::example::Example;
use crate::compact::features::Features;
use crate::compact::network::RestorerNetwork;
use crate::compact::{CompactConfig, Sizes};
use crate::engine::Passage;
use crate::error::Error;

use crate::lexicon::{Lexicon, SpellingCounts};
use crate::lm::NgramCounts;
use crate::model::Model;
use crate::train::{Corpus, Digest, format_1};

pub(super) const SHARDS_PER_STEP: usize = 2;
/// A shard is closed once it holds this many tokens.
pub(super) const SHARD_TOKENS: usize = 640;
/// The wholly foreign lines in an epoch, for each line of the language.
const FOREIGN_LINES: f32 = 0.04;
/// A small corpus is passed over until the weights have been updated about this often.
pub(super) const MIN_STEPS: usize = 1500;

/// In a corpus of more tokens than this, a trigram that was seen once is not worth its space.
const SMALL_CORPUS: usize = 300_000;

/// One line of an epoch.
pub(super) enum Line<'a> {
    Native(&'a Passage),
    Foreign(&'a Passage),
}

pub(super) struct RestorerObjective<'a> {
    pub network: RestorerNetwork,
    pub config: CompactConfig,
    orthography: &'a Orthography,
    /// Each passage with the number of times that an epoch shows it, on average.
    training: Vec<(&'a Passage, f32)>,
    foreign: Vec<&'a Passage>,
    pub dev: DevSet<'a>,
    /// All the words of the text, and those that the model keeps.
    seen: Lexicon,
    lexicon: Lexicon,
    /// All of the model that training does not change, such as the lexicon and the trigram.
    counted: Archive,
    /// Whether the language head is trained. A model that is adapted with no foreign
    /// text would learn that all are.
    trains_language_head: bool,
    run_id: RunId,
}

impl<'a> RestorerObjective<'a> {
    /// The objective of a new network or, given a stored one with its config, of adapting that.
    pub fn new(
        corpus: &'a Corpus,
        settings: CompactSettings,
        base: Option<(&Model, CompactConfig)>,
    ) -> Result<Self, Error> {
        let split = corpus.split()?;
        let orthography = corpus.orthography();

        // A lexicon that has room only for common words has none for a model's guesses.
        let has_floor =
            base.map_or(settings.lexicon_floor > 0, |(_, config)| config.lexicon_floor > 0.0);
        let model_marked = corpus.model_marked().filter(|_| !has_floor);
        let mut tally = SpellingCounts::new(split.training.iter().copied(), model_marked);
        let mut counted = Archive::default();
        if let Some((model, _)) = base {
            counted = model.archive().clone();
            let known =
                Lexicon::load(&counted, orthography).map_err(|cause| model.damaged(cause))?;
            let (passages, weights): (Vec<_>, Vec<_>) = split.training.iter().copied().unzip();
            let guessed = restore_from_bare(&*model.engine()?, &passages);
            tally.add_to(
                orthography,
                &known,
                &SpellingCounts::new(guessed.iter().zip(weights), [].into_iter()),
            );
        }

        let seen = tally.lexicon(0.0);
        let config = base.map_or_else(|| fitted_config(settings, seen.len()), |(_, config)| config);
        let floor = config.lexicon_floor;
        let lexicon = if floor > 0.0 { tally.lexicon(floor) } else { seen.clone() };
        lexicon.store(&mut counted);
        let mut network =
            RestorerNetwork::new(config.sizes, orthography.form_count(), settings.dropout);
        if base.is_some() {
            network.freeze_words();
        } else if config.trigram_weight > 0.0 {
            store_trigram(&split.training, settings.seed, &mut counted);
        }

        let dev = if split.dev.is_empty() {
            split.training.iter().map(|line| line.0).collect()
        } else {
            split.dev
        };
        Ok(Self {
            network,
            config,
            orthography,
            training: split.training.into_iter().chain(corpus.model_marked()).collect(),
            foreign: corpus.foreign().collect(),
            dev: DevSet { orthography, passages: dev },
            seen,
            lexicon,
            counted,
            trains_language_head: base.is_none() || corpus.foreign().next().is_some(),
            run_id: run_id(corpus, settings, base.map(|(model, _)| model)),
        })
    }

    /// The tokens of an epoch.
    pub fn tokens(&self) -> f32 {
        self.training.iter().map(|(line, weight)| line.len() as f32 * weight).sum()
    }

    /// All that the engine needs in order to run with `weights`.
    pub fn archive(&self, weights: &Weights) -> Result<Archive, TensorError> {
        let mut archive = self.counted.clone();
        weights.quantize(&mut archive)?;
        Ok(archive)
    }
}

fn run_id(corpus: &Corpus, settings: CompactSettings, base: Option<&Model>) -> RunId {
    let mut data = Digest::default();
    data.add_orthography(corpus.orthography());
    data.add(corpus.hash_passages(0));
    if let Some(base) = base {
        base.add_restorer_to(&mut data);
    }
    RunId::new(data.finish(), &settings, format_1::restorer_hash(corpus, settings, base))
}

/// The config of a new network, whose tables suit a lexicon of this many spellings.
fn fitted_config(settings: CompactSettings, spellings: usize) -> CompactConfig {
    let fitted = |rows: usize| rows.min(1024 + 16 * spellings);
    let sizes = Sizes {
        word_rows: fitted(settings.sizes.word_rows),
        spelling_rows: fitted(settings.sizes.spelling_rows),
        letter_rows: fitted(settings.sizes.letter_rows),
        ..settings.sizes
    };
    let lexicon_floor = settings.lexicon_floor as f32;
    let (network_weight, trigram_weight) =
        if lexicon_floor > 0.0 { (1.0, 0.0) } else { (0.6, 0.45) };
    CompactConfig { sizes, network_weight, trigram_weight, rare: 3.0, lexicon_floor }
}

/// Kneser-Ney needs whole counts, so a source whose weight is below 1 is subsampled.
fn store_trigram(training: &[(&Passage, f32)], seed: u64, archive: &mut Archive) {
    let mut counts = NgramCounts::new(3);
    let mut rng = Rng::with_seed(seed);
    let mut tokens = 0;
    for &(passage, weight) in training {
        let is_sampled = rng.f32() < weight;
        if !is_sampled {
            continue;
        }
        counts.add((0..passage.len()).map(|token| passage.symbol(token)), 1.0);
        tokens += passage.len();
    }
    counts.store_kneser_ney(if tokens > SMALL_CORPUS { 2 } else { 1 }, archive);
}

impl<'a> Objective for RestorerObjective<'a> {
    type Shard = Vec<Line<'a>>;

    fn run_id(&self) -> RunId {
        self.run_id.clone()
    }

    fn epoch_shards(&self, rng: &mut Rng) -> Vec<Self::Shard> {
        let mut lines = Vec::new();
        for &(passage, weight) in &self.training {
            lines.extend((0..(weight + rng.f32()) as usize).map(|_| Line::Native(passage)));
        }
        for _ in 0..(FOREIGN_LINES * lines.len() as f32).ceil() as usize {
            lines.extend(rng.choice(&self.foreign).map(|&passage| Line::Foreign(passage)));
        }
        let tokens = |&(Line::Native(passage) | Line::Foreign(passage)): &Line<'_>| passage.len();
        shards(lines, tokens, SHARD_TOKENS, rng)
    }

    fn loss(
        &self,
        graph: &Graph<'_>,
        shard: &Self::Shard,
        rng: &mut Rng,
    ) -> Result<Option<Tensor>, TensorError> {
        let mut batcher = Batcher {
            features: Features { orthography: self.orthography, sizes: &self.config.sizes },
            seen: &self.seen,
            lexicon: &self.lexicon,
            lexicon_floor: self.config.lexicon_floor,
            trains_language_head: self.trains_language_head,
            batch: RestorerBatch::default(),
        };
        for line in shard {
            let example = match line {
                Line::Native(gold) => Example::native(self.orthography, gold, &self.foreign, rng),
                Line::Foreign(line) => Example::foreign(self.orthography, line, rng),
            };
            batcher.add(&example, rng);
        }
        batcher.batch.loss(&self.network, graph, ((SHARDS_PER_STEP * SHARD_TOKENS) as f64).recip())
    }

    /// Word accuracy on bare dev text, with the weights quantised as they will be stored.
    fn evaluate(&self, weights: &Weights) -> Result<f64, TensorError> {
        let metrics = self.dev.measure(self.config, &self.archive(weights)?);
        Ok(metrics.map_err(TensorError::wrap)?.accuracy)
    }
}
