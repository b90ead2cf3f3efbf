//! The steps that train a model.

use ohun::Model;
use ohun::train::{
    Checkpoints, CompactSettings, Corpus, Role, TaggedCorpus, TaggerSettings, adapt_compact,
    train_compact, train_ngram, train_tagger,
};
use ohun_transformer::{
    Lessons, Output, Pretraining, Settings, Start, Tuning, fine_tune, pretrain, tune_restorer,
};

use super::record::Journal;
use super::{Made, Run};
use crate::data::select;
use crate::error::Error;
use crate::recipe::{TrainEncoder, TrainRestorer, TrainTagger};

impl Run<'_> {
    pub(super) fn train_restorer(
        &self,
        step: &TrainRestorer,
        journal: &mut Journal<'_>,
    ) -> Result<Made, Error> {
        if let Some(decoder) = &step.decoder {
            let lessons = Lessons {
                training: self.lines(&step.train)?,
                dev: self.lines(&step.dev)?,
                orthography: self.recipe.orthography.clone(),
                instruction: step.prompt.clone(),
            };
            let ((lora, settings), output) = (step.tuning(), self.output(&step.model, journal));
            let mut hear = |event| journal.hear(&step.model, event);
            tune_restorer(
                lessons,
                &self.source(decoder),
                (lora, None),
                self.placed(settings),
                &output,
                &mut hear,
            )?;
            return Ok(Made::Folder(output.folder));
        }
        let mut corpus = Corpus::new(self.recipe.orthography.clone());
        for (role, sets) in [
            (Role::Train, &step.train),
            (Role::ModelMarked, &step.model_marked),
            (Role::Foreign, &step.foreign),
            (Role::Dev, &step.dev),
        ] {
            for text in select(&self.texts, sets) {
                let unfinished = step.unfinished.as_ref().filter(|_| role != Role::Foreign);
                corpus.add_partly_marked(text.source_as(role), text.lines()?, |word| {
                    unfinished.is_some_and(|pattern| pattern.0.is_match(word))
                })?;
            }
        }
        let mut model = match step.ngram {
            Some(settings) => train_ngram(&corpus, settings)?,
            None => self.train_compact(step, &corpus, journal)?,
        };
        model.card_mut().notes.clone_from(&step.notes);
        journal.made(&self.path(&step.model, true), self.places.out);
        self.keep(&step.model, model)
    }

    fn train_compact(
        &self,
        step: &TrainRestorer,
        corpus: &Corpus,
        journal: &mut Journal<'_>,
    ) -> Result<Model, Error> {
        let (base, settings) =
            (step.from.as_ref().and_then(|name| self.model(name)), step.compact_settings());
        let settings = CompactSettings {
            seed: self.seed.unwrap_or(settings.seed),
            device: self.places.device,
            ..settings
        };
        let checkpoints = journal
            .checkpoints
            .push_mut(Checkpoints::beside(&self.path(&step.model, true)))
            .clone();
        let mut hear = |event| journal.hear(&step.model, event);
        Ok(match base {
            Some(base) => adapt_compact(base, corpus, settings, Some(&checkpoints), &mut hear)?,
            None => train_compact(corpus, settings, Some(&checkpoints), &mut hear)?,
        })
    }

    pub(super) fn train_tagger(
        &self,
        step: &TrainTagger,
        journal: &mut Journal<'_>,
    ) -> Result<Made, Error> {
        let mut corpus = TaggedCorpus::new(self.recipe.orthography.clone());
        for (role, sets) in
            [(Role::Train, &step.train), (Role::Dev, &step.dev), (Role::Hints, &step.hints)]
        {
            for text in select(&self.texts, sets) {
                if let (Role::Hints, Ok(lines)) = (role, text.lines()) {
                    corpus.add_text(text.source_as(role), lines.to_vec());
                    continue;
                }
                for tagged in text.tagged()? {
                    corpus.add(text.source_as(role), tagged.task, tagged.sentences.clone())?;
                }
            }
        }
        if !step.encoders.is_empty() {
            let encoders: Vec<_> = step.encoders.iter().map(|name| self.source(name)).collect();
            let tuning = Tuning { settings: self.placed(step.tuning().settings), ..step.tuning() };
            let output = self.output(&step.model, journal);
            fine_tune(&corpus, &encoders, tuning, &output, &mut |event| {
                journal.hear(&step.model, event)
            })?;
            return Ok(Made::Folder(output.folder));
        }

        let settings = TaggerSettings {
            seed: self.seed.unwrap_or(step.compact.seed),
            device: self.places.device,
            ..step.compact
        };
        let (mut model, path) = (
            step.from.as_ref().and_then(|name| self.model(name)).cloned(),
            self.path(&step.model, true),
        );
        for task in corpus.tasks()? {
            let checkpoints = Checkpoints::beside(&path.with_added_extension(task.to_string()));
            let (checkpoints, name) = (
                journal.checkpoints.push_mut(checkpoints).clone(),
                format!("{} ({task})", step.model),
            );
            let mut hear = |event| journal.hear(&name, event);
            model = Some(train_tagger(
                &corpus,
                task,
                model.as_ref(),
                settings,
                Some(&checkpoints),
                &mut hear,
            )?);
        }
        journal.made(&path, self.places.out);
        self.keep(&step.model, model.expect("a corpus has a task"))
    }

    pub(super) fn train_encoder(
        &self,
        step: &TrainEncoder,
        journal: &mut Journal<'_>,
    ) -> Result<Made, Error> {
        let (sizes, settings) = step.settings();
        let start =
            step.from.as_ref().map_or(Start::Scratch(sizes), |name| Start::From(self.source(name)));
        let orthography = self.recipe.orthography.clone();
        let text = Pretraining {
            training: self.lines(&step.train)?,
            dev: self.lines(&step.dev)?,
            orthography,
        };
        let output = self.output(&step.model, journal);
        pretrain(text, &start, self.placed(settings), &output, &mut |event| {
            journal.hear(&step.model, event)
        })?;
        Ok(Made::Folder(output.folder))
    }

    /// `settings` with the run's seed and device.
    fn placed(&self, settings: Settings) -> Settings {
        Settings {
            seed: self.seed.unwrap_or(settings.seed),
            device: self.places.device,
            ..settings
        }
    }

    fn output(&self, model: &str, journal: &mut Journal<'_>) -> Output {
        let folder = self.path(model, false);
        journal.made(&folder, self.places.out);
        Output { overwrite: self.places.overwrite || self.out.has(&folder), ..Output::new(folder) }
    }
}
