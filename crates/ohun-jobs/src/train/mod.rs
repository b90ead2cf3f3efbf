//! Training. A front end builds a [`TrainRequest`], which resolves to a [`TrainJob`]: the defaults
//! of its kind, and then whatever was asked for.

mod data;
mod job;
mod kind;
mod options;
mod request;
mod run;
#[cfg(feature = "transformers")]
mod transformers;

pub use data::{TrainingData, TrainingText};
pub use job::TrainJob;
pub use kind::JobKind;
pub use options::TrainOptions;
pub use request::{Base, Target, TrainRequest};
pub use run::{Destination, OnProgress, Trained};
#[cfg(feature = "transformers")]
pub use transformers::{LoraOptions, Loss, TransformerJob, TransformerRequest};
