//! `ohun models`.

use std::io::{self, Write};

use anyhow::Result;
use ohun::{Model, ModelRef};
use ohun_jobs::Loader;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ohun models --lang yor")]
pub struct Models {
    /// Model files, or languages [default: the built-in models]
    #[arg(value_name = "MODEL")]
    models: Vec<ModelRef>,
    /// Show this language's built-in model
    #[arg(short, long, value_name = "LANG", conflicts_with = "models")]
    lang: Option<String>,
    /// Write each card as one line of JSON, with its recipe
    #[arg(long)]
    json: bool,
}

impl Models {
    pub fn run(mut self) -> Result<()> {
        if self.lang.is_some() {
            self.models.push(ModelRef::Builtin(self.lang));
        } else if self.models.is_empty() {
            let codes = Model::builtin_languages().map(str::to_owned);
            self.models.extend(codes.map(|code| ModelRef::Builtin(Some(code))));
        }
        for model in &self.models {
            let model = Loader::default().model_file(model)?;
            let card = model.card();
            let text = if self.json { serde_json::to_string(card)? } else { card.to_string() };
            writeln!(io::stdout(), "{text}")?;
        }
        Ok(())
    }
}
