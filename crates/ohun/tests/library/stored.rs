//! What users have stored still opens, and gives the answers that it gave.

use std::path::Path;

use ohun::text::{Orthography, Sentence, Task, read_lines};
use ohun::train::{
    Checkpoints, CompactSettings, Corpus, Event, Role, Sizes, Source, TaggedCorpus, TaggerSettings,
    train_compact, train_tagger,
};
use ohun::{Model, Options, Restorer, Tagger};
use ohun_store::{Archive, ArchiveFormat};
use serde_json::Value;

const FOLDER: &str = "tests/models/format-1";
const TEXT: &str = "Ade ati awon ọmọ lo si oko ni Ile-Ife. Se oko naa ti de lanaa?";

/// Numbers may differ in their last digit from one processor to another.
fn agrees(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => {
            (a.as_f64().unwrap() - b.as_f64().unwrap()).abs() < 2e-3
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agrees(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            b.iter().all(|(key, b)| a.get(key).is_some_and(|a| agrees(a, b)))
        }
        _ => a == b,
    }
}

fn assert_stored(answer: impl serde::Serialize, file: &str) {
    let stored = std::fs::read(Path::new(FOLDER).join(file)).unwrap();
    let answer = serde_json::to_value(answer).unwrap();
    assert!(agrees(&answer, &serde_json::from_slice(&stored).unwrap()), "{file}: {answer}");
}

fn model(name: &str) -> Model {
    Model::open(format!("{FOLDER}/{name}.ohun")).unwrap()
}

#[test]
fn stored_models_give_their_old_answers() {
    for name in ["yor-words", "yor-letters", "yor-compact"] {
        assert_stored(
            Restorer::new(&model(name)).unwrap().annotate(TEXT, &[]),
            &format!("{name}.restore.json"),
        );
    }
    assert_stored(Tagger::new(&model("yor-compact")).unwrap().tag(TEXT), "yor-compact.tag.json");
}

#[test]
fn a_stored_speller_gives_its_old_answers() {
    let model = Model::open("tests/models/format-2/ara-speller.ohun").unwrap();
    let answer = Restorer::new(&model).unwrap().annotate("كتب الولد الدرس، وقرأ كُتبا جديدة", &[]);
    assert_stored(answer, "../format-2/ara-speller.restore.json");
}

#[test]
fn a_stored_preprocessor_gives_its_old_answers() {
    for (name, text) in [
        ("yor-names", "Titilayo ati awon omo lo si oko, and then they came back"),
        ("ara-respeller", "ذهب الولد الى المدرسه"),
    ] {
        let model = Model::open(format!("tests/models/format-3/{name}.ohun")).unwrap();
        let answer = Restorer::new(&model).unwrap().annotate(text, &[]);
        assert_stored(answer, &format!("../format-3/{name}.restore.json"));
    }
}

#[test]
fn a_stored_model_gains_the_speech_rules_of_its_language() {
    let options = Options { syllables: true, ..Options::default() };
    let restorer = Restorer::new(&model("yor-compact")).unwrap().with_options(options).unwrap();
    assert_eq!(restorer.annotate("ọmọ", &[]).words[0].syllables.as_ref().unwrap().len(), 2);
}

#[test]
fn a_stored_checkpoint_resumes_and_is_migrated() {
    let folder = tempfile::tempdir().unwrap();
    let checkpoints = Checkpoints::beside(&folder.path().join("model"));
    std::fs::copy(format!("{FOLDER}/restorer.ohun.checkpoint"), &checkpoints.path).unwrap();

    let mut corpus = Corpus::new(Orthography::builtin("yor").unwrap());
    corpus
        .add(
            Source::new("marked.txt", Role::Train),
            &read_lines(&Path::new(FOLDER).join("marked.txt")).unwrap(),
        )
        .unwrap();
    let sizes = Sizes {
        embedding: 8,
        hidden: 8,
        layers: 2,
        query: 8,
        word_rows: 128,
        spelling_rows: 64,
        letter_rows: 128,
        ..Sizes::default()
    };
    let settings = CompactSettings { learning_rate: 0.01, sizes, ..CompactSettings::default() };
    let other = CompactSettings { seed: 2, ..settings };
    // The first run reads format 1 and saves the present format, which the second reads.
    for version in [1, 2] {
        assert_eq!(std::fs::read(&checkpoints.path).unwrap()[8], version);
        let error = train_compact(&corpus, other, Some(&checkpoints), &mut |_| ()).unwrap_err();
        assert!(error.to_string().contains("other text or settings"), "{error}");

        let mut events = Vec::new();
        let resumed =
            train_compact(&corpus, settings, Some(&checkpoints), &mut |event| events.push(event));
        assert!(matches!(events[..], [Event::Resumed { .. }, Event::Baseline { .. }]));
        let restorer = Restorer::new(&resumed.unwrap()).unwrap();
        assert_stored(restorer.annotate(TEXT, &[]), "yor-compact.restore.json");
    }
}

/// A tagger's checkpoint is too large to store, so this one is given the hash that 0.3.0 wrote.
#[test]
fn a_taggers_checkpoint_of_format_1_resumes() {
    let folder = tempfile::tempdir().unwrap();
    let checkpoints = Checkpoints::beside(&folder.path().join("model"));
    let mut sentences = ["Adé lọ", "sí oko"].map(|text| Sentence::untagged(text, 1));
    sentences[0].tags[0] = "B-PER".to_owned();
    let mut corpus = TaggedCorpus::new(Orthography::builtin("yor").unwrap());
    corpus.add(Source::new("toy", Role::Train), Task::Ner, sentences.into()).unwrap();
    let settings = TaggerSettings { epochs: Some(20), ..TaggerSettings::default() };
    let train = |on_progress: &mut dyn FnMut(Event)| {
        train_tagger(&corpus, Task::Ner, None, settings, Some(&checkpoints), on_progress).unwrap()
    };
    let model = train(&mut |_| ());

    let current = ArchiveFormat { kind: "checkpoint", magic: *b"OHUNCKPT", version: 2 };
    let mut saved = Archive::parse(std::fs::read(&checkpoints.path).unwrap(), current).unwrap();
    let mut progress: Value = saved.json("place").unwrap();
    progress["run"] = 17_321_339_589_282_906_381_u64.into();
    saved.put_json("place", &progress);
    saved.put_json("run", &());
    std::fs::write(&checkpoints.path, saved.to_bytes(ArchiveFormat { version: 1, ..current }))
        .unwrap();

    let resumed = train(&mut |event| assert!(matches!(event, Event::Resumed { .. })));
    assert!(resumed.to_bytes() == model.to_bytes());
}
