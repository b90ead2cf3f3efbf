//! A language model's tokens: how text is encoded, and the bytes that each stands for.

use std::collections::HashMap;

use serde_json::Value;
use tokenizers::{DecoderWrapper, Tokenizer};

use crate::checkpoint::{ModelFiles, load_tokenizer, read_t5_pieces, read_text};
use crate::error::Result;

/// ByT5's first ids. Each later one is a byte.
const BYTE_SPECIALS: [&str; 3] = ["<pad>", "</s>", "<unk>"];

pub(crate) struct Vocabulary {
    /// There is none if tokens are bytes.
    tokenizer: Option<Tokenizer>,
    /// The bytes of each id. A special token has none.
    bytes: Vec<Vec<u8>>,
    /// The ids that have bytes, in the order of those.
    sorted: Vec<u32>,
    specials: HashMap<String, u32>,
}

impl Vocabulary {
    /// The vocabulary that `files` hold, given their `tokenizer_config.json`.
    pub fn open(files: &ModelFiles, settings: &Value) -> Result<Option<Self>> {
        let mut tokenizer: Tokenizer = if settings["tokenizer_class"] == "ByT5Tokenizer" {
            let bytes =
                BYTE_SPECIALS.map(|_| vec![]).into_iter().chain((0..=255).map(|byte| vec![byte]));
            let specials = BYTE_SPECIALS.map(str::to_owned).into_iter().zip(0..);
            return Ok(Some(Self::new(None, bytes.collect(), specials.collect())));
        } else if let Some(path) = files.find("tokenizer.json")? {
            let json = read_text(&path)?;
            load_tokenizer(&path, || json.parse())?
        } else if let Some(path) = files.find("spiece.model")? {
            load_tokenizer(&path, || read_t5_pieces(&path))?
        } else {
            return Ok(None);
        };
        tokenizer
            .with_padding(None)
            .with_truncation(None)
            .map_err(files.caused("its tokenizer is invalid"))?;

        let alphabet = tokenizer.get_decoder().is_some_and(is_byte_level).then(byte_alphabet);
        let added = tokenizer.get_added_tokens_decoder();
        let mut bytes = vec![Vec::new(); tokenizer.get_vocab_size(true)];
        for (token, id) in
            tokenizer.get_vocab(false).into_iter().filter(|(_, id)| !added.contains_key(id))
        {
            let slot = bytes
                .get_mut(id as usize)
                .ok_or_else(|| files.fault("its tokenizer's ids have gaps"))?;
            *slot = match &alphabet {
                Some(alphabet) => token.chars().flat_map(|c| alphabet.get(&c)).copied().collect(),
                None => piece_bytes(&token),
            };
        }
        let mut specials = HashMap::new();
        for (id, token) in added {
            if token.special {
                specials.insert(token.content, id);
            } else if let Some(slot) = bytes.get_mut(id as usize) {
                *slot = piece_bytes(&token.content);
            }
        }
        Ok(Some(Self::new(Some(tokenizer), bytes, specials)))
    }

    fn new(
        tokenizer: Option<Tokenizer>,
        bytes: Vec<Vec<u8>>,
        specials: HashMap<String, u32>,
    ) -> Self {
        let mut sorted: Vec<_> =
            (0..bytes.len() as u32).filter(|&id| !bytes[id as usize].is_empty()).collect();
        sorted.sort_by_key(|&id| &bytes[id as usize]);
        Self { tokenizer, bytes, sorted, specials }
    }

    /// Drops the tokens that are outside a model's vocabulary of this size.
    pub fn limit(&mut self, rows: usize) {
        self.sorted.retain(|&id| (id as usize) < rows);
        self.specials.retain(|_, id| (*id as usize) < rows);
    }

    /// The tokens of `text`, in which a special token's spelling is that token. With
    /// `add_special_tokens`, the tokenizer's post-processor adds its own.
    pub fn encode(&self, text: &str, add_special_tokens: bool) -> Vec<u32> {
        match &self.tokenizer {
            Some(tokenizer) => tokenizer
                .encode_fast(text, add_special_tokens)
                .map_or(vec![], |encoding| encoding.get_ids().to_vec()),
            None => text.bytes().map(|byte| u32::from(byte) + BYTE_SPECIALS.len() as u32).collect(),
        }
    }

    /// `text` with a space inside each special token that it spells, so that it stays text.
    pub fn escape_special_tokens(&self, text: &str) -> String {
        let mut escaped = String::with_capacity(text.len());
        let spelt: Vec<_> = self.specials.keys().filter(|token| text.contains(*token)).collect();
        for (at, c) in text.char_indices() {
            escaped.push(c);
            if spelt.iter().any(|token| text[at..].starts_with(*token)) {
                escaped.push(' ');
            }
        }
        escaped
    }

    pub fn bytes(&self, id: u32) -> &[u8] {
        self.bytes.get(id as usize).map_or(&[], Vec::as_slice)
    }

    pub fn text(&self, ids: &[u32]) -> String {
        let bytes: Vec<u8> = ids.iter().flat_map(|&id| self.bytes(id)).copied().collect();
        String::from_utf8_lossy(&bytes).trim().to_owned()
    }

    /// The ids that have bytes, in the order of those. Tokens that begin alike are neighbours.
    pub fn sorted(&self) -> &[u32] {
        &self.sorted
    }

    pub fn special(&self, spelling: &str) -> Option<u32> {
        self.specials.get(spelling).copied()
    }

    pub fn is_special(&self, id: u32) -> bool {
        self.bytes(id).is_empty()
    }
}

fn is_byte_level(decoder: &DecoderWrapper) -> bool {
    match decoder {
        DecoderWrapper::ByteLevel(_) => true,
        DecoderWrapper::Sequence(sequence) => sequence.get_decoders().iter().any(is_byte_level),
        _ => false,
    }
}

/// The characters that byte-level BPE writes bytes as. Those that print stand for themselves.
fn byte_alphabet() -> HashMap<char, u8> {
    let mut substitutes = '\u{100}'..;
    let pair = |byte| match byte {
        b'!'..=b'~' | 0xA1..=0xAC | 0xAE.. => Some((char::from(byte), byte)),
        _ => Some((substitutes.next()?, byte)),
    };
    (0..=255).filter_map(pair).collect()
}

/// The bytes of a SentencePiece token.
fn piece_bytes(piece: &str) -> Vec<u8> {
    let digits = piece.strip_prefix("<0x").and_then(|rest| rest.strip_suffix('>'));
    match digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
        Some(byte) => vec![byte],
        None => piece.replace('▁', " ").into_bytes(),
    }
}
