//! What each family of encoders calls its parts. Their arithmetic is the same.

pub(crate) struct Family {
    /// `model_type` in `config.json`.
    pub model_type: &'static str,
    /// How the names of its Python classes start.
    pub class: &'static str,
    /// What the names of the encoder's tensors start with in a model that has a head.
    pub prefix: &'static str,
    /// Whether position ids start after the padding token's id, as in RoBERTa.
    pub counts_from_padding: bool,
    /// Whether it has token types, and dropout on the output of attention.
    pub is_full: bool,
    pub layers: &'static str,
    /// Query, key, value and output.
    pub attention: [&'static str; 4],
    pub feed_forward: [&'static str; 2],
    /// After attention, and after the feed-forward block.
    pub norms: [&'static str; 2],
    /// The dense layer, the norm and the bias of the masked-LM head.
    pub masked_head: [&'static str; 3],
}

const BERT: Family = Family {
    model_type: "bert",
    class: "Bert",
    prefix: "bert",
    counts_from_padding: false,
    is_full: true,
    layers: "encoder.layer",
    attention: [
        "attention.self.query",
        "attention.self.key",
        "attention.self.value",
        "attention.output.dense",
    ],
    feed_forward: ["intermediate.dense", "output.dense"],
    norms: ["attention.output.LayerNorm", "output.LayerNorm"],
    masked_head: [
        "cls.predictions.transform.dense",
        "cls.predictions.transform.LayerNorm",
        "cls.predictions.bias",
    ],
};

const ROBERTA: Family = Family {
    model_type: "roberta",
    class: "Roberta",
    prefix: "roberta",
    counts_from_padding: true,
    masked_head: ["lm_head.dense", "lm_head.layer_norm", "lm_head.bias"],
    ..BERT
};

const XLM_ROBERTA: Family = Family { model_type: "xlm-roberta", class: "XLMRoberta", ..ROBERTA };

const DISTILBERT: Family = Family {
    model_type: "distilbert",
    class: "DistilBert",
    prefix: "distilbert",
    counts_from_padding: false,
    is_full: false,
    layers: "transformer.layer",
    attention: ["attention.q_lin", "attention.k_lin", "attention.v_lin", "attention.out_lin"],
    feed_forward: ["ffn.lin1", "ffn.lin2"],
    norms: ["sa_layer_norm", "output_layer_norm"],
    masked_head: ["vocab_transform", "vocab_layer_norm", "vocab_projector.bias"],
};

pub(crate) static FAMILIES: [Family; 4] = [BERT, DISTILBERT, ROBERTA, XLM_ROBERTA];
