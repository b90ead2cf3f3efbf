//! Language models that restore marks: decoders such as Llama, and T5.

mod architecture;
mod block;
mod checkpoint;
mod constraint;
mod generate;
mod memory;
mod network;
mod positions;
mod prompt_encoder;
mod stack;
mod template;
mod vocabulary;

use std::fmt;
use std::num::NonZeroU16;

use ohun::engine::{Draft, Rewriter};
use ohun::text::Orthography;
use ohun::train::Device;
use ohun_chat::{Ending, Replier, Reply};
use ohun_neural::train::ops::Precision;
use ohun_neural::train::values;

use architecture::Architecture;
pub(crate) use block::adaptable;
pub(crate) use checkpoint::{AdapterMetadata, LmCheckpoint};
use constraint::{Constraint, longest_answer};
use generate::Decoding;
pub(crate) use network::LmNetwork;
pub(crate) use prompt_encoder::{PromptEncoder, common_prefix_len};
use stack::SequenceCache;

use crate::checkpoint::Source;
use crate::error::{Error, Result};
use crate::network::{Loader, WeightMode};
use crate::transformer::ModelOutput;

/// How to run a language model.
#[derive(Clone, Debug, PartialEq)]
pub struct Generation {
    /// The precision of its weights. By default, the lowest that is lossless.
    pub precision: Option<Precision>,
    /// Where to compute.
    pub device: Device,
    /// The sequences that are decoded at once. The output does not depend on it.
    pub batch_size: NonZeroU16,
    /// The most tokens of an unconstrained reply. By default, enough for any marked form of its
    /// text.
    pub max_tokens: Option<usize>,
    /// The instruction, as [`Prompt`](ohun_chat::Prompt) takes it. By default, what it was tuned
    /// with or else the default prompt, and for T5 nothing.
    pub instruction: Option<String>,
    /// Marked lines, which become few-shot examples.
    pub examples: Vec<String>,
}

impl Default for Generation {
    fn default() -> Self {
        Self {
            precision: None,
            device: Device::Cpu,
            batch_size: const { NonZeroU16::new(24).unwrap() },
            max_tokens: None,
            instruction: None,
            examples: Vec::new(),
        }
    }
}

/// A language model on this machine. As a [`Rewriter`], it can write only marked forms of a draft.
///
/// ```no_run
/// use ohun_transformer::{Generation, LanguageModel, Source};
///
/// let restorer = ohun::Restorer::builtin("yor")?;
/// let source = Source::new("hf:HuggingFaceTB/SmolLM2-135M-Instruct");
/// let model = LanguageModel::open(&source, restorer.orthography(), Generation::default())?;
/// println!("{}", restorer.with_rewriter(std::sync::Arc::new(model)).try_restore("Mo lo si oja")?);
/// # Ok::<(), ohun_transformer::Error>(())
/// ```
pub struct LanguageModel {
    source: Source,
    orthography: Orthography,
    architecture: Architecture,
    prompt_encoder: PromptEncoder,
    network: LmNetwork,
    /// The KV cache of the prefix that every prompt shares.
    prefix: SequenceCache,
    batch_size: usize,
    max_tokens: Option<usize>,
}

impl LanguageModel {
    /// Loads a checkpoint, or a LoRA adapter with its base model.
    pub fn open(source: &Source, orthography: &Orthography, options: Generation) -> Result<Self> {
        let checkpoint = LmCheckpoint::open(source)?;
        let batch_size = options.batch_size.get().into();
        let prompt_encoder = checkpoint.prompt_encoder(
            orthography,
            options.instruction.as_deref(),
            &options.examples,
        )?;
        check_room(source, &prompt_encoder, checkpoint.architecture.max_length)?;
        let weight_mode =
            WeightMode::Frozen(options.precision.unwrap_or(checkpoint.exact_precision()));
        let tensors = checkpoint.tensors(weight_mode, options.device, batch_size)?;
        let network = LmNetwork::load(
            &Loader::new(source, &tensors, weight_mode, options.device),
            &checkpoint.architecture,
            0,
        )?;
        let mut prefix = SequenceCache::default();
        if !checkpoint.architecture.has_encoder() {
            prefix = network.new_cache(&[])?;
        }
        if !prompt_encoder.prefix.is_empty() {
            network.extend(&mut [&mut prefix], &[&prompt_encoder.prefix])?;
        }
        Ok(Self {
            source: source.clone(),
            orthography: orthography.clone(),
            architecture: checkpoint.architecture,
            max_tokens: options.max_tokens,
            prompt_encoder,
            network,
            prefix,
            batch_size,
        })
    }

    /// The tokens of the prompt for `text` and of `answer`, and the teacher-forced logits for each
    /// token of the answer.
    pub fn forward(&self, text: &str, answer: &str) -> Result<ModelOutput> {
        let (ids, start) = self.prompt_encoder.encode_pair(text, answer)?;
        let (mut cache, mut unread) = self.start_sequence(ids[..start].to_vec())?;
        let mut logits = Vec::new();
        for &id in &ids[start..] {
            let state = self.network.extend(&mut [&mut cache], &[&unread])?;
            logits.extend(values(&self.network.logits(&state)?)?);
            unread = vec![id];
        }
        Ok(ModelOutput { ids, logits })
    }

    fn answer<'a>(
        &self,
        asked: impl Iterator<Item = (&'a str, Decoding)> + Send,
    ) -> std::result::Result<Vec<Reply>, ohun::Error> {
        // A step shares out hundreds of small jobs, which is slow from outside the pool.
        Ok(rayon::scope(|_| self.generate(asked))?)
    }
}

/// Whether the prompt for `text` and any answer to it fit in `context`. T5 has that many tokens for
/// the prompt alone.
pub(crate) fn fits(
    prompt_encoder: &PromptEncoder,
    orthography: &Orthography,
    text: &str,
    context: usize,
) -> bool {
    let answer = if prompt_encoder.has_encoder() { 0 } else { longest_answer(orthography, text) };
    // A prompt that cannot be encoded is reported when it is generated from.
    prompt_encoder.encode_prompt(text).map_or(0, |prompt_ids| prompt_ids.len()) + answer <= context
}

/// Refuses a prompt that leaves no room for a word.
pub(crate) fn check_room(
    source: &Source,
    prompt_encoder: &PromptEncoder,
    context: usize,
) -> Result<()> {
    const ROOM_FOR_A_WORD: usize = 64;
    let length = prompt_encoder.encode_prompt("a")?.len();
    if length + ROOM_FOR_A_WORD <= context {
        return Ok(());
    }
    Err(Error::setting(format!(
        "the prompt takes {length} of the {context} tokens that {source} reads; shorten it, or give fewer examples"
    )))
}

impl Rewriter for LanguageModel {
    fn fits(&self, text: &str) -> bool {
        fits(&self.prompt_encoder, &self.orthography, text, self.architecture.max_length)
    }

    fn rewrite(&self, drafts: &[Draft]) -> std::result::Result<Vec<String>, ohun::Error> {
        let constrained = |draft| Decoding::Constrained(Constraint::new(&self.orthography, draft));
        let replies =
            self.answer(drafts.iter().map(|draft| (draft.text.as_str(), constrained(draft))))?;
        Ok(replies.into_iter().map(|reply| reply.text).collect())
    }
}

impl Replier for LanguageModel {
    fn reply(&self, texts: &[&str]) -> std::result::Result<Vec<Reply>, ohun::Error> {
        let limit =
            |text| self.max_tokens.unwrap_or_else(|| longest_answer(&self.orthography, text));
        let free = |text| Decoding::Unconstrained {
            ids: Vec::new(),
            limit: limit(text).min(self.architecture.max_length),
        };
        let fitting: Vec<_> = texts.iter().map(|text| self.fits(text)).collect();
        let asked = texts.iter().zip(&fitting).filter(|(_, fits)| **fits);
        let mut replies = self.answer(asked.map(|(&text, _)| (text, free(text))))?.into_iter();
        let too_long =
            || Reply::new("", Ending::Failed("the text is longer than the context".to_owned()));
        let reply =
            |&fits: &bool| if fits { replies.next().unwrap_or_else(too_long) } else { too_long() };
        Ok(fitting.iter().map(reply).collect())
    }

    fn is_constrained(&self) -> bool {
        true
    }
}

impl fmt::Debug for LanguageModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LanguageModel").field("source", &self.source).finish()
    }
}
