//! Says where in a file each result comes from.

use ohun::text::TextReader;
use ohun_document::{Document, Origin, Part};
use serde::Serialize;

use crate::error::Error;

/// The fields that place one line of results.
#[derive(Clone, Debug, Serialize)]
pub struct Label<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(flatten)]
    origin: Option<Origin>,
}

/// Hands `read` the running text of `document`, a paragraph on each line, in one or more parts.
/// With each come what gives the label of one line after another, and the part. Plain text has no
/// parts, and needs no labels if it is from no `file`.
pub fn read_paragraphs<'a>(
    document: Document<'_>,
    file: Option<&'a str>,
    mut read: impl FnMut(
        TextReader<'_>,
        &mut dyn FnMut() -> Option<Label<'a>>,
        Option<&Part>,
    ) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut document = match document.into_plain() {
        Ok(text) => {
            let mut lines = 1..;
            return read(
                text,
                &mut || file.map(|_| Label { file, line: lines.next(), origin: None }),
                None,
            );
        }
        Err(document) => document,
    };
    while let Some(part) = document.next_part()? {
        let mut origins = (0..).map(|line| part.origin(line));
        let text = TextReader::new(document.name(), part.text().as_bytes());
        read(text, &mut || Some(Label { file, line: None, origin: origins.next() }), Some(&part))?;
    }
    Ok(())
}
