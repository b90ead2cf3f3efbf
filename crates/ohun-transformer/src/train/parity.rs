//! Gradients, and weights after five steps, against those that PyTorch gave `fixtures/make.py`.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use candle_core::{Result, Tensor, Var};
use fastrand::Rng;
use ohun::text::{self, Orthography, Sentence};
use ohun::train::{Device, Role, TaggedCorpus};
use ohun_neural::train::ops::{gather, row_cross_entropy};
use ohun_neural::train::{Graph, Objective, RunId, Weights, fit, values};

use super::fine_tune::{assemble, prepare};
use super::{FineTuneSettings, TrainerSettings};
use crate::checkpoint::{Checkpoint, Lora, ModelFiles, Source};
use crate::network::{DropoutState, EncoderInput, Loader, MaskedLm, WeightMode, WordEmbeddings};

const FIXTURES: &str = "tests/fixtures";
const DEVICES: [Device; 2] = [Device::Cpu, Device::Reference];

fn settings(device: Device) -> TrainerSettings {
    TrainerSettings {
        epochs: 1,
        learning_rate: 0.01,
        warm_up: 0.3,
        weight_decay: 0.1,
        max_grad_norm: 0.5,
        device,
        ..TrainerSettings::for_fine_tuning()
    }
}

fn sentences() -> Vec<Sentence> {
    let path = Path::new(FIXTURES).join("ner.conll");
    ohun_corpus::TaggedFile::open(&path, &[]).unwrap().texts.remove(0).sentences
}

/// Five epochs of an objective whose epoch is one step, as one epoch.
struct FiveSteps<'a, T>(&'a T);

impl<T: Objective> Objective for FiveSteps<'_, T> {
    type Shard = T::Shard;

    fn run_id(&self) -> RunId {
        self.0.run_id()
    }

    fn epoch_shards(&self, rng: &mut Rng) -> Vec<T::Shard> {
        (0..5).flat_map(|_| self.0.epoch_shards(rng)).collect()
    }

    fn loss(&self, graph: &Graph<'_>, shard: &T::Shard, rng: &mut Rng) -> Result<Option<Tensor>> {
        self.0.loss(graph, shard, rng)
    }

    fn evaluate(&self, _: &Weights) -> Result<f64> {
        Ok(0.0)
    }
}

/// What PyTorch computed.
struct Reference(HashMap<String, Tensor>);

impl Reference {
    fn open(name: &str) -> Self {
        let path = format!("{FIXTURES}/steps/{name}.safetensors");
        Self(candle_core::safetensors::load(path, &candle_core::Device::Cpu).unwrap())
    }

    fn all(&self, kind: &str) -> BTreeMap<String, Tensor> {
        let of_kind = |(name, tensor): (&String, &Tensor)| {
            Some((name.strip_prefix(kind)?.strip_prefix('.')?.to_owned(), tensor.clone()))
        };
        self.0.iter().filter_map(of_kind).collect()
    }
}

fn assert_close(ours: BTreeMap<String, Tensor>, theirs: BTreeMap<String, Tensor>, within: f32) {
    assert!(ours.keys().eq(theirs.keys()), "{:?} against {:?}", ours.keys(), theirs.keys());
    for (name, ours) in ours {
        let ours = values(&ours).unwrap();
        let theirs = values(&theirs[&name]).unwrap();
        let gaps = ours.iter().zip(&theirs).map(|(a, b)| (a - b).abs());
        let widest = gaps.max_by(f32::total_cmp).unwrap();
        assert!(ours.len() == theirs.len() && widest < within, "{name} is {widest} away");
    }
}

/// Checks the first step's gradients against `expected`, and then trains for five steps.
fn check_and_train(
    objective: &impl Objective,
    vars: Vec<(String, Var)>,
    settings: TrainerSettings,
    expected: BTreeMap<String, Tensor>,
) {
    let (names, vars): (Vec<_>, Vec<_>) = vars.into_iter().unzip();
    let weights = Weights::shared(vars, settings.device);
    let mut rng = Rng::with_seed(1);
    let mut sums = BTreeMap::new();
    for shard in objective.epoch_shards(&mut rng) {
        let graph = Graph::new(&weights, rng.fork());
        let loss = objective.loss(&graph, &shard, &mut rng).unwrap().unwrap();
        for (name, gradient) in names.iter().zip(graph.backward(&loss).unwrap().vars) {
            let gradient = gradient.unwrap_or_else(|| panic!("no gradient reaches {name}"));
            let sum = sums.remove(name).map_or(Ok(gradient.clone()), |sum: Tensor| sum + gradient);
            sums.insert(name.clone(), sum.unwrap());
        }
    }
    assert_close(sums, expected, 1e-5);
    fit(&FiveSteps(objective), weights, settings.hyperparameters(1), None, &mut |_| ()).unwrap();
}

/// A softmax ignores a key's bias, so its gradient is rounding error, which Adam then magnifies.
fn assert_same_end(mut ours: BTreeMap<String, Tensor>, reference: &Reference) {
    let mut theirs = reference.all("end");
    for tensors in [&mut ours, &mut theirs] {
        tensors.retain(|name, _| !name.ends_with("key.bias"));
    }
    assert_close(ours, theirs, 2e-5);
}

fn check_tagger(name: &str, lora: Option<Lora>, settings: TrainerSettings) {
    let mut corpus = TaggedCorpus::new(Orthography::builtin("yor").unwrap());
    corpus.add(ohun::train::Source::new("ner", Role::Train), text::Task::Ner, sentences()).unwrap();
    let tuning = FineTuneSettings { settings, mixed: false, ..FineTuneSettings::new(lora) };
    let encoders = [Source::new(format!("{FIXTURES}/xlm-roberta"))];
    let (model, task_data, run_id) = prepare(&corpus, &encoders, tuning).unwrap();
    let model = Arc::new(model);
    let (objective, loaders) = assemble(&model, task_data, tuning, run_id).unwrap();

    let reference = Reference::open(name);
    let loader = &loaders.encoders[0];
    let start = reference.all("start");
    let mut gradients = reference.all("gradient");
    for (name, var) in loader.vars() {
        start.get(&name).into_iter().for_each(|start| var.set(start).unwrap());
    }
    let words = &objective.transformer.network.encoders[0].words;
    let table = WordEmbeddings::name(&model.checkpoints[0].config);
    if let WordEmbeddings::Part { ids, .. } = words {
        // The padding token's row has no gradient, and nor has the row that measures decay.
        assert!(ids.len() < model.checkpoints[0].config.bert.vocab_size);
        let rows = gather(&gradients[&table], &[ids, &[1][..]].concat()).unwrap();
        gradients.insert(table.clone(), rows);
    }
    check_and_train(&objective, loader.vars(), settings, gradients);

    let mut trained = loader.trained().unwrap();
    trained.entry(table).and_modify(|table| *table = words.whole().unwrap());
    assert_same_end(trained, &reference);
}

#[test]
fn fine_tuning_follows_pytorch() {
    DEVICES.into_iter().for_each(|device| check_tagger("full", None, settings(device)));
}

#[test]
fn accumulated_batches_equal_one_large_one() {
    check_tagger(
        "full",
        None,
        TrainerSettings { batch_size: 2, accumulate: 3, ..settings(Device::Cpu) },
    );
}

#[test]
fn lora_follows_peft() {
    let lora = Lora { rank: 2, alpha: 6.0, dropout: 0.0 };
    DEVICES.into_iter().for_each(|device| check_tagger("lora", Some(lora), settings(device)));
}

/// The masked-LM objective, with masks that were chosen beforehand.
struct FixedMasks {
    network: MaskedLm,
    inputs: Vec<EncoderInput>,
    targets: Vec<u32>,
}

impl Objective for FixedMasks {
    type Shard = ();

    fn run_id(&self) -> RunId {
        RunId::new(0, &(), 0)
    }

    fn epoch_shards(&self, _: &mut Rng) -> Vec<()> {
        vec![()]
    }

    fn loss(&self, graph: &Graph<'_>, (): &(), _: &mut Rng) -> Result<Option<Tensor>> {
        let logits =
            self.network.logits(&Vec::from_iter(&self.inputs), DropoutState(Some(graph)))?;
        (row_cross_entropy(&logits, &self.targets)? / self.targets.len() as f64).map(Some)
    }

    fn evaluate(&self, _: &Weights) -> Result<f64> {
        Ok(0.0)
    }
}

#[test]
fn masked_lm_training_follows_pytorch() {
    let source = Source::new(format!("{FIXTURES}/roberta"));
    for device in DEVICES {
        let Checkpoint { config, tokenizer, tensors, .. } =
            Checkpoint::open(&ModelFiles::open(&source).unwrap()).unwrap();
        let mut targets = Vec::new();
        let hide = |sentence: Sentence| {
            let words: Vec<_> = sentence.tokens.iter().map(|word| tokenizer.encode(word)).collect();
            let EncoderInput { mut ids, output_positions } =
                EncoderInput::of_words(&tokenizer, &words, 0..words.len());
            let output_positions: Vec<_> = output_positions.into_iter().step_by(2).collect();
            for &place in &output_positions {
                targets.push(std::mem::replace(&mut ids[place as usize], tokenizer.mask()));
            }
            EncoderInput { ids, output_positions }
        };
        let inputs = sentences().into_iter().map(hide).collect();
        let loader = Loader::new(&source, &tensors, WeightMode::Trained, device);
        let objective =
            FixedMasks { network: MaskedLm::load(&loader, &config, 0).unwrap(), inputs, targets };

        let reference = Reference::open("masked-lm");
        check_and_train(&objective, loader.vars(), settings(device), reference.all("gradient"));
        assert_same_end(loader.trained().unwrap(), &reference);
    }
}
