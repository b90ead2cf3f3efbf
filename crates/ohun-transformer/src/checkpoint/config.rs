//! `config.json`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::family::{FAMILIES, Family};

/// The special tokens around a sequence.
const SPECIAL_TOKENS: usize = 2;
/// A window needs room for a word and its context.
const MIN_POSITIONS: usize = 8;

pub(crate) struct EncoderConfig {
    pub family: &'static Family,
    pub bert: BertConfig,
    /// The whole file, which a saved checkpoint passes on.
    json: Map<String, Value>,
}

/// The fields that matter. The aliases are DistilBERT's, and the defaults those of `transformers`.
#[derive(Deserialize)]
#[serde(default)]
pub(crate) struct BertConfig {
    pub vocab_size: usize,
    #[serde(alias = "dim")]
    pub hidden_size: usize,
    #[serde(alias = "n_layers")]
    pub num_hidden_layers: usize,
    #[serde(alias = "n_heads")]
    pub num_attention_heads: usize,
    #[serde(alias = "hidden_dim")]
    pub intermediate_size: usize,
    pub max_position_embeddings: usize,
    pub type_vocab_size: usize,
    pub layer_norm_eps: f32,
    #[serde(alias = "dropout")]
    pub hidden_dropout_prob: f32,
    #[serde(alias = "attention_dropout")]
    pub attention_probs_dropout_prob: f32,
    pub classifier_dropout: Option<f32>,
    pub tie_word_embeddings: bool,
    pad_token_id: Option<usize>,
    #[serde(alias = "activation")]
    hidden_act: String,
    position_embedding_type: String,
    is_decoder: bool,
    architectures: Option<Vec<String>>,
    id2label: BTreeMap<usize, String>,
}

impl Default for BertConfig {
    fn default() -> Self {
        Self {
            vocab_size: 30_522,
            hidden_size: 768,
            num_hidden_layers: 12,
            num_attention_heads: 12,
            intermediate_size: 3072,
            max_position_embeddings: 512,
            type_vocab_size: 2,
            layer_norm_eps: 1e-12,
            hidden_dropout_prob: 0.1,
            attention_probs_dropout_prob: 0.1,
            classifier_dropout: None,
            tie_word_embeddings: true,
            pad_token_id: None,
            hidden_act: "gelu".to_owned(),
            position_embedding_type: "absolute".to_owned(),
            is_decoder: false,
            architectures: None,
            id2label: BTreeMap::new(),
        }
    }
}

impl EncoderConfig {
    /// Reads the file's contents, or says what is wrong with them.
    pub fn parse(json: Map<String, Value>) -> Result<Self, String> {
        let model_type = json.get("model_type").and_then(Value::as_str).unwrap_or("not stated");
        let Some(family) = FAMILIES.iter().find(|family| family.model_type == model_type) else {
            let known: Vec<_> = FAMILIES.iter().map(|family| family.model_type).collect();
            let known = known.join(", ");
            return Err(format!("its model_type is {model_type}; choose a model of type {known}"));
        };
        let bert =
            BertConfig::deserialize(&json).map_err(|fault| format!("config.json: {fault}"))?;
        let config = Self { family, bert, json };
        match config.fault() {
            Some(fault) => Err(format!("config.json: {fault}")),
            None => Ok(config),
        }
    }

    fn fault(&self) -> Option<&'static str> {
        let bert = &self.bert;
        let sizes = [bert.hidden_size, bert.intermediate_size, bert.num_attention_heads];
        let rates = [bert.hidden_dropout_prob, bert.attention_probs_dropout_prob];
        let faults = [
            (bert.hidden_act != "gelu", "only the activation gelu is supported"),
            (bert.position_embedding_type != "absolute", "only absolute positions are supported"),
            (bert.is_decoder, "it is a decoder; choose an encoder"),
            (sizes.contains(&0) || bert.type_vocab_size == 0, "a size is 0"),
            (!(1..=1024).contains(&bert.num_hidden_layers), "there must be 1 to 1024 layers"),
            (!sizes[0].is_multiple_of(sizes[2]), "the width is not a multiple of the heads"),
            (self.capacity() < MIN_POSITIONS, "it has too few positions"),
            (
                rates.iter().chain(&bert.classifier_dropout).any(|r| !(0.0..1.0).contains(r)),
                "dropout must be at least 0 and below 1",
            ),
            (!bert.id2label.keys().copied().eq(0..bert.id2label.len()), "id2label has a gap"),
        ];
        faults.into_iter().find_map(|(holds, fault)| holds.then_some(fault))
    }

    /// The row of the position table that a sequence starts at.
    pub fn first_position(&self) -> usize {
        let after_padding = self.bert.pad_token_id.unwrap_or(1).saturating_add(1);
        if self.family.counts_from_padding { after_padding } else { 0 }
    }

    /// The most sub-words of text in one sequence.
    pub fn capacity(&self) -> usize {
        let positions = self.bert.max_position_embeddings.saturating_sub(self.first_position());
        positions.saturating_sub(SPECIAL_TOKENS)
    }

    pub fn labels(&self) -> Vec<String> {
        self.bert.id2label.values().cloned().collect()
    }

    pub fn labels_whole_texts(&self) -> bool {
        let mut classes = self.bert.architectures.iter().flatten();
        classes.any(|class| class.ends_with("SequenceClassification") || class.ends_with("Choice"))
    }

    /// The file for this encoder under another head, such as `ForMaskedLM`.
    pub fn saved_as(&self, head: &str, labels: &[String]) -> Map<String, Value> {
        let mut json = self.json.clone();
        let stale = ["_name_or_path", "_num_labels", "auto_map", "id2label", "label2id"];
        json.retain(|key, _| !stale.contains(&key.as_str()) && !key.ends_with("dtype"));
        json.insert("architectures".to_owned(), json!([format!("{}{head}", self.family.class)]));
        if !labels.is_empty() {
            let ids = || labels.iter().enumerate();
            let id2label = ids().map(|(id, label)| (id.to_string(), json!(label)));
            let label2id = ids().map(|(id, label)| (label.clone(), json!(id)));
            json.insert("id2label".to_owned(), id2label.collect());
            json.insert("label2id".to_owned(), label2id.collect());
        }
        json
    }
}
