//! Makes a tagger from pre-trained encoders and a tagged corpus.

use std::collections::BTreeSet;
use std::sync::Arc;

use ohun::engine::Cutting;
use ohun::text::{Orthography, Sentence, letters_only};
use ohun::train::{Event, TaggedCorpus, fingerprint, fit};
use ohun_neural::train::Weights;
use ohun_neural::train::ops::Precision;
use rayon::prelude::*;
use serde::Serialize;

use super::settings::{Settings, require};
use super::tagging::{Example, Lesson, Tagging};
use super::weighting::{Balance, Weighting};
use crate::checkpoint::{Checkpoint, Files, Lora, Source, Tensors};
use crate::error::{Error, Result};
use crate::model::{Head, Manifest, Merge, Model, VERSION};
use crate::network::{Holding, Loaders, TagNetwork, windows};
use crate::output::Output;
use crate::transformer::Transformer;

/// Training text, and dev text.
type Split = [Vec<Sentence>; 2];

/// How to fine-tune.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Tuning {
    /// How long and how fast.
    pub settings: Settings,
    /// Whether an epoch also has a stripped copy of each sentence that has marks.
    pub mixed: bool,
    /// Whether words go to the tokenizer as they were typed, now and when the model runs.
    pub as_typed: bool,
    /// The adapter to train in place of the encoder's own weights.
    pub lora: Option<Lora>,
    /// How two encoders are joined.
    pub merge: Merge,
    /// How the losses of two tasks add up.
    pub weighting: Weighting,
}

impl Tuning {
    /// The usual way to train all of an encoder or, given its shape, an adapter.
    pub fn new(lora: Option<Lora>) -> Self {
        Self {
            settings: if lora.is_some() {
                Settings::for_lora()
            } else {
                Settings::for_fine_tuning()
            },
            mixed: true,
            as_typed: false,
            lora,
            merge: Merge::default(),
            weighting: Weighting::default(),
        }
    }

    /// Refuses settings that are out of range, or that do not suit this many encoders.
    pub fn check(&self, encoders: usize) -> Result<()> {
        require([((1..=2).contains(&encoders), "a tagger has one encoder or two")])?;
        self.settings.check_with(self.lora)
    }
}

/// Trains one tagger for all the tasks of `corpus`, and saves the epoch with the best dev score.
///
/// On the CPU, the same corpus and settings give the same weights, whatever the number of threads
/// and however often the run is stopped.
pub fn fine_tune(
    corpus: &TaggedCorpus,
    encoders: &[Source],
    tuning: Tuning,
    output: &Output,
    report: &mut dyn FnMut(Event),
) -> Result<()> {
    tuning.check(encoders.len())?;
    output.check(encoders)?;
    let (model, lessons, fingerprint) = prepare(corpus, encoders, tuning)?;
    let model = Arc::new(model);
    let (task, loaders) = assemble(&model, lessons, tuning, fingerprint)?;

    let vars = loaders.encoders.iter().chain([&loaders.joint]).flat_map(|loader| loader.vars());
    let vars = vars.map(|(_, var)| var).chain([task.balance.losses.clone()]).collect();
    let (weights, schedule) = (
        Weights::shared(vars, tuning.settings.device),
        tuning.settings.schedule(task.lessons.len()),
    );
    fit(&task, weights, schedule, Some(&output.checkpoints()?), report)?;
    output.finish(|folder| model.save(folder, &task.transformer.network, &loaders))
}

/// The model before training, each head's text, and the run's fingerprint.
pub(super) fn prepare(
    corpus: &TaggedCorpus,
    encoders: &[Source],
    tuning: Tuning,
) -> Result<(Model, Vec<Lesson>, u64)> {
    let (orthography, (heads, texts)) =
        (corpus.orthography(), heads_and_texts(corpus, tuning.mixed)?);
    let open = |source| Checkpoint::open(&Files::open(source)?);
    let mut model = Model {
        source: encoders[0].clone(),
        checkpoints: encoders.iter().map(open).collect::<Result<_>>()?,
        joint: Tensors::default(),
        manifest: Manifest {
            version: VERSION,
            encoders: encoders.len(),
            merge: tuning.merge,
            as_typed: tuning.as_typed,
            orthography: orthography.clone(),
            heads,
        },
    };
    if !model.manifest.is_joint() {
        keep_or_drop_head(&mut model.checkpoints[0], &mut model.manifest.heads[0].labels);
        if tuning.lora.is_some() && model.checkpoints[0].is_adapter {
            return Err(Error::load(&encoders[0], "it is an adapter; `ohun merge` it first"));
        }
    }

    let starts: Vec<_> =
        model.checkpoints.iter().map(Checkpoint::identity).collect::<Result<_>>()?;
    let run = serde_json::json!([tuning, starts, model.manifest]).to_string();
    let text = texts.iter().flatten().flatten().flat_map(|s| s.tokens.iter().chain(&s.tags));
    let fingerprint = fingerprint(0, text.chain([&run]));
    let lesson = |(head, [training, dev]): (&Head, Split)| {
        let examples =
            training.par_iter().flat_map_iter(|sentence| examples(&model, head, sentence));
        Lesson { examples: examples.collect(), dev }
    };
    let lessons = model.manifest.heads.iter().zip(texts).map(lesson).collect();
    Ok((model, lessons, fingerprint))
}

/// A head for each task, with its training and dev text.
fn heads_and_texts(corpus: &TaggedCorpus, is_mixed: bool) -> Result<(Vec<Head>, Vec<Split>)> {
    let orthography = corpus.orthography();
    let (mut heads, mut texts) = (Vec::new(), Vec::new());
    let tasks = corpus.tasks()?;
    for &task in &tasks {
        let (mut training, dev) = corpus.split(task)?;
        // The tasks share their weights, so one must not learn from the other's dev text.
        for &other in tasks.iter().filter(|&&other| other != task) {
            let (its_training, its_dev) = corpus.split(other)?;
            // A text too small to spare any is its own dev text, and hides nothing.
            if its_dev != its_training {
                let barred: BTreeSet<_> = its_dev.into_iter().map(letters).collect();
                training.retain(|sentence| !barred.contains(&letters(sentence)));
            }
        }
        if training.is_empty() {
            let fault = format!("all the {task} training text is in the other task's dev text");
            return Err(ohun::Error::Corpus(fault).into());
        }
        let cutting = Cutting::learn(training.iter().map(|sentence| &sentence.tokens[..]));
        heads.push(Head { task, labels: corpus.labels(task)?, cutting });
        texts.push([training, dev].map(|text| with_copies(text, is_mixed.then_some(orthography))));
    }
    Ok((heads, texts))
}

/// The task for the training loop, and the loaders that know its weights.
pub(super) fn assemble(
    model: &Arc<Model>,
    lessons: Vec<Lesson>,
    tuning: Tuning,
    fingerprint: u64,
) -> Result<(Tagging, Loaders<'_>)> {
    let Tuning { settings, lora, weighting, .. } = tuning;
    let holding = lora.map_or(Holding::Trained, |lora| Holding::Adapted(lora, Precision::Float));
    let loaders = Loaders::new(model, holding, settings.device);
    let dev = lessons.iter().flat_map(|lesson| &lesson.dev);
    let dev: Vec<_> = dev.flat_map(|sentence| windows(model, &sentence.tokens)).collect();
    let training =
        lessons.iter().flat_map(|lesson| &lesson.examples).map(|example| &example.window);
    let network = TagNetwork::load(
        model,
        &loaders,
        &training.chain(&dev).collect::<Vec<_>>(),
        settings.seed,
    )?;

    let transformer = Transformer { model: model.clone(), network: Arc::new(network) };
    let balance = Balance::new(weighting, lessons.len(), settings.device)?;
    Ok((Tagging { transformer, lessons, settings, balance, fingerprint }, loaders))
}

/// What two corpora's copies of a sentence have in common, however each has cut and marked it.
fn letters(sentence: &Sentence) -> String {
    letters_only(&sentence.tokens.concat())
}

/// `text` and, given an orthography, a stripped copy of each sentence that has marks.
fn with_copies(text: Vec<&Sentence>, orthography: Option<&Orthography>) -> Vec<Sentence> {
    let copy = |&sentence: &&Sentence| {
        Some(sentence.stripped(orthography?)).filter(|copy| copy != sentence)
    };
    text.iter().copied().cloned().chain(text.iter().filter_map(copy)).collect()
}

/// Goes on from the checkpoint's own head if that knows all the `labels`, which then become its.
fn keep_or_drop_head(checkpoint: &mut Checkpoint, labels: &mut Vec<String>) {
    let known = checkpoint.config.labels();
    if checkpoint.has_tagging_head()
        && BTreeSet::from_iter(&known).is_superset(&labels.iter().collect())
    {
        *labels = known;
    } else {
        checkpoint.tensors.0.retain(|name, _| !name.starts_with("classifier."));
    }
}

fn examples(model: &Model, head: &Head, sentence: &Sentence) -> Vec<Example> {
    let label = |tag: &String| {
        head.labels
            .iter()
            .position(|label| label == tag)
            .expect("the labels are those of this text") as u32
    };
    let windows = windows(model, &sentence.tokens).into_iter();
    windows
        .map(|window| Example {
            labels: sentence.tags[window.words.clone()].iter().map(label).collect(),
            window,
        })
        .collect()
}
