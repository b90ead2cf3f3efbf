//! The models that requests can pick among, by language.

use ohun::text::{Orthography, Task};
use ohun::{FallibleRestorer, FallibleTagger, Model, Options, Restorer, Tagger};
use serde::Serialize;

use crate::error::Error;

/// At most one restorer and one tagger for each language.
#[derive(Debug, Default)]
pub struct Models(Vec<LanguageModels>);

#[derive(Debug)]
struct LanguageModels {
    orthography: Orthography,
    restorer: Option<FallibleRestorer>,
    tagger: Option<FallibleTagger>,
}

/// What can be asked of one language.
#[derive(Debug, Serialize)]
pub struct ModelListing<'a> {
    lang: &'a str,
    name: &'a str,
    tasks: Vec<String>,
    /// The options of restoring that suit the language.
    options: Vec<&'static str>,
}

impl Models {
    /// Loads a model file, in the place of all earlier models of its language.
    pub fn add(&mut self, model: &Model) -> Result<(), ohun::Error> {
        let restorer = if_it_can(Restorer::new(model))?;
        let tagger = if_it_can(Tagger::new(model))?;
        let language = self.language_mut(model.orthography());
        language.orthography = model.orthography().clone();
        language.restorer = restorer.map(Into::into);
        language.tagger = tagger.map(Into::into);
        Ok(())
    }

    /// Replaces only the restorer of its language.
    pub fn add_restorer(&mut self, restorer: FallibleRestorer) {
        let language = self.language_mut(restorer.orthography());
        language.restorer = Some(restorer);
    }

    /// Replaces only the tasks that `tagger` does, for the language of `orthography`.
    pub fn add_tagger(&mut self, tagger: FallibleTagger, orthography: &Orthography) {
        let language = self.language_mut(orthography);
        language.tagger = Some(match language.tagger.take() {
            Some(earlier) => earlier.and(tagger),
            None => tagger,
        });
    }

    /// What each language's models can do.
    pub fn listing(&self) -> Vec<ModelListing<'_>> {
        self.0.iter().map(LanguageModels::listing).collect()
    }

    pub(crate) fn orthography(&self, lang: &str) -> Result<&Orthography, Error> {
        Ok(&self.language(lang)?.orthography)
    }

    pub(crate) fn restorer(
        &self,
        lang: &str,
        options: Options,
        lexicon: &str,
    ) -> Result<FallibleRestorer, Error> {
        let restorer = if lang.eq_ignore_ascii_case(Restorer::AUTO) {
            let all = self.0.iter().filter_map(|language| language.restorer.clone());
            let mut all = all.filter(FallibleRestorer::identifies_language);
            let first =
                all.next().ok_or_else(|| Error::request("no model can tell its language"))?;
            first.among(all)
        } else {
            let language = self.language(lang)?;
            language.restorer.clone().ok_or_else(|| language.cannot("restore marks"))?
        };
        restorer.with_options(options)?.with_lexicon(lexicon).map_err(Error::Lexicon)
    }

    pub(crate) fn tagger(&self, lang: &str, task: Option<Task>) -> Result<FallibleTagger, Error> {
        let language = self.language(lang)?;
        let tagger = language.tagger.clone().ok_or_else(|| language.cannot("tag"))?;
        let Some(task) = task else { return Ok(tagger) };
        tagger.only(task).ok_or_else(|| language.cannot(&format!("tag {task}")))
    }

    fn language(&self, lang: &str) -> Result<&LanguageModels, Error> {
        let by_code = self.0.iter().find(|language| language.orthography.code() == lang);
        let by_name = || self.0.iter().find(|language| language.orthography.is_called(lang));
        by_code.or_else(by_name).ok_or_else(|| {
            let known = Vec::from_iter(self.0.iter().map(|language| language.orthography.code()));
            let known = known.join(", ");
            Error::request(format!("unknown language {lang:?}; the known ones are {known}"))
        })
    }

    fn language_mut(&mut self, orthography: &Orthography) -> &mut LanguageModels {
        match self.0.iter().position(|known| known.orthography.code() == orthography.code()) {
            Some(index) => &mut self.0[index],
            None => self.0.push_mut(LanguageModels {
                orthography: orthography.clone(),
                restorer: None,
                tagger: None,
            }),
        }
    }
}

impl LanguageModels {
    fn cannot(&self, what: &str) -> Error {
        Error::request(format!("the {} model cannot {what}", self.orthography.name()))
    }

    fn listing(&self) -> ModelListing<'_> {
        let tagging = self.tagger.iter().flat_map(FallibleTagger::tasks);
        let mut tasks = Vec::from_iter(tagging.map(|task| task.to_string()));
        if self.restorer.is_some() {
            tasks.push("restore".to_owned());
        }
        ModelListing {
            lang: self.orthography.code(),
            name: self.orthography.name(),
            tasks,
            options: Options::switches_for(&self.orthography),
        }
    }
}

fn if_it_can<T>(made: Result<T, ohun::Error>) -> Result<Option<T>, ohun::Error> {
    match made {
        Err(ohun::Error::NoSuchTask { .. }) => Ok(None),
        made => made.map(Some),
    }
}
