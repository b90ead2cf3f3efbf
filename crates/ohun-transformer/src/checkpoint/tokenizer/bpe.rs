//! RoBERTa's byte-level BPE, from `vocab.json` and `merges.txt` or learnt from text.

use tokenizers::models::TrainerWrapper;
use tokenizers::models::bpe::{BPE, BpeTrainer, Vocab};
use tokenizers::pre_tokenizers::byte_level::ByteLevel;
use tokenizers::processors::roberta::RobertaProcessing;
use tokenizers::{AddedToken, Result, Tokenizer};

use super::{ROBERTA_TOKENS, with_id};

pub(super) fn read(vocabulary: Vocab, merges: &str) -> Result<Tokenizer> {
    let merge = |line: &str| {
        let (left, right) = line.split_once(' ').ok_or_else(|| format!("{line} is not a pair"))?;
        Ok((left.to_owned(), right.to_owned()))
    };
    let lines = merges
        .lines()
        .map(str::trim_ascii)
        .filter(|line| !line.is_empty() && !line.starts_with("#version"));
    let merges = lines.map(merge).collect::<Result<_>>()?;
    with_special_tokens(byte_level(BPE::builder().vocab_and_merges(vocabulary, merges).build()?))
}

pub(super) fn learn(lines: &[String], entries: usize) -> Result<Tokenizer> {
    let trainer = BpeTrainer::builder()
        .vocab_size(entries)
        .min_frequency(2)
        .show_progress(false)
        .initial_alphabet(ByteLevel::alphabet().into_iter().collect())
        .special_tokens(ROBERTA_TOKENS.map(|token| AddedToken::from(token, true)).into());
    let mut tokenizer = byte_level(BPE::default());
    tokenizer.train(&mut TrainerWrapper::from(trainer.build()), lines.iter())?;
    with_special_tokens(tokenizer)
}

fn byte_level(model: BPE) -> Tokenizer {
    let mut tokenizer = Tokenizer::new(model);
    tokenizer
        .with_pre_tokenizer(Some(ByteLevel::default()))
        .with_decoder(Some(ByteLevel::default()));
    tokenizer
}

fn with_special_tokens(mut tokenizer: Tokenizer) -> Result<Tokenizer> {
    let frame = RobertaProcessing::new(with_id(&tokenizer, "</s>")?, with_id(&tokenizer, "<s>")?);
    tokenizer.with_post_processor(Some(frame));
    Ok(tokenizer)
}
