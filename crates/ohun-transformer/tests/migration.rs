//! Checkpoints of format 1 resume. The hashes are those that release 0.3.0 wrote for these runs.

use std::fs;
use std::time::Duration;

use ohun::Stop;
use ohun::text::Orthography;
use ohun::train::Event;
use ohun_store::{Archive, ArchiveFormat};
use ohun_transformer::{
    Error, FineTuningData, Lora, OutputDir, PretrainingData, PretrainingStart, Source,
    TrainerSettings, pretrain, tune_restorer,
};
use serde_json::{Value, json};

fn text() -> Vec<String> {
    vec!["ọkọ̀ mi".to_owned(), "ilé wa".to_owned()]
}

/// Stops `train` after one step, rewrites its checkpoint in format 1, and runs it again.
fn assert_resumes(
    hash: u64,
    train: impl Fn(&OutputDir, &mut dyn FnMut(Event)) -> Result<(), Error>,
) {
    let folder = tempfile::tempdir().unwrap();
    let output =
        OutputDir { checkpoint_every: Duration::ZERO, ..OutputDir::new(folder.path().join("out")) };
    let first_event = || {
        let stop = Stop::default();
        let mut first = None;
        let mut record_and_stop = |event| {
            first = Some(event);
            stop.request();
        };
        stop.guard(|| train(&output, &mut record_and_stop).unwrap());
        first
    };
    assert!(matches!(first_event(), Some(Event::Step { .. })));

    let path = folder.path().join("out.checkpoint/state");
    let format = ArchiveFormat { kind: "checkpoint", magic: *b"OHUNCKPT", version: 2 };
    let mut archive = Archive::parse(fs::read(&path).unwrap(), format).unwrap();
    let mut place: Value = archive.json("place").unwrap();
    place["run"] = json!(hash);
    archive.put_json("place", &place);
    archive.put_json("run", &());
    fs::write(path, archive.to_bytes(ArchiveFormat { version: 1, ..format })).unwrap();
    assert!(matches!(first_event(), Some(Event::Resumed { .. })));
}

#[test]
fn pretraining_resumes() {
    assert_resumes(7_346_507_390_418_239_854, |output, on_progress| {
        let orthography = Orthography::builtin("yor").unwrap();
        let text = PretrainingData { training: text(), dev: Vec::new(), orthography };
        let start = PretrainingStart::From(Source::new("tests/fixtures/roberta"));
        let settings =
            TrainerSettings { epochs: 50, patience: 0, ..TrainerSettings::for_pretraining() };
        pretrain(text, &start, settings, output, on_progress)
    });
}

#[test]
fn tuning_a_decoder_resumes() {
    assert_resumes(11_121_600_167_074_038_773, |output, on_progress| {
        let orthography = Orthography::builtin("yor").unwrap();
        let data =
            FineTuningData { training: text(), dev: Vec::new(), orthography, instruction: None };
        let source = Source::new("tests/fixtures/language/llama");
        let adapter = (Lora::for_language_model(), None);
        let settings =
            TrainerSettings { epochs: 50, patience: 0, ..TrainerSettings::for_language_model() };
        tune_restorer(data, &source, adapter, settings, output, on_progress)
    });
}
