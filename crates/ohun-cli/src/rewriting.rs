//! Where the commands that change marks put their documents: `restore`, `strip` and `normalize`.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf, is_separator};

use anyhow::{Context, Result, ensure};
use ohun::text::{Error, TextWriter};
use ohun_calls::Rewrite;
use ohun_document::Document;
use ohun_store::{FileId, WriteError, WriteRule};
use rayon::prelude::*;

use crate::diff::write_diff;
use crate::files::{self, Files, OutputFile};
use crate::inputs::{Documents, Input, note_foreign_text, settle};
use crate::messages::is_fatal;

#[derive(clap::Args)]
pub struct Rewriting {
    #[command(flatten)]
    pub files: Files,
    /// Replace each file with its new form
    #[arg(short, long, conflicts_with_all = ["output", "diff"])]
    pub in_place: bool,
    /// Show what would change, as a unified diff
    #[arg(long)]
    pub diff: bool,
    #[command(flatten)]
    documents: Documents,
}

impl Rewriting {
    /// The inputs, and the rule for a command that reads them and its `resources`.
    pub fn open<'a>(
        &self,
        rewrite: Rewrite<'_>,
        resources: impl IntoIterator<Item = &'a Path>,
    ) -> Result<(Vec<Input>, WriteRule)> {
        let rule = self.files.overwrite.rule().reading(resources);
        let language = rewrite.language();
        let inputs =
            self.documents.find(&self.files.inputs, language, &rule, self.files.output())?;
        let rule = rule.rewriting(inputs.iter().map(Input::stored_at));
        Ok((inputs, rule))
    }

    pub fn run<'a>(
        &self,
        rewrite: Rewrite<'_>,
        resources: impl IntoIterator<Item = &'a Path>,
    ) -> Result<()> {
        let (inputs, rule) = &self.open(rewrite, resources)?;
        let job = Job { rewrite, inputs, rule };
        let has_folder = self.files.inputs.iter().any(|path| path.is_dir());
        let is_folder = |out: &Path| {
            has_folder || out.is_dir() || out.to_string_lossy().ends_with(is_separator)
        };
        match self.files.output() {
            _ if self.diff => self.files.write_results(rule, |out| job.write_diffs(out)),
            _ if self.in_place => job.write_files(None),
            Some(folder) if is_folder(folder) => job.write_files(Some(folder)),
            out => {
                let can_be_joined = inputs.iter().all(|input| input.format().can_be_joined());
                ensure!(
                    !has_folder && (inputs.len() == 1 || can_be_joined),
                    "these files cannot be written as one; give --in-place, --diff or -o FOLDER"
                );
                job.write_as_one(out)
            }
        }
    }
}

struct Job<'a> {
    rewrite: Rewrite<'a>,
    inputs: &'a [Input],
    rule: &'a WriteRule,
}

impl Job<'_> {
    fn write_as_one(&self, path: Option<&Path>) -> Result<()> {
        let write = |out: &mut dyn Write| {
            let mut out = TextWriter::new(out);
            settle(self.inputs.iter().map(|input| {
                let document = input.document()?;
                self.check_pins(&document, self.inputs.len() == 1)?;
                self.on(input, |rewrite| rewrite.stream(document, &mut out))
            }))
        };
        let format = self.inputs[0].format();
        let Some(path) = path else {
            let is_shown = format.is_packed() && io::stdout().is_terminal();
            ensure!(!is_shown, "a {format} file needs -o FILE, --in-place or --diff");
            return files::print(self.rule, write);
        };
        let only = self.inputs.first().filter(|_| self.inputs.len() == 1);
        let target = OutputFile::new(path, self.rule, only)?;
        target.check_format(format)?;
        target.write(|out| write(out).map(|()| true))
    }

    /// Does the `work` of rewriting one input.
    fn on<T>(
        &self,
        input: &Input,
        work: impl FnOnce(Rewrite<'_>) -> Result<T, ohun_calls::Error>,
    ) -> Result<T> {
        let Rewrite::Restore(restorer, pins) = self.rewrite else { return Ok(work(self.rewrite)?) };
        note_foreign_text(restorer, input, |restorer| Ok(work(Rewrite::Restore(restorer, pins))?))
    }

    fn check_pins(&self, document: &Document<'_>, is_streamed_alone: bool) -> Result<()> {
        let has_pins = matches!(self.rewrite, Rewrite::Restore(_, [_, ..]));
        ensure!(
            !has_pins || is_streamed_alone && document.is_plain(),
            "--pin needs a single input of plain text, and -o to be a file"
        );
        Ok(())
    }

    /// A file that is not UTF-8, such as a Word document, is compared by its paragraphs.
    fn write_diffs(&self, mut out: &mut dyn Write) -> Result<()> {
        settle(self.inputs.iter().map(|input| {
            let old = input.bytes()?;
            let mut new = Vec::new();
            let document = input.with_notes(input.document_of(&old[..])?);
            self.on(input, |rewrite| rewrite.document(document, &mut TextWriter::new(&mut new)))?;
            let (old, new) = match (str::from_utf8(&old), str::from_utf8(&new)) {
                (Ok(old), Ok(new)) => (old.to_owned(), new.to_owned()),
                _ => {
                    (input.document_of(&old[..])?.into_text()?, input.rewritten(&new)?.into_text()?)
                }
            };
            Ok(write_diff(&input.name, &old, &new, &mut out).map_err(Error::Write)?)
        }))
    }

    /// Writes each input to its own file: in `folder`, or else in its own place.
    fn write_files(&self, folder: Option<&Path>) -> Result<()> {
        let mut names = BTreeSet::new();
        let mut edited = HashSet::new();
        let mut targets = Vec::new();
        for input in self.inputs {
            let path =
                input.path.as_ref().context("standard input has no name to be saved under")?;
            if let Some(folder) = folder {
                let target = folder.join(&input.relative);
                ensure!(
                    names.insert(&input.relative),
                    "two inputs would both be written to {}",
                    target.display()
                );
                targets.push((input, target));
            } else if FileId::of(path).is_none_or(|id| edited.insert(id)) {
                targets.push((input, path.clone()));
            }
        }
        let write = |(input, path): &(&Input, PathBuf)| match self.write_file(
            input,
            path,
            folder.is_some(),
        ) {
            Err(error) if is_fatal(&error) => Err(error),
            result => Ok(result),
        };
        settle(targets.par_iter().map(write).collect::<Result<Vec<_>>>()?.into_iter())
    }

    /// A file that would not change is written only if it `is_copy`.
    fn write_file(&self, input: &Input, path: &Path, is_copy: bool) -> Result<()> {
        let target = OutputFile::new(path, self.rule, Some(input))?;
        let document = input.document()?;
        self.check_pins(&document, false)?;
        if let Some(parent) = path.parent().filter(|_| is_copy) {
            fs::create_dir_all(parent).map_err(WriteError::at(path))?;
        }
        target.write(|out| {
            let has_changed =
                self.on(input, |rewrite| rewrite.document(document, &mut TextWriter::new(out)))?;
            Ok(has_changed || is_copy)
        })
    }
}
