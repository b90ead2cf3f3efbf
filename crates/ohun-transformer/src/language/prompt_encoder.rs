//! Encodes prompts and completions as token ids, through the model's chat template if it has one.

use ohun_chat::{Message, Prompt, Role};
use serde_json::Value;

use super::architecture::Architecture;
use super::template::{Template, named_token};
use super::vocabulary::Vocabulary;
use crate::checkpoint::{CONFIG, ModelFiles, Source};
use crate::error::{Error, Result};

pub(crate) struct PromptEncoder {
    pub vocabulary: Vocabulary,
    pub prompt: Prompt,
    /// The EOS tokens. The first is the one that the model would use.
    pub eos_ids: Vec<u32>,
    /// The token for what the vocabulary cannot spell.
    pub unknown: Option<u32>,
    /// The prefix that all of a decoder's prompts share.
    pub prefix: Vec<u32>,
    style: PromptStyle,
    vocab_size: usize,
    source: Source,
}

enum PromptStyle {
    Chat(Box<Template>),
    /// A decoder with no template completes the turns, each on a line of its own.
    Completion,
    /// An encoder-decoder model's encoder reads the turns.
    Seq2Seq,
}

impl PromptEncoder {
    /// `files` are those of the model, and then those of any model that it adapts.
    pub fn open(
        files: [&ModelFiles; 2],
        architecture: &Architecture,
        mut prompt: Prompt,
    ) -> Result<Self> {
        let [own, base] = files;
        let read = |files: &ModelFiles| -> Result<_> {
            let settings: Value = files.json("tokenizer_config.json")?.unwrap_or_default();
            let Some(vocabulary) = Vocabulary::open(files, &settings)? else { return Ok(None) };
            Ok(Some((vocabulary, Template::open(files, &settings)?, settings)))
        };
        let (mut vocabulary, template, settings) = match read(own)? {
            Some(found) => found,
            None => read(base)?.ok_or_else(|| base.lacks("tokenizer.json or spiece.model"))?,
        };
        vocabulary.limit(architecture.vocab_size);
        prompt
            .examples
            .iter_mut()
            .flatten()
            .for_each(|text| *text = vocabulary.escape_special_tokens(text));

        let mut eos_ids = Vec::from_iter(
            named_token(&settings, "eos_token").and_then(|token| vocabulary.special(token)),
        );
        for name in ["generation_config.json", CONFIG] {
            let ids = base.json::<Value>(name)?.unwrap_or_default()["eos_token_id"].take();
            let ids = ids.as_array().map_or(std::slice::from_ref(&ids), Vec::as_slice).iter();
            eos_ids.extend(
                ids.flat_map(Value::as_u64)
                    .filter(|&id| id < architecture.vocab_size as u64)
                    .map(|id| id as u32),
            );
        }
        let style = match template {
            _ if architecture.has_encoder() => PromptStyle::Seq2Seq,
            Some(template) => PromptStyle::Chat(Box::new(template)),
            None => PromptStyle::Completion,
        };
        let unknown = vocabulary.special(named_token(&settings, "unk_token").unwrap_or("<unk>"));
        let vocab_size = architecture.vocab_size;
        let source = own.source.clone();
        Self { vocabulary, prompt, eos_ids, unknown, prefix: Vec::new(), style, vocab_size, source }
            .probe_template()
    }

    /// Renders short conversations, to find the end-of-turn token and the prefix that prompts
    /// share.
    fn probe_template(mut self) -> Result<Self> {
        let answered = self.encode(&self.messages("a", Some("a")))?;
        let after = &answered[common_prefix_len(&self.encode_prompt("a")?, &answered)..];
        let end = after.iter().rev().map_while(|&id| {
            let is_blank = self.vocabulary.bytes(id).iter().all(u8::is_ascii_whitespace);
            is_blank.then_some(id)
        });
        if let Some(end) = end.filter(|&id| self.vocabulary.is_special(id)).last() {
            self.eos_ids.insert(0, end);
        } else if self.eos_ids.is_empty() {
            return Err(Error::load(&self.source, "it has no token that ends a text"));
        }
        if !self.has_encoder() {
            let [first, second] = [self.encode_prompt("a")?, self.encode_prompt("«1»")?];
            self.prefix = first
                [..common_prefix_len(&first, &second).min(first.len().saturating_sub(1))]
                .to_vec();
        }
        Ok(self)
    }

    pub fn has_encoder(&self) -> bool {
        matches!(self.style, PromptStyle::Seq2Seq)
    }

    /// The prompt for `text`.
    pub fn encode_prompt(&self, text: &str) -> Result<Vec<u32>> {
        let mut ids = self.encode(&self.messages(text, None))?;
        if self.has_encoder() {
            ids.extend(self.eos_ids.first());
        }
        if ids.is_empty() {
            return Err(Error::load(&self.source, "it encodes a prompt as no tokens"));
        }
        Ok(ids)
    }

    /// The prompt, the completion and an EOS token, and the index at which the completion starts.
    pub fn encode_pair(&self, text: &str, answer: &str) -> Result<(Vec<u32>, usize)> {
        let prompt_ids = self.encode_prompt(text)?;
        let mut ids = self.encode(&self.messages(text, Some(answer)))?;
        let start = if self.has_encoder() {
            ids = [&prompt_ids[..], &self.vocabulary.encode(answer, false)].concat();
            prompt_ids.len()
        } else {
            common_prefix_len(&prompt_ids, &ids).max(1)
        };
        let end = ids.iter().skip(start).position(|id| self.eos_ids.contains(id));
        ids.truncate(end.map_or(ids.len(), |end| start + end));
        ids.push(self.eos_ids[0]);
        Ok((ids, start))
    }

    fn messages(&self, text: &str, answer: Option<&str>) -> Vec<Message> {
        let mut messages = self.prompt.messages(&self.vocabulary.escape_special_tokens(text));
        let content = answer.map(|answer| self.vocabulary.escape_special_tokens(answer));
        messages.extend(content.map(|content| Message { role: Role::Assistant, content }));
        messages
    }

    fn encode(&self, messages: &[Message]) -> Result<Vec<u32>> {
        let is_open = messages.last().is_some_and(|last| last.role == Role::User);
        let lines = || Vec::from_iter(messages.iter().map(|turn| turn.content.as_str())).join("\n");
        let ids = match &self.style {
            PromptStyle::Chat(template) => {
                let text = template.render(messages, is_open);
                self.vocabulary.encode(
                    &text.map_err(Error::loading(&self.source, "its chat template fails"))?,
                    false,
                )
            }
            PromptStyle::Completion => {
                self.vocabulary.encode(&(lines() + if is_open { "\n" } else { "" }), true)
            }
            PromptStyle::Seq2Seq => self.vocabulary.encode(&lines(), false),
        };
        if ids.iter().any(|&id| id as usize >= self.vocab_size) {
            return Err(Error::load(&self.source, "its tokenizer has tokens that its model lacks"));
        }
        Ok(ids)
    }
}

/// The length of the prefix that two sequences share.
pub(crate) fn common_prefix_len(a: &[u32], b: &[u32]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
