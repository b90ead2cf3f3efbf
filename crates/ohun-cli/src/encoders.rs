//! The options that say which encoders a tagger is fine-tuned from, and in what way.

use std::path::PathBuf;

use ohun_transformer::{Lora, Merge, Source, Tuning, Weighting};

use crate::adapter::AdapterShape;

#[derive(clap::Args, Default, PartialEq)]
#[command(mut_group("shape", |group| group.requires("lora")))]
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
    #[command(flatten)]
    shape: AdapterShape,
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
        let lora = self.lora.then(|| self.shape.lora(Lora::default()));
        Tuning {
            as_typed: self.as_typed,
            merge: if self.merge.as_deref() == Some("sum") { Merge::Sum } else { Merge::Product },
            weighting: self.loss.unwrap_or_default(),
            ..Tuning::new(lora)
        }
    }
}
