//! The options that give a LoRA adapter its shape.

use ohun_transformer::Lora;

#[derive(clap::Args, Default, PartialEq)]
#[group(id = "shape")]
pub struct AdapterShape {
    /// The adapter's rank [default: 8 for an encoder, 16 for a decoder]
    #[arg(long, value_name = "N")]
    lora_rank: Option<usize>,
    /// The adapter is scaled by this over its rank [default: 16 for an encoder, 32 for a decoder]
    #[arg(long, value_name = "ALPHA")]
    lora_alpha: Option<f32>,
    /// The share of the adapter's inputs that are zeroed [default: 0.1 for an encoder, 0.05 for a
    /// decoder]
    #[arg(long, value_name = "SHARE")]
    lora_dropout: Option<f32>,
}

impl AdapterShape {
    /// `usual`, with what was asked for.
    pub fn lora(&self, usual: Lora) -> Lora {
        Lora {
            rank: self.lora_rank.unwrap_or(usual.rank),
            alpha: self.lora_alpha.unwrap_or(usual.alpha),
            dropout: self.lora_dropout.unwrap_or(usual.dropout),
        }
    }
}
