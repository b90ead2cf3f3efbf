//! Language models that restore marks: decoders such as Llama, and T5.

mod block;
mod constraint;
mod dialogue;
mod footprint;
mod generate;
mod layout;
mod network;
mod positions;
mod stack;
mod stored;
mod template;
mod vocabulary;

use std::error::Error as _;
use std::fmt;
use std::num::NonZeroU16;

use ohun::engine::{Draft, Rewriter};
use ohun::text::Orthography;
use ohun::train::Device;
use ohun_chat::{Ending, Replier, Reply};
use ohun_neural::train::ops::Precision;
use ohun_neural::train::values;

pub(crate) use block::adaptable;
use constraint::{Constraint, longest_answer};
pub(crate) use dialogue::{Dialogue, shared};
use generate::Answer;
use layout::Layout;
pub(crate) use network::Network;
use stack::Past;
pub(crate) use stored::{Notes, Stored};

use crate::checkpoint::Source;
use crate::error::{Error, Result};
use crate::network::{Holding, Loader};
use crate::transformer::Reading;

/// How to run a language model.
#[derive(Clone, Debug, PartialEq)]
pub struct Generation {
    /// How its weights are held. By default, in the narrowest way that loses nothing.
    pub precision: Option<Precision>,
    /// Where to compute.
    pub device: Device,
    /// The answers that are written at once. They do not depend on it.
    pub batch_size: NonZeroU16,
    /// The most tokens of a free reply. By default, enough for any marked form of its text.
    pub max_tokens: Option<usize>,
    /// What it is asked, as [`Prompt`](ohun_chat::Prompt) takes it. By default, what it was tuned
    /// with or else the usual, and for T5 nothing.
    pub instruction: Option<String>,
    /// Marked lines, which it is shown as examples.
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
    layout: Layout,
    dialogue: Dialogue,
    network: Network,
    /// The past of the tokens that every question begins with.
    opening: Past,
    batch_size: usize,
    max_tokens: Option<usize>,
}

impl LanguageModel {
    /// Loads a checkpoint, or a LoRA adapter with the checkpoint that it changes.
    pub fn open(source: &Source, orthography: &Orthography, options: Generation) -> Result<Self> {
        let stored = Stored::open(source)?;
        let batch_size = options.batch_size.get().into();
        let dialogue =
            stored.dialogue(orthography, options.instruction.as_deref(), &options.examples)?;
        check_room(source, &dialogue, stored.layout.context)?;
        let holding = Holding::Frozen(options.precision.unwrap_or(stored.exact_precision()));
        let tensors = stored.tensors(holding, options.device, batch_size)?;
        let network = Network::load(
            &Loader::new(source, &tensors, holding, options.device),
            &stored.layout,
            0,
        )?;
        let mut opening = Past::default();
        if !stored.layout.has_encoder() {
            opening = network.begin(&[])?;
        }
        if !dialogue.opening.is_empty() {
            network.extend(&mut [&mut opening], &[&dialogue.opening])?;
        }
        Ok(Self {
            source: source.clone(),
            orthography: orthography.clone(),
            layout: stored.layout,
            max_tokens: options.max_tokens,
            dialogue,
            network,
            opening,
            batch_size,
        })
    }

    /// The tokens of the question about `text` and of `answer`, and the logits from which each
    /// token of the answer would be chosen.
    pub fn read(&self, text: &str, answer: &str) -> Result<Reading> {
        let (ids, start) = self.dialogue.exchange(text, answer)?;
        let (mut past, mut unread) = self.begin(ids[..start].to_vec())?;
        let mut logits = Vec::new();
        for &id in &ids[start..] {
            let state = self.network.extend(&mut [&mut past], &[&unread])?;
            logits.extend(values(&self.network.scores(&state)?)?);
            unread = vec![id];
        }
        Ok(Reading { ids, logits })
    }

    fn answer<'a>(
        &self,
        asked: impl Iterator<Item = (&'a str, Answer)> + Send,
    ) -> std::result::Result<Vec<Reply>, ohun::Error> {
        // A step shares out hundreds of small jobs, which is slow from outside the pool.
        rayon::scope(|_| self.generate(asked)).map_err(|error| {
            let mut fault = match &error {
                Error::Load { fault, .. } => fault.clone(),
                other => other.to_string(),
            };
            for cause in std::iter::successors(error.source(), |&cause| cause.source()) {
                fault += &format!(": {cause}");
            }
            ohun::Error::Rewriter { name: self.source.to_string(), fault }
        })
    }
}

/// Whether the question about `text` and any answer to it are within `context`. T5 has that many
/// tokens for the question alone.
pub(crate) fn fits(
    dialogue: &Dialogue,
    orthography: &Orthography,
    text: &str,
    context: usize,
) -> bool {
    let answer = if dialogue.has_encoder() { 0 } else { longest_answer(orthography, text) };
    // A question that cannot be put is reported when it is asked.
    dialogue.question(text).map_or(0, |question| question.len()) + answer <= context
}

/// Refuses a prompt that leaves no room for a word.
pub(crate) fn check_room(source: &Source, dialogue: &Dialogue, context: usize) -> Result<()> {
    const ROOM_FOR_A_WORD: usize = 64;
    let length = dialogue.question("a")?.len();
    if length + ROOM_FOR_A_WORD <= context {
        return Ok(());
    }
    Err(Error::setting(format!(
        "the prompt takes {length} of the {context} tokens that {source} reads; shorten it, or give fewer examples"
    )))
}

impl Rewriter for LanguageModel {
    fn fits(&self, text: &str) -> bool {
        fits(&self.dialogue, &self.orthography, text, self.layout.context)
    }

    fn rewrite(&self, drafts: &[Draft]) -> std::result::Result<Vec<String>, ohun::Error> {
        let steered = |draft| Answer::Steered(Constraint::new(&self.orthography, draft));
        let replies =
            self.answer(drafts.iter().map(|draft| (draft.text.as_str(), steered(draft))))?;
        Ok(replies.into_iter().map(|reply| reply.text).collect())
    }
}

impl Replier for LanguageModel {
    fn reply(&self, texts: &[&str]) -> std::result::Result<Vec<Reply>, ohun::Error> {
        let limit =
            |text| self.max_tokens.unwrap_or_else(|| longest_answer(&self.orthography, text));
        let free =
            |text| Answer::Free { ids: Vec::new(), limit: limit(text).min(self.layout.context) };
        let fitting: Vec<_> = texts.iter().map(|text| self.fits(text)).collect();
        let asked = texts.iter().zip(&fitting).filter(|(_, fits)| **fits);
        let mut replies = self.answer(asked.map(|(&text, _)| (text, free(text))))?.into_iter();
        let too_long =
            || Reply::new("", Ending::Failed("the text is longer than the context".to_owned()));
        let reply =
            |&fits: &bool| if fits { replies.next().unwrap_or_else(too_long) } else { too_long() };
        Ok(fitting.iter().map(reply).collect())
    }

    fn is_steered(&self) -> bool {
        true
    }
}

impl fmt::Debug for LanguageModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LanguageModel").field("source", &self.source).finish()
    }
}
