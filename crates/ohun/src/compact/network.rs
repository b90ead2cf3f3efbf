//! The compact network, written once for training and inference.

use ohun_neural::{
    Backend, BiLstm, Embedding, EmbeddingBits, EmbeddingKind, Jagged, Linear, NetworkSpec,
    PackedSequence,
};

use super::letter_inputs::LetterInputs;
use super::sizes::Sizes;

/// Candidates to score against queries. Each is a bag of rows of one embedding table.
#[derive(Default)]
pub(super) struct ScoredPairs {
    pub bags: Jagged<u32>,
    /// The query and the bag of each score that is wanted.
    pub pairs: Vec<[u32; 2]>,
}

/// The name of the table of word features, which taggers share.
pub(crate) const WORDS: &str = "words";

/// The contextual encoder: residual BiLSTM layers.
pub(crate) struct BiLstmEncoder {
    /// Each LSTM, and the layer that projects its output to the width of an embedding.
    layers: Vec<(BiLstm, Linear)>,
    dropout: f32,
}

impl BiLstmEncoder {
    /// Declares the layers, with names that start with `prefix`.
    pub fn new(spec: &mut NetworkSpec, prefix: &str, sizes: Sizes, dropout: f32) -> Self {
        let Sizes { embedding, hidden, layers, .. } = sizes;
        let layer = |n: usize| {
            let lstm = spec.bilstm(&format!("{prefix}layer.{n}"), embedding, hidden);
            (lstm, spec.linear(&format!("{prefix}layer.{n}.output"), 2 * hidden, embedding))
        };
        Self { layers: (0..layers).map(layer).collect(), dropout }
    }

    /// A vector for each token in its context. `tokens` gives each token's row of `embedded`.
    ///
    /// Each layer adds to the token's embedding, so a layer's input is as narrow as that is.
    pub fn context<B: Backend>(
        &self,
        b: &B,
        embedded: B::Matrix,
        tokens: &[u32],
        steps: &PackedSequence,
    ) -> Result<B::Matrix, B::Error> {
        let layer = |&(lstm, output): &(BiLstm, Linear), x: &B::Matrix, rows: &[u32]| {
            b.linear(output, &b.dropout(b.bilstm(lstm, x, rows, steps)?, self.dropout)?)
        };
        let embedded = b.dropout(b.layer_norm(embedded)?, self.dropout)?;
        let first = layer(&self.layers[0], &embedded, tokens)?;
        let mut x = b.layer_norm(b.add(first, &b.gather(&embedded, tokens)?)?)?;
        let each: Vec<u32> = (0..tokens.len() as u32).collect();
        for weights in &self.layers[1..] {
            x = b.layer_norm(b.add(layer(weights, &x, &each)?, &x)?)?;
        }
        Ok(x)
    }
}

pub(super) struct RestorerNetwork {
    pub spec: NetworkSpec,
    words: Embedding,
    encoder: BiLstmEncoder,
    word_query: Linear,
    letter_query: Linear,
    /// The layers that read a word's letters, and the one that turns their output into queries.
    speller: Option<(BiLstmEncoder, Linear)>,
    spellings: Embedding,
    letters: Embedding,
    /// A row for each form of the orthography and, with a speller, one for each place among a
    /// letter's forms.
    forms: Embedding,
    /// A row for words of the language, and one for foreign words.
    languages: Embedding,
    dropout: f32,
}

impl RestorerNetwork {
    pub fn new(sizes: Sizes, forms: usize, dropout: f32) -> Self {
        let Sizes { embedding, query, speller, .. } = sizes;
        let forms = if speller == 0 { forms } else { 2 * forms };
        let mut spec = NetworkSpec::default();
        let mut table =
            |name, rows, width, bits| spec.embedding(name, rows, width, bits, EmbeddingKind::Dense);
        Self {
            words: table(WORDS, sizes.word_rows, embedding, EmbeddingBits::Four),
            spellings: table("spellings", sizes.spelling_rows, query, EmbeddingBits::Four),
            letters: table("letters", sizes.letter_rows, query, EmbeddingBits::Four),
            forms: table("forms", forms, query, EmbeddingBits::Eight),
            languages: table("languages", 2, query, EmbeddingBits::Eight),
            encoder: BiLstmEncoder::new(&mut spec, "", sizes, dropout),
            word_query: spec.linear("word_query", embedding, query),
            letter_query: spec.linear("letter_query", embedding, query),
            speller: (speller > 0).then(|| {
                let sizes = Sizes { embedding: query, hidden: speller, layers: 2, ..sizes };
                let encoder = BiLstmEncoder::new(&mut spec, "speller.", sizes, dropout / 2.0);
                (encoder, spec.linear("speller.query", query, query))
            }),
            dropout,
            spec,
        }
    }

    /// Freezes the embeddings of word features.
    #[cfg(feature = "train")]
    pub fn freeze_words(&mut self) {
        self.spec.freeze(self.words);
    }

    /// A vector for each token in its context. `tokens` gives each token's bag of `features`.
    pub fn context<B: Backend>(
        &self,
        b: &B,
        features: &Jagged<u32>,
        tokens: &[u32],
        steps: &PackedSequence,
    ) -> Result<B::Matrix, B::Error> {
        self.encoder.context(b, b.embedding_bag(self.words, features)?, tokens, steps)
    }

    /// For each token, the vector that its spellings and its language are scored with.
    pub fn word_queries<B: Backend>(
        &self,
        b: &B,
        context: &B::Matrix,
    ) -> Result<B::Matrix, B::Error> {
        b.linear(self.word_query, context)
    }

    /// Scores whole spellings.
    pub fn spelling_scores<B: Backend>(
        &self,
        b: &B,
        queries: &B::Matrix,
        options: &ScoredPairs,
    ) -> Result<B::Matrix, B::Error> {
        b.dot(queries, &b.embedding_bag(self.spellings, &options.bags)?, &options.pairs)
    }

    /// Two scores for each of `tokens`: as a word of the language, and as a foreign word.
    pub fn language_scores<B: Backend>(
        &self,
        b: &B,
        queries: &B::Matrix,
        tokens: &[u32],
    ) -> Result<B::Matrix, B::Error> {
        let pairs: Vec<_> = tokens.iter().flat_map(|&token| [[token, 0], [token, 1]]).collect();
        b.dot(queries, &b.embedding_bag(self.languages, &[[0], [1]].into_iter().collect())?, &pairs)
    }

    /// What their context says about the letters of some words.
    pub fn letter_contexts<B: Backend>(
        &self,
        b: &B,
        context: &B::Matrix,
        letter_inputs: &LetterInputs,
    ) -> Result<B::Matrix, B::Error> {
        let words = b.linear(self.letter_query, &b.gather(context, &letter_inputs.tokens)?)?;
        let Some((encoder, query)) = &self.speller else { return Ok(words) };
        let letters = b.layer_norm(b.embedding_bag(self.letters, &letter_inputs.letters)?)?;
        let letters = b.add(letters, &b.gather(&words, &letter_inputs.words)?)?;
        let each: Vec<u32> = (0..letter_inputs.words.len() as u32).collect();
        let steps = PackedSequence::new(letter_inputs.lengths.iter().copied());
        b.linear(*query, &encoder.context(b, letters, &each, &steps)?)
    }

    /// Scores the forms of letters, given each letter's row of `contexts` and its features.
    pub fn form_scores<B: Backend>(
        &self,
        b: &B,
        contexts: &B::Matrix,
        words: &[u32],
        letters: &Jagged<u32>,
        options: &ScoredPairs,
    ) -> Result<B::Matrix, B::Error> {
        let sums = b.add(b.embedding_bag(self.letters, letters)?, &b.gather(contexts, words)?)?;
        let queries = b.dropout(b.relu(sums)?, self.dropout)?;
        b.dot(&queries, &b.embedding_bag(self.forms, &options.bags)?, &options.pairs)
    }
}
