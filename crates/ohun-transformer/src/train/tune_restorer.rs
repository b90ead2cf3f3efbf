//! Fine-tunes a decoder to restore marks, by LoRA.

use ohun::engine::split_to_fit;
use ohun::text::{Orthography, Strip};
use ohun::train::{Digest, Event, ensure_dev, fit};
use ohun_neural::train::ops::Precision;
use ohun_neural::train::{Hyperparameters, RunId, Weights};
use rayon::prelude::*;

use super::causal_lm::{CausalLmObjective, PromptCompletion};
use super::format_1;
use super::settings::TrainerSettings;
use crate::checkpoint::{Lora, Source, TaskType, sample};
use crate::error::{Error, Result};
use crate::language::{
    AdapterMetadata, LmCheckpoint, LmNetwork, PromptEncoder, adaptable, check_room, fits,
};
use crate::network::{Loader, WeightMode};
use crate::output::OutputDir;

/// Training keeps every attention matrix, so its memory grows with the square of this.
const MAX_TRAINING_TOKENS: usize = 2048;

/// The fine-tuning data of a language model.
#[derive(Clone, Debug)]
pub struct FineTuningData {
    /// Fully marked text, with a sentence or a paragraph on each line.
    pub training: Vec<String>,
    /// Lines for choosing an epoch. If there are none, some are held out.
    pub dev: Vec<String>,
    /// The orthography that says what a line is without its marks.
    pub orthography: Orthography,
    /// The instruction, if not the default. It is saved with the adapter.
    pub instruction: Option<String>,
}

/// Trains an adapter on the attention and feed-forward layers of the decoder at `source`, and saves
/// the epoch with the best next-token accuracy on the dev text. By default, the decoder's own
/// weights have the lowest `precision` that is lossless.
pub fn tune_restorer(
    dataset: FineTuningData,
    source: &Source,
    (lora, precision): (Lora, Option<Precision>),
    settings: TrainerSettings,
    output: &OutputDir,
    on_progress: &mut dyn FnMut(Event),
) -> Result<()> {
    settings.check_with(Some(lora))?;
    output.check(std::slice::from_ref(source))?;
    let checkpoint = LmCheckpoint::open(source)?;
    let orthography = &dataset.orthography;
    if checkpoint.architecture.has_encoder() || checkpoint.adapter.is_some() {
        return Err(Error::load(source, "only a decoder can be tuned, and not a T5 or an adapter"));
    }
    let prompt_encoder =
        checkpoint.prompt_encoder(orthography, dataset.instruction.as_deref(), &[])?;
    let context = checkpoint.architecture.max_length.min(MAX_TRAINING_TOKENS);
    check_room(source, &prompt_encoder, context)?;
    let [mut training, mut dev] = [&dataset.training, &dataset.dev]
        .map(|lines| pieces(lines, &prompt_encoder, orthography, context));
    if training.iter().all(|text| orthography.strip(text, Strip::Marks) == *text) {
        return Err(
            ohun::Error::Corpus("the training text has no marks to learn from".to_owned()).into()
        );
    }
    ensure_dev(&mut training, &mut dev);

    let precision = precision.unwrap_or(checkpoint.exact_precision());
    let weight_mode = WeightMode::Adapted(lora, precision);
    let tensors = checkpoint.tensors(weight_mode, settings.device, settings.batch_size)?;
    let loader = Loader::new(source, &tensors, weight_mode, settings.device);
    let network = LmNetwork::load(&loader, &checkpoint.architecture, settings.seed)?;
    network.full_head()?;

    let identity =
        tensors.0.get("model.layers.0.self_attn.o_proj.weight").map(sample).transpose()?;
    let is_bf16 = precision == Precision::Bf16;
    let format_1 = format_1::decoder_hash(
        [&training, &dev],
        settings,
        lora,
        is_bf16,
        &prompt_encoder.prompt,
        identity.as_deref(),
    );
    let examples = |texts: &[String]| -> Result<Vec<_>> {
        let example = |marked: &String| {
            let (ids, start) =
                prompt_encoder.encode_pair(&orthography.strip(marked, Strip::Marks), marked)?;
            Ok(PromptCompletion { ids, start })
        };
        texts.par_iter().map(example).collect()
    };
    let training = examples(&training)?;
    let dev = examples(&dev)?;
    // Token ids stand for the text, so the digest covers the prompt and the tokenizer too.
    let mut data = Digest::default();
    data.add_numbers(&identity.unwrap_or_default());
    data.add(training.len() as u64);
    training.iter().chain(&dev).for_each(|example| data.add_numbers(&example.ids));
    let run_id = RunId::new(data.finish(), &(settings, lora, is_bf16), format_1);
    let objective = CausalLmObjective { network, training, dev, settings, run_id };
    let weights =
        Weights::shared(loader.vars().into_iter().map(|(_, var)| var).collect(), settings.device);
    let hyperparameters = Hyperparameters {
        parallel_shards: settings.accumulate == 1,
        ..settings.hyperparameters(2)
    };
    fit(&objective, weights, hyperparameters, Some(&output.checkpoints()?), on_progress)?;
    output.finish(|folder| {
        let layers = adaptable(&checkpoint.architecture).concat();
        lora.save(folder, source, TaskType::CausalLm, &layers, loader.trained()?)?;
        AdapterMetadata::write(folder, orthography, prompt_encoder.prompt.clone())
    })
}

/// The lines as a model will be given them, with the long ones cut at sentences.
fn pieces(
    lines: &[String],
    prompt_encoder: &PromptEncoder,
    orthography: &Orthography,
    context: usize,
) -> Vec<String> {
    let fits = |text: &str| {
        fits(prompt_encoder, orthography, &orthography.strip(text, Strip::Marks), context)
    };
    let pieces = |line: &String| {
        let line = orthography.normalize(&Vec::from_iter(line.split_whitespace()).join(" "));
        let pieces = split_to_fit(&line, fits).into_iter().map(|bytes| line[bytes].to_owned());
        Vec::from_iter(pieces.filter(|piece| fits(piece)))
    };
    lines.par_iter().flat_map_iter(pieces).collect()
}
