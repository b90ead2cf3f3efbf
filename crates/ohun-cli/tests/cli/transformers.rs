//! Training and running tiny transformers.

use std::fs;
use std::io::{BufRead, BufReader};

use crate::{Desk, MARKED};

/// Enough for a tiny model to learn five sentences by heart.
const BY_HEART: &str = "--lang yor --epochs 60 --patience 0 --learning-rate 0.01 --batch-size 4";

fn desk() -> Desk {
    Desk::new().with_fixture("fixtures", ".")
}

/// Checks that `model` gives the tags of a task's file, with the marks and without.
fn assert_knows(desk: &Desk, model: &str, task: &str) {
    let table = desk.output(
        &format!("eval {task}.conll -m {model} --conditions clean,stripped --overwrite"),
        "",
    );
    assert_eq!(table.matches(" 100.00 ").count(), 2, "{table}");
}

#[test]
fn every_family_learns_to_tag() {
    let desk = desk();
    for family in ["bert", "distilbert", "roberta", "xlm-roberta"] {
        let train = format!("train tagger --encoder {family} --train ner.conll -o my-{family}");
        desk.output(&format!("{train} {BY_HEART}"), "");
        assert_knows(&desk, &format!("my-{family}"), "ner");
        assert!(!desk.path(&format!("my-{family}.checkpoint")).exists());
    }
    assert_knows(&desk, "my-bert --int8", "ner");
    assert!(desk.output("tag -m my-bert", "Mo ri Ade Ojo ni oja.").contains("[Ade Ojo PER"));
    desk.refuses("tag -m my-bert --task pos", "cannot tag pos");
    desk.refuses("tag -m my-bert --lang fon", "is a model of Yorùbá");
}

#[test]
fn an_adapter_loads_in_a_new_process_and_merges() {
    let desk = desk();
    let lora = "--lora --lora-dropout 0 --train ner.conll -l yor --epochs 150 --patience 0 --learning-rate 0.02";
    desk.output(&format!("train tagger --encoder roberta {lora} -o tuned"), "");
    assert!(!desk.path("tuned/model.safetensors").exists());
    assert_knows(&desk, "tuned", "ner");
    desk.refuses(
        &format!("train tagger --encoder tuned {lora} -o again"),
        "merge it into its model first",
    );

    desk.output("merge tuned -o merged", "");
    let tags = desk.output("tag -f jsonl -m tuned", MARKED);
    fs::remove_dir_all(desk.path("roberta")).unwrap();
    assert_eq!(desk.output("tag -f jsonl -m merged", MARKED), tags);
    desk.refuses("tag -m tuned", "roberta: there is no such folder");
    desk.refuses("merge merged -o twice", "not an adapter");
}

#[test]
fn two_encoders_learn_two_tasks() {
    let desk = desk();
    for options in [
        "--encoder bert --encoder distilbert --loss 0.5,0.5",
        "--encoder xlm-roberta --encoder roberta --merge sum --loss dynamic",
        "--encoder bert --encoder roberta --lora --lora-dropout 0",
        "--encoder bert --accumulate 2",
    ] {
        let train = "train tagger --train ner.conll pos.conll -o joint --overwrite";
        desk.output(&format!("{train} {BY_HEART} {options}"), "");
        assert_knows(&desk, "joint", "ner");
        assert_knows(&desk, "joint", "pos");
    }
    let train = "train tagger --encoder bert --train ner.conll pos.conll --dev ner.conll ner.conll -o leaky";
    desk.refuses(train, "all the pos training text is in the other task's dev text");
}

#[test]
fn a_pretrained_encoder_goes_on_and_fine_tunes() {
    let desk = desk().with("text.txt", MARKED.repeat(8) + &"àti ".repeat(600));
    let train = "train encoder --train text.txt --patience 0 --learning-rate 0.01";
    let scores = |options: &str| -> Vec<f32> {
        let said = String::from_utf8(desk.run(&format!("{train} {options}"), "").stderr).unwrap();
        let scores = said.split("dev score ").skip(1).map(|rest| rest.split('%').next().unwrap());
        scores.map(|score| score.parse().unwrap()).collect()
    };
    let first = scores("--vocabulary 300 --layers 1 --width 16 --heads 2 --epochs 25 -o new");
    let second = scores("--from new --epochs 1 -o more");
    assert!(first[24] > first[0] && second[0] > first[0], "{first:?} {second:?}");

    desk.output(&format!("train tagger --encoder more --train pos.conll -o tagger {BY_HEART}"), "");
    assert_knows(&desk, "tagger", "pos");
    desk.refuses("tag -m more", "no tagging head; train one with");
    desk.refuses(&format!("{train} --width 10 --heads 4 -o odd"), "a multiple of the heads");
}

#[test]
fn a_killed_run_resumes_to_the_same_weights() {
    let desk = desk().with("text.txt", MARKED.repeat(4));
    for (train, weights) in [
        ("tagger --encoder distilbert --train ner.conll", "model"),
        ("tagger --encoder bert --lora --train ner.conll", "adapter_model"),
        ("tagger --encoder bert --train ner.conll pos.conll --loss dynamic", "heads"),
        ("restorer -l yor --decoder language/phi3 --train text.txt", "adapter_model"),
        ("encoder --vocabulary 280 --layers 1 --width 8 --heads 2 --train text.txt", "model"),
    ] {
        let train = format!("train {train} --epochs 30 --patience 0 --batch-size 2 --overwrite");
        let mut child = desk.start(&format!("{train} -o killed --checkpoint-every 0"));
        // Dynamic weights start in the third epoch.
        let mut said = BufReader::new(child.stderr.take().unwrap());
        for _ in 0..4 {
            said.skip_until(b'\n').unwrap();
        }
        child.kill().unwrap();
        child.wait().unwrap();

        desk.refuses(&format!("{train} -o killed --seed 2"), "other text or settings");
        let resumed = desk.run(&format!("{train} -o killed --threads 1"), "");
        assert!(resumed.status.success() && resumed.stderr.starts_with(b"resuming"), "{train}");
        desk.output(&format!("{train} -o whole --threads 3"), "");
        let [killed, whole] =
            ["killed", "whole"].map(|run| desk.read(&format!("{run}/{weights}.safetensors")));
        assert!(killed == whole && !desk.path("killed.checkpoint").exists(), "{train}");
    }
}

#[test]
fn a_run_stops_once_dev_scores_fall() {
    let desk =
        desk().with("dev.conll", "lọ B-PER\n\nsí B-LOC\n\nní B-PER\n\nra B-LOC\n\nwà I-LOC\n");
    let train = "train tagger --encoder xlm-roberta --train ner.conll --dev dev.conll -o out";
    let said = desk.run(&format!("{train} --epochs 200 --learning-rate 0.01"), "").stderr;
    let said = String::from_utf8(said).unwrap();
    assert!(said.contains("stopped early") && !said.contains("epoch 200"), "{said}");
}

#[test]
fn stored_models_and_checkpoints_open() {
    let desk = desk().with_fixture("stored/format-1", ".");
    assert_knows(&desk, "joint", "ner");
    assert_knows(&desk, "joint", "pos");
    let train =
        "train tagger --encoder bert --lora --train ner.conll --epochs 30 --patience 0 -o killed";
    // The same configuration with other weights is another run.
    desk.output("train tagger --encoder bert --train ner.conll --epochs 1 -o other", "");
    fs::copy(desk.path("bert/config.json"), desk.path("other/config.json")).unwrap();
    desk.refuses(&train.replace("bert", "other"), "other text or settings");

    let resumed = desk.run(train, "");
    assert!(resumed.status.success() && resumed.stderr.starts_with(b"resuming"));
}

#[test]
fn files_that_an_editor_has_saved_give_the_same_model() {
    let retyped = |text: String| format!("\u{feff}{}\r\n", text.replace('\n', " \r\n"));
    let clean = desk().with("text.txt", MARKED);
    let edited = ["bert/vocab.txt", "bert/config.json", "roberta/merges.txt"]
        .into_iter()
        .fold(desk().with("text.txt", retyped(MARKED.replace(' ', "\u{a0}"))), |desk, file| {
            desk.with(file, retyped(clean.text(file)))
        });
    for family in ["bert", "roberta"] {
        let [clean, edited] = [&clean, &edited].map(|desk| {
            desk.output(
                &format!("train encoder --from {family} --train text.txt -o out --overwrite"),
                "",
            );
            desk.read("out/model.safetensors")
        });
        assert!(clean == edited, "{family}");
    }
}

#[test]
fn nothing_is_overwritten_unasked() {
    let desk = desk().with("notes/config.json", "{}").with("notes/mine.txt", "mine");
    let train = "train tagger --encoder bert --train ner.conll --epochs 1";
    desk.output(&format!("{train} -o runs/first/"), "");
    let weights = desk.read("runs/first/model.safetensors");
    desk.refuses(&format!("{train} --seed 2 -o runs/first"), "give --overwrite");
    assert_eq!(desk.read("runs/first/model.safetensors"), weights);
    desk.refuses(&format!("{train} -o notes --overwrite"), "is not as ohun wrote it");
    desk.refuses(&format!("{train} -o ner.conll --overwrite"), "ner.conll");
    desk.refuses(&format!("{train} -o bert --overwrite"), "which is being read");

    desk.output(&format!("{train} -o runs/second"), "");
    desk.refuses(&format!("{train} -o runs --overwrite"), "is not as ohun wrote it");
    assert_eq!(desk.read("runs/first/model.safetensors"), weights);
}

#[test]
fn faults_are_named() {
    let (weights, config) = ("xlm-roberta/model.safetensors", "xlm-roberta/config.json");
    let (whole, json) = (desk().read(weights), desk().text(config));
    let train = "train tagger --encoder xlm-roberta --train ner.conll -o out";
    let pickle = desk().read("bert/pytorch_model.bin");
    let calls_mkdir =
        [&pickle[..21], b"\x80\x02}.\x80\x02cos\nmkdir\nX\x03\0\0\0ran\x85R.\x80\x02]."].concat();
    for (file, bytes, command, message) in [
        (weights, whole[..whole.len() - 1].to_vec(), train, "cut short or damaged"),
        (weights, Vec::new(), train, "cut short or damaged"),
        (
            weights,
            [&whole[..whole.len() - 4], &f32::NAN.to_le_bytes()].concat(),
            train,
            "try a lower learning rate",
        ),
        (
            config,
            json.replace("\"xlm-roberta\"", "\"gpt2\"").into(),
            train,
            "is gpt2; choose a model of type bert,",
        ),
        (config, json.replace(": 20", ": 24").into(), train, "but config.json implies"),
        (
            "xlm-roberta/ohun.json",
            br#"{"version": 2}"#.into(),
            "tag -m xlm-roberta",
            "a newer ohun",
        ),
        (
            "bert/pytorch_model.bin",
            pickle[..pickle.len() - 9].into(),
            "tag -m bert",
            "cut short or damaged",
        ),
        ("bert/pytorch_model.bin", calls_mkdir, "tag -m bert", "no dictionary of tensors"),
    ] {
        let desk = desk().with(file, bytes);
        desk.refuses(command, message);
        assert!(!desk.path("out").exists() && !desk.path("ran").exists());
    }

    let desk = desk();
    desk.refuses("train tagger --from hf:toy --train ner.conll -o out", "is not a model file");
    desk.refuses(&format!("{train} --batch-size 0"), "the batch size");
    desk.refuses("train tagger --train ner.conll -o out --lora", "needs --encoder");
    fs::remove_file(desk.path("xlm-roberta/sentencepiece.bpe.model")).unwrap();
    desk.refuses(train, "it has no tokenizer: copy in");
    if !cfg!(feature = "cuda") {
        for command in [train, "tag -m bert", "train tagger --train ner.conll -o out"] {
            desk.refuses(&format!("{command} --device cuda"), "build with `--features cuda`");
        }
    }
}
