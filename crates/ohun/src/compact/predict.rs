//! Runs the network over a batch of passages.

use std::ops::Range;

use foldhash::HashMap;
use ohun_neural::{Jagged, Matrix, PackedSequence, softmax};

use super::letter_inputs::{ContextRows, LetterInputs};
use super::network::ScoredPairs;
use super::{Compact, prior};
use crate::engine::Passage;

/// A word that is foreign with this probability is not worth spelling out.
const SURELY_FOREIGN: f32 = 0.95;

/// The network's prediction for a word that may gain marks.
pub(super) struct WordPrediction {
    /// The probability that it belongs to another language.
    pub foreign: f32,
    /// How often its attested spellings were seen.
    pub count: f32,
    /// Where those spellings are in [`BatchPredictions::attested`].
    pub attested: Range<usize>,
    /// Its rows of [`BatchPredictions::letter_contexts`], if it is rare enough to be spelt out.
    pub letter_context: Option<ContextRows>,
}

/// The network's predictions for a batch.
pub(super) struct BatchPredictions {
    pub words: Vec<WordPrediction>,
    /// Lexicon entries with their probabilities.
    pub attested: Vec<(usize, f32)>,
    pub letter_contexts: Matrix,
}

/// A batch as the network's input. Work that depends only on the word is done once for each type.
#[derive(Default)]
struct RestorerInputs {
    /// The type of each token.
    tokens: Vec<u32>,
    /// The tokens that may gain marks.
    open: Vec<u32>,
    /// For each type, its features, and its lexicon entries with their priors.
    features: Jagged<u32>,
    entries: Jagged<(usize, f32)>,
    /// A bag for each of the items of `entries`, and the scores that are wanted of them.
    spellings: ScoredPairs,
}

impl RestorerInputs {
    fn new(engine: &Compact, passages: &[Passage]) -> Self {
        let features = engine.features();
        let lexicon = &engine.lexicon;
        let mut inputs = Self::default();
        let mut types = HashMap::default();
        let entries = &mut inputs.entries;
        let ScoredPairs { bags, pairs } = &mut inputs.spellings;
        for passage in passages {
            for (token, item) in passage.items().iter().enumerate() {
                let row = inputs.tokens.len() as u32;
                let typed = passage.letters(token);
                let word_type =
                    *types.entry((item.key, item.kind, item.case, typed)).or_insert_with(|| {
                        inputs.features.push_with(|rows| features.token(item, typed, rows));
                        let found = lexicon.completions(&engine.orthography, item.key, typed);
                        entries.push(found.map(|entry| (entry, prior(lexicon.count(entry)))));
                        match &entries[entries.len() - 1] {
                            [_] => bags.push([]),
                            several => several.iter().for_each(|&(entry, _)| {
                                bags.push_with(|rows| {
                                    features.spelling(lexicon.spelling(entry), typed, rows)
                                });
                            }),
                        }
                        entries.len() - 1
                    });
                inputs.tokens.push(word_type as u32);
                if passage.is_open(token) {
                    inputs.open.push(row);
                    pairs.extend(entries.span(word_type).map(|bag| [row, bag as u32]));
                }
            }
        }
        inputs
    }
}

impl BatchPredictions {
    pub fn new(engine: &Compact, passages: &[Passage]) -> Self {
        let Compact { network, weights, lexicon, config, .. } = engine;
        let inputs = RestorerInputs::new(engine, passages);
        let steps = PackedSequence::new(passages.iter().map(Passage::len));
        let Ok(context) = network.context(weights, &inputs.features, &inputs.tokens, &steps);
        let Ok(queries) = network.word_queries(weights, &context);
        let Ok(languages) = network.language_scores(weights, &queries, &inputs.open);
        let Ok(scores) = network.spelling_scores(weights, &queries, &inputs.spellings);

        let mut languages = languages.into_values();
        let mut scores = scores.into_values();
        let mut words = Vec::with_capacity(inputs.open.len());
        let mut rare = LetterInputs::default();
        let typed = passages.iter().flat_map(|p| p.open_tokens().map(|token| p.letters(token)));
        let mut attested = Vec::with_capacity(scores.len());
        for ((&token, typed), language) in
            inputs.open.iter().zip(typed).zip(languages.chunks_exact_mut(2))
        {
            let entries = &inputs.entries[inputs.tokens[token as usize] as usize];
            let span = attested.len()..attested.len() + entries.len();
            let scores = &mut scores[span.clone()];
            scores.iter_mut().zip(entries).for_each(|(score, (_, prior))| *score += prior);
            softmax(scores);
            attested.extend(entries.iter().zip(scores).map(|(&(entry, _), share)| (entry, *share)));

            softmax(language);
            let count = entries.iter().map(|&(entry, _)| lexicon.count(entry)).sum();
            let is_rare = count <= config.rare && language[1] < SURELY_FOREIGN;
            let letter_context = is_rare.then(|| rare.add(engine.features(), token, typed));
            words.push(WordPrediction {
                foreign: language[1],
                count,
                attested: span,
                letter_context,
            });
        }
        let Ok(letter_contexts) = network.letter_contexts(weights, &context, &rare);
        Self { words, attested, letter_contexts }
    }
}
