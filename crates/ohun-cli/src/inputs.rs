//! The documents that a command reads: files, folders or standard input.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ohun::text::{Error, Orthography, open_file};
use ohun::{FallibleRestorer, WordCounts};
use ohun_document::{Document, Format, Language, Layout, other_kind};
use ohun_store::{FileId, WriteRule};
use walkdir::{DirEntry, WalkDir};

use crate::files::STANDARD_INPUT;
use crate::messages::say;
use crate::messages::{describe_input_fault, is_fatal, write_failure};

#[derive(clap::Args)]
#[command(next_help_heading = "Documents")]
pub struct Documents {
    #[command(flatten)]
    layout: Layout,
}

/// One file, or standard input.
pub struct Input {
    pub path: Option<PathBuf>,
    /// Its path from the folder that was named, or else only its own name.
    pub relative: PathBuf,
    /// What messages call it.
    pub name: String,
    layout: Layout,
}

impl Documents {
    /// The inputs that `paths` stand for. In a folder, neither `out` nor what `rule` reads for
    /// another purpose, such as the lexicon, is one.
    pub fn find(
        &self,
        paths: &[PathBuf],
        language: Language,
        rule: &WriteRule,
        out: Option<&Path>,
    ) -> Result<Vec<Input>> {
        let layout = Layout { language, ..self.layout.clone() };
        let out = out.and_then(FileId::of);
        let is_excluded =
            |path: &Path| rule.is_resource(path) || out.is_some() && FileId::of(path) == out;
        let standard_input = [PathBuf::from("-")];
        let mut inputs = Vec::new();
        for path in if paths.is_empty() { &standard_input } else { paths } {
            if path.is_dir() {
                let found = in_folder(path, &layout, is_excluded);
                ensure!(!found.is_empty(), "there are no documents to read in {}", path.display());
                inputs.extend(found);
            } else {
                let name = Path::new(path.file_name().unwrap_or_default());
                inputs.push(Input::new(path, name, layout.clone()));
            }
        }
        // A folder need not hold every kind of file that is asked for.
        if !paths.iter().any(|path| path.is_dir()) {
            layout.check(inputs.iter().map(Input::format)).map_err(anyhow::Error::msg)?;
        }
        Ok(inputs)
    }
}

/// The documents in a folder and below it. Hidden files, Office's lock files and symbolic links are
/// never among them, and tables and JSON only if their text is named.
fn in_folder(folder: &Path, layout: &Layout, is_excluded: impl Fn(&Path) -> bool) -> Vec<Input> {
    let is_shown = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_hidden = name.starts_with('.') || name.starts_with("~$");
        entry.depth() == 0 || !(is_hidden || is_excluded(entry.path()))
    };
    let input =
        |path: &Path, layout| Input::new(path, path.strip_prefix(folder).unwrap_or(path), layout);
    let mut inputs = Vec::new();
    let mut unnamed = 0;
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_shown) {
        let path = match &entry {
            Ok(entry) if entry.file_type().is_file() && other_kind(entry.path()).is_none() => {
                entry.path()
            }
            Ok(_) => continue,
            // What cannot be listed cannot be opened either, and is reported in its turn.
            Err(error) => {
                inputs.push(input(error.path().unwrap_or(folder), layout.clone()));
                continue;
            }
        };
        match Format::of(path).filter(|&format| layout.format.is_none_or(|only| only == format)) {
            Some(format) if !layout.suffices_for(format) => unnamed += 1,
            Some(format) => inputs.push(input(path, layout.in_folder(format))),
            None => {}
        }
    }
    if unnamed > 0 {
        say(format!(
            "{}: tables and JSON files are read only with --column or --field ({unnamed} passed over)",
            folder.display()
        ));
    }
    inputs
}

impl Input {
    /// `-` stands for standard input.
    fn new(path: &Path, relative: &Path, layout: Layout) -> Self {
        let path = (path != "-").then(|| path.to_owned());
        let name =
            path.as_ref().map_or("standard input".to_owned(), |path| path.display().to_string());
        Self { path, relative: relative.to_owned(), name, layout }
    }

    /// Its name, if it is a file.
    pub fn file(&self) -> Option<&str> {
        self.path.as_ref().map(|_| self.name.as_str())
    }

    /// A path to the file that it comes from, if it comes from one.
    pub fn stored_at(&self) -> &Path {
        self.path.as_deref().unwrap_or(Path::new(STANDARD_INPUT))
    }

    /// Its format, as far as that can be told without reading it.
    pub fn format(&self) -> Format {
        self.layout.format_of(&self.name)
    }

    pub fn document(&self) -> Result<Document<'_>> {
        Ok(self.with_notes(self.document_of(self.open()?)?))
    }

    /// Shows the user what `document`, which is this input, leaves out.
    pub fn with_notes<'a>(&'a self, document: Document<'a>) -> Document<'a> {
        document.with_notes(|note| say(format!("{}: {note}", self.name)))
    }

    /// The document that this would be if it held what `bytes` gives.
    pub fn document_of<'a>(&self, bytes: impl Read + Send + 'a) -> Result<Document<'a>> {
        Ok(Document::open(&self.name, bytes, &self.layout)?)
    }

    /// The document that `bytes`, its rewritten form, are.
    pub fn rewritten<'a>(&self, bytes: &'a [u8]) -> Result<Document<'a>> {
        let encoding = self.format().written_in(self.layout.encoding);
        Ok(Document::open(&self.name, bytes, &Layout { encoding, ..self.layout.clone() })?)
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = self.open()?.read_to_end(&mut bytes);
        read.map_err(|cause| Error::Read { name: self.name.clone(), cause })?;
        Ok(bytes)
    }

    fn open(&self) -> Result<Box<dyn Read + Send>> {
        let Some(path) = &self.path else { return Ok(Box::new(io::stdin())) };
        Ok(Box::new(open_file(path)?))
    }
}

/// Does `work` on `input`, and tells the user if most of its words were of another language.
pub fn note_foreign_text<T>(
    restorer: &FallibleRestorer,
    input: &Input,
    work: impl FnOnce(&FallibleRestorer) -> Result<T>,
) -> Result<T> {
    let restorer = restorer.counting();
    let result = work(&restorer)?;
    let WordCounts { all, foreign } = restorer.word_counts();
    if 2 * foreign > all {
        let languages =
            Vec::from_iter(restorer.orthographies().map(Orthography::name)).join(" or ");
        let name = &input.name;
        say(format!(
            "{name}: {foreign} of {all} words are in another language than {languages}, and are left as they are"
        ));
    }
    Ok(result)
}

/// Takes the result for each input. One that failed is reported and the rest go on, unless it was
/// the output or the model that failed.
pub fn settle(results: impl ExactSizeIterator<Item = Result<()>>) -> Result<()> {
    let count = results.len();
    let mut failed = 0;
    for error in results.filter_map(Result::err) {
        if write_failure(&error).is_some() || is_fatal(&error) {
            return Err(error);
        }
        let message = describe_input_fault(&error);
        ensure!(count > 1, message);
        say(format!("ohun: {message}"));
        failed += 1;
    }
    ensure!(failed == 0, "{failed} of {count} files failed");
    Ok(())
}
