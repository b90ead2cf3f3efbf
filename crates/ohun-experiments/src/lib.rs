//! Experiments: models scored under conditions, and recipes that train and score them.
//!
//! `docs/recipes.md` describes the format of recipes.

mod conditions;
mod curve;
mod data;
mod error;
mod eval;
mod fetch;
mod files;
mod growth;
mod leaderboard;
mod mistakes;
mod outcome;
mod pattern;
mod predictions;
mod progress;
mod recipe;
mod report;
mod restoring;
mod run;
mod suggest;
mod system;
mod table;

pub use conditions::Condition;
pub use error::Error;
pub use fetch::{Catalogue, Entry, Fetched, fetch};
pub use leaderboard::Leaderboard;
pub use mistakes::Mistake;
pub use outcome::{Outcome, Outcomes, Replies, ReplyMode, Scores};
pub use progress::Progress;
pub use recipe::{Overrides, Recipe};
pub use report::Report;
pub use run::{Estimate, RunOptions, estimate, run};
