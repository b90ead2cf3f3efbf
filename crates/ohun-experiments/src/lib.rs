//! Experiments: models scored under conditions, and recipes that train and score them.
//!
//! `docs/recipes.md` describes the format of recipes.

mod conditions;
mod content;
mod data;
mod error;
mod eval;
mod files;
mod outcome;
mod pattern;
mod recipe;
mod restoring;
mod run;
mod system;
mod table;

pub use conditions::Condition;
pub use content::{Content, Reading};
pub use error::Error;
pub use eval::{Evaluation, Test};
pub use outcome::{Outcome, Outcomes, Output, Replies, Scores};
pub use recipe::Recipe;
pub use run::{Progress, run};
pub use system::{BUILTIN, Kind, Opening, System};
