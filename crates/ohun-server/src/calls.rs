//! The requests of `/v1/restore` and `/v1/tag`, and their answers.

use std::ops::Range;

use axum::body::Bytes;
use ohun::text::Task;
use ohun::{Options, Pin, Restorer};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Limits;
use crate::documents::Upload;
use crate::models::Models;
use crate::refusal::Refusal;

/// A request whose body has arrived.
pub enum Call {
    Restore(Bytes),
    Tag(Bytes),
    DocumentText(Upload),
    RestoreDocument(Upload),
}

type Answer = Result<Vec<u8>, Refusal>;

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
enum Texts {
    One(String),
    Many(Vec<String>),
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected a list of {start, end}, or such a list for each text of a batch"
)]
enum Pins {
    One(Vec<Range<usize>>),
    Many(Vec<Vec<Range<usize>>>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Restore {
    lang: String,
    text: Texts,
    pins: Option<Pins>,
    lexicon: Option<Texts>,
    #[serde(default)]
    dots_only: bool,
    #[serde(default)]
    no_case_endings: bool,
    #[serde(default)]
    pausal: bool,
    #[serde(default)]
    min_confidence: f32,
    #[serde(default)]
    syllables: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Tag {
    lang: String,
    text: Texts,
    task: Option<Task>,
}

/// All that decides which restorer a request gets.
#[derive(PartialEq)]
pub struct Restoring {
    pub lang: String,
    pub options: Options,
    pub lexicon: String,
}

impl Restoring {
    pub fn restorer(&self, models: &Models) -> Result<Restorer, Refusal> {
        let restorer =
            models.restorer(&self.lang)?.with_options(self.options).map_err(Refusal::bad)?;
        restorer
            .with_lexicon(&self.lexicon)
            .map_err(|error| Refusal::bad(format!("lexicon, {error}")))
    }
}

/// Calls with equal settings share the model's batches.
#[derive(PartialEq)]
enum Settings {
    Restore(Restoring),
    Tag(String, Option<Task>),
}

/// The texts of one call, each with its pins.
struct Work {
    /// Its place among the calls.
    call: usize,
    texts: Texts,
    pins: Vec<Vec<Pin>>,
}

/// The answer to each call.
pub fn answer_all(models: &Models, limits: Limits, calls: &[&Call]) -> Vec<Answer> {
    let (mut answers, mut groups) = (Vec::new(), Vec::<(Settings, Vec<Work>)>::new());
    for (at, call) in calls.iter().enumerate() {
        let mut put_off = |(settings, work): (Settings, Work)| {
            match groups.iter_mut().find(|(other, _)| *other == settings) {
                Some((_, group)) => group.push(work),
                None => groups.push((settings, vec![work])),
            }
            Vec::new()
        };
        answers.push(match call {
            Call::Restore(body) => {
                parse(body).and_then(|call: Restore| call.work(at)).map(&mut put_off)
            }
            Call::Tag(body) => parse(body).map(|call: Tag| put_off(call.work(at))),
            Call::DocumentText(upload) => upload.text(models, limits),
            Call::RestoreDocument(upload) => upload.restore(models, limits),
        });
    }
    for (settings, group) in groups {
        match run(models, &settings, &group) {
            Ok(results) => {
                group.iter().zip(results).for_each(|(work, json)| answers[work.call] = Ok(json))
            }
            Err(refusal) => group.iter().for_each(|work| answers[work.call] = Err(refusal.clone())),
        }
    }
    answers
}

fn run(models: &Models, settings: &Settings, group: &[Work]) -> Result<Vec<Vec<u8>>, Refusal> {
    let texts: Vec<_> = group.iter().flat_map(|work| work.texts.all()).collect();
    Ok(match settings {
        Settings::Restore(restoring) => {
            let pins: Vec<_> =
                group.iter().flat_map(|work| &work.pins).map(Vec::as_slice).collect();
            share_out(&restoring.restorer(models)?.annotate_all(&texts, &pins), group)
        }
        Settings::Tag(lang, task) => share_out(&models.tagger(lang, *task)?.tag_all(&texts), group),
    })
}

/// Each call's results as JSON, in the shape that its texts came in.
fn share_out(mut results: &[impl Serialize], group: &[Work]) -> Vec<Vec<u8>> {
    let json = |work: &Work| {
        let own;
        (own, results) = results.split_at(work.texts.all().len());
        let json = match work.texts {
            Texts::One(_) => serde_json::to_vec(&own[0]),
            Texts::Many(_) => serde_json::to_vec(own),
        };
        json.expect("results hold only text and numbers")
    };
    group.iter().map(json).collect()
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Refusal> {
    let body = body.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(body);
    let broken = |error| Refusal::bad(format!("the body is not valid JSON: {error}"));
    let mut json = serde_json::Deserializer::from_slice(body);
    let call = serde_path_to_error::deserialize(&mut json).map_err(|error| {
        if error.inner().is_data() { Refusal::bad(error) } else { broken(error.into_inner()) }
    })?;
    json.end().map_err(broken)?;
    Ok(call)
}

impl Texts {
    fn all(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::Many(texts) => texts,
        }
    }
}

impl Restore {
    fn work(self, call: usize) -> Result<(Settings, Work), Refusal> {
        let Self {
            lang,
            text: texts,
            dots_only,
            no_case_endings,
            pausal,
            min_confidence,
            syllables,
            ..
        } = self;
        let count = texts.all().len();
        let spans = match self.pins {
            Some(Pins::One(spans)) if !spans.is_empty() => vec![spans],
            Some(Pins::Many(spans)) => spans,
            _ => vec![Vec::new(); count],
        };
        if spans.len() != count {
            return Err(Refusal::bad(format!(
                "pins: there must be a list for each of the {count} texts"
            )));
        }
        let pins = texts.all().iter().zip(spans).map(|(text, spans)| Pin::all_in(text, spans));
        let pins = pins.collect::<Result<_, _>>().map_err(Refusal::bad)?;
        let options = Options { dots_only, no_case_endings, pausal, min_confidence, syllables };
        let lexicon = self.lexicon.map(|lines| lines.all().join("\n")).unwrap_or_default();
        Ok((Settings::Restore(Restoring { lang, options, lexicon }), Work { call, texts, pins }))
    }
}

impl Tag {
    fn work(self, call: usize) -> (Settings, Work) {
        (Settings::Tag(self.lang, self.task), Work { call, texts: self.text, pins: Vec::new() })
    }
}
