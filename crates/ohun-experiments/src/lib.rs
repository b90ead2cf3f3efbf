//! Recipes: small TOML files that say how models are trained and scored.
//!
//! `docs/recipes.md` describes the format.

mod data;
mod error;
mod recipe;
mod run;

pub use error::Error;
pub use recipe::Recipe;
pub use run::{Outcome, Progress, run};
