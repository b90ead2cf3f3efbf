//! Writes tagged text for people, or as columns.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use ohun::text::{CharOffset, Task};
use ohun::{FallibleTagger, Piece, TaggedToken, Tagging};
use ohun_document::conll::{Block, Dialect, write_conll};
use serde::Serialize;

/// In columns, a sentence that has run on for this many tokens is ended.
const LONGEST_SENTENCE: usize = 2000;
const ENTITY_STYLE: Style = AnsiColor::Cyan.on_default().bold();
const POS_STYLE: Style = Style::new().dimmed();

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum TagFormat {
    /// The text, with each word's part of speech after it and each entity in brackets
    Text,
    /// One JSON object for each line, or for each pre-tokenized sentence
    Jsonl,
    /// A token on each line, then its part of speech, then its entity tag
    Conll,
    /// CoNLL-U, with entity tags as NER= in the last column
    Conllu,
}

/// A pre-tokenized sentence in JSON, with the line of its file that it starts on.
#[derive(Serialize)]
struct Placed<'a> {
    file: &'a str,
    line: usize,
    #[serde(flatten)]
    tagging: &'a Tagging,
}

pub struct Renderer<'a> {
    file: Option<&'a str>,
    format: TagFormat,
    tasks: Vec<Task>,
    in_colour: bool,
    /// The tokens that are not written yet, and the entities that they may be in.
    waiting: Tagging,
    /// Where the last token that was written as text ends.
    written: Option<CharOffset>,
}

impl<'a> Renderer<'a> {
    pub fn new(
        format: TagFormat,
        tagger: &FallibleTagger,
        in_colour: bool,
        file: Option<&'a str>,
    ) -> Self {
        Self {
            file,
            format,
            tasks: tagger.tasks().collect(),
            in_colour,
            waiting: Tagging::default(),
            written: None,
        }
    }

    /// Takes the next piece of running text, and writes the sentences that it completes.
    pub fn piece(&mut self, piece: Piece, out: &mut impl Write) -> io::Result<()> {
        let Tagging { entities, tokens, .. } = piece.tagging;
        self.waiting.entities.extend(entities);
        for token in tokens {
            let in_entity =
                self.waiting.entities.iter().any(|e| e.start < token.end && token.end < e.end);

            let ends = !in_entity
                && (token.ends_sentence || self.waiting.tokens.len() >= LONGEST_SENTENCE);
            self.waiting.tokens.push(token);
            if ends {
                self.flush(None, out)?;
            }
        }
        if piece.ends_line {
            self.flush(None, out)?;
            self.end_line(out)?;
        }
        Ok(())
    }

    /// Writes the pre-tokenized sentence of `block`. CoNLL-U is written into that block.
    pub fn sentence(
        &mut self,
        tagging: Tagging,
        block: &Block,
        dialect: Dialect,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let is_blank = tagging.tokens.is_empty();
        if let (TagFormat::Jsonl, Some(file), false) = (self.format, self.file, is_blank) {
            serde_json::to_writer(
                &mut *out,
                &Placed { file, line: block.first_line, tagging: &tagging },
            )?;
            return writeln!(out);
        }
        self.waiting = tagging;
        self.flush((dialect == Dialect::Conllu).then_some(block), out)?;
        if is_blank { Ok(()) } else { self.end_line(out) }
    }

    fn end_line(&mut self, out: &mut impl Write) -> io::Result<()> {
        self.waiting = Tagging::default();
        self.written = None;
        if self.format == TagFormat::Text { writeln!(out) } else { Ok(()) }
    }

    fn flush(&mut self, block: Option<&Block>, out: &mut impl Write) -> io::Result<()> {
        let Tagging { tokens, .. } = &self.waiting;
        let pos: Option<Vec<&str>> = tokens.iter().map(|token| token.pos.as_deref()).collect();
        let entities = || self.tasks.contains(&Task::Ner).then(|| self.waiting.entity_tags());
        match (self.format, block) {
            (TagFormat::Conllu, Some(block)) => {
                block.write_conllu(pos.as_deref(), entities().as_deref(), out)?
            }
            _ if tokens.is_empty() => {}
            (TagFormat::Conllu, None) => {
                let touches_next =
                    |at: usize| tokens.get(at + 1).is_some_and(|next| next.start == tokens[at].end);
                let block = Block::conllu(
                    tokens.iter().enumerate().map(|(at, t)| (t.text.as_str(), !touches_next(at))),
                );
                block.write_conllu(pos.as_deref(), entities().as_deref(), out)?;
            }
            (TagFormat::Conll, _) => {
                let texts = Vec::from_iter(tokens.iter().map(|token| &token.text));
                let entities = entities();
                let entities =
                    entities.as_ref().map(|tags| tags.iter().map(String::as_str).collect());
                write_conll(&texts, &pos.into_iter().chain(entities).collect::<Vec<_>>(), out)?;
            }
            (TagFormat::Jsonl, _) => writeln!(out, "{}", serde_json::to_string(&self.waiting)?)?,
            (TagFormat::Text, _) => self.write_text(out)?,
        }
        let end = self.waiting.tokens.last().map(|token| token.end);
        self.written = end.or(self.written);
        self.waiting.entities.retain(|entity| Some(entity.end) > end);
        self.waiting.tokens.clear();
        Ok(())
    }

    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let [faint, bright] =
            if self.in_colour { [POS_STYLE, ENTITY_STYLE] } else { [Style::new(); 2] };
        let mut spans = self.waiting.entity_tokens().peekable();
        let mut written = self.written;
        for (at, token) in self.waiting.tokens.iter().enumerate() {
            let TaggedToken { start, end, text, pos, .. } = token;
            if written.is_some_and(|written| written < *start || pos.is_some()) {
                out.write_all(b" ")?;
            }
            match spans.peek().filter(|(tokens, _)| tokens.contains(&at)) {
                Some((tokens, _)) if tokens.start == at => {
                    write!(out, "{bright}[{text}{bright:#}")?
                }
                Some(_) => write!(out, "{bright}{text}{bright:#}")?,
                None => out.write_all(text.as_bytes())?,
            }
            if let Some(pos) = pos {
                write!(out, "{faint}/{pos}{faint:#}")?;
            }
            if let Some((_, entity)) = spans.next_if(|(tokens, _)| tokens.end == at + 1) {
                write!(out, " {bright}{} {:.2}]{bright:#}", entity.label, entity.confidence)?;
            }
            written = Some(*end);
        }
        Ok(())
    }
}
