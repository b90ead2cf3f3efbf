//! BERT's tokenizer, from `vocab.txt`.

use serde::Deserialize;
use tokenizers::models::bpe::Vocab;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::processors::bert::BertProcessing;
use tokenizers::{Result, Tokenizer, decoders};

use super::with_id;

/// What `tokenizer_config.json` says.
#[derive(Deserialize)]
#[serde(default)]
pub(super) struct WordPieceConfig {
    do_lower_case: bool,
    strip_accents: Option<bool>,
    tokenize_chinese_chars: bool,
}

impl Default for WordPieceConfig {
    fn default() -> Self {
        Self { do_lower_case: true, strip_accents: None, tokenize_chinese_chars: true }
    }
}

pub(super) fn read(vocabulary: &str, settings: WordPieceConfig) -> Result<Tokenizer> {
    let WordPieceConfig { do_lower_case, strip_accents, tokenize_chinese_chars } = settings;
    let entries = vocabulary.trim_ascii_end().lines().map(|line| line.trim_ascii_end().to_owned());
    let vocabulary: Vocab = entries.zip(0..).collect();
    let mut tokenizer = Tokenizer::new(WordPiece::builder().vocab(vocabulary).build()?);
    let frame = BertProcessing::new(with_id(&tokenizer, "[SEP]")?, with_id(&tokenizer, "[CLS]")?);
    let normalizer =
        BertNormalizer::new(true, tokenize_chinese_chars, strip_accents, do_lower_case);
    tokenizer
        .with_normalizer(Some(normalizer))?
        .with_pre_tokenizer(Some(BertPreTokenizer))
        .with_post_processor(Some(frame))
        .with_decoder(Some(decoders::wordpiece::WordPiece::default()));
    Ok(tokenizer)
}
