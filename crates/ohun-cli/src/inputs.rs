//! The documents that a command reads: files, folders or standard input.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ohun::text::{Error, TextReader};
use ohun_document::{Document, Format, Layout};
use walkdir::{DirEntry, WalkDir};

use crate::progress::say;

#[derive(clap::Args)]
#[command(next_help_heading = "Documents")]
pub struct Documents {
    /// Read only this column of a CSV or TSV file, by its name or number. May be repeated
    #[arg(long, value_name = "NAME")]
    column: Vec<String>,
    /// Read only this field of JSON Lines, such as text or translation.yor. May be repeated
    #[arg(long, value_name = "NAME")]
    field: Vec<String>,
    /// Plain text is hard-wrapped, and a blank line ends each paragraph
    #[arg(long)]
    paragraphs: bool,
}

pub fn format_parser() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::names()).try_map(|name| name.parse())
}

/// One file, or standard input.
pub struct Input {
    pub path: Option<PathBuf>,
    /// Its path from the folder that was named, or else only its own name.
    pub relative: PathBuf,
    pub layout: Layout,
}

impl Documents {
    /// The inputs that `paths` stand for. Nothing in the folder `out` is one.
    pub fn find(
        &self,
        paths: &[PathBuf],
        format: Option<Format>,
        out: Option<&Path>,
    ) -> Result<Vec<Input>> {
        let (columns, fields) = (self.column.clone(), self.field.clone());
        let layout = Layout { format, columns, fields, paragraphs: self.paragraphs };
        let mut inputs = Vec::new();
        for path in or_standard_input(paths) {
            if path.is_dir() {
                let found = in_folder(path, &layout, out);
                ensure!(!found.is_empty(), "there are no documents to read in {}", path.display());
                inputs.extend(found);
            } else {
                inputs.push(Input::new(path, layout.clone()));
            }
        }
        layout.check(inputs.iter().map(Input::format)).map_err(anyhow::Error::msg)?;
        Ok(inputs)
    }
}

/// `paths`, or `-` if there are none.
pub fn or_standard_input(paths: &[PathBuf]) -> impl Iterator<Item = &Path> {
    paths.iter().map(PathBuf::as_path).chain(paths.is_empty().then_some("-".as_ref()))
}

/// The documents in a folder and below it. Tables and JSON Lines are taken only if their text is
/// named, and hidden files, Word's lock files and symbolic links never are.
fn in_folder(folder: &Path, layout: &Layout, out: Option<&Path>) -> Vec<Input> {
    let out = out.and_then(|out| fs::canonicalize(out).ok());
    let is_shown = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_out = || out.is_some() && fs::canonicalize(entry.path()).ok() == out;
        entry.depth() == 0 || !(name.starts_with('.') || name.starts_with("~$") || is_out())
    };
    let is_wanted = |&format: &Format| match (layout.format, format) {
        (Some(only), _) => format == only,
        (_, Format::Csv | Format::Tsv) => !layout.columns.is_empty(),
        (_, Format::Jsonl) => !layout.fields.is_empty(),
        _ => true,
    };
    let input = |entry: walkdir::Result<DirEntry>| {
        let (path, format) = match entry {
            Ok(entry) => {
                let format = Format::of(entry.path())
                    .filter(|f| is_wanted(f) && entry.file_type().is_file())?;
                (entry.into_path(), Some(format))
            }
            // What cannot be listed cannot be opened either, and is reported in its turn.
            Err(error) => (error.path().unwrap_or(folder).to_owned(), None),
        };
        let relative = path.strip_prefix(folder).unwrap_or(&path).to_owned();
        Some(Input { relative, path: Some(path), layout: Layout { format, ..layout.clone() } })
    };
    WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_shown)
        .filter_map(input)
        .collect()
}

impl Input {
    /// `-` stands for standard input.
    pub fn new(path: &Path, layout: Layout) -> Self {
        let relative = path.file_name().unwrap_or_default().into();
        Self { path: (path != "-").then(|| path.to_owned()), relative, layout }
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        self.path.as_ref().map_or("standard input".to_owned(), |path| path.display().to_string())
    }

    pub fn format(&self) -> Format {
        self.layout.format_of(&self.name())
    }

    /// Whether it is read line by line, as it is.
    pub fn is_plain(&self) -> bool {
        self.layout.is_plain(&self.name())
    }

    pub fn text(&self) -> Result<TextReader<'static>> {
        Ok(TextReader::new(self.name(), self.open()?))
    }

    pub fn document(&self) -> Result<Document<'static>> {
        self.document_of(self.open()?)
    }

    /// The document that this would be if it held what `bytes` gives.
    pub fn document_of<'a>(&self, bytes: impl Read + Send + 'a) -> Result<Document<'a>> {
        Ok(Document::open(&self.name(), bytes, &self.layout)?)
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open()?
            .read_to_end(&mut bytes)
            .with_context(|| format!("cannot read {}", self.name()))?;
        Ok(bytes)
    }

    /// Hands `read` the running text, a paragraph on each line, in one or more parts.
    pub fn read_prose(&self, mut read: impl FnMut(TextReader<'_>) -> Result<()>) -> Result<()> {
        if self.is_plain() {
            return read(self.text()?);
        }
        let mut document = self.document()?;
        while let Some(part) = document.next_part()? {
            read(TextReader::new(self.name(), part.text().as_bytes()))?;
        }
        Ok(())
    }

    fn open(&self) -> Result<Box<dyn Read + Send>> {
        let Some(path) = &self.path else { return Ok(Box::new(io::stdin())) };
        Ok(Box::new(File::open(path).map_err(|cause| Error::Read { name: self.name(), cause })?))
    }
}

/// Takes the result for each input. One that failed is reported and the rest go on, unless it was
/// the output that failed.
pub fn settle(results: impl ExactSizeIterator<Item = Result<()>>) -> Result<()> {
    let (count, mut failed) = (results.len(), 0);
    for error in results.filter_map(Result::err) {
        if count == 1 || crate::write_failure(&error).is_some() || is_hopeless(&error) {
            return Err(error);
        }
        say(format!("ohun: {error:#}"));
        failed += 1;
    }
    ensure!(failed == 0, "{failed} of {count} files failed");
    Ok(())
}

/// Whether an error is the language model's, and so would come again for every file.
pub fn is_hopeless(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(ohun::Error::Rewriter { .. }))
}
