//! `ohun data check`.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use ohun::text::Task;
use ohun_corpus::{Checked, CorpusFinding, Shared};
use ohun_score::{Agreement, agreement};

use crate::FINDINGS;
use crate::files::{OutputFile, Overwrite};
use crate::language::LanguageOption;
use crate::options::{TaggedFiles, TaskName};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  ohun data check --lang ibo train.conll dev.conll test.conll --clean train-clean.conll"
)]
pub struct Check {
    #[command(flatten)]
    language: LanguageOption,
    /// Running text or tagged files. A shared sentence is a fault of the earlier file
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write a copy of the first file without its malformed, wrongly tagged, garbled and shared
    /// sentences
    #[arg(long, value_name = "FILE")]
    clean: Option<PathBuf>,
    #[command(flatten)]
    overwrite: Overwrite,
    /// Sentences with fewer letters are stock phrases, and never count as shared
    #[arg(long, value_name = "N", default_value_t = 20)]
    min_letters: usize,
    /// List at most this many findings of each kind for each file. JSON has them all
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: usize,
    /// The files are several annotators' tags for one text: give Fleiss' kappa
    #[arg(long, conflicts_with = "clean")]
    agreement: bool,
    /// The tags to measure agreement on, where a file has two kinds
    #[arg(long, value_enum, requires = "agreement")]
    task: Option<TaskName>,
    /// Write JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tagged: TaggedFiles,
}

impl Check {
    pub fn run(self) -> Result<u8> {
        let mut out = BufWriter::new(io::stdout());
        if self.agreement {
            writeln!(out, "{}", self.agreement()?)?;
            return Ok(out.flush().map(|()| 0)?);
        }
        let orthography = self.language.loader().orthography_or_generic()?;
        let checked =
            ohun_corpus::check(&self.files, &orthography, &self.tagged.labels, self.min_letters)?;
        if let Some(path) = &self.clean {
            let rule = self.overwrite.rule().reading(&self.files).reading(self.language.file());
            let cleaned = checked[0].cleaned()?;
            OutputFile::new(path, &rule, None)?
                .write(|file| Ok(file.write_all(cleaned.as_bytes()).map(|()| true)?))?;
        }
        if self.json {
            writeln!(out, "{}", serde_json::to_string(&checked)?)?;
        } else {
            checked.iter().try_for_each(|checked| self.list(checked, &mut out))?;
        }
        out.flush()?;
        Ok(if checked.iter().all(|checked| checked.findings.is_empty()) { 0 } else { FINDINGS })
    }

    fn list(&self, checked: &Checked, out: &mut impl Write) -> io::Result<()> {
        let file = checked.file.display();
        let mut counts = BTreeMap::<_, usize>::new();
        for CorpusFinding { line, kind, message } in &checked.findings {
            let count = counts.entry(kind).or_default();
            *count += 1;
            if *count <= self.limit {
                writeln!(out, "{file}:{line}: {kind}: {message}")?;
            }
        }
        let counts: String =
            counts.iter().map(|(kind, count)| format!("; {kind}: {count}")).collect();
        writeln!(out, "{file}: {} sentences{counts}", checked.sentences)?;
        for Shared { with, sentences } in &checked.shared {
            writeln!(out, "{file}: {sentences} of its sentences are also in {}", with.display())?;
        }
        Ok(())
    }

    fn agreement(&self) -> Result<String> {
        ensure!(self.files.len() > 1, "--agreement needs at least two files");
        let files =
            self.files.iter().map(|path| self.tagged.open(path)).collect::<Result<Vec<_>>>()?;
        let task = files[0].task(self.task.map(Task::from))?.task;
        let texts = files
            .iter()
            .map(|file| Ok(&file.task(Some(task))?.sentences[..]))
            .collect::<Result<Vec<_>>>()?;
        for (file, text) in files.iter().zip(&texts) {
            ohun_score::check_alignment(texts[0], text)
                .with_context(|| format!("cannot pair {} with {}", files[0].name, file.name))?;
        }
        let kappas @ Agreement { by_token, by_entity } = agreement(&texts, task)?;
        if self.json {
            return Ok(serde_json::to_string(&kappas)?);
        }
        let [by_token, by_entity] = [by_token, by_entity]
            .map(|kappa| kappa.map_or("undefined".to_owned(), |k| format!("{k:.4}")));
        Ok(format!("Fleiss' kappa by token:  {by_token}\nFleiss' kappa by entity: {by_entity}"))
    }
}
