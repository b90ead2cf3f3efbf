//! The tokens in which a model is asked for marks, and those in which it answers.

use ohun_chat::{Message, Prompt, Role};
use serde_json::Value;

use super::layout::Layout;
use super::template::{Template, named_token};
use super::vocabulary::Vocabulary;
use crate::checkpoint::{CONFIG, Files, Source};
use crate::error::{Error, Result};

pub(crate) struct Dialogue {
    pub vocabulary: Vocabulary,
    pub prompt: Prompt,
    /// The tokens that end an answer. The first is the one that the model would use.
    pub stops: Vec<u32>,
    /// The token for what the vocabulary cannot spell.
    pub unknown: Option<u32>,
    /// The tokens that a decoder's questions begin with, whatever their text.
    pub opening: Vec<u32>,
    manner: Manner,
    rows: usize,
    source: Source,
}

enum Manner {
    Chat(Box<Template>),
    /// A decoder with no template goes on from the turns, each on a line of its own.
    Continuation,
    /// An encoder reads them.
    Translation,
}

impl Dialogue {
    /// `files` are those of the model, and then those of any model that it adapts.
    pub fn open(files: [&Files; 2], layout: &Layout, mut prompt: Prompt) -> Result<Self> {
        let [own, base] = files;
        let read = |files: &Files| -> Result<_> {
            let settings: Value = files.json("tokenizer_config.json")?.unwrap_or_default();
            let Some(vocabulary) = Vocabulary::open(files, &settings)? else { return Ok(None) };
            Ok(Some((vocabulary, Template::open(files, &settings)?, settings)))
        };
        let (mut vocabulary, template, settings) = match read(own)? {
            Some(found) => found,
            None => read(base)?.ok_or_else(|| base.lacks("tokenizer.json or spiece.model"))?,
        };
        vocabulary.limit(layout.vocabulary);
        prompt.examples.iter_mut().flatten().for_each(|text| *text = vocabulary.defuse(text));

        let mut stops = Vec::from_iter(
            named_token(&settings, "eos_token").and_then(|token| vocabulary.special(token)),
        );
        for name in ["generation_config.json", CONFIG] {
            let ids = base.json::<Value>(name)?.unwrap_or_default()["eos_token_id"].take();
            let ids = ids.as_array().map_or(std::slice::from_ref(&ids), Vec::as_slice).iter();
            stops.extend(
                ids.flat_map(Value::as_u64)
                    .filter(|&id| id < layout.vocabulary as u64)
                    .map(|id| id as u32),
            );
        }
        let manner = match template {
            _ if layout.has_encoder() => Manner::Translation,
            Some(template) => Manner::Chat(Box::new(template)),
            None => Manner::Continuation,
        };
        let unknown = vocabulary.special(named_token(&settings, "unk_token").unwrap_or("<unk>"));
        let rows = layout.vocabulary;
        let source = own.source.clone();
        Self { vocabulary, prompt, stops, unknown, opening: Vec::new(), manner, rows, source }
            .rehearse()
    }

    /// Learns from short exchanges how a turn ends, and how every question begins.
    fn rehearse(mut self) -> Result<Self> {
        let answered = self.cut(&self.messages("a", Some("a")))?;
        let after = &answered[shared(&self.question("a")?, &answered)..];
        let end = after.iter().rev().map_while(|&id| {
            let is_blank = self.vocabulary.bytes(id).iter().all(u8::is_ascii_whitespace);
            is_blank.then_some(id)
        });
        if let Some(end) = end.filter(|&id| self.vocabulary.is_special(id)).last() {
            self.stops.insert(0, end);
        } else if self.stops.is_empty() {
            return Err(Error::load(&self.source, "it has no token that ends a text"));
        }
        if !self.has_encoder() {
            let [first, second] = [self.question("a")?, self.question("«1»")?];
            self.opening =
                first[..shared(&first, &second).min(first.len().saturating_sub(1))].to_vec();
        }
        Ok(self)
    }

    pub fn has_encoder(&self) -> bool {
        matches!(self.manner, Manner::Translation)
    }

    /// What the model reads before it answers.
    pub fn question(&self, text: &str) -> Result<Vec<u32>> {
        let mut ids = self.cut(&self.messages(text, None))?;
        if self.has_encoder() {
            ids.extend(self.stops.first());
        }
        if ids.is_empty() {
            return Err(Error::load(&self.source, "it makes no tokens of a question"));
        }
        Ok(ids)
    }

    /// A question with its answer and the token that ends it, and where the answer starts.
    pub fn exchange(&self, text: &str, answer: &str) -> Result<(Vec<u32>, usize)> {
        let question = self.question(text)?;
        let mut ids = self.cut(&self.messages(text, Some(answer)))?;
        let start = if self.has_encoder() {
            ids = [&question[..], &self.vocabulary.cut(answer, false)].concat();
            question.len()
        } else {
            shared(&question, &ids).max(1)
        };
        let end = ids.iter().skip(start).position(|id| self.stops.contains(id));
        ids.truncate(end.map_or(ids.len(), |end| start + end));
        ids.push(self.stops[0]);
        Ok((ids, start))
    }

    fn messages(&self, text: &str, answer: Option<&str>) -> Vec<Message> {
        let mut messages = self.prompt.messages(&self.vocabulary.defuse(text));
        let content = answer.map(|answer| self.vocabulary.defuse(answer));
        messages.extend(content.map(|content| Message { role: Role::Assistant, content }));
        messages
    }

    fn cut(&self, messages: &[Message]) -> Result<Vec<u32>> {
        let is_open = messages.last().is_some_and(|last| last.role == Role::User);
        let lines = || Vec::from_iter(messages.iter().map(|turn| turn.content.as_str())).join("\n");
        let ids = match &self.manner {
            Manner::Chat(template) => {
                let text = template.render(messages, is_open);
                self.vocabulary.cut(
                    &text.map_err(Error::loading(&self.source, "its chat template fails"))?,
                    false,
                )
            }
            Manner::Continuation => {
                self.vocabulary.cut(&(lines() + if is_open { "\n" } else { "" }), true)
            }
            Manner::Translation => self.vocabulary.cut(&lines(), false),
        };
        if ids.iter().any(|&id| id as usize >= self.rows) {
            return Err(Error::load(&self.source, "its tokenizer has tokens that its model lacks"));
        }
        Ok(ids)
    }
}

/// How many tokens two sequences begin with alike.
pub(crate) fn shared(a: &[u32], b: &[u32]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
