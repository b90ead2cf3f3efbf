//! Teaches a decoder to restore marks, by LoRA.

use ohun::engine::split_to_fit;
use ohun::text::{Orthography, Strip};
use ohun::train::{Digest, Event, ensure_dev, fit};
use ohun_neural::train::ops::Precision;
use ohun_neural::train::{RunId, Schedule, Weights};
use rayon::prelude::*;

use super::answering::{Answering, Exchange};
use super::format_1;
use super::settings::Settings;
use crate::checkpoint::{Lora, Purpose, Source, sample};
use crate::error::{Error, Result};
use crate::language::{Dialogue, Network, Notes, Stored, adaptable, check_room, fits};
use crate::network::{Holding, Loader};
use crate::output::Output;

/// Training keeps every weight of attention, so its memory grows with the square of this.
const LONGEST_EXCHANGE: usize = 2048;

/// What a language model learns from.
#[derive(Clone, Debug)]
pub struct Lessons {
    /// Fully marked text, with a sentence or a paragraph on each line.
    pub training: Vec<String>,
    /// Lines for choosing an epoch. If there are none, some are held out.
    pub dev: Vec<String>,
    /// The orthography that says what a line is without its marks.
    pub orthography: Orthography,
    /// What the model is asked, if not the usual. The adapter remembers it.
    pub instruction: Option<String>,
}

/// Trains an adapter on the attention and feed-forward layers of the decoder at `source`, and saves
/// the epoch that guesses most tokens of the dev answers. By default, the decoder's own weights are
/// held in the narrowest `precision` that loses nothing.
pub fn tune_restorer(
    lessons: Lessons,
    source: &Source,
    (lora, precision): (Lora, Option<Precision>),
    settings: Settings,
    output: &Output,
    report: &mut dyn FnMut(Event),
) -> Result<()> {
    settings.check_with(Some(lora))?;
    output.check(std::slice::from_ref(source))?;
    let stored = Stored::open(source)?;
    let orthography = &lessons.orthography;
    if stored.layout.has_encoder() || stored.adapter.is_some() {
        return Err(Error::load(source, "only a decoder can be tuned, and not a T5 or an adapter"));
    }
    let dialogue = stored.dialogue(orthography, lessons.instruction.as_deref(), &[])?;
    let context = stored.layout.context.min(LONGEST_EXCHANGE);
    check_room(source, &dialogue, context)?;
    let [mut training, mut dev] = [&lessons.training, &lessons.dev]
        .map(|lines| pieces(lines, &dialogue, orthography, context));
    if training.iter().all(|text| orthography.strip(text, Strip::Marks) == *text) {
        return Err(
            ohun::Error::Corpus("the training text has no marks to learn from".to_owned()).into()
        );
    }
    ensure_dev(&mut training, &mut dev);

    let precision = precision.unwrap_or(stored.exact_precision());
    let holding = Holding::Adapted(lora, precision);
    let tensors = stored.tensors(holding, settings.device, settings.batch_size)?;
    let loader = Loader::new(source, &tensors, holding, settings.device);
    let network = Network::load(&loader, &stored.layout, settings.seed)?;
    network.whole_head()?;

    let identity =
        tensors.0.get("model.layers.0.self_attn.o_proj.weight").map(sample).transpose()?;
    let is_bf16 = precision == Precision::Half;
    let format_1 = format_1::decoder_hash(
        [&training, &dev],
        settings,
        lora,
        is_bf16,
        &dialogue.prompt,
        identity.as_deref(),
    );
    let exchanges = |texts: &[String]| -> Result<Vec<_>> {
        let exchange = |marked: &String| {
            let (ids, start) =
                dialogue.exchange(&orthography.strip(marked, Strip::Marks), marked)?;
            Ok(Exchange { ids, start })
        };
        texts.par_iter().map(exchange).collect()
    };
    let training = exchanges(&training)?;
    let dev = exchanges(&dev)?;
    // Token ids stand for the text, so the digest covers the prompt and the tokenizer too.
    let mut data = Digest::default();
    data.add_numbers(&identity.unwrap_or_default());
    data.add(training.len() as u64);
    training.iter().chain(&dev).for_each(|exchange| data.add_numbers(&exchange.ids));
    let run_id = RunId::new(data.finish(), &(settings, lora, is_bf16), format_1);
    let task = Answering { network, training, dev, settings, run_id };
    let weights =
        Weights::shared(loader.vars().into_iter().map(|(_, var)| var).collect(), settings.device);
    let schedule = Schedule { side_by_side: settings.accumulate == 1, ..settings.schedule(2) };
    fit(&task, weights, schedule, Some(&output.checkpoints()?), report)?;
    output.finish(|folder| {
        let layers = adaptable(&stored.layout).concat();
        lora.save(folder, source, Purpose::Writing, &layers, loader.learnt()?)?;
        Notes::write(folder, orthography, dialogue.prompt.clone())
    })
}

/// The lines as a model will be given them, with the long ones cut at sentences.
fn pieces(
    lines: &[String],
    dialogue: &Dialogue,
    orthography: &Orthography,
    context: usize,
) -> Vec<String> {
    let fits =
        |text: &str| fits(dialogue, orthography, &orthography.strip(text, Strip::Marks), context);
    let pieces = |line: &String| {
        let line = orthography.normalize(&Vec::from_iter(line.split_whitespace()).join(" "));
        let pieces = split_to_fit(&line, fits).into_iter().map(|bytes| line[bytes].to_owned());
        Vec::from_iter(pieces.filter(|piece| fits(piece)))
    };
    lines.par_iter().flat_map_iter(pieces).collect()
}
