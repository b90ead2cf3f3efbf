//! What the steps of one seed share.

use std::collections::BTreeMap;
use std::path::PathBuf;

use ohun::{Model, ModelRef, Restorer};
use ohun_jobs::{Loader, Purpose};
use ohun_store::OutputFolder;

use super::options::{RunOptions, model_path};
use crate::data::{Text, select};
use crate::error::Error;
use crate::predictions::Predictions;
use crate::recipe::Recipe;
use crate::system::System;

pub(super) struct Run<'a> {
    pub recipe: &'a Recipe,
    pub options: RunOptions<'a>,
    pub out: &'a OutputFolder,
    pub predictions: Predictions,
    pub seed: Option<u64>,
    pub texts: Vec<Text>,
    pub made: BTreeMap<String, Made>,
}

/// The model that a step has made.
pub(super) enum Made {
    File(PathBuf),
    Folder(PathBuf),
    Restorer(Restorer),
}

impl<'a> Run<'a> {
    pub fn new(
        recipe: &'a Recipe,
        options: RunOptions<'a>,
        out: &'a OutputFolder,
        seed: Option<u64>,
    ) -> Self {
        let predictions = Predictions::new(options.out);
        Self { recipe, options, out, predictions, seed, texts: Vec::new(), made: BTreeMap::new() }
    }

    pub fn lines(&self, sets: &[String]) -> Result<Vec<String>, Error> {
        Ok(select(&self.texts, sets).map(Text::lines).collect::<Result<Vec<_>, _>>()?.concat())
    }

    pub fn loader(&self) -> Loader {
        let mut loader = Loader::new(Some(&self.recipe.language));
        loader.options.transformer.device = self.options.device;
        loader
    }

    /// The model of an earlier step that has this name, or else one from outside the recipe.
    pub fn find(&self, name: &str) -> ModelRef {
        match (self.made.get(name), ModelRef::new(name)) {
            (Some(Made::File(path)), _) => ModelRef::File(path.clone()),
            (Some(Made::Folder(path)), _) => ModelRef::Folder(path.clone()),
            (_, ModelRef::Saved(path)) => ModelRef::Saved(self.options.data.join(path)),
            (_, model) => model,
        }
    }

    /// Loads a system, and gives the name to show for it.
    pub fn system(
        &self,
        name: &str,
        loader: &Loader,
        purpose: Purpose,
    ) -> Result<(String, System), Error> {
        if let Some(Made::Restorer(restorer)) = self.made.get(name) {
            return Ok((name.to_owned(), System::Restorer(restorer.clone())));
        }
        let model = self.find(name);
        let (shown, system) = System::open(loader, &model, purpose)?;
        Ok((if model.path().is_some() { name.to_owned() } else { shown }, system))
    }

    /// Saves a model file with the recipe on its card.
    pub fn save(&self, name: &str, mut model: Model) -> Result<(), Error> {
        model.card_mut().recipe = Some(self.recipe.source.clone());
        Ok(self.out.write(&model_path(self.options.out, name, true), &model.to_bytes())?)
    }
}
