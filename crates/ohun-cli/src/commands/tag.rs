//! `ohun tag`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use ohun::Tagger;
use ohun::text::{Error, TextReader};
use ohun_corpus::{ConllReader, Dialect};

use crate::files::Files;
use crate::language::Language;
use crate::options::TaskName;
use crate::render::{Format, Renderer};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  echo 'Ade lo si ilu Ibadan.' | ohun tag --lang yor")]
pub struct Tag {
    #[command(flatten)]
    language: Language,
    /// A model file to use instead of the language's built-in model
    #[arg(short, long, value_name = "FILE")]
    model: Option<PathBuf>,
    #[command(flatten)]
    files: Files,
    /// Do only this task [default: all that the model has]
    #[arg(long, value_enum)]
    task: Option<TaskName>,
    /// What the input is
    #[arg(long, value_enum, default_value_t)]
    input_format: InputFormat,
    /// What to write [default: the input's format]
    #[arg(short, long, value_enum)]
    format: Option<Format>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum InputFormat {
    /// Running text
    #[default]
    Text,
    /// A token at the start of each line, and a blank line after each sentence
    Conll,
    /// CoNLL-U
    Conllu,
}

impl Tag {
    pub fn run(self) -> Result<()> {
        let model = self.language.model(self.model.as_deref())?;
        let tagger = self
            .task
            .map_or_else(|| Tagger::new(&model), |task| Tagger::for_task(&model, task.into()))?;
        let (dialect, usual) = match self.input_format {
            InputFormat::Text => (None, Format::Text),
            InputFormat::Conll => (Some(Dialect::Conll), Format::Conll),
            InputFormat::Conllu => (Some(Dialect::Conllu), Format::Conllu),
        };
        let format = self.format.unwrap_or(usual);
        let in_colour = self.files.is_standard_output()
            && io::stdout().is_terminal()
            && std::env::var_os("NO_COLOR").is_none();

        self.files.write(|mut out| {
            for input in self.files.readers() {
                let mut renderer = Renderer::new(format, &tagger, in_colour);
                match (dialect, format) {
                    (Some(dialect), _) => {
                        tag_columns(&tagger, input?, dialect, &mut renderer, &mut out)?
                    }
                    (None, Format::Jsonl) => tagger.stream_jsonl(input?, &mut out)?,
                    (None, _) => tagger.stream(input?, |pieces| {
                        pieces.into_iter().try_for_each(|piece| renderer.piece(piece, &mut out))?;
                        out.flush()
                    })?,
                }
            }
            Ok(())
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
