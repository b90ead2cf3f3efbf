use std::thread::sleep;
use std::time::Duration;

use crate::{Desk, MARKED};

#[test]
fn a_trained_model_restores() {
    let desk = Desk::new().with("marked.txt", MARKED);
    for options in
        ["", "--engine ngram", "--engine ngram --unit letter --smoothing kneser-ney --order 6"]
    {
        desk.output(
            &format!("train restorer -l yor --train marked.txt --out model --overwrite {options}"),
            "",
        );
        assert_eq!(
            desk.output("restore --model model", "oko naa ti de"),
            "ọkọ̀ náà ti dé",
            "{options}"
        );
        assert!(desk.output("models model", "").contains("marked.txt: 17 words"));
        assert_eq!(desk.files(), 2);
    }
}

#[test]
fn a_killed_run_resumes_to_the_same_model() {
    let desk = Desk::new().with("marked.txt", MARKED.repeat(50));
    let train = "train restorer -l yor --train marked.txt --epochs 20";
    let mut child = desk.start(&format!("{train} --out killed --checkpoint-every 0"));
    while !desk.path("killed.checkpoint").exists() {
        assert!(child.try_wait().unwrap().is_none());
        sleep(Duration::from_millis(2));
    }
    child.kill().unwrap();
    child.wait().unwrap();

    let resumed = desk.run(&format!("{train} --out killed"), "");
    assert!(String::from_utf8(resumed.stderr).unwrap().starts_with("resuming"));
    desk.output(&format!("{train} --out whole"), "");
    assert!(desk.read("killed") == desk.read("whole"));
}

#[test]
fn a_run_that_cannot_work_is_refused_at_once() {
    let desk =
        Desk::new().with("marked.txt", MARKED).with("empty.txt", "").with("bare.txt", "mo lo");
    for (options, message) in [
        ("--train empty.txt --out model", "empty.txt holds no words"),
        ("--train empty.txt --out model --engine ngram", "empty.txt holds no words"),
        ("--train bare.txt --out model", "bare.txt holds no Yorùbá marks"),
        ("--train gone.txt --out model", "cannot read gone.txt"),
        ("--train marked.txt --out gone/model", "cannot write gone/model"),
        ("--train marked.txt --out ./marked.txt", "which is being read"),
        ("--train marked.txt --out model --order 4", "needs --engine ngram"),
        ("--train marked.txt --out model --epochs 0", "at least one epoch"),
        ("--train marked.txt --out model --learning-rate NaN", "learning rate"),
        ("--train marked.txt --out model --engine ngram --order 9", "from 1 to 8"),
    ] {
        desk.refuses(&format!("train restorer -l yor {options}"), message);
    }
    assert_eq!((desk.files(), desk.read("marked.txt")), (3, MARKED.into()));
}

#[test]
fn a_restorer_learns_from_the_marked_column_of_a_table() {
    let rows = String::from_iter(MARKED.lines().map(|line| format!("some words;{line}\r\n")));
    let desk = Desk::new().with("a.csv", format!("english;yoruba\r\n{rows}"));
    desk.output("train restorer -l yor --engine ngram --train a.csv --out model", "");
    assert!(desk.output("models model", "").contains("a.csv: 17 words"));
}

#[test]
fn training_and_evaluation_show_what_doing_nothing_scores_on_a_plain_keyboard() {
    let desk = Desk::new()
        .with(
            "hau.toml",
            "code = 'hau'\nname = 'Hausa'\nunmarked = 'a e i n s u y'\n[forms]\nk = 'ƙ'\nd = 'ɗ'",
        )
        .with("a.txt", "ƙasa ɗaya ke nan\n");
    let trained = desk.run("train restorer -l hau.toml --train a.txt --epochs 2 -o m", "");
    assert!(
        String::from_utf8(trained.stderr).unwrap().contains("no marks at all would score 50.00%")
    );
    let rows: serde_json::Value =
        serde_json::from_str(&desk.output("eval -m m a.txt --json", "")).unwrap();
    let plain = rows.as_array().unwrap().iter().find(|row| row["condition"] == "plain");
    assert_eq!(plain.unwrap()["baseline"], 0.5);
}
