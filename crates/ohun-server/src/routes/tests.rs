//! The queue and the guard, through the router. The sentences are model-written.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use axum::body::Body;
use http_body_util::BodyExt;
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;
use ohun::engine::{Draft, Rewriter, check_cancelled};
use ohun::{Model, Options, Restorer};
use ohun_calls::Models;
use serde_json::Value;
use tokio::task::JoinHandle;

use super::*;
use crate::Limits;

const MAX_BODY: usize = 100_000;

/// Holds each text that has the word `duro` until it is opened, and fails on the word `baje`.
#[derive(Default)]
struct Gate {
    is_open: AtomicBool,
    entered: AtomicUsize,
}

impl Rewriter for Gate {
    fn fits(&self, _: &str) -> bool {
        true
    }

    fn rewrite(&self, drafts: &[Draft]) -> Result<Vec<String>, ohun::Error> {
        let has = |word| drafts.iter().any(|draft| draft.text.contains(word));
        if has("baje") {
            return Err(ohun::Error::Rewriter { name: "gate".into(), fault: "it broke".into() });
        }
        self.entered.fetch_add(1, SeqCst);
        while has("duro") && !self.is_open.load(SeqCst) {
            check_cancelled();
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(vec![String::new(); drafts.len()])
    }
}

struct Fixture {
    router: Router,
    gate: Arc<Gate>,
}

impl Fixture {
    fn new(is_local: bool) -> Self {
        let gate = Arc::new(Gate::default());
        let model = Model::builtin("yor").unwrap();
        let mut models = Models::default();
        models.add(&model).unwrap();
        models.add_restorer(Restorer::new(&model).unwrap().with_rewriter(gate.clone()));
        let limits = Limits { body: MAX_BODY, timeout: Duration::from_secs(60) };
        Self { router: router(Queue::new(models, limits).unwrap(), is_local), gate }
    }

    fn send(&self, path: &str, headers: &[(&str, &str)], body: String) -> JoinHandle<(u16, Value)> {
        let mut request = Request::post(path);
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let request = request.body(Body::from(body)).unwrap();
        let response = TowerToHyperService::new(self.router.clone()).call(request);
        tokio::spawn(async move {
            let (head, body) = response.await.unwrap().into_parts();
            assert_eq!(head.headers["x-content-type-options"], "nosniff");
            assert_eq!(head.headers.contains_key("retry-after"), head.status == 503);
            let bytes = body.collect().await.unwrap().to_bytes();
            (head.status.as_u16(), serde_json::from_slice(&bytes).unwrap())
        })
    }

    /// Asks for `text` to be restored, in a body of at least `length` bytes.
    fn restore(&self, text: &str, length: usize) -> JoinHandle<(u16, Value)> {
        let body = json!({"lang": "yor", "text": text}).to_string();
        let padding = " ".repeat(length.saturating_sub(body.len()));
        self.send("/v1/restore", &[("host", "localhost")], body + &padding)
    }

    /// Starts a long request, and waits until the model is held up in it.
    async fn occupy_long_lane(&self) -> JoinHandle<(u16, Value)> {
        let request = self.restore("won duro si ile", MAX_BODY);
        while self.gate.entered.load(SeqCst) == 0 {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
        request
    }
}

async fn status(request: JoinHandle<(u16, Value)>) -> u16 {
    tokio::time::timeout(Duration::from_secs(60), request).await.unwrap().unwrap().0
}

#[tokio::test]
async fn a_full_long_lane_refuses_long_requests_and_short_ones_pass() {
    let service = Fixture::new(true);
    let running = service.occupy_long_lane().await;
    let waiting = service.restore("awon omo", MAX_BODY);
    assert_eq!(status(service.restore("awon omo", MAX_BODY)).await, 503);
    assert_eq!(status(service.restore("awon omo", 0)).await, 200);
    assert!(!running.is_finished() && !waiting.is_finished());

    service.gate.is_open.store(true, SeqCst);
    assert_eq!([status(running).await, status(waiting).await], [200; 2]);
    assert_eq!(status(service.restore("awon omo", MAX_BODY)).await, 200);
}

#[tokio::test]
async fn work_is_abandoned_when_its_client_leaves() {
    let service = Fixture::new(true);
    service.occupy_long_lane().await.abort();
    assert_eq!(status(service.restore("awon omo", MAX_BODY)).await, 200);
}

#[tokio::test]
async fn a_body_past_the_limit_is_refused() {
    assert_eq!(status(Fixture::new(true).restore("awon omo", MAX_BODY + 1)).await, 413);
}

#[tokio::test]
async fn a_model_that_fails_fails_only_its_own_request() {
    let service = Fixture::new(true);
    let texts = ["awon omo", "oko naa ti baje"].repeat(20);
    let requests = Vec::from_iter(texts.iter().map(|text| service.restore(text, 0)));
    for (text, request) in texts.into_iter().zip(requests) {
        let expected = match text {
            "awon omo" => (200, json!("àwọn ọmọ"), Value::Null),
            _ => (502, Value::Null, json!("gate: it broke")),
        };
        let (status, answer) = request.await.unwrap();
        assert_eq!((status, answer["text"].clone(), answer["error"].clone()), expected);
    }
}

#[tokio::test]
async fn a_language_model_refuses_to_check() {
    let body = json!({"lang": "yor", "text": "ilé"}).to_string();
    let answer = Fixture::new(false).send("/v1/check", &[], body).await.unwrap();
    assert!(answer.0 == 400 && answer.1.to_string().contains("no probabilities"), "{answer:?}");
}

#[tokio::test]
async fn only_a_local_service_refuses_foreign_hosts_and_origins() {
    let [local, public] = [true, false].map(Fixture::new);
    for (host, origin, expected) in [
        ("localhost:80", Some("http://localhost:80"), 200),
        ("127.0.0.1", None, 200),
        ("[::1]:1", None, 200),
        ("localhost.example", None, 403),
        ("site.example@localhost", None, 403),
        ("localhost:80", Some("http://site.example"), 403),
        ("localhost:80", Some("http://localhost:81"), 403),
        ("localhost:80", Some("null"), 403),
    ] {
        let mut headers = vec![("host", host)];
        headers.extend(origin.map(|origin| ("origin", origin)));
        let body = json!({"lang": "yor", "text": "ilé"}).to_string();
        assert_eq!(status(local.send("/v1/strip", &headers, body.clone())).await, expected);
        assert_eq!(status(public.send("/v1/strip", &headers, body)).await, 200);
    }
}

#[test]
fn the_description_has_every_option() {
    let description: Value = serde_json::from_str(include_str!("../openapi.json")).unwrap();
    let names = |object: &Value| BTreeSet::from_iter(object.as_object().unwrap().keys().cloned());
    let described = |schema| names(&description["components"]["schemas"][schema]["properties"]);
    assert_eq!(described("RestoreOptions"), names(&json!(Options::default())));
    let parts = ["Document", "RestoreOptions", "StripOptions", "Marking"].map(described);
    let mut fields = names(&json!(ohun_calls::DocumentRequest::default()));
    fields.insert("file".to_owned());
    assert_eq!(BTreeSet::from_iter(parts.into_iter().flatten()), fields);
}
