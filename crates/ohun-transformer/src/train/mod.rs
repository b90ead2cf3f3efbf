//! Fine-tuning and pre-training, as tasks for ohun's one training loop.

mod fine_tune;
mod masking;
#[cfg(test)]
mod parity;
mod pretrain;
mod settings;
mod tagging;
mod weighting;

pub use fine_tune::{Tuning, fine_tune};
pub use pretrain::{Pretraining, Sizes, Start, pretrain};
pub use settings::Settings;
pub use weighting::Weighting;
