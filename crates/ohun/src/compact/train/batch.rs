//! Turns examples into the network's inputs, and those into a loss.

use fastrand::Rng;
use ohun_neural::train::ops::{Target, cross_entropy};
use ohun_neural::train::{Graph, Tensor, TensorError};
use ohun_neural::{Backend, Jagged, PackedSequence};
use ohun_text::Form;

use super::example::{Example, Label};
use crate::compact::features::{Features, IDENTITY_FEATURES};
use crate::compact::letter_inputs::LetterInputs;
use crate::compact::network::{RestorerNetwork, ScoredPairs};
use crate::compact::prior;
use crate::engine::Item;
use crate::lexicon::Lexicon;
use crate::train::feature_dropout;

/// The share of words that are masked altogether, and must be picked out from the batch's other
/// masked words. Every word of the text then gives a training signal, and not only the ambiguous
/// ones.
const MASKED: f32 = 0.15;
/// Where a speller is needed, nearly every word is ambiguous.
const MASKED_WITH_SPELLER: f32 = 0.04;
/// What that loss is multiplied by.
const MASKED_WEIGHT: f64 = 0.5;
/// The share of a token's features, and of a letter's, that are dropped.
const TOKEN_DROPOUT: f32 = 0.1;
const LETTER_DROPOUT: f32 = 0.25;
/// A word that was seen more often than this is spelt out only now and then.
const RARE: f32 = 6.0;

/// The inputs and the targets of one pass.
#[derive(Default)]
pub(super) struct RestorerBatch {
    lengths: Vec<usize>,
    tokens: Jagged<u32>,
    /// The tokens that are words, and whether each is foreign.
    words: Vec<u32>,
    languages: Vec<Target>,
    spelling_options: ScoredPairs,
    priors: Vec<f32>,
    spellings: Vec<Target>,
    /// The masked tokens, each with its spelling's bag in `masked_bags`.
    masked: Vec<[u32; 2]>,
    masked_bags: Jagged<u32>,
    /// The words that are spelt out, and for each of their letters, its row of their contexts.
    letter_inputs: LetterInputs,
    letter_words: Vec<u32>,
    letters: Jagged<u32>,
    form_options: ScoredPairs,
    forms: Vec<Target>,
}

/// Fills a [`RestorerBatch`].
pub(super) struct Batcher<'a> {
    pub features: Features<'a>,
    /// All the words of the text, and those above the floor, which the model keeps.
    pub seen: &'a Lexicon,
    pub lexicon: &'a Lexicon,
    pub lexicon_floor: f32,
    pub trains_language_head: bool,
    pub batch: RestorerBatch,
}

impl Batcher<'_> {
    pub fn add(&mut self, example: &Example<'_>, rng: &mut Rng) {
        let seen = self.seen;
        let orthography = self.features.orthography;
        let masked = if self.features.sizes.speller == 0 { MASKED } else { MASKED_WITH_SPELLER };
        self.batch.lengths.push(example.typed.len());
        for (token, (item, &label)) in example.typed.items().iter().zip(&example.labels).enumerate()
        {
            let row = self.batch.tokens.len() as u32;
            let typed = example.typed.letters(token);
            let entries: Vec<_> = self.lexicon.completions(orthography, item.key, typed).collect();
            let count: f32 =
                seen.completions(orthography, item.key, typed).map(|entry| seen.count(entry)).sum();
            if let Label::Spelling(gold @ [_, ..]) = label {
                let is_masked = rng.f32() < masked;
                if is_masked {
                    self.add_masked(row, gold);
                    self.add_spellings(row, typed, gold, &entries);
                    continue;
                }
            }
            // A word that was seen once hides its identity half of the time, so that the network
            // learns what to make of words that it has not seen.
            let hides_identity = !typed.is_empty() && rng.f32() * (1.0 + count.max(1.0)) < 1.0;
            self.add_token(item, typed, hides_identity, rng);
            if typed.is_empty() {
                continue;
            }

            let options = 2 * self.batch.words.len()..2 * self.batch.words.len() + 2;
            let answer = usize::from(matches!(label, Label::Foreign));
            self.batch.words.push(row);
            if self.trains_language_head {
                self.batch.languages.push(Target { logits: options, class: answer });
            }
            if let Label::Spelling(gold) = label {
                self.add_spellings(row, typed, gold, &entries);
                if rng.f32() * count <= RARE.max(self.lexicon_floor) {
                    self.add_letters(row, typed, gold, rng);
                }
            }
        }
    }

    fn add_token(&mut self, item: &Item, typed: &[Form], hides_identity: bool, rng: &mut Rng) {
        let mut rows = Vec::new();
        self.features.token(item, typed, &mut rows);
        let shown = &rows[if hides_identity { IDENTITY_FEATURES } else { 0 }..];
        self.batch.tokens.push(feature_dropout(shown, TOKEN_DROPOUT, rng));
    }

    fn add_masked(&mut self, row: u32, gold: &[Form]) {
        let RestorerBatch { tokens, masked, masked_bags, .. } = &mut self.batch;
        tokens.push([self.features.mask()]);
        let mut rows = Vec::new();
        self.features.spelling(gold.iter().copied(), gold, &mut rows);
        let known = masked_bags.iter().position(|bag| bag == rows);
        masked.push([row, known.unwrap_or(masked_bags.len()) as u32]);
        if known.is_none() {
            masked_bags.push(rows);
        }
    }

    fn add_spellings(&mut self, row: u32, typed: &[Form], gold: &[Form], entries: &[usize]) {
        let is_gold = |&entry: &usize| self.lexicon.spelling(entry).eq(gold.iter().copied());
        let Some(answer) = entries.iter().position(is_gold).filter(|_| entries.len() > 1) else {
            return;
        };
        let ScoredPairs { bags, pairs } = &mut self.batch.spelling_options;
        let options = pairs.len()..pairs.len() + entries.len();
        for &entry in entries {
            pairs.push([row, bags.len() as u32]);
            bags.push_with(|rows| {
                self.features.spelling(self.lexicon.spelling(entry), typed, rows)
            });
            self.batch.priors.push(prior(self.lexicon.count(entry)));
        }
        self.batch.spellings.push(Target { logits: options, class: answer });
    }

    fn add_letters(&mut self, row: u32, typed: &[Form], gold: &[Form], rng: &mut Rng) {
        let batch = &mut self.batch;
        let mut rows = Vec::new();
        let contexts = batch.letter_inputs.add(self.features, row, typed);
        for (at, &letter) in typed.iter().enumerate() {
            let forms: Vec<Form> = self.features.orthography.completions(letter).collect();
            let Some(answer) =
                forms.iter().position(|&f| f == gold[at]).filter(|_| forms.len() > 1)
            else {
                continue;
            };
            let ScoredPairs { bags, pairs } = &mut batch.form_options;
            let options = pairs.len()..pairs.len() + forms.len();
            for form in forms {
                pairs.push([batch.letters.len() as u32, bags.len() as u32]);
                bags.push(self.features.form(form));
            }
            rows.clear();
            self.features.letter(&gold[..at], typed, &mut rows);
            batch.letters.push(feature_dropout(&rows, LETTER_DROPOUT, rng));
            batch.letter_words.push(contexts.of_letter(at));
            batch.forms.push(Target { logits: options, class: answer });
        }
    }
}

impl RestorerBatch {
    /// `weight` times the sum of all the losses, if the batch holds a word.
    pub fn loss(
        self,
        network: &RestorerNetwork,
        graph: &Graph<'_>,
        weight: f64,
    ) -> Result<Option<Tensor>, TensorError> {
        if self.words.is_empty() {
            return Ok(None);
        }
        let each: Vec<u32> = (0..self.tokens.len() as u32).collect();
        let context =
            network.context(graph, &self.tokens, &each, &PackedSequence::new(self.lengths))?;
        let queries = network.word_queries(graph, &context)?;
        let scores = network.language_scores(graph, &queries, &self.words)?;
        let mut loss = cross_entropy(&scores, self.languages)?;
        if !self.spellings.is_empty() {
            let scores = network.spelling_scores(graph, &queries, &self.spelling_options)?;
            let priors = Tensor::from_vec(self.priors, scores.shape(), scores.device())?;
            let priors = priors.to_dtype(scores.dtype())?;
            loss =
                graph.add(loss, &cross_entropy(&graph.add(scores, &priors)?, self.spellings)?)?;
        }
        if self.masked_bags.len() > 1 {
            let count = self.masked_bags.len();
            let pairs = self
                .masked
                .iter()
                .flat_map(|&[row, _]| (0..count as u32).map(move |bag| [row, bag]));
            let choices = self.masked.iter().zip(0..).map(|(&[_, bag], n)| Target {
                logits: n * count..(n + 1) * count,
                class: bag as usize,
            });
            let options = ScoredPairs { pairs: pairs.collect(), bags: self.masked_bags };
            let scores = network.spelling_scores(graph, &queries, &options)?;
            loss =
                graph.add(loss, &(cross_entropy(&scores, choices.collect())? * MASKED_WEIGHT)?)?;
        }
        if !self.forms.is_empty() {
            let contexts = network.letter_contexts(graph, &context, &self.letter_inputs)?;
            let scores = network.form_scores(
                graph,
                &contexts,
                &self.letter_words,
                &self.letters,
                &self.form_options,
            )?;
            loss = graph.add(loss, &cross_entropy(&scores, self.forms)?)?;
        }
        Ok(Some((loss * weight)?))
    }
}
