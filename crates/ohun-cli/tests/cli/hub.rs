//! Models by name, from a hub on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::{fs, thread};

use crate::Desk;

const MODEL: &str = "../ohun-transformer/tests/fixtures/xlm-roberta";
const TEXT: &str = "Adé lọ sí Èkó";

/// Serves one model as `toy/open` and, to the holder of a token, as `toy/gated`.
#[derive(Default)]
struct Hub {
    requests: AtomicUsize,
    cuts_weights: AtomicBool,
    hangs_up: AtomicBool,
    address: String,
}

impl Hub {
    fn start() -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let hub = Arc::new(Self { address, ..Self::default() });
        let served = hub.clone();
        thread::spawn(move || {
            listener.incoming().for_each(|stream| served.answer(stream.unwrap()))
        });
        hub
    }

    fn desk(&self) -> Desk {
        Desk::new().with_variable("HF_HUB_OFFLINE", "0").with_variable("HF_ENDPOINT", &self.address)
    }

    fn answer(&self, mut stream: TcpStream) {
        self.requests.fetch_add(1, Relaxed);
        if self.hangs_up.load(Relaxed) {
            return;
        }
        let lines = BufReader::new(&stream).lines().map(Result::unwrap);
        let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let path = request[0].split(' ').nth(1).unwrap();
        let has_token = request.iter().any(|line| line.ends_with("Bearer secret"));
        let is_allowed =
            path.starts_with("/toy/open/") || path.starts_with("/toy/gated/") && has_token;
        let name = path.rsplit('/').next().unwrap();
        let (status, mut body) = match fs::read(format!("{MODEL}/{name}")) {
            _ if !is_allowed => (401, Vec::new()),
            Ok(body) => (200, body),
            Err(_) => (404, Vec::new()),
        };
        let (length, commit) = (body.len(), "0123456789".repeat(4));
        let is_cut = name == "model.safetensors" && self.cuts_weights.load(Relaxed);
        body.truncate(if request[0].starts_with("HEAD") {
            0
        } else {
            length - usize::from(is_cut) * length / 2
        });
        let head = format!(
            "HTTP/1.1 {status} -\r\nContent-Length: {length}\r\nETag: \"{name}\"\r\n\
             X-Repo-Commit: {commit}\r\nConnection: close\r\n\r\n"
        );
        stream.write_all(&[head.as_bytes(), &body].concat()).unwrap();
    }
}

#[test]
fn a_named_model_is_fetched_once_and_then_works_offline() {
    let hub = Hub::start();
    let desk = hub.desk().with_fixture("fixtures/xlm-roberta", "folder");
    let tags = desk.output("tag --model folder", TEXT);
    assert_eq!(desk.output("tag --model hf:toy/open", TEXT), tags);
    assert!(desk.path("hub-cache/hub/models--toy--open").is_dir());

    let (desk, requests) = (desk.with_variable("HF_HUB_OFFLINE", "1"), hub.requests.load(Relaxed));
    assert_eq!(desk.output("tag --model hf:toy/open", TEXT), tags);
    desk.refuses("tag --model hf:toy/gated", "unset HF_HUB_OFFLINE");
    assert_eq!(hub.requests.load(Relaxed), requests);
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
    assert_eq!(hub.requests.load(Relaxed), 0);

    hub.hangs_up.store(true, Relaxed);
    desk.refuses("tag --model hf:toy/open", "the hub cannot be reached");
}
