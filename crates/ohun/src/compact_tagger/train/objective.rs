//! The tagger's training objective.

use std::borrow::Cow;
use std::sync::Arc;

use fastrand::Rng;
use ohun_neural::train::ops::crf_loss;
use ohun_neural::train::{self, Graph, RunId, Tensor, TensorError, Weights, shards};
use ohun_neural::{Backend, Jagged};
use ohun_store::Archive;
use ohun_text::{OUTSIDE, Orthography, Sentence, Strip, Task};

use super::TaggerSettings;

use crate::compact_tagger::features::{FeatureExtractor, IDENTITY_FEATURES};
use crate::compact_tagger::hints::Hints;
use crate::compact_tagger::network::{TaggerInputs, TaggerNetwork};
use crate::compact_tagger::{CompactTagger, CompactTaggerConfig};
use crate::error::Error;
use crate::model::Model;
use crate::tag::FallibleTagger;
use crate::train::{Digest, dev_score, feature_dropout, format_1};

pub(super) const SHARDS_PER_STEP: usize = 2;
/// A shard is closed once it holds this many tokens.
const SHARD_TOKENS: usize = 256;
/// The fraction of sentences that mixed training shows in lower case.
const LOWER_CASE: f32 = 0.04;
/// The share of sentences that are interrupted, and in those, the chance of a word after each `O`.
const INTERRUPTED: f32 = 0.4;
const INTERJECTIONS: f32 = 0.12;
/// The share of tokens whose identity is hidden from the network's own table.
const UNSEEN: f32 = 0.15;
/// The share of features that are dropped.
const NETWORK_DROPOUT: f32 = 0.15;
const LINEAR_DROPOUT: f32 = 0.2;

pub(super) struct TaggerObjective<'a> {
    pub network: TaggerNetwork,
    task: Task,
    model: &'a Model,
    config: &'a CompactTaggerConfig,
    settings: TaggerSettings,
    hints: Option<Hints>,
    training: Vec<&'a Sentence>,
    /// The dev text as it is and, in mixed training, stripped too.
    dev: Vec<Sentence>,
}

impl<'a> TaggerObjective<'a> {
    pub fn new(
        task: Task,
        model: &'a Model,
        config: &'a CompactTaggerConfig,
        settings: TaggerSettings,
        training: &'a [Cow<'a, Sentence>],
        dev: &[Cow<'_, Sentence>],
    ) -> Result<Self, Error> {
        let mut dev: Vec<_> = dev.iter().map(|sentence| Sentence::clone(sentence)).collect();
        if settings.mixed {
            let stripped: Vec<_> =
                dev.iter().map(|sentence| sentence.stripped(model.orthography())).collect();
            dev.extend(stripped);
        }
        let hints = config.hints.as_ref().map(|name| Hints::load(model.archive(), name));
        Ok(Self {
            network: TaggerNetwork::new(task, config, settings.dropout),
            hints: hints.transpose().map_err(|cause| model.damaged(cause))?,
            training: training.iter().map(Cow::as_ref).collect(),
            task,
            model,
            config,
            settings,
            dev,
        })
    }

    /// The model's archive with `weights` added.
    pub fn archive(&self, weights: &Weights) -> Result<Archive, TensorError> {
        let mut archive = self.model.archive().clone();
        weights.quantize(&mut archive)?;
        Ok(archive)
    }

    fn orthography(&self) -> &Orthography {
        self.model.orthography()
    }

    /// Inserts made-up words between the spans, to imitate code-switching.
    fn interject(&self, sentence: &Sentence, rng: &mut Rng) -> Sentence {
        let rate =
            if self.task == Task::Ner && rng.f32() < INTERRUPTED { INTERJECTIONS } else { 0.0 };
        let mut changed = Sentence::default();
        for (token, tag) in sentence.tokens.iter().zip(&sentence.tags) {
            changed.push(token, tag, 0);
            if tag == OUTSIDE && rng.f32() < rate {
                changed.push(&made_up_word(rng), OUTSIDE, 0);
            }
        }
        changed
    }

    /// Augments a sentence by stripping its marks or its capitals, at random.
    fn retype(&self, tokens: &mut [String], rng: &mut Rng) {
        let strip = match rng.u32(..100) {
            0..36 => Some(Strip::Marks),
            36..44 => Some(Strip::Plain),
            44..52 => Some(Strip::Tones),
            _ => None,
        };
        let lower = rng.f32() < LOWER_CASE;
        for token in tokens {
            if let Some(strip) = strip {
                *token = self.orthography().strip(token, strip);
            }
            if lower {
                *token = token.to_lowercase();
            }
        }
    }
}

/// A word of one to three syllables, in lower case.
fn made_up_word(rng: &mut Rng) -> String {
    let mut word = String::new();
    for _ in 0..rng.usize(1..=3) {
        for (letters, chance) in
            [("bdfghklmnpstwy", 0.8), ("hlr", 0.15), ("aeiou", 1.0), ("agnstwy", 0.3)]
        {
            let letter = rng.choice(letters.bytes());
            let is_used = rng.f32() < chance;
            if is_used {
                word.extend(letter.map(char::from));
            }
        }
    }
    word
}

/// Gives each token features of its own, and drops some of them.
fn with_dropout(inputs: TaggerInputs, rng: &mut Rng) -> TaggerInputs {
    let mut noisy = TaggerInputs { lengths: inputs.lengths, ..TaggerInputs::default() };
    for (token, &word_type) in inputs.tokens.iter().enumerate() {
        let hidden = if rng.f32() < UNSEEN { IDENTITY_FEATURES } else { 0 };
        noisy.tokens.push(token as u32);
        noisy.own.push(feature_dropout(
            &inputs.own[word_type as usize][hidden..],
            NETWORK_DROPOUT,
            rng,
        ));
        noisy.shared.push(feature_dropout(
            &inputs.shared[word_type as usize],
            NETWORK_DROPOUT,
            rng,
        ));
        noisy.linear.push(feature_dropout(&inputs.linear[token], LINEAR_DROPOUT, rng));
    }
    noisy
}

impl<'a> train::Objective for TaggerObjective<'a> {
    type Shard = Vec<&'a Sentence>;

    fn run_id(&self) -> RunId {
        let Self { task, model, config, settings, training, dev, .. } = self;
        let mut data = Digest::default();
        data.add_texts(&[task.to_string(), config.hints.clone().unwrap_or_default()]);
        data.add_orthography(model.orthography());
        data.add_sentences(training.iter().copied());
        data.add_sentences(dev.iter());
        model.add_restorer_to(&mut data);
        let sentences = training.iter().copied().chain(dev);
        let format_1 = format_1::tagger_hash(sentences, *settings, config, config.sizes, model);
        RunId::new(data.finish(), settings, format_1)
    }

    fn epoch_shards(&self, rng: &mut Rng) -> Vec<Self::Shard> {
        shards(self.training.clone(), |sentence| sentence.tokens.len(), SHARD_TOKENS, rng)
    }

    fn loss(
        &self,
        graph: &Graph<'_>,
        shard: &Self::Shard,
        rng: &mut Rng,
    ) -> Result<Option<Tensor>, TensorError> {
        let mut sentences: Vec<_> =
            shard.iter().map(|sentence| self.interject(sentence, rng)).collect();
        if self.settings.mixed {
            for sentence in &mut sentences {
                self.retype(&mut sentence.tokens, rng);
            }
        }
        let label = |tag: &String| {
            self.config.labels.binary_search(tag).expect("the labels are those of this text")
        };
        let paths: Jagged<usize> =
            sentences.iter().map(|sentence| sentence.tags.iter().map(label)).collect();
        let tokens: Vec<Vec<&str>> =
            sentences.iter().map(|s| s.tokens.iter().map(String::as_str).collect()).collect();

        let extractor = FeatureExtractor {
            orthography: self.orthography(),
            config: self.config,
            hints: self.hints.as_ref(),
        };
        let weight = ((SHARDS_PER_STEP * SHARD_TOKENS) as f64).recip();
        let scores = self.network.scores(graph, &with_dropout(extractor.read(&tokens), rng))?;
        let [network, linear] = scores.map(|s| crf_loss(&s.emissions, &s.transitions, &paths));
        (graph.add(network?, &linear?)? * weight).map(Some)
    }

    /// F1 on the dev text, with the weights quantised as they will be stored.
    fn evaluate(&self, weights: &Weights) -> Result<f64, TensorError> {
        let engine = CompactTagger::load(
            self.task,
            self.config.clone(),
            self.orthography().clone(),
            &self.archive(weights)?,
        );
        let tagger =
            FallibleTagger::with_engine(self.task, Arc::new(engine.map_err(TensorError::wrap)?));
        dev_score(&tagger, self.task, &self.dev)
    }
}
