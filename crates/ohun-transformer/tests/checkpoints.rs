//! Tiny checkpoints of every family and file format, against what Python made of them.

use std::error::Error as _;
use std::fs;

use candle_core::DType;
use candle_core::Device::Cpu;
use candle_core::safetensors::{load, save};
use ohun::text::{Sentence, Task};
use ohun_transformer::{Device, Error, Options, Source, Transformer, forward_masked_lm};
use serde_json::{Value, json};

const WORDS: [&str; 6] = ["Adé", "lọ", "sí", "Ilé", "Ifẹ̀", "."];

fn source(name: &str) -> Source {
    Source::new(format!("tests/fixtures/{name}"))
}

fn open(name: &str, options: Options) -> Transformer {
    Transformer::open(&source(name), options).unwrap()
}

fn copy_of(name: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for entry in fs::read_dir(format!("tests/fixtures/{name}")).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
    }
    folder
}

#[test]
fn weights_that_vanish_after_loading_are_an_error() {
    let folder = copy_of("xlm-roberta");
    let model = Transformer::open(&Source::new(folder.path()), Options::default()).unwrap();
    fs::write(folder.path().join("model.safetensors"), "").unwrap();
    let error = model.forward(&WORDS).unwrap_err();
    assert!(matches!(error, Error::Inference { .. }) && error.source().is_some(), "{error}");
}

#[test]
fn a_malformed_tokenizer_is_an_error() {
    let folder = copy_of("xlm-roberta");
    let model = json!({"type": "WordLevel", "vocab": {"a": 0}, "unk_token": "a"});
    // The first is not base64, and the second is a trie with no nodes.
    for charsmap in ["?", "AAAAAA=="] {
        let normalizer = json!({"type": "Precompiled", "precompiled_charsmap": charsmap});
        let tokenizer = json!({"normalizer": normalizer, "model": model});
        fs::write(folder.path().join("tokenizer.json"), tokenizer.to_string()).unwrap();
        let error = Transformer::open(&Source::new(folder.path()), Options::default()).unwrap_err();
        assert!(error.to_string().contains("tokenizer.json: the file is invalid"), "{error}");
    }
}

#[test]
fn ids_and_logits_are_pythons() {
    let expected: Value =
        serde_json::from_slice(&fs::read("tests/fixtures/readings.json").unwrap()).unwrap();
    let mut outputs = Vec::new();
    for name in ["bert", "xlm-roberta", "adapter"] {
        for (device, int8, within) in [
            (Device::Cpu, false, 1e-4),
            (Device::Reference, false, 1e-4),
            (Device::Cpu, true, 0.25),
        ] {
            let model = open(name, Options { device, int8, ..Options::default() });
            outputs.push((name, model.forward(&WORDS).unwrap(), within));
        }
    }
    for name in ["distilbert", "roberta"] {
        outputs.push((
            name,
            forward_masked_lm(&source(name), &[WORDS.into()]).unwrap().remove(0),
            1e-4,
        ));
    }
    for (name, reading, within) in outputs {
        assert_eq!(Value::from(reading.ids), expected[name]["ids"], "{name}");
        let logits = expected[name]["logits"].as_array().unwrap();
        assert_eq!(reading.logits.len(), logits.len());
        for (ours, theirs) in reading.logits.into_iter().zip(logits) {
            assert!(
                (f64::from(ours) - theirs.as_f64().unwrap()).abs() < within,
                "{name}: {ours} against {theirs}"
            );
        }
    }
}

#[test]
fn encoding_does_not_matter_unless_asked_to() {
    let typings = ["Ifẹ̀", "Ife\u{323}\u{300}", "Ife\u{300}\u{323}", "Ife\u{329}\u{340}"];
    let options = Options { language: Some("yor".to_owned()), ..Options::default() };
    let model = open("xlm-roberta", options.clone());
    let outputs = typings.map(|word| model.forward(&[word]).unwrap());
    assert!(outputs.iter().all(|reading| *reading == outputs[0]));

    let model = open("xlm-roberta", Options { as_typed: true, ..options });
    assert_ne!(model.forward(&[typings[1]]).unwrap().ids, outputs[0].ids);
}

#[test]
fn every_token_gets_a_tag_whatever_its_batch() {
    let mut rng = fastrand::Rng::with_seed(1);
    let long = "Adé.".repeat(90);
    let tokens = ["Ó", "\u{200b}", "\u{301}", "", "[SEP]", "</s>", "😀", "Èkó", "àti", &long];
    let sentence = |length: usize| {
        let mut sentence = Sentence::default();
        (0..length).for_each(|_| sentence.push(rng.choice(tokens).unwrap(), "O", 1));
        sentence
    };
    let sentences: Vec<_> = (0..25).chain([600]).map(sentence).collect();
    for (name, int8) in [("bert", false), ("xlm-roberta", true)] {
        let tagger = open(name, Options { int8, ..Options::default() }).tagger(None).unwrap();
        let together = tagger.try_retag(Task::Ner, &sentences).unwrap().unwrap();
        let words: Vec<_> = sentences.iter().map(|sentence| sentence.tokens.clone()).collect();
        for ((tagged, words), tagging) in
            together.iter().zip(&words).zip(tagger.try_tag_sentences(&words).unwrap())
        {
            assert_eq!(tagged.tags.len(), words.len());
            assert_eq!(tagger.try_tag_sentences(std::slice::from_ref(words)).unwrap(), [tagging]);
        }
    }
}

#[test]
fn a_token_that_spells_a_special_one_stays_text() {
    let ids = open("bert", Options::default()).forward(&["[SEP]", "[CLS]"]).unwrap().ids;
    let frame = [ids[0], ids[ids.len() - 1]];
    let text = &ids[1..ids.len() - 1];
    assert!(text.iter().all(|id| !frame.contains(id)), "{ids:?}");
}

#[test]
fn an_adapter_without_its_head_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let file = "adapter_model.safetensors";
    fs::copy(
        "tests/fixtures/adapter/adapter_config.json",
        folder.path().join("adapter_config.json"),
    )
    .unwrap();
    let path = format!("tests/fixtures/adapter/{file}");
    let mut tensors = load(path, &Cpu).unwrap();
    tensors.retain(|name, _| !name.contains("classifier"));
    save(&tensors, folder.path().join(file)).unwrap();

    let error = Transformer::open(&Source::new(folder.path()), Options::default()).unwrap_err();
    assert!(error.to_string().contains("no tagging head"), "{error}");
}

#[test]
fn weights_may_be_in_16_bits() {
    let folder = tempfile::tempdir().unwrap();
    let exact = open("xlm-roberta", Options::default());
    for file in ["config.json", "sentencepiece.bpe.model"] {
        fs::copy(format!("tests/fixtures/xlm-roberta/{file}"), folder.path().join(file)).unwrap();
    }
    for (precision, within) in [(DType::F16, 0.02), (DType::BF16, 0.15)] {
        let mut tensors = load("tests/fixtures/xlm-roberta/model.safetensors", &Cpu).unwrap();
        tensors.values_mut().for_each(|tensor| *tensor = tensor.to_dtype(precision).unwrap());
        save(&tensors, folder.path().join("model.safetensors")).unwrap();

        let rounded = Transformer::open(&Source::new(folder.path()), Options::default()).unwrap();
        let [rounded, exact] =
            [&rounded, &exact].map(|model| model.forward(&WORDS).unwrap().logits);
        assert!(rounded.iter().zip(exact).all(|(a, b)| (a - b).abs() < within), "{precision:?}");
    }
}

#[test]
fn weights_that_cannot_be_read_while_tagging_are_an_error() {
    let folder = copy_of("xlm-roberta");
    let weights = folder.path().join("model.safetensors");
    let model = Transformer::open(&Source::new(folder.path()), Options::default()).unwrap();
    let tagger = model.tagger(None).unwrap();

    fs::write(&weights, "").unwrap();
    let error = tagger.try_tag("Adé lọ sí Ilé Ifẹ̀.").unwrap_err();
    let name = folder.path().display().to_string();
    assert!(ohun::text::full_message(&error).contains(&name), "{error:?}");
}
