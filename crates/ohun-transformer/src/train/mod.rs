//! Fine-tuning and pre-training, as objectives for ohun's one training loop.

mod causal_lm;
mod fine_tune;
mod format_1;
mod masked_lm;
#[cfg(test)]
mod parity;
mod predictions;
mod pretrain;
mod settings;
mod token_classification;
mod tune_restorer;
mod weighting;

pub use fine_tune::fine_tune;
pub use pretrain::{EncoderSizes, PretrainingData, PretrainingStart, pretrain};
pub use settings::{FineTuneSettings, TrainerSettings};
pub use tune_restorer::{FineTuningData, tune_restorer};
pub use weighting::Weighting;
