//! Language models as restorers: what they are asked, what they reply, and a client for any
//! OpenAI-compatible chat endpoint.
//!
//! ```no_run
//! use std::sync::Arc;
//!
//! use ohun_chat::{Endpoint, Options, Prompt};
//!
//! let restorer = ohun::Restorer::builtin("yor")?;
//! let prompt = Prompt::for_chat(restorer.orthography());
//! let endpoint = Endpoint::new("llama3@http://localhost:11434/v1", prompt, Options::default())?;
//! println!("{}", restorer.with_rewriter(Arc::new(endpoint)).try_restore("Mo lo si oja")?);
//! # Ok::<(), ohun::Error>(())
//! ```

mod address;
mod cache;
mod client;
mod endpoint;
mod prompt;
mod reply;

pub use endpoint::{Endpoint, Options};
pub use prompt::{Message, Prompt, Role};
pub use reply::{Ending, Replier, Reply};
