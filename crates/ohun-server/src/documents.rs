//! Documents that are uploaded as a form.

use axum::body::Bytes;
use axum::extract::Multipart;
use ohun::Options;
use ohun::text::{Error as TextError, Orthography, Strip, TextWriter, clusters};
use ohun_document::{Document, Language, Layout};

use crate::Limits;
use crate::calls::Restoring;
use crate::models::Models;
use crate::refusal::Refusal;

/// Forms are read on the thread that speaks HTTP, which must not be held up.
const MOST_FIELDS: usize = 256;
const FIELDS: &str = "file, lang, column, all_columns, field, all_fields, paragraphs, input_format, \
    encoding, lexicon, dots_only, no_case_endings, pausal, min_confidence, marked";

/// A file, and what is to be done with it.
#[derive(Default)]
pub struct Upload {
    /// Only its ending is heeded. It is never a path on this machine.
    name: String,
    bytes: Bytes,
    layout: Layout,
    lang: Option<String>,
    options: Options,
    lexicon: String,
    /// The running text with the marks that it is to have, in place of the model's.
    marked: Option<String>,
}

impl Upload {
    pub async fn read(mut form: Multipart) -> Result<Self, Refusal> {
        let (mut upload, mut has_file) = (Self::default(), false);
        let mut count = 0;
        while let Some(field) = form.next_field().await.map_err(|e| Refusal::bad(e.body_text()))? {
            count += 1;
            if count > MOST_FIELDS {
                return Err(Refusal::bad(format!("a form has at most {MOST_FIELDS} fields")));
            }
            let name = field.name().unwrap_or_default().to_owned();
            let file_name = field.file_name().unwrap_or("the file").to_owned();
            let bytes = field.bytes().await.map_err(|error| Refusal::bad(error.body_text()))?;
            if name != "file" {
                let value = String::from_utf8(bytes.into()).map_err(|error| error.to_string());
                let set = value.and_then(|value| upload.set(&name, value));
                set.map_err(|fault| Refusal::bad(format!("{name}: {fault}")))?;
            } else if std::mem::replace(&mut has_file, true) {
                return Err(Refusal::bad("a request takes one file"));
            } else {
                (upload.name, upload.bytes) = (file_name, bytes);
            }
        }
        if has_file { Ok(upload) } else { Err(Refusal::bad("missing field `file`")) }
    }

    fn set(&mut self, name: &str, value: String) -> Result<(), String> {
        let flag = || value.parse().map_err(|_| "expected true or false");
        match name {
            "lang" => self.lang = Some(value),
            "column" => self.layout.columns.push(value),
            "field" => self.layout.fields.push(value),
            "all_columns" => self.layout.all_columns = flag()?,
            "all_fields" => self.layout.all_fields = flag()?,
            "encoding" => {
                self.layout.encoding = value.parse().map_err(|e: TextError| e.to_string())?
            }
            "paragraphs" => self.layout.paragraphs = flag()?,
            "input_format" => self.layout.format = Some(value.parse()?),
            "lexicon" => self.lexicon = value,
            "dots_only" => self.options.dots_only = flag()?,
            "no_case_endings" => self.options.no_case_endings = flag()?,
            "pausal" => self.options.pausal = flag()?,
            "min_confidence" => {
                self.options.min_confidence = value.parse().or(Err("expected a number"))?
            }
            "marked" => self.marked = Some(value),
            _ => return Err(format!("unknown field; the known ones are {FIELDS}")),
        }
        Ok(())
    }

    /// `{"text"}`, with a paragraph on each line.
    pub fn text(&self, models: &Models, limits: Limits) -> Result<Vec<u8>, Refusal> {
        let language = match &self.lang {
            Some(lang) => Language::of(models.restorer(lang)?.orthography()),
            None => Language::default(),
        };
        let text = self.running_text(&language, limits)?;
        Ok(serde_json::json!({ "text": text }).to_string().into_bytes())
    }

    /// The file with its marks.
    pub fn restore(&self, models: &Models, limits: Limits) -> Result<Vec<u8>, Refusal> {
        let lang = self.lang.clone().ok_or_else(|| Refusal::bad("missing field `lang`"))?;
        let restorer = Restoring { lang, options: self.options, lexicon: self.lexicon.clone() }
            .restorer(models)?;
        let language = Language::of(restorer.orthography());
        let Some(marked) = &self.marked else {
            return self
                .write(&language, &restorer.restore(&self.running_text(&language, limits)?));
        };
        // The text may have been asked for with the language, or without.
        for language in [language, Language::default()] {
            let text = self.running_text(&language, limits)?;
            if let Some(marked) = with_marks_of(restorer.orthography(), &text, marked) {
                return self.write(&language, &marked);
            }
        }
        Err(Refusal::bad("marked: it differs from the file's text in more than marks"))
    }

    fn write(&self, language: &Language, marked: &str) -> Result<Vec<u8>, Refusal> {
        let mut out = Vec::new();
        let mut lines = marked.split_inclusive(['\r', '\n']);
        let written = self.open(language)?.rewrite(&mut TextWriter::new(&mut out), |part| {
            lines.by_ref().take(part.text().split_inclusive(['\r', '\n']).count()).collect()
        });
        written.map_err(Refusal::bad)?;
        Ok(out)
    }

    fn running_text(&self, language: &Language, limits: Limits) -> Result<String, Refusal> {
        let mut document = self.open(language)?;
        let mut text = String::new();
        while let Some(part) = document.next_part().map_err(Refusal::bad)? {
            text.push_str(part.text());
            if text.len() > limits.body {
                return Err(Refusal::too_large("the document's text", limits.body));
            }
        }
        Ok(text)
    }

    fn open(&self, language: &Language) -> Result<Document<'_>, Refusal> {
        let layout = Layout { language: language.clone(), ..self.layout.clone() };
        layout.check(std::iter::once(layout.format_of(&self.name))).map_err(Refusal::bad)?;
        Document::open(&self.name, &self.bytes[..], &layout).map_err(Refusal::bad)
    }
}

/// `marked`, if only its marks differ from `text`. It gets the line ends of `text`, since a browser
/// changes those of a form's fields.
fn with_marks_of(orthography: &Orthography, text: &str, marked: &str) -> Option<String> {
    let bare = |letter| orthography.strip(&orthography.normalize(letter), Strip::Plain);
    let is_end = |letter: &&str| matches!(*letter, "\r" | "\n");
    let mut letters = clusters(marked).filter(|letter| !is_end(letter));
    let letter = |old| {
        let new = if is_end(&old) { old } else { letters.next()? };
        (new == old || old.starts_with(char::is_alphabetic) && bare(old) == bare(new))
            .then_some(new)
    };
    clusters(text).map(letter).collect::<Option<String>>().filter(|_| letters.next().is_none())
}
