//! Pre-trains an encoder on running text, from scratch or from a checkpoint.

use ohun::text::Orthography;
use ohun::train::{Digest, Event, ensure_dev, fit};
use ohun_neural::train::{RunId, Weights};
use rayon::prelude::*;
use serde_json::json;

use super::format_1;
use super::masked_lm::MaskedLmObjective;
use super::settings::{TrainerSettings, require};
use crate::checkpoint::{
    Checkpoint, EncoderConfig, ModelFiles, Source, StateDict, Tokenizer, write_tensors,
};
use crate::error::{Error, Result};
use crate::model::WEIGHTS;
use crate::network::{Loader, MaskedLm, WeightMode};
use crate::output::OutputDir;

/// The sizes of a new RoBERTa. The defaults are IgboBERT's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EncoderSizes {
    /// The most entries of its byte-level BPE tokenizer. A small text may give fewer.
    pub vocabulary: usize,
    /// Its layers.
    pub layers: usize,
    /// The width of each. Its feed-forward block is four times as wide.
    pub width: usize,
    /// The heads of attention, which must divide the width.
    pub heads: usize,
}

impl Default for EncoderSizes {
    fn default() -> Self {
        Self { vocabulary: 52_000, layers: 6, width: 768, heads: 12 }
    }
}

/// What pre-training starts from.
#[derive(Clone, Debug)]
pub enum PretrainingStart {
    /// A tokenizer learnt from the text, and random weights.
    Scratch(EncoderSizes),
    /// A checkpoint, with its own tokenizer.
    From(Source),
}

/// What to pre-train on.
#[derive(Clone, Debug)]
pub struct PretrainingData {
    /// The text, with a sentence or a paragraph on each line. A long line is cut into sequences.
    pub training: Vec<String>,
    /// Lines for choosing an epoch. If there are none, some are held out.
    pub dev: Vec<String>,
    /// The orthography that gives the text's marks one encoding.
    pub orthography: Orthography,
}

/// Trains an encoder as a masked language model, and saves the epoch with the best dev accuracy.
pub fn pretrain(
    text: PretrainingData,
    start: &PretrainingStart,
    settings: TrainerSettings,
    output: &OutputDir,
    on_progress: &mut dyn FnMut(Event),
) -> Result<()> {
    settings.check()?;
    let [mut training, mut dev] = [text.training, text.dev].map(|lines| -> Vec<_> {
        // A tagger is given words, so it never sees any other kind of space.
        let spaced = lines.par_iter().map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
        spaced
            .filter(|line| !line.is_empty())
            .map(|line| text.orthography.normalize(&line))
            .collect()
    });
    if training.is_empty() {
        return Err(ohun::Error::Corpus("there is no training text".to_owned()).into());
    }
    ensure_dev(&mut training, &mut dev);
    let checkpoint = match start {
        PretrainingStart::From(source) => {
            output.check(std::slice::from_ref(source))?;
            Checkpoint::open(&ModelFiles::open(source)?)?
        }
        PretrainingStart::Scratch(sizes) => {
            output.check(&[])?;
            sizes.checkpoint(&training, Source::Folder(output.folder.clone()))?
        }
    };

    let Checkpoint { source, config, tokenizer, tensors, .. } = &checkpoint;
    let mut loader = Loader::new(source, tensors, WeightMode::Trained, settings.device);
    loader.seed = matches!(start, PretrainingStart::Scratch(_)).then_some(settings.seed);
    let runs = |lines: &[String]| -> Vec<Vec<u32>> {
        let runs = |line: &String| {
            Vec::from_iter(tokenizer.encode(line).chunks(config.capacity()).map(Vec::from))
        };
        lines.par_iter().flat_map_iter(runs).collect()
    };
    let identity = checkpoint.identity()?;
    let format_1 = format_1::pretraining_hash([&training, &dev], settings, &identity);
    let training = runs(&training);
    let dev = runs(&dev);
    let mut data = Digest::default();
    data.add_texts(&[identity.to_string()]);
    data.add(training.len() as u64);
    training.iter().chain(&dev).for_each(|ids| data.add_numbers(ids));
    let objective = MaskedLmObjective {
        network: MaskedLm::load(&loader, config, settings.seed)?,
        run_id: RunId::new(data.finish(), &settings, format_1),
        training,
        dev,
        tokenizer,
        settings,
    };
    let weights =
        Weights::shared(loader.vars().into_iter().map(|(_, var)| var).collect(), settings.device);
    fit(
        &objective,
        weights,
        settings.hyperparameters(1),
        Some(&output.checkpoints()?),
        on_progress,
    )?;
    output.finish(|folder| {
        checkpoint.describe(folder, "ForMaskedLM", &[], false)?;
        write_tensors(&folder.join(WEIGHTS), &loader.trained()?)
    })
}

impl EncoderSizes {
    /// Refuses sizes that are out of range.
    pub fn check(self) -> Result<()> {
        let Self { vocabulary, layers, width, heads } = self;
        require([
            ((261..=1 << 20).contains(&vocabulary), "the vocabulary must be from 261 to 1048576"),
            ((1..=48).contains(&layers), "there must be 1 to 48 layers"),
            ((1..=2048).contains(&width), "the width must be from 1 to 2048"),
            (width.is_multiple_of(heads), "the width must be a multiple of the heads"),
        ])
    }

    /// A RoBERTa of these sizes that has a tokenizer for `lines`, and no weights yet.
    fn checkpoint(self, lines: &[String], source: Source) -> Result<Checkpoint> {
        self.check()?;
        let Self { vocabulary, layers, width, heads } = self;
        let tokenizer = Tokenizer::learn(lines, vocabulary)?;
        let json = json!({
            "model_type": "roberta",
            "vocab_size": tokenizer.len(),
            "hidden_size": width,
            "intermediate_size": 4 * width,
            "num_hidden_layers": layers,
            "num_attention_heads": heads,
            "max_position_embeddings": 514,
            "type_vocab_size": 1,
            "layer_norm_eps": 1e-5,
            "bos_token_id": 0,
            "pad_token_id": 1,
            "eos_token_id": 2,
        });
        let config = EncoderConfig::parse(json.as_object().cloned().unwrap_or_default())
            .map_err(Error::setting)?;
        Ok(Checkpoint {
            source,
            config,
            tokenizer,
            tensors: StateDict::default(),
            is_adapter: false,
        })
    }
}
