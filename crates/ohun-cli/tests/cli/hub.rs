//! Models by name, from a hub on loopback.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::Desk;
use crate::mock::{Request, Server, response};

const MODEL: &str = "../ohun-transformer/tests/fixtures/xlm-roberta";
const TEXT: &str = "Adé lọ sí Èkó";

/// Serves one model as `toy/open` and, to the holder of a token, as `toy/gated`.
struct Hub {
    server: Server,
    cuts_weights: Arc<AtomicBool>,
    hangs_up: Arc<AtomicBool>,
}

impl Hub {
    fn start() -> Self {
        let (cuts_weights, hangs_up) = <(Arc<AtomicBool>, Arc<AtomicBool>)>::default();
        let faults = [cuts_weights.clone(), hangs_up.clone()];
        let server = Server::start(move |request| {
            answer(request, faults.each_ref().map(|fault| fault.load(Relaxed)))
        });
        Self { server, cuts_weights, hangs_up }
    }

    fn desk(&self) -> Desk {
        Desk::new()
            .with_variable("HF_HUB_OFFLINE", "0")
            .with_variable("HF_ENDPOINT", &self.server.address)
    }
}

fn answer(request: &Request, [cuts_weights, hangs_up]: [bool; 2]) -> Vec<u8> {
    let (path, has_token) =
        (request.path(), request.header("authorization") == Some("Bearer secret"));
    let is_allowed = path.starts_with("/toy/open/") || path.starts_with("/toy/gated/") && has_token;
    let name = path.rsplit('/').next().unwrap();
    let (status, body) = match fs::read(format!("{MODEL}/{name}")) {
        _ if hangs_up => return Vec::new(),
        _ if !is_allowed => (401, Vec::new()),
        Ok(body) => (200, body),
        Err(_) => (404, Vec::new()),
    };
    let headers = format!("ETag: \"{name}\"\r\nX-Repo-Commit: {}\r\n", "0123456789".repeat(4));
    let (whole, is_cut) =
        (response(status, &headers, &body), name == "model.safetensors" && cuts_weights);
    let unsent = if request.head[0].starts_with("HEAD") {
        body.len()
    } else {
        usize::from(is_cut) * body.len() / 2
    };
    whole[..whole.len() - unsent].to_vec()
}

#[test]
fn a_named_model_is_fetched_once_and_then_works_offline() {
    let hub = Hub::start();
    let desk = hub.desk().with_fixture("fixtures/xlm-roberta", "folder");
    let tags = desk.output("tag --model folder", TEXT);
    assert_eq!(desk.output("tag --model hf:toy/open", TEXT), tags);
    assert!(desk.path("hub-cache/hub/models--toy--open").is_dir());

    let (desk, requests) = (desk.with_variable("HF_HUB_OFFLINE", "1"), hub.server.requests().len());
    assert_eq!(desk.output("tag --model hf:toy/open", TEXT), tags);
    desk.refuses("tag --model hf:toy/gated", "unset HF_HUB_OFFLINE");
    assert_eq!(hub.server.requests().len(), requests);
}

#[test]
fn a_gated_model_needs_a_token() {
    let desk = Hub::start().desk();
    desk.refuses("tag --model hf:toy/gated", "set HF_TOKEN");
    desk.refuses("tag --model hf:toy/unknown", "check the name");
    let output = desk.with_variable("HF_TOKEN", "secret").output("tag --model hf:toy/gated", TEXT);
    assert!(output.contains("Èkó"));
}

#[test]
fn a_cut_download_is_never_used() {
    let hub = Hub::start();
    let desk = hub.desk();
    hub.cuts_weights.store(true, Relaxed);
    desk.refuses("tag --model hf:toy/open", "the download was cut off");
    hub.cuts_weights.store(false, Relaxed);
    assert!(desk.output("tag --model hf:toy/open", TEXT).contains("Èkó"));
}

#[test]
fn only_a_hub_name_reaches_the_hub() {
    let hub = Hub::start();
    let desk = hub.desk().with("train.conll", "Adé B-PER\nlọ O\n");
    desk.refuses("tag --model toy/open", "cannot read the model toy/open");
    desk.refuses("train tagger --encoder toy/open --train train.conll -o out", "named hf:NAME");
    desk.refuses("tag --model hf:../toy/open", "hf:OWNER/MODEL");
    assert_eq!(hub.server.requests().len(), 0);

    hub.hangs_up.store(true, Relaxed);
    desk.refuses("tag --model hf:toy/open", "the hub cannot be reached");
}
