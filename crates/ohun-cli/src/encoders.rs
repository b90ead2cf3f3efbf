//! The options that say which encoders a tagger is fine-tuned from, and in what way.

use std::path::PathBuf;

use ohun_transformer::{Lora, Merge, Source, Tuning, Weighting};

#[derive(clap::Args, Default, PartialEq)]
pub struct Encoders {
    /// Fine-tune a transformer: a folder, or hf:NAME. Given twice, the two read side by side
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["from", "pretrain", "hints"])]
    encoder: Vec<PathBuf>,
    /// Give words to the tokenizer as they were typed, and do not first give marks one encoding
    #[arg(long)]
    as_typed: bool,
    /// Train only a LoRA adapter and the head
    #[arg(long)]
    lora: bool,
    /// The adapter's rank [default: 8]
    #[arg(long, value_name = "N", requires = "lora")]
    lora_rank: Option<usize>,
    /// The adapter is scaled by this over its rank [default: 16]
    #[arg(long, value_name = "ALPHA", requires = "lora")]
    lora_alpha: Option<f32>,
    /// The share of the adapter's inputs that are zeroed [default: 0.1]
    #[arg(long, value_name = "SHARE", requires = "lora")]
    lora_dropout: Option<f32>,
    /// How the vectors that two encoders give a word become one [default: product]
    #[arg(long, value_parser = ["product", "sum"])]
    merge: Option<String>,
    /// How the losses of NER and POS add up: sum, dynamic, or two weights such as 0.5,0.5
    /// [default: sum]
    #[arg(long, value_name = "WEIGHTS")]
    loss: Option<Weighting>,
}

impl Encoders {
    pub fn sources(&self) -> Vec<Source> {
        self.encoder.iter().map(Source::new).collect()
    }

    pub fn tuning(&self) -> Tuning {
        let usual = Lora::default();
        let lora = self.lora.then_some(Lora {
            rank: self.lora_rank.unwrap_or(usual.rank),
            alpha: self.lora_alpha.unwrap_or(usual.alpha),
            dropout: self.lora_dropout.unwrap_or(usual.dropout),
        });
        Tuning {
            as_typed: self.as_typed,
            merge: if self.merge.as_deref() == Some("sum") { Merge::Sum } else { Merge::Product },
            weighting: self.loss.unwrap_or_default(),
            ..Tuning::new(lora)
        }
    }
}
