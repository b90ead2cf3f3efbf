//! Greedy decoding with continuous batching.

use candle_core::Tensor;
use ohun_chat::{Ending, Reply};
use ohun_neural::train::values;

use super::LanguageModel;
use super::constraint::Constraint;
use super::prompt_encoder::PromptEncoder;
use super::stack::SequenceCache;
use crate::error::Result;

/// No more prompts join a step that has this many tokens.
const STEP_TOKENS: usize = 1024;

/// How a sequence is decoded, with its output so far.
pub(super) enum Decoding {
    /// Any token is allowed, for at most `limit` tokens.
    Unconstrained {
        ids: Vec<u32>,
        limit: usize,
    },
    Constrained(Constraint),
}

struct ActiveSequence {
    index: usize,
    cache: SequenceCache,
    /// The tokens that the model has yet to read.
    pending: Vec<u32>,
    decoding: Decoding,
    /// The tokens that the constraint allows next.
    allowed: Vec<u32>,
    ending: Option<Ending>,
}

impl LanguageModel {
    /// The reply to each text. The requests are all constrained, or all unconstrained.
    pub(super) fn generate<'a>(
        &self,
        requests: impl Iterator<Item = (&'a str, Decoding)>,
    ) -> Result<Vec<Reply>> {
        let mut requests = requests.enumerate();
        let mut active = Vec::<ActiveSequence>::new();
        let mut replies = Vec::new();
        loop {
            let mut tokens = 0;
            while active.len() < self.batch_size && tokens < STEP_TOKENS {
                let Some((index, (text, decoding))) = requests.next() else { break };
                let (cache, pending) =
                    self.start_sequence(self.prompt_encoder.encode_prompt(text)?)?;
                tokens += pending.len();
                let mut sequence = ActiveSequence {
                    index,
                    cache,
                    pending,
                    decoding,
                    allowed: Vec::new(),
                    ending: None,
                };
                sequence.skip_forced_tokens(&self.prompt_encoder);
                active.push(sequence);
            }
            if active.is_empty() {
                replies.sort_by_key(|&(index, _)| index);
                return Ok(replies.into_iter().map(|(_, reply)| reply).collect());
            }
            self.step(active.iter_mut().filter(|sequence| sequence.ending.is_none()).collect())?;
            for ActiveSequence { index, decoding, ending, .. } in
                active.extract_if(.., |sequence| sequence.ending.is_some())
            {
                let text = match decoding {
                    Decoding::Unconstrained { ids, .. } => {
                        self.prompt_encoder.vocabulary.text(&ids)
                    }
                    Decoding::Constrained(constraint) => constraint.into_text(),
                };
                if let Some(ending) = ending {
                    replies.push((index, Reply::new(text, ending)));
                }
            }
            ohun::engine::check_cancelled();
        }
    }

    /// The cache that a prompt starts from, and the tokens that remain to be prefilled.
    pub(super) fn start_sequence(&self, prompt_ids: Vec<u32>) -> Result<(SequenceCache, Vec<u32>)> {
        if self.architecture.has_encoder() {
            return Ok((
                self.network.new_cache(&prompt_ids)?,
                vec![self.architecture.decoder_start_id],
            ));
        }
        Ok(match prompt_ids.strip_prefix(&self.prompt_encoder.prefix[..]) {
            Some(rest @ [_, ..]) => (self.prefix.clone(), rest.to_vec()),
            _ => (self.network.new_cache(&[])?, prompt_ids),
        })
    }

    /// One decoding step, which adds a token to each sequence.
    fn step(&self, mut active: Vec<&mut ActiveSequence>) -> candle_core::Result<()> {
        let Some(is_unconstrained) = active.first().map(|sequence| sequence.allowed.is_empty())
        else {
            return Ok(());
        };
        let parts = active.iter_mut().map(|sequence| (&mut sequence.cache, &sequence.pending[..]));
        let (mut caches, pending): (Vec<_>, Vec<_>) = parts.unzip();
        let states = self.network.extend(&mut caches, &pending)?;
        let ids = if is_unconstrained {
            self.network.logits(&states)?.argmax(1)?.to_vec1()?
        } else {
            self.best_allowed(&states, &active)?
        };
        for (sequence, id) in active.into_iter().zip(ids) {
            sequence.push_token(id, &self.prompt_encoder);
        }
        Ok(())
    }

    /// The likeliest allowed token of each sequence.
    fn best_allowed(
        &self,
        states: &Tensor,
        active: &[&mut ActiveSequence],
    ) -> candle_core::Result<Vec<u32>> {
        let choose = |(sequence, state): (&&mut ActiveSequence, &[f32])| {
            let logits = self.network.logits_of(state, &sequence.allowed)?;
            let best = (1..logits.len())
                .fold(0, |best, o| if logits[o] > logits[best] { o } else { best });
            Ok(sequence.allowed[best])
        };
        active
            .iter()
            .zip(values(states)?.chunks_exact(self.architecture.hidden_size))
            .map(choose)
            .collect()
    }
}

impl ActiveSequence {
    fn push_token(&mut self, id: u32, prompt_encoder: &PromptEncoder) {
        self.pending = vec![id];
        match &mut self.decoding {
            _ if prompt_encoder.eos_ids.contains(&id) => self.ending = Some(Ending::Finished),
            Decoding::Unconstrained { ids, limit } => {
                ids.push(id);
                if ids.len() >= *limit {
                    self.ending = Some(Ending::CutOff);
                }
            }
            Decoding::Constrained(constraint) => {
                constraint.write(prompt_encoder.vocabulary.bytes(id));
                self.skip_forced_tokens(prompt_encoder);
            }
        }
    }

    /// Appends the tokens that the constraint forces, which need no decoding step of their own.
    fn skip_forced_tokens(
        &mut self,
        PromptEncoder { vocabulary, eos_ids, unknown, .. }: &PromptEncoder,
    ) {
        let Decoding::Constrained(constraint) = &mut self.decoding else { return };
        loop {
            self.allowed = constraint.allowed(vocabulary);
            self.allowed.retain(|id| !eos_ids.contains(id));
            match (&self.allowed[..], constraint.is_complete()) {
                ([], true) => {
                    self.ending = Some(Ending::Finished);
                    return;
                }
                (_, true) => {
                    self.allowed.extend(eos_ids);
                    return;
                }
                ([], false) => {
                    constraint.skip();
                    self.pending.extend(unknown);
                }
                (&[only], false) => {
                    constraint.write(vocabulary.bytes(only));
                    self.pending.push(only);
                }
                _ => return,
            }
        }
    }
}
