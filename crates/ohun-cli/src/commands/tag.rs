//! `ohun tag`.

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result, anyhow};
use ohun::text::{Error, Task, TextReader};
use ohun::{FallibleTagger, ModelRef};
use ohun_calls::read_paragraphs;
use ohun_document::Document;
use ohun_document::conll::{ConllReader, Dialect};
use ohun_jobs::{LoadOptions, TransformerOptions};

use crate::files::Files;
use crate::inputs::{Documents, Input, settle};
use crate::language::LanguageOption;
use crate::options::TaskName;
use crate::render::{Renderer, TagFormat};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  echo 'Ade lo si ilu Ibadan.' | ohun tag --lang yor
  echo 'Ada Obi flew to Lagos.' | ohun tag --model hf:dslim/bert-base-NER --int8")]
pub struct Tag {
    #[command(flatten)]
    language: LanguageOption,
    /// The model: a language, a file, a transformer's folder, or hf:NAME
    #[arg(short, long, value_name = "MODEL", default_value_t)]
    model: ModelRef,
    #[command(flatten)]
    files: Files,
    /// Do only this task [default: all that the model has]
    #[arg(long, value_enum)]
    task: Option<TaskName>,
    /// What to write [default: text, or the input's format if that is conll or conllu]
    #[arg(short, long, value_enum)]
    format: Option<TagFormat>,
    #[command(flatten)]
    documents: Documents,
    #[command(flatten)]
    transformer: TransformerOptions,
}

impl Tag {
    pub fn run(self) -> Result<()> {
        let options = LoadOptions { transformer: self.transformer.clone(), ..Default::default() };
        let loader = self.language.loader_with(options);
        let tagger = loader.tagger(&self.model, self.task.map(Task::from))?;
        let resources = self.model.path().into_iter().chain(self.language.file());
        let rule = self.files.overwrite.rule().reading(resources);
        let out = self.files.output();
        // Names are wanted in whatever language their text is.
        let inputs = self.documents.find(&self.files.inputs, Default::default(), &rule, out)?;
        let rule = rule.rewriting(inputs.iter().map(Input::stored_at));
        self.files.write_results(&rule, |mut out| {
            settle(
                inputs
                    .iter()
                    .map(|input| self.tag(&tagger, input.file(), input.document()?, &mut out)),
            )
        })
    }

    fn tag(
        &self,
        tagger: &FallibleTagger,
        file: Option<&str>,
        document: Document<'_>,
        out: &mut impl Write,
    ) -> Result<()> {
        let (dialect, own_format) = match document.format() {
            ohun_document::Format::Conll => (Some(Dialect::Conll), TagFormat::Conll),
            ohun_document::Format::Conllu => (Some(Dialect::Conllu), TagFormat::Conllu),
            _ => (None, TagFormat::Text),
        };
        let format = self.format.unwrap_or(own_format);
        let in_colour = self.files.output().is_none()
            && AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        let mut renderer = Renderer::new(format, tagger, in_colour, file);
        if let Some(dialect) = dialect {
            let input = document.into_source().context("CoNLL is text")?;
            return tag_columns(tagger, input, dialect, &mut renderer, out);
        }
        Ok(read_paragraphs(document, file, |text, label, _| {
            if format == TagFormat::Jsonl {
                return Ok(tagger.stream_labelled_jsonl(text, out, label)?);
            }
            Ok(tagger.stream(text, |pieces| {
                pieces.into_iter().try_for_each(|piece| renderer.piece(piece, out))?;
                out.flush()
            })?)
        })?)
    }
}

fn tag_columns(
    tagger: &FallibleTagger,
    input: TextReader<'_>,
    dialect: Dialect,
    renderer: &mut Renderer<'_>,
    out: &mut impl Write,
) -> Result<()> {
    let name = input.name().to_owned();
    let mut reader = ConllReader::new(input);
    while let Some(blocks) = reader.next_blocks()? {
        let sentences: Result<Vec<_>, _> =
            blocks.iter().map(|block| block.tokens(dialect)).collect();
        let sentences =
            sentences.map_err(|(line, fault)| anyhow!("{name}, line {line}: {fault}"))?;
        for (block, tagging) in blocks.iter().zip(tagger.try_tag_sentences(&sentences)?) {
            renderer.sentence(tagging, block, dialect, out).map_err(Error::Write)?;
        }
        out.flush().map_err(Error::Write)?;
    }
    Ok(())
}
