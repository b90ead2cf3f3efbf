//! `ohun data fetch`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use ohun_experiments::{Catalogue, Entry, Fetched, Overrides, Recipe};
use ohun_store::WriteRule;

use crate::files;
use crate::messages::say;
use crate::options::DataOption;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  ohun data fetch recipes/papers/corpus-size.toml --data corpora"
)]
pub struct Fetch {
    /// The recipes whose data is wanted [default: all that the catalogue has]
    #[arg(value_name = "RECIPE")]
    recipes: Vec<PathBuf>,
    #[command(flatten)]
    data: DataOption,
    /// Show each file's source and licence, and fetch nothing
    #[arg(long)]
    list: bool,
    /// A catalogue to use instead of the built-in one
    #[arg(long, value_name = "FILE")]
    catalogue: Option<PathBuf>,
    /// The server that has the repositories
    #[arg(long, value_name = "URL", default_value = "https://github.com")]
    server: String,
}

impl Fetch {
    pub fn run(self) -> Result<()> {
        let catalogue =
            self.catalogue.as_deref().map_or_else(|| Ok(Catalogue::builtin()), Catalogue::open)?;
        let mut wanted = Vec::new();
        let data = &self.data.data;
        for recipe in &self.recipes {
            wanted.extend(Recipe::open(recipe, &Overrides::default())?.files());
        }
        let is_lost = |path: &&String| catalogue.find(path).is_none() && !data.join(path).exists();
        let mut failed = 0;
        for path in wanted.iter().filter(is_lost) {
            say(format!("ohun: {path} is not in the catalogue"));
            failed += 1;
        }

        let entries = catalogue
            .select(|path| self.recipes.is_empty() || wanted.iter().any(|name| name == path));
        files::print(&WriteRule::default().reading(&self.recipes), |out| {
            for Entry { path, repository, makers, licence, .. } in &entries {
                writeln!(out, "{path}\n  from {repository}, by {makers}\n  licence: {licence}")
                    .map_err(ohun::text::Error::Write)?;
            }
            Ok(())
        })?;
        if self.list {
            return Ok(());
        }
        ohun_experiments::fetch(
            &catalogue,
            &entries,
            &self.server,
            data,
            &mut |Entry { path, seen, .. }, fetched| {
                failed += usize::from(matches!(fetched, Fetched::Failed(_)));
                let doubt =
                    if *seen { "" } else { "; its upstream layout was inferred, so look it over" };
                say(match fetched {
                    Fetched::Present => format!("{path}: already there"),
                    Fetched::Written(0) => format!("{path}: written{doubt}"),
                    Fetched::Written(lines) => {
                        format!("{path}: written, without {lines} lines of dev or test text{doubt}")
                    }
                    Fetched::Failed(fault) => format!("ohun: cannot make {path}: {fault}"),
                });
            },
        )?;
        ensure!(
            failed == 0,
            "{failed} of the files could not be made; the same command goes on from here"
        );
        Ok(())
    }
}
