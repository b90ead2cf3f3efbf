//! XLM-R's tokenizer, from a SentencePiece model.

use std::fs;
use std::path::Path;

use prost::Message;
use tokenizers::models::unigram::Unigram;
use tokenizers::normalizers::Precompiled;
use tokenizers::pre_tokenizers::metaspace::Metaspace;
use tokenizers::pre_tokenizers::sequence::Sequence;
use tokenizers::pre_tokenizers::whitespace::WhitespaceSplit;
use tokenizers::processors::bert::BertProcessing;
use tokenizers::{Result, Tokenizer};

use super::{ROBERTA_TOKENS, with_id};

const UNIGRAM: i32 = 1;
/// The control pieces that a model starts with, in whose place XLM-R has four of its own.
const CONTROL_PIECES: usize = 3;

/// The fields of SentencePiece's `ModelProto` that matter.
#[derive(Message)]
struct Model {
    #[prost(message, repeated, tag = "1")]
    pieces: Vec<Piece>,
    #[prost(message, required, tag = "2")]
    trainer: Trainer,
    #[prost(message, required, tag = "3")]
    normalizer: Normalizer,
}

#[derive(Message)]
struct Piece {
    #[prost(string, tag = "1")]
    text: String,
    #[prost(float, tag = "2")]
    score: f32,
}

#[derive(Message)]
struct Trainer {
    #[prost(int32, optional, tag = "3")]
    model_type: Option<i32>,
}

#[derive(Message)]
struct Normalizer {
    #[prost(bytes = "vec", tag = "2")]
    precompiled: Vec<u8>,
}

pub(super) fn read(path: &Path) -> Result<Tokenizer> {
    let Model { pieces, trainer, normalizer } = Model::decode(&fs::read(path)?[..])?;
    if trainer.model_type.unwrap_or(UNIGRAM) != UNIGRAM || pieces.len() <= CONTROL_PIECES {
        return Err("it is not a unigram model; have `transformers` save a tokenizer.json".into());
    }
    let [first @ .., mask] = ROBERTA_TOKENS.map(|token| (token.to_owned(), 0.0));
    let (unknown, pieces) = (first.len() - 1, pieces.into_iter().skip(CONTROL_PIECES));
    let pieces = pieces.map(|piece| (piece.text, f64::from(piece.score)));
    let vocabulary = first.into_iter().chain(pieces).chain([mask]).collect();

    let mut tokenizer = Tokenizer::new(Unigram::from(vocabulary, Some(unknown), false)?);
    if !normalizer.precompiled.is_empty() {
        tokenizer.with_normalizer(Some(Precompiled::from(&normalizer.precompiled)?))?;
    }
    let frame = BertProcessing::new(with_id(&tokenizer, "</s>")?, with_id(&tokenizer, "<s>")?);
    let words = Sequence::new(vec![WhitespaceSplit.into(), Metaspace::default().into()]);
    tokenizer
        .with_pre_tokenizer(Some(words))
        .with_post_processor(Some(frame))
        .with_decoder(Some(Metaspace::default()));
    Ok(tokenizer)
}
