//! `ohun tag`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::builder::PossibleValuesParser;
use ohun::Tagger;
use ohun::text::{Error, Task, TextReader};
use ohun_corpus::{ConllReader, Dialect};

use crate::files::Files;
use crate::inputs::{Documents, settle};
use crate::language::Language;
use crate::options::TaskName;
use crate::render::{Format, Renderer};
use crate::transformers::{Loaded, Transformers};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  echo 'Ade lo si ilu Ibadan.' | ohun tag --lang yor
  echo 'Ada Obi flew to Lagos.' | ohun tag --model hf:dslim/bert-base-NER --int8")]
pub struct Tag {
    #[command(flatten)]
    language: Language,
    /// A model to use instead of the language's built-in one: a file, a transformer's folder, or
    /// hf:NAME
    #[arg(short, long, value_name = "MODEL")]
    model: Option<PathBuf>,
    #[command(flatten)]
    files: Files,
    /// Do only this task [default: all that the model has]
    #[arg(long, value_enum)]
    task: Option<TaskName>,
    /// What to write [default: text, or the input's format if that is conll or conllu]
    #[arg(short, long, value_enum)]
    format: Option<Format>,
    #[command(flatten)]
    documents: Documents,
    /// What the input is [default: what its name says, or else text]. In conll, a token starts
    /// each line and a blank line ends each sentence
    #[arg(long, value_name = "FORMAT")]
    #[arg(value_parser = PossibleValuesParser::new(ohun_document::Format::names().chain(["conll", "conllu"])))]
    input_format: Option<String>,
    #[command(flatten)]
    transformers: Transformers,
}

impl Tag {
    pub fn run(self) -> Result<()> {
        let task = self.task.map(Task::from);
        let tagger = match self.transformers.open(&self.language, self.model.as_deref())? {
            Loaded::Transformer(model) => model.tagger(task)?,
            Loaded::File(model) => {
                task.map_or_else(|| Tagger::new(&model), |task| Tagger::for_task(&model, task))?
            }
        };
        let (dialect, usual, input_format) = match self.input_format.as_deref() {
            Some("conll") => (Some(Dialect::Conll), Format::Conll, Some(Default::default())),
            Some("conllu") => (Some(Dialect::Conllu), Format::Conllu, Some(Default::default())),
            name => (None, Format::Text, name.and_then(|name| name.parse().ok())),
        };
        let format = self.format.unwrap_or(usual);
        let inputs = self.documents.find(&self.files.inputs, input_format, self.files.output())?;
        let in_colour = self.files.output().is_none()
            && io::stdout().is_terminal()
            && std::env::var_os("NO_COLOR").is_none();

        self.files.write(|mut out| {
            settle(inputs.iter().map(|input| {
                let mut renderer = Renderer::new(format, &tagger, in_colour);
                match (dialect, format) {
                    (Some(dialect), _) => {
                        tag_columns(&tagger, input.text()?, dialect, &mut renderer, &mut out)
                    }
                    (None, Format::Jsonl) => {
                        input.read_prose(|text| Ok(tagger.stream_jsonl(text, &mut out)?))
                    }
                    (None, _) => input.read_prose(|text| {
                        Ok(tagger.stream(text, |pieces| {
                            pieces
                                .into_iter()
                                .try_for_each(|piece| renderer.piece(piece, &mut out))?;
                            out.flush()
                        })?)
                    }),
                }
            }))
        })
    }
}

fn tag_columns(
    tagger: &Tagger,
    input: TextReader<'_>,
    dialect: Dialect,
    renderer: &mut Renderer,
    out: &mut impl Write,
) -> Result<()> {
    let (name, mut reader) = (input.name().to_owned(), ConllReader::new(input));
    while let Some(blocks) = reader.next_blocks()? {
        let sentences: Result<Vec<_>, _> =
            blocks.iter().map(|block| block.tokens(dialect)).collect();
        let sentences =
            sentences.map_err(|(line, fault)| anyhow!("{name}, line {line}: {fault}"))?;
        for (block, tagging) in blocks.iter().zip(tagger.tag_sentences(&sentences)) {
            renderer
                .sentence(tagging, (dialect == Dialect::Conllu).then_some(block), out)
                .map_err(Error::Write)?;
        }
        out.flush().map_err(Error::Write)?;
    }
    Ok(())
}
