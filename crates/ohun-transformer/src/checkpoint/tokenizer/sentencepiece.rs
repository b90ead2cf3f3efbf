//! The tokenizers of XLM-R and T5, from a SentencePiece model.

use std::fs;
use std::path::Path;

use prost::Message;
use tokenizers::models::unigram::Unigram;
use tokenizers::normalizers::Precompiled;
use tokenizers::pre_tokenizers::metaspace::Metaspace;
use tokenizers::pre_tokenizers::sequence::Sequence;
use tokenizers::pre_tokenizers::whitespace::WhitespaceSplit;
use tokenizers::processors::bert::BertProcessing;
use tokenizers::{AddedToken, Result, Tokenizer};

use super::{ROBERTA_TOKENS, with_id};

const UNIGRAM: i32 = 1;
/// The control pieces that a model starts with, in whose place XLM-R has four of its own.
const CONTROL_PIECES: usize = 3;

/// The fields of SentencePiece's `ModelProto` that matter.
#[derive(Message)]
struct ModelProto {
    #[prost(message, repeated, tag = "1")]
    pieces: Vec<SentencePiece>,
    #[prost(message, required, tag = "2")]
    trainer: TrainerSpec,
    #[prost(message, required, tag = "3")]
    normalizer: NormalizerSpec,
}

#[derive(Message)]
struct SentencePiece {
    #[prost(string, tag = "1")]
    text: String,
    #[prost(float, tag = "2")]
    score: f32,
}

#[derive(Message)]
struct TrainerSpec {
    #[prost(int32, optional, tag = "3")]
    model_type: Option<i32>,
}

#[derive(Message)]
struct NormalizerSpec {
    #[prost(bytes = "vec", tag = "2")]
    precompiled: Vec<u8>,
}

pub(super) fn read(path: &Path) -> Result<Tokenizer> {
    let [first @ .., mask] = ROBERTA_TOKENS.map(|token| (token.to_owned(), 0.0));
    let mut tokenizer = unigram(path, first.len() - 1, |pieces| {
        first.into_iter().chain(pieces.into_iter().skip(CONTROL_PIECES)).chain([mask]).collect()
    })?;
    let frame = BertProcessing::new(with_id(&tokenizer, "</s>")?, with_id(&tokenizer, "<s>")?);
    tokenizer.with_post_processor(Some(frame));
    Ok(tokenizer)
}

/// T5 keeps the model's own ids, and its last control piece is the unknown one.
pub(crate) fn read_t5_pieces(path: &Path) -> Result<Tokenizer> {
    let mut tokenizer = unigram(path, CONTROL_PIECES - 1, |pieces| pieces)?;
    let control: Vec<_> =
        (0..CONTROL_PIECES as u32).flat_map(|id| tokenizer.id_to_token(id)).collect();
    tokenizer.add_special_tokens(control.into_iter().map(|token| AddedToken::from(token, true)))?;
    Ok(tokenizer)
}

/// The model with its pieces as `arrange` numbers them, and no tokens around a text.
fn unigram(
    path: &Path,
    unknown: usize,
    arrange: impl FnOnce(Vec<(String, f64)>) -> Vec<(String, f64)>,
) -> Result<Tokenizer> {
    let ModelProto { pieces, trainer, normalizer } = ModelProto::decode(&fs::read(path)?[..])?;
    if trainer.model_type.unwrap_or(UNIGRAM) != UNIGRAM || pieces.len() <= CONTROL_PIECES {
        return Err("it is not a unigram model; have `transformers` save a tokenizer.json".into());
    }
    let pieces = pieces.into_iter().map(|piece| (piece.text, f64::from(piece.score))).collect();
    let mut tokenizer = Tokenizer::new(Unigram::from(arrange(pieces), Some(unknown), false)?);
    if !normalizer.precompiled.is_empty() {
        tokenizer.with_normalizer(Some(Precompiled::from(&normalizer.precompiled)?))?;
    }
    let words = Sequence::new(vec![WhitespaceSplit.into(), Metaspace::default().into()]);
    tokenizer.with_pre_tokenizer(Some(words)).with_decoder(Some(Metaspace::default()));
    Ok(tokenizer)
}
