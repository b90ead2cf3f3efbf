//! Tokenizes words into a checkpoint's sub-words.

mod bpe;
mod sentencepiece;
mod wordpiece;

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use serde_json::json;
use tokenizers::normalizers::{NFC, Sequence};
use tokenizers::{AddedToken, NormalizerWrapper, PreTokenizerWrapper};

pub(crate) use sentencepiece::read_t5_pieces;

use super::source::{ModelFiles, read_text};
use crate::error::{Error, Result};
use crate::output::write_json;

const FILE: &str = "tokenizer.json";
const SETTINGS: &str = "tokenizer_config.json";

/// What `transformers` calls the special tokens, and their spellings in RoBERTa and in BERT.
const ROLES: [&str; 5] = ["cls_token", "pad_token", "sep_token", "unk_token", "mask_token"];
const ROBERTA_TOKENS: [&str; 5] = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"];
const BERT_TOKENS: [&str; 5] = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]"];

/// Indices into those lists.
const CLS: usize = 0;
const SEP: usize = 2;
const UNK: usize = 3;
const MASK: usize = 4;

pub(crate) struct Tokenizer {
    inner: tokenizers::Tokenizer,
    spellings: [&'static str; 5],
    /// The ids of the special tokens, in the order of [`ROLES`].
    special: [u32; 5],
}

impl Tokenizer {
    pub const FILES: &str = "tokenizer: copy in the tokenizer.json, vocab.txt, vocab.json and \
        merges.txt, or sentencepiece.bpe.model of the model that it was made from";

    /// The tokenizer that `files` hold, in the first form that they have.
    pub fn open(files: &ModelFiles) -> Result<Option<Self>> {
        let inner = if let Some(path) = files.find(FILE)? {
            let json = read_text(&path)?;
            load_tokenizer(&path, || json.parse())?
        } else if let Some(path) = files.find("vocab.txt")? {
            let settings = files.json(SETTINGS)?.unwrap_or_default();
            let vocabulary = read_text(&path)?;
            load_tokenizer(&path, || wordpiece::read(&vocabulary, settings))?
        } else if let Some(path) = files.find("sentencepiece.bpe.model")? {
            load_tokenizer(&path, || sentencepiece::read(&path))?
        } else if let Some(path) = files.find("merges.txt")?
            && let Some(vocabulary) = files.json("vocab.json")?
        {
            let merges = read_text(&path)?;
            load_tokenizer(&path, || bpe::read(vocabulary, &merges))?
        } else {
            return Ok(None);
        };
        Self::new(inner).map(Some).map_err(files.caused("its tokenizer cannot be used"))
    }

    /// Trains a byte-level BPE with at most `entries`.
    pub fn learn(lines: &[String], entries: usize) -> Result<Self> {
        let trained = bpe::learn(lines, entries).and_then(Self::new);
        trained.map_err(|fault| {
            ohun::Error::Corpus(format!("no tokenizer was learnt: {fault}")).into()
        })
    }

    fn new(mut inner: tokenizers::Tokenizer) -> tokenizers::Result<Self> {
        let ids = |spellings: [&'static str; 5]| {
            let ids: Option<Vec<_>> = spellings.iter().map(|s| inner.token_to_id(s)).collect();
            Some((spellings, <[u32; 5]>::try_from(ids?).ok()?))
        };
        let found = ids(ROBERTA_TOKENS).or_else(|| ids(BERT_TOKENS));
        let (spellings, special) =
            found.ok_or("it has the special tokens of neither BERT nor RoBERTa")?;

        let listed = inner.get_added_tokens_decoder();
        let unlisted = spellings.iter().zip(special).filter(|(_, id)| !listed.contains_key(id));
        inner.add_special_tokens(unlisted.map(|(&token, _)| AddedToken::from(token, true)))?;
        if let Some(&PreTokenizerWrapper::ByteLevel(bytes)) = inner.get_pre_tokenizer() {
            // Each word is tokenized by itself, and must look as it does after a space.
            inner.with_pre_tokenizer(Some(bytes.add_prefix_space(true)));
        }
        // A text that spells `[SEP]` does not end a sequence.
        inner.with_padding(None).with_truncation(None)?.set_encode_special_tokens(true);
        Ok(Self { inner, spellings, special })
    }

    /// The number of ids.
    pub fn len(&self) -> usize {
        let added = self.inner.get_added_tokens_decoder().into_keys().map(|id| id as usize + 1);
        added.fold(self.inner.get_vocab_size(false), usize::max)
    }

    /// The sub-words of `text`. There is at least one, so that every word has a place for its tag.
    pub fn encode(&self, text: &str) -> Vec<u32> {
        match self.inner.encode_fast(text, false) {
            Ok(encoding) if !encoding.is_empty() => encoding.get_ids().to_vec(),
            _ => vec![self.special[UNK]],
        }
    }

    /// `ids` between the CLS and SEP tokens.
    pub fn with_special_tokens(&self, ids: impl IntoIterator<Item = u32>) -> Vec<u32> {
        [self.special[CLS]].into_iter().chain(ids).chain([self.special[SEP]]).collect()
    }

    pub fn mask(&self) -> u32 {
        self.special[MASK]
    }

    /// Any entry of the tokenizer's own model.
    pub fn random(&self, rng: &mut fastrand::Rng) -> u32 {
        rng.u32(..self.inner.get_vocab_size(false) as u32)
    }

    /// Writes the tokenizer so that Python takes it as it is. Unless the model reads text as it
    /// was typed, the saved one composes marks, as ohun does before it tokenizes a word.
    pub fn save(&self, folder: &Path, capacity: usize, as_typed: bool) -> Result<()> {
        let mut inner = self.inner.clone();
        let path = folder.join(FILE);
        let mut steps = match inner.get_normalizer().cloned() {
            Some(NormalizerWrapper::Sequence(steps)) => steps.into_iter().collect(),
            step => Vec::from_iter(step),
        };
        if !as_typed && !matches!(steps.first(), Some(NormalizerWrapper::NFC(_))) {
            steps.insert(0, NFC.into());
        }
        let saved =
            inner.with_normalizer(Some(Sequence::new(steps))).and_then(|t| t.save(&path, false));
        saved.map_err(io::Error::other).map_err(Error::writing(&path))?;

        let mut settings = json!({
            "tokenizer_class": "PreTrainedTokenizerFast",
            "model_input_names": ["input_ids", "attention_mask"],
            "model_max_length": self.with_special_tokens([]).len() + capacity,
            "add_prefix_space": true,
        });
        for (role, token) in ROLES.iter().zip(self.spellings) {
            settings[role] = json!(token);
        }
        write_json(&folder.join(SETTINGS), &settings)
    }
}

/// Runs `load`, which parses the file at `path`, and tries the result on a short text.
///
/// `tokenizers` panics on some malformed files, either as it parses them or when it first encodes.
pub(crate) fn load_tokenizer(
    path: &Path,
    load: impl FnOnce() -> tokenizers::Result<tokenizers::Tokenizer>,
) -> Result<tokenizers::Tokenizer> {
    let load_and_try = || {
        let tokenizer = load()?;
        // An ordinary error here is one word's, which is then read as unknown.
        tokenizer.encode_fast("a é", true).ok();
        Ok(tokenizer)
    };
    let result: tokenizers::Result<_> = catch_unwind(AssertUnwindSafe(load_and_try))
        .unwrap_or_else(|_| Err("it is not a well-formed tokenizer".into()));
    result.map_err(Error::reading(path))
}

/// A special token with its id, as a post-processor takes it.
fn with_id(tokenizer: &tokenizers::Tokenizer, token: &str) -> tokenizers::Result<(String, u32)> {
    let id = tokenizer.token_to_id(token).ok_or_else(|| format!("it lacks the token {token}"))?;
    Ok((token.to_owned(), id))
}
