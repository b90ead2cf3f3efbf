//! The models that a service has loaded. A request can only pick among them.

use ohun::text::{Orthography, Task};
use ohun::{Model, Restorer, Tagger};
use serde::Serialize;

use crate::refusal::Refusal;

/// At most one model for each language.
#[derive(Debug, Default)]
pub struct Models(Vec<Loaded>);

#[derive(Debug)]
struct Loaded {
    model: Model,
    restorer: Option<Restorer>,
    tagger: Option<Tagger>,
}

/// A model in the list that clients see.
#[derive(Serialize)]
struct Listed<'a> {
    lang: &'a str,
    name: &'a str,
    tasks: Vec<&'a String>,
    /// The options of restoring that suit the language.
    options: Vec<&'static str>,
}

impl Models {
    /// Loads a model, in the place of any earlier one of its language.
    pub fn add(&mut self, model: Model) -> Result<(), ohun::Error> {
        fn if_it_can<T>(made: Result<T, ohun::Error>) -> Result<Option<T>, ohun::Error> {
            match made {
                Err(ohun::Error::NoSuchTask { .. }) => Ok(None),
                made => made.map(Some),
            }
        }
        let (restorer, tagger) =
            (if_it_can(Restorer::new(&model))?, if_it_can(Tagger::new(&model))?);
        self.0.retain(|loaded| loaded.model.orthography().code() != model.orthography().code());
        self.0.push(Loaded { model, restorer, tagger });
        Ok(())
    }

    pub(crate) fn restorer(&self, lang: &str) -> Result<Restorer, Refusal> {
        let loaded = self.find(lang)?;
        loaded.restorer.clone().ok_or_else(|| loaded.cannot("restore marks"))
    }

    pub(crate) fn tagger(&self, lang: &str, task: Option<Task>) -> Result<Tagger, Refusal> {
        let loaded = self.find(lang)?;
        let tagger = loaded.tagger.clone().ok_or_else(|| loaded.cannot("tag"))?;
        let Some(task) = task else { return Ok(tagger) };
        tagger.only(task).ok_or_else(|| loaded.cannot(&format!("tag {task}")))
    }

    pub(crate) fn listing(&self) -> String {
        let models: Vec<_> = self.0.iter().map(Loaded::listed).collect();
        serde_json::json!({ "models": models }).to_string()
    }

    fn find(&self, lang: &str) -> Result<&Loaded, Refusal> {
        let find = |fits: fn(&Orthography, &str) -> bool| {
            self.0.iter().find(|loaded| fits(loaded.model.orthography(), lang))
        };
        let found = find(|orthography, lang| orthography.code() == lang);
        found.or_else(|| find(Orthography::is_called)).ok_or_else(|| {
            let known: Vec<_> =
                self.0.iter().map(|loaded| loaded.model.orthography().code()).collect();
            Refusal::bad(format!(
                "unknown language {lang:?}; the known ones are {}",
                known.join(", ")
            ))
        })
    }
}

impl Loaded {
    fn cannot(&self, what: &str) -> Refusal {
        Refusal::bad(format!("the {} model cannot {what}", self.model.orthography().name()))
    }

    fn listed(&self) -> Listed<'_> {
        let orthography = self.model.orthography();
        let options = [
            ("dots_only", !orthography.tones().is_empty()),
            ("no_case_endings", !orthography.case_endings().is_empty()),
            ("pausal", !orthography.pause().is_empty()),
            ("syllables", orthography.names_tones()),
        ];
        Listed {
            lang: orthography.code(),
            name: orthography.name(),
            tasks: self.model.card().tasks.keys().collect(),
            options: options
                .into_iter()
                .filter_map(|(name, suits)| suits.then_some(name))
                .collect(),
        }
    }
}
