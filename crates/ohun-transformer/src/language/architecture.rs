//! What `config.json` says of a language model, in the same terms for every family.

use ohun_neural::train::ops::Gate;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::positions::{Buckets, Positions, RopeConfig};

const DECODERS: [&str; 5] = ["llama", "mistral", "qwen2", "gemma", "phi3"];
const ENCODER_DECODERS: [&str; 2] = ["t5", "mt5"];
/// T5 has no limit of its own. This is the length that it is trained on.
const T5_CONTEXT: usize = 512;
const MAX_SIZE: usize = 1 << 20;

pub(crate) struct Architecture {
    pub vocab_size: usize,
    pub hidden_size: usize,
    /// The inner size of a feed-forward block.
    pub intermediate_size: usize,
    /// The layers of the encoder, if there is one, and of the decoder.
    pub layers: [usize; 2],
    pub heads: usize,
    pub kv_heads: usize,
    pub head_dim: usize,
    pub epsilon: f32,
    pub activation: Activation,
    pub positions: Positions,
    /// The most tokens of a sequence.
    pub max_length: usize,
    /// Whether queries, keys and values come from one matrix, and so do a gate and what it gates.
    pub is_fused: bool,
    /// Whether there are biases on queries, keys and values, on attention's output, and in the
    /// feed-forward block.
    pub biases: [bool; 3],
    /// What is added to a norm's stored gain.
    pub gain_offset: f64,
    /// What the input embeddings are multiplied by.
    pub embedding_scale: f64,
    /// What the input of the LM head is multiplied by.
    pub logit_scale: f64,
    /// Whether the LM head may be tied to the embeddings.
    pub is_tied: bool,
    pub is_in_bf16: bool,
    /// The token that T5's decoder starts from.
    pub decoder_start_id: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Activation {
    Relu,
    Gated(Gate),
}

/// The fields that matter. The aliases are T5's.
#[derive(Deserialize)]
struct RawConfig {
    vocab_size: usize,
    #[serde(alias = "d_model")]
    hidden_size: usize,
    #[serde(alias = "d_ff")]
    intermediate_size: usize,
    #[serde(alias = "num_layers")]
    num_hidden_layers: usize,
    num_decoder_layers: Option<usize>,
    #[serde(alias = "num_heads")]
    num_attention_heads: usize,
    num_key_value_heads: Option<usize>,
    #[serde(alias = "d_kv")]
    head_dim: Option<usize>,
    #[serde(alias = "layer_norm_epsilon")]
    rms_norm_eps: Option<f32>,
    #[serde(alias = "feed_forward_proj")]
    hidden_act: Option<String>,
    #[serde(alias = "n_positions")]
    max_position_embeddings: Option<usize>,
    sliding_window: Option<usize>,
    use_sliding_window: Option<bool>,
    attention_bias: Option<bool>,
    mlp_bias: Option<bool>,
    tie_word_embeddings: Option<bool>,
    scale_decoder_outputs: Option<bool>,
    decoder_start_token_id: Option<u32>,
    quantization_config: Option<Value>,
}

impl Architecture {
    /// Reads the file's contents, or says what is wrong with them.
    pub fn parse(json: &Map<String, Value>) -> Result<Self, String> {
        let family = json.get("model_type").and_then(Value::as_str).unwrap_or("not stated");
        let is_t5 = ENCODER_DECODERS.contains(&family);
        if !is_t5 && !DECODERS.contains(&family) {
            let known = [&DECODERS[..], &ENCODER_DECODERS].concat().join(", ");
            return Err(format!(
                "its model_type is {family}, and those that restore marks here are {known}; serve \
                 any other, such as Jais, and name it as chat:NAME@URL"
            ));
        }
        Self::read(json, family, is_t5).map_err(|fault| format!("config.json: {fault}"))
    }

    fn read(json: &Map<String, Value>, family: &str, is_t5: bool) -> Result<Self, String> {
        let config = RawConfig::deserialize(json).map_err(|fault| fault.to_string())?;
        if config.quantization_config.is_some() {
            return Err("its weights are quantised; name the model that they came from".to_owned());
        }
        let width = config.hidden_size;
        let heads = config.num_attention_heads;
        let depth = config.num_hidden_layers;
        let kv_heads = config.num_key_value_heads.unwrap_or(heads);
        let head_dim = config.head_dim.unwrap_or(width / heads.max(1));
        let layers =
            if is_t5 { [depth, config.num_decoder_layers.unwrap_or(depth)] } else { [0, depth] };
        let sizes = [config.vocab_size, width, config.intermediate_size, heads, kv_heads, head_dim];
        if !sizes.iter().chain(&[depth, layers[1]]).all(|size| (1..=MAX_SIZE).contains(size)) {
            return Err(format!("every size must be from 1 to {MAX_SIZE}"));
        } else if !heads.is_multiple_of(kv_heads) {
            return Err("the heads are not a multiple of those of the keys".to_owned());
        }

        let is_gemma = family == "gemma";
        let default_activation = match family {
            "t5" => "relu",
            "mt5" | "gemma" => "gated-gelu",
            _ => "silu",
        };
        let activation = match config.hidden_act.as_deref().unwrap_or(default_activation) {
            "relu" if is_t5 => Activation::Relu,
            "silu" if !is_t5 => Activation::Gated(Gate::SILU),
            "gated-silu" => Activation::Gated(Gate::SILU),
            // The first Gemmas say `gelu`, and mean this.
            "gelu" if is_gemma => Activation::Gated(Gate::TANH_GELU),
            "gated-gelu" | "gelu_pytorch_tanh" => Activation::Gated(Gate::TANH_GELU),
            other => return Err(format!("the activation {other} is not supported")),
        };

        // A sequence is kept within a sliding window, which then never slides.
        let slides = config.use_sliding_window.unwrap_or(family != "qwen2");
        let mut max_length =
            config.max_position_embeddings.unwrap_or(if is_t5 { T5_CONTEXT } else { 2048 });
        let positions = if is_t5 {
            Positions::Relative(Buckets::parse(json)?)
        } else {
            RopeConfig::parse(json)?.positions(head_dim, &mut max_length)?
        };
        let is_tied = config.tie_word_embeddings.unwrap_or(is_t5 || is_gemma);
        let scales_logits = family == "t5" && config.scale_decoder_outputs.unwrap_or(is_tied);
        let has_biases = config.attention_bias.unwrap_or(false);
        let precision = json.get("dtype").or(json.get("torch_dtype"));
        Ok(Self {
            vocab_size: config.vocab_size,
            intermediate_size: config.intermediate_size,
            epsilon: config.rms_norm_eps.unwrap_or(if family == "phi3" { 1e-5 } else { 1e-6 }),
            max_length: config
                .sliding_window
                .filter(|_| slides)
                .map_or(max_length, |w| w.min(max_length)),
            is_fused: family == "phi3",
            biases: [has_biases || family == "qwen2", has_biases, config.mlp_bias.unwrap_or(false)],
            gain_offset: f64::from(is_gemma),
            embedding_scale: if is_gemma { (width as f64).powf(0.5) } else { 1.0 },
            logit_scale: if scales_logits { (width as f64).powf(-0.5) } else { 1.0 },
            is_in_bf16: precision.is_some_and(|precision| precision == "bfloat16"),
            decoder_start_id: config.decoder_start_token_id.unwrap_or(0),
            hidden_size: width,
            layers,
            heads,
            kv_heads,
            head_dim,
            activation,
            positions,
            is_tied,
        })
    }

    pub fn has_encoder(&self) -> bool {
        self.layers[0] > 0
    }

    /// The number of weights in its layers.
    pub fn weights(&self) -> f64 {
        let [queries, keys, _] = self.projections().map(|width| width as f64);
        let [encoder, decoder] = self.layers.map(|layers| layers as f64);
        let attentions = encoder + decoder * if self.has_encoder() { 2.0 } else { 1.0 };
        let matrices = if self.activation == Activation::Relu { 2.0 } else { 3.0 };
        let feed_forward = (encoder + decoder) * matrices * self.intermediate_size as f64;
        self.hidden_size as f64 * (attentions * 2.0 * (queries + keys) + feed_forward)
    }

    /// The widths of the queries, the keys and the values.
    pub fn projections(&self) -> [usize; 3] {
        [self.heads, self.kv_heads, self.kv_heads].map(|heads| heads * self.head_dim)
    }
}
