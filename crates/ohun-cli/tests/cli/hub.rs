//! Models by name, from a hub on loopback.

use std::fs;
use std::sync::{Arc, Mutex};

use crate::Desk;
use crate::mock::{Request, Response, Server, response};

const MODEL: &str = "../ohun-transformer/tests/fixtures/xlm-roberta";
const TEXT: &str = "Adé lọ sí Èkó";

const COMMIT: &str = "0123456789012345678901234567890123456789";
const WEIGHTS: &str = "model.safetensors";

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    TruncatedWeights,
    WrongChecksum,
    PathInEtag,
    HangUp,
}

/// Serves one model as `toy/open` and, to the holder of a token, as `toy/gated`, which `toy/moved`
/// redirects to. As on the real hub, the weights are on a CDN.
struct Hub {
    server: Server,
    cdn: Server,
    fault: Arc<Mutex<Option<Fault>>>,
}

impl Hub {
    fn start() -> Self {
        let fault = Arc::new(Mutex::new(None));
        let current = fault.clone();
        let cdn = Server::start(move |_| {
            let weights = response(200, fs::read(format!("{MODEL}/{WEIGHTS}")).unwrap());
            match *current.lock().unwrap() {
                Some(Fault::TruncatedWeights) => weights.truncated(),
                _ => weights,
            }
        });
        let current = fault.clone();
        let address = cdn.address.clone();
        let server =
            Server::start(move |request| answer(request, &address, *current.lock().unwrap()));
        Self { server, cdn, fault }
    }

    fn set_fault(&self, fault: Option<Fault>) {
        *self.fault.lock().unwrap() = fault;
    }

    fn desk(&self) -> Desk {
        Desk::new()
            .with_variable("HF_HUB_OFFLINE", "0")
            .with_variable("HF_ENDPOINT", &self.server.address)
    }
}

fn answer(request: &Request, cdn: &str, fault: Option<Fault>) -> Response {
    let path = &request.path;
    if fault == Some(Fault::HangUp) {
        return Response::HangUp;
    }
    if let Some(rest) = path.strip_prefix("/toy/moved/") {
        return response(307, "").header("location", format!("/toy/gated/{rest}"));
    }
    let has_token = request.header("authorization") == Some("Bearer secret");
    let is_allowed = path.starts_with("/toy/open/") || path.starts_with("/toy/gated/") && has_token;
    if !is_allowed {
        return response(401, "");
    }
    let name = path.rsplit('/').next().unwrap();
    let etag = match fault {
        Some(Fault::PathInEtag) => "../outside".to_owned(),
        Some(Fault::WrongChecksum) if name == WEIGHTS => "0".repeat(64),
        _ => name.to_owned(),
    };
    let response = match fs::read(format!("{MODEL}/{name}")) {
        Ok(body) if name == WEIGHTS => response(302, "")
            .header("location", format!("{cdn}/blob"))
            .header("x-linked-etag", format!("\"{etag}\""))
            .header("x-linked-size", body.len()),
        Ok(body) => response(200, body).header("etag", format!("\"{etag}\"")),
        Err(_) => response(404, ""),
    };
    response.header("x-repo-commit", COMMIT)
}

#[test]
fn a_named_model_is_fetched_once_and_then_works_offline() {
    let hub = Hub::start();
    let desk = hub.desk().with_fixture("fixtures/xlm-roberta", "folder");
    let tags = desk.output("tag --model folder", TEXT);
    assert_eq!(desk.output("tag --model hf:toy/open", TEXT), tags);
    let cache = "hub-cache/hub/models--toy--open";
    assert_eq!(desk.text(&format!("{cache}/refs/main")), COMMIT);
    assert!(desk.path(&format!("{cache}/snapshots/{COMMIT}/{WEIGHTS}")).is_file());
    assert!(desk.path(&format!("{cache}/.no_exist/{COMMIT}/tokenizer.json")).is_file());

    // Only the revision is checked again.
    let requests = hub.server.requests().len() + 1;
    assert_eq!(desk.output("tag --model hf:toy/open", TEXT), tags);
    assert_eq!(hub.server.requests().len(), requests);

    let desk = desk.with_variable("HF_HUB_OFFLINE", "1");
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
fn the_token_follows_redirects_only_within_the_hub() {
    let hub = Hub::start();
    let desk = hub.desk().with("hub-cache/token", "secret\n");
    assert!(desk.output("tag --model hf:toy/moved", TEXT).contains("Èkó"));
    let [download] = &hub.cdn.requests()[..] else { panic!("the weights are fetched once") };
    assert_eq!(download.header("authorization"), None);
}

#[test]
fn a_cached_revision_works_while_the_hub_is_down() {
    let hub = Hub::start();
    let desk = hub.desk().with_variable("HF_HUB_CACHE", "elsewhere");
    let tags = desk.output("tag --model hf:toy/open@refs/pr/1", TEXT);
    assert_eq!(hub.server.requests()[0].path, "/toy/open/resolve/refs%2Fpr%2F1/config.json");
    assert_eq!(desk.text("elsewhere/models--toy--open/refs/refs/pr/1"), COMMIT);

    hub.set_fault(Some(Fault::HangUp));
    assert_eq!(desk.output("tag --model hf:toy/open@refs/pr/1", TEXT), tags);
}

#[test]
fn a_bad_download_is_never_used() {
    let hub = Hub::start();
    let desk = hub.desk();
    for (fault, message) in [
        (Fault::PathInEtag, "no valid ETag"),
        (Fault::TruncatedWeights, "the download was cut off"),
        (Fault::WrongChecksum, "the download is corrupt"),
    ] {
        hub.set_fault(Some(fault));
        desk.refuses("tag --model hf:toy/open", message);
    }
    hub.set_fault(None);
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

    hub.set_fault(Some(Fault::HangUp));
    desk.refuses("tag --model hf:toy/open", "the hub cannot be reached");
}
