//! Makes a tagger from pre-trained encoders and a tagged corpus.

use std::collections::BTreeSet;
use std::sync::Arc;

use ohun::engine::Segmenter;
use ohun::text::{Orthography, Sentence, letters_only};
use ohun::train::{Digest, Event, TaggedCorpus, fit};
use ohun_neural::train::ops::Precision;
use ohun_neural::train::{RunId, Weights};
use rayon::prelude::*;

use super::format_1;
use super::settings::FineTuneSettings;
use super::token_classification::{LabelledWindow, TaskData, TokenClassification};
use super::weighting::LossWeighter;
use crate::checkpoint::{Checkpoint, ModelFiles, Source, StateDict};
use crate::error::{Error, Result};
use crate::model::{Head, Manifest, TaggerCheckpoint, VERSION};
use crate::network::{Loaders, TagNetwork, WeightMode, windows};
use crate::output::OutputDir;
use crate::transformer::Transformer;

/// Training text, and dev text.
type TrainAndDev = [Vec<Sentence>; 2];

/// Trains one tagger for all the tasks of `corpus`, and saves the epoch with the best dev score.
///
/// On the CPU, the same corpus and settings give the same weights, whatever the number of threads
/// and however often the run is stopped.
pub fn fine_tune(
    corpus: &TaggedCorpus,
    encoders: &[Source],
    tuning: FineTuneSettings,
    output: &OutputDir,
    on_progress: &mut dyn FnMut(Event),
) -> Result<()> {
    tuning.check(encoders.len())?;
    output.check(encoders)?;
    let (model, task_data, run_id) = prepare(corpus, encoders, tuning)?;
    let model = Arc::new(model);
    let (objective, loaders) = assemble(&model, task_data, tuning, run_id)?;

    let vars = loaders.encoders.iter().chain([&loaders.joint]).flat_map(|loader| loader.vars());
    let vars = vars.map(|(_, var)| var).chain([objective.weighter.losses.clone()]).collect();
    let weights = Weights::shared(vars, tuning.settings.device);
    let hyperparameters = tuning.settings.hyperparameters(objective.task_data.len());
    fit(&objective, weights, hyperparameters, Some(&output.checkpoints()?), on_progress)?;
    output.finish(|folder| model.save(folder, &objective.transformer.network, &loaders))
}

/// The model before training, each head's text, and the run's identity.
pub(super) fn prepare(
    corpus: &TaggedCorpus,
    encoders: &[Source],
    tuning: FineTuneSettings,
) -> Result<(TaggerCheckpoint, Vec<TaskData>, RunId)> {
    let orthography = corpus.orthography();
    let (heads, texts) = heads_and_texts(corpus, tuning.mixed)?;
    let open = |source| Checkpoint::open(&ModelFiles::open(source)?);
    let mut model = TaggerCheckpoint {
        source: encoders[0].clone(),
        checkpoints: encoders.iter().map(open).collect::<Result<_>>()?,
        joint: StateDict::default(),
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
            return Err(Error::load(
                &encoders[0],
                "it is an adapter; merge it into its model first",
            ));
        }
    }

    let starts: Vec<_> =
        model.checkpoints.iter().map(Checkpoint::identity).collect::<Result<_>>()?;
    let format_1 = format_1::fine_tuning_hash(
        texts.iter().flatten().flatten(),
        tuning,
        &starts,
        &model.manifest,
    );
    let encode_task = |(head, [training, dev]): (&Head, TrainAndDev)| {
        let examples =
            training.par_iter().flat_map_iter(|sentence| examples(&model, head, sentence));
        TaskData { examples: examples.collect(), dev }
    };
    let task_data: Vec<_> = model.manifest.heads.iter().zip(texts).map(encode_task).collect();

    // Token ids stand for the training text, so the digest covers the tokenizers too.
    let mut data = Digest::default();
    data.add_texts(&Vec::from_iter(starts.iter().map(ToString::to_string)));
    for (head, TaskData { examples, dev }) in model.manifest.heads.iter().zip(&task_data) {
        data.add_texts(&[head.task.to_string()]);
        data.add_texts(&head.labels);
        for LabelledWindow { window, labels } in examples {
            window.inputs.iter().for_each(|input| data.add_numbers(&input.ids));
            data.add_numbers(labels);
        }
        data.add_sentences(dev.iter());
    }
    let run_id = RunId::new(data.finish(), &tuning, format_1);
    Ok((model, task_data, run_id))
}

/// A head for each task, with its training and dev text.
fn heads_and_texts(corpus: &TaggedCorpus, is_mixed: bool) -> Result<(Vec<Head>, Vec<TrainAndDev>)> {
    let orthography = corpus.orthography();
    let mut heads = Vec::new();
    let mut texts = Vec::new();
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
        let segmenter = Segmenter::learn(training.iter().map(|sentence| &sentence.tokens[..]));
        heads.push(Head { task, labels: corpus.labels(task)?, segmenter });
        texts.push([training, dev].map(|text| with_copies(text, is_mixed.then_some(orthography))));
    }
    Ok((heads, texts))
}

/// The objective for the training loop, and the loaders that know its weights.
pub(super) fn assemble(
    model: &Arc<TaggerCheckpoint>,
    task_data: Vec<TaskData>,
    tuning: FineTuneSettings,
    run_id: RunId,
) -> Result<(TokenClassification, Loaders<'_>)> {
    let FineTuneSettings { settings, lora, weighting, .. } = tuning;
    let weight_mode =
        lora.map_or(WeightMode::Trained, |lora| WeightMode::Adapted(lora, Precision::F32));
    let loaders = Loaders::new(model, weight_mode, settings.device);
    let dev = task_data.iter().flat_map(|encode_task| &encode_task.dev);
    let dev: Vec<_> = dev.flat_map(|sentence| windows(model, &sentence.tokens)).collect();
    let training = task_data
        .iter()
        .flat_map(|encode_task| &encode_task.examples)
        .map(|example| &example.window);
    let network = TagNetwork::load(
        model,
        &loaders,
        &training.chain(&dev).collect::<Vec<_>>(),
        settings.seed,
    )?;

    let transformer = Transformer { model: model.clone(), network: Arc::new(network) };
    let weighter = LossWeighter::new(weighting, task_data.len(), settings.device)?;
    Ok((TokenClassification { transformer, task_data, settings, weighter, run_id }, loaders))
}

/// What two corpora's copies of a sentence have in common, however each has tokenized and marked
/// it.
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

/// Keeps the checkpoint's own head if that knows all the `labels`, which are then replaced by its
/// own.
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

fn examples(model: &TaggerCheckpoint, head: &Head, sentence: &Sentence) -> Vec<LabelledWindow> {
    let label = |tag: &String| {
        head.labels
            .iter()
            .position(|label| label == tag)
            .expect("the labels are those of this text") as u32
    };
    let windows = windows(model, &sentence.tokens).into_iter();
    windows
        .map(|window| LabelledWindow {
            labels: sentence.tags[window.words.clone()].iter().map(label).collect(),
            window,
        })
        .collect()
}
