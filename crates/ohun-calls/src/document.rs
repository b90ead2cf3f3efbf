//! The calls on a whole file that is in memory.

use ohun::FallibleRestorer;
use ohun::text::{Orthography, Strip, TextWriter, clusters};
use ohun_document::{Document, Language, Layout, Part};

use crate::check::{LocatedFinding, located};
use crate::error::Error;
use crate::rewrite::{Rewrite, for_part};

/// A file.
#[derive(Debug)]
pub struct DocumentFile {
    /// What messages call it. Its ending gives its format, and it is never opened as a path.
    pub name: String,
    /// Its contents.
    pub bytes: Vec<u8>,
    /// The most bytes of running text that it may hold. A packed file can hold far more than its
    /// own size.
    pub max_text: usize,
}

impl DocumentFile {
    /// Its running text, with a paragraph on each line. Given an orthography, text that is declared
    /// to be in another language is left out.
    pub fn text(
        &self,
        layout: &Layout,
        orthography: Option<&Orthography>,
    ) -> Result<String, Error> {
        let mut document = self.open(layout, Language::any_of(orthography))?;
        let mut text = String::new();
        while let Some(part) = document.next_part()? {
            text.push_str(self.within_limit(&part)?);
        }
        Ok(text)
    }

    /// The file with its marks changed.
    pub fn rewrite(&self, layout: &Layout, rewrite: Rewrite<'_>) -> Result<Vec<u8>, Error> {
        let document = self.open(layout, rewrite.language())?;
        written(document, |part| {
            self.within_limit(part)?;
            rewrite.part(part)
        })
    }

    /// Its findings, in order.
    pub fn check(
        &self,
        layout: &Layout,
        restorer: &FallibleRestorer,
    ) -> Result<Vec<LocatedFinding>, Error> {
        let mut document = self.open(layout, Language::any_of(restorer.orthographies()))?;
        let mut findings = Vec::new();
        while let Some(part) = document.next_part()? {
            let text = self.within_limit(&part)?;
            let found = for_part(restorer, &part).try_check(text)?;
            findings.extend(located(&part, found, document.is_plain()));
        }
        Ok(findings)
    }

    /// The file with the marks of `marked`, which must otherwise be its [`text`](Self::text).
    pub fn with_marks(
        &self,
        layout: &Layout,
        orthography: &Orthography,
        marked: &str,
    ) -> Result<Vec<u8>, Error> {
        // The text may have been asked for with the language, or without.
        for read_with in [Some(orthography), None] {
            let text = self.text(layout, read_with)?;
            let Some(marked) = with_marks_of(orthography, &text, marked) else { continue };
            let mut lines = marked.split_inclusive(['\r', '\n']);
            return written(self.open(layout, Language::any_of(read_with))?, |part| {
                let count = part.text().split_inclusive(['\r', '\n']).count();
                Ok(lines.by_ref().take(count).collect())
            });
        }
        Err(Error::request("marked: it differs from the file's text in more than marks"))
    }

    fn open(&self, layout: &Layout, language: Language) -> Result<Document<'_>, Error> {
        let layout = Layout { language, ..layout.clone() };
        layout.check(std::iter::once(layout.format_of(&self.name))).map_err(Error::request)?;
        Ok(Document::open(&self.name, &self.bytes[..], &layout)?)
    }

    /// A packed document is one part, and any other holds no more text than bytes.
    fn within_limit<'a>(&self, part: &'a Part) -> Result<&'a str, Error> {
        if part.text().len() > self.max_text {
            return Err(Error::TooMuchText(self.max_text));
        }
        Ok(part.text())
    }
}

fn written(
    document: Document<'_>,
    mark: impl FnMut(&Part) -> Result<String, Error>,
) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    document.try_rewrite(&mut TextWriter::new(&mut bytes), mark)?;
    Ok(bytes)
}

/// `marked`, if only its marks differ from `text`. It gets the line ends of `text`, since a browser
/// changes those of a form's fields.
fn with_marks_of(orthography: &Orthography, text: &str, marked: &str) -> Option<String> {
    let bare = |letter| orthography.strip(&orthography.normalize(letter), Strip::Plain);
    let is_line_end = |letter: &str| matches!(letter, "\r" | "\n");
    let mut letters = clusters(marked).filter(|letter| !is_line_end(letter));
    let mut result = String::new();
    for old in clusters(text) {
        let new = if is_line_end(old) { old } else { letters.next()? };
        let is_same_letter =
            new == old || old.starts_with(char::is_alphabetic) && bare(old) == bare(new);
        if !is_same_letter {
            return None;
        }
        result.push_str(new);
    }
    letters.next().is_none().then_some(result)
}
