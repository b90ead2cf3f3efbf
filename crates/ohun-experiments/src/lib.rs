//! Experiments: models scored under conditions, and recipes that train and score them.
//!
//! `docs/recipes.md` describes the format of recipes.

mod conditions;
mod content;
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
mod recipe;
mod report;
mod restoring;
mod run;
mod suggest;
mod system;
mod table;

pub use conditions::Condition;
pub use content::{Content, Reading};
pub use error::Error;
pub use fetch::{Catalogue, Entry, Fetched, fetch};
pub use leaderboard::Leaderboard;
pub use mistakes::Mistake;
pub use outcome::{Outcome, Outcomes, Output, Replies, Scores};
pub use recipe::{Overrides, Recipe};
pub use report::Report;
pub use run::{Estimate, Places, Progress, estimate, run};
pub use system::{BUILTIN, Kind, Opening, System};
