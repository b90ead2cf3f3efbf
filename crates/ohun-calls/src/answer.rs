//! Answers requests.

use std::ops::Range;

use ohun::text::Task;
use ohun::{FallibleRestorer, Options, Pin, Restoration};

use crate::check::check_text;
use crate::document::DocumentFile;
use crate::error::Error;
use crate::models::Models;
use crate::request::{DocumentCall, DocumentRequest, OneOrMany, Request, RestoreRequest};
use crate::response::{Findings, Response, Text};
use crate::rewrite::{Rewrite, StripOptions};

/// Requests with equal keys share the model's batches.
#[derive(PartialEq)]
enum BatchKey<'a> {
    Restore(&'a str, Options, String),
    Tag(&'a str, Option<Task>),
}

/// One request's share of a batch.
struct BatchItem<'a> {
    /// Its index among the requests.
    index: usize,
    texts: &'a OneOrMany<String>,
    pins: Vec<Vec<Pin>>,
}

/// The response to each request. Those that restore or tag with the same settings are batched.
pub fn answer_all(models: &Models, requests: &[Request]) -> Vec<Result<Response, Error>> {
    let mut batches = Vec::<(BatchKey<'_>, Vec<BatchItem<'_>>)>::new();
    for (index, request) in requests.iter().enumerate() {
        let Some((key, item)) = batch_item(index, request) else { continue };
        match batches.iter_mut().find(|(other, _)| *other == key) {
            Some((_, items)) => items.push(item),
            None => batches.push((key, vec![item])),
        }
    }
    let mut responses = Vec::from_iter(requests.iter().map(|_| None));
    for (key, items) in batches.iter().filter(|(_, items)| items.len() > 1) {
        // The requests of a batch that fails are tried alone, so that each has its own error.
        let batched = answer_batch(models, key, items).unwrap_or_default();
        for (item, response) in items.iter().zip(batched) {
            responses[item.index] = Some(response);
        }
    }
    let finish = |(request, response): (_, Option<_>)| match response {
        Some(response) => Ok(response),
        None => answer(models, request),
    };
    requests.iter().zip(responses).map(finish).collect()
}

/// Restores `texts` around their pinned `spans`, of which each has a list, and reports on each word.
pub fn annotate(
    restorer: &FallibleRestorer,
    texts: &[impl AsRef<str>],
    spans: Option<&[Vec<Range<usize>>]>,
) -> Result<Vec<Restoration>, Error> {
    let pins = pins_of(texts, spans)?;
    Ok(restorer.try_annotate_all(texts, &Vec::from_iter(pins.iter().map(Vec::as_slice)))?)
}

fn answer(models: &Models, request: &Request) -> Result<Response, Error> {
    match request {
        Request::Restore(request @ RestoreRequest { lang, text, lexicon, options, .. }) => {
            let restorer = models.restorer(lang, *options, &joined(lexicon))?;
            let restorations = annotate(&restorer, text.all(), request.pins())?;
            Ok(Response::Restorations(text.shaped(restorations)))
        }
        Request::Check(request) => {
            let lexicon = joined(&request.lexicon);
            let restorer = models.restorer(&request.lang, request.options, &lexicon)?;
            let mut all = Vec::new();
            for text in request.text.all() {
                all.push(Findings { findings: check_text(&restorer, text)? });
            }
            Ok(Response::Findings(request.text.shaped(all)))
        }
        Request::Tag(request) => {
            let tagger = models.tagger(&request.lang, request.task)?;
            Ok(Response::Taggings(request.text.shaped(tagger.try_tag_all(request.text.all())?)))
        }
        Request::Strip(request) => {
            rewritten(request.options.rewrite(models.orthography(&request.lang)?)?, &request.text)
        }
        Request::Normalize(request) => {
            rewritten(Rewrite::Normalize(models.orthography(&request.lang)?), &request.text)
        }
        Request::Document(call, file, request) => answer_document(models, *call, file, request),
    }
}

fn rewritten(rewrite: Rewrite<'_>, texts: &OneOrMany<String>) -> Result<Response, Error> {
    let results = rewrite.texts(texts.all())?.into_iter().map(|text| Text { text });
    Ok(Response::Texts(texts.shaped(results)))
}

fn answer_document(
    models: &Models,
    call: DocumentCall,
    file: &DocumentFile,
    request: &DocumentRequest,
) -> Result<Response, Error> {
    let DocumentRequest { lexicon, marked, layout, options, strip, .. } = request;
    let uses_model = matches!(call, DocumentCall::Restore | DocumentCall::Check);
    let has_unused_field = !uses_model && (*options != Options::default() || !lexicon.is_empty())
        || call != DocumentCall::Strip && *strip != StripOptions::default()
        || call != DocumentCall::Restore && marked.is_some();
    if has_unused_field {
        return Err(Error::request("a field was given that belongs to another call"));
    }
    let lang = || request.lang.as_deref().ok_or_else(|| Error::request("missing field `lang`"));
    let orthography = || models.orthography(lang()?);
    let restorer = || models.restorer(lang()?, *options, lexicon);
    Ok(match (call, marked) {
        (DocumentCall::Text, _) => {
            let orthography = request.lang.is_some().then(orthography).transpose()?;
            Response::Texts(OneOrMany::One(Text { text: file.text(layout, orthography)? }))
        }
        (DocumentCall::Restore, Some(marked)) => {
            Response::File(file.with_marks(layout, orthography()?, marked)?)
        }
        (DocumentCall::Restore, None) => {
            Response::File(file.rewrite(layout, Rewrite::Restore(&restorer()?, &[]))?)
        }
        (DocumentCall::Check, _) => {
            Response::DocumentFindings(Findings { findings: file.check(layout, &restorer()?)? })
        }
        (DocumentCall::Strip, _) => {
            Response::File(file.rewrite(layout, strip.rewrite(orthography()?)?)?)
        }
        (DocumentCall::Normalize, _) => {
            Response::File(file.rewrite(layout, Rewrite::Normalize(orthography()?))?)
        }
    })
}

/// There is none for a request that cannot be batched.
fn batch_item(index: usize, request: &Request) -> Option<(BatchKey<'_>, BatchItem<'_>)> {
    match request {
        Request::Restore(request @ RestoreRequest { lang, text, lexicon, options, .. }) => {
            let pins = pins_of(text.all(), request.pins()).ok()?;
            let key = BatchKey::Restore(lang, *options, joined(lexicon));
            Some((key, BatchItem { index, texts: text, pins }))
        }
        Request::Tag(request) => {
            let key = BatchKey::Tag(&request.lang, request.task);
            Some((key, BatchItem { index, texts: &request.text, pins: Vec::new() }))
        }
        _ => None,
    }
}

fn answer_batch(
    models: &Models,
    key: &BatchKey<'_>,
    items: &[BatchItem<'_>],
) -> Result<Vec<Response>, Error> {
    let texts = Vec::from_iter(items.iter().flat_map(|item| item.texts.all()));
    Ok(match key {
        BatchKey::Restore(lang, options, lexicon) => {
            let pins = Vec::from_iter(items.iter().flat_map(|item| &item.pins).map(Vec::as_slice));
            let restorer = models.restorer(lang, *options, lexicon)?;
            let mut results = restorer.try_annotate_all(&texts, &pins)?.into_iter();
            let shaped = items.iter().map(|item| item.texts.shaped(&mut results));
            shaped.map(Response::Restorations).collect()
        }
        BatchKey::Tag(lang, task) => {
            let mut results = models.tagger(lang, *task)?.try_tag_all(&texts)?.into_iter();
            let shaped = items.iter().map(|item| item.texts.shaped(&mut results));
            shaped.map(Response::Taggings).collect()
        }
    })
}

fn pins_of(
    texts: &[impl AsRef<str>],
    spans: Option<&[Vec<Range<usize>>]>,
) -> Result<Vec<Vec<Pin>>, Error> {
    let count = texts.len();
    let Some(spans) = spans else { return Ok(vec![Vec::new(); count]) };
    if spans.len() != count {
        let fault = format!("pins: there must be a list for each of the {count} texts");
        return Err(Error::request(fault));
    }
    let pins = texts.iter().zip(spans).map(|(text, own)| Pin::all_in(text.as_ref(), own.clone()));
    Ok(pins.collect::<Result<_, _>>()?)
}

fn joined(lexicon: &Option<OneOrMany<String>>) -> String {
    lexicon.as_ref().map(|lines| lines.all().join("\n")).unwrap_or_default()
}
