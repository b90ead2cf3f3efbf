//! Experiments: models scored under conditions, and recipes that train and score them.
//!
//! `docs/recipes.md` describes the format of recipes.

mod conditions;
mod data;
mod error;
mod eval;
mod pattern;
mod recipe;
mod run;

pub use conditions::Condition;
pub use error::Error;
pub use eval::{Evaluation, Outcome, Outcomes, Scores, System, Test};
pub use recipe::Recipe;
pub use run::{Progress, run};
