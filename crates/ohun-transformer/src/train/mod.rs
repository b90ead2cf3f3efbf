//! Fine-tuning and pre-training, as tasks for ohun's one training loop.

mod answering;
mod fine_tune;
mod format_1;
mod guesses;
mod masking;
#[cfg(test)]
mod parity;
mod pretrain;
mod settings;
mod tagging;
mod tune_restorer;
mod weighting;

pub use fine_tune::fine_tune;
pub use pretrain::{Pretraining, Sizes, Start, pretrain};
pub use settings::{Settings, Tuning};
pub use tune_restorer::{Lessons, tune_restorer};
pub use weighting::Weighting;
