//! From a model's name to a restorer or a tagger, and from a training request to a saved model.
//!
//! ```no_run
//! use ohun::ModelRef;
//! use ohun_jobs::Loader;
//!
//! let tagger = Loader::default().tagger(&ModelRef::new("hf:dslim/bert-base-NER"), None)?;
//! println!("{:?}", tagger.try_tag("Ada Obi flew to Lagos.")?.entities);
//! # Ok::<(), ohun_jobs::Error>(())
//! ```
//!
//! # Features
//!
//! - `chat`: models behind a chat endpoint.
//! - `train`: the `train` module, for n-grams and compact networks.
//! - `transformers`: Hugging Face models, and their training. `cuda` runs them on a GPU.
//! - `clap`: the options as command-line arguments.

#[cfg(feature = "chat")]
mod chat;
mod error;
mod loaded;
mod loader;
mod options;
#[cfg(feature = "train")]
pub mod train;
#[cfg(feature = "transformers")]
mod transformers;

pub use error::Error;
pub use loaded::LoadedModel;
pub use loader::{Loader, Purpose};
pub use options::{
    Bits, DeviceKind, EndpointOptions, GenerationOptions, LoadOptions, Seconds, TransformerOptions,
};
