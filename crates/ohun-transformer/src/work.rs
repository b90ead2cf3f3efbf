//! How much arithmetic a model does, which is known without its weights.

use ohun::text::{Orthography, Strip};

use crate::checkpoint::{CONFIG, EncoderConfig, ModelFiles, Source, Tokenizer};
use crate::error::Result;
use crate::language::LmCheckpoint;
use crate::train::Sizes;

/// About how many tokens a tokenizer makes of a word of the text that it learnt from.
const TOKENS_OF_A_WORD: f64 = 1.3;

/// The multiplications of one pass over a word of some text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Work {
    /// Those in the model's layers.
    pub layers: f64,
    /// Those in the head that scores every token of its vocabulary.
    pub head: f64,
}

impl Work {
    /// For the encoder at `source`, and text like `lines`.
    pub fn of_encoder(source: &Source, lines: &[String]) -> Result<Self> {
        let files = ModelFiles::open(source)?;
        let json = files.json(CONFIG)?.ok_or_else(|| files.lacks(CONFIG))?;
        let shape = EncoderConfig::parse(json).map_err(|fault| files.fault(fault))?.bert;
        let tokenizer = Tokenizer::open(&files)?.ok_or_else(|| files.lacks(Tokenizer::FILES))?;
        let tokens = lines.iter().map(|line| tokenizer.encode(line).len() + 2).sum();
        let sizes =
            [shape.num_hidden_layers, shape.hidden_size, shape.intermediate_size, shape.vocab_size];
        Ok(Self::of_sizes(sizes, per_word(tokens, lines)))
    }

    /// For an encoder that has yet to be made.
    pub fn of_new_encoder(Sizes { vocabulary, layers, width, .. }: Sizes) -> Self {
        Self::of_sizes([layers, width, 4 * width, vocabulary], TOKENS_OF_A_WORD)
    }

    /// For the language model at `source`, as it is asked for and writes marked `lines`.
    pub fn of_language_model(
        source: &Source,
        orthography: &Orthography,
        lines: &[String],
    ) -> Result<Self> {
        let checkpoint = LmCheckpoint::open(source)?;
        let (prompt_encoder, mut read, mut written) =
            (checkpoint.prompt_encoder(orthography, None, &[])?, 0, 0);
        for line in lines {
            let (ids, start) =
                prompt_encoder.encode_pair(&orthography.strip(line, Strip::Marks), line)?;
            read += ids.len().saturating_sub(prompt_encoder.prefix.len());
            written += ids.len() - start;
        }
        let head =
            (checkpoint.architecture.vocab_size * checkpoint.architecture.hidden_size) as f64;
        Ok(Self {
            layers: checkpoint.architecture.weights() * per_word(read, lines),
            head: head * per_word(written, lines),
        })
    }

    fn of_sizes(sizes: [usize; 4], tokens: f64) -> Self {
        let [layers, width, inner, vocabulary] = sizes.map(|size| size as f64);
        Self {
            layers: tokens * layers * width * (4.0 * width + 2.0 * inner),
            head: tokens * width * vocabulary,
        }
    }
}

fn per_word(tokens: usize, lines: &[String]) -> f64 {
    tokens as f64 / lines.iter().flat_map(|line| line.split_whitespace()).count().max(1) as f64
}
