//! No command loses what its user has.

use std::fs::{self, File};
use std::time::Duration;

use crate::{Desk, MARKED};

const TRAIN: &str = "train restorer -l yor --engine ngram --train marked.txt";
const RECIPE: &str = r#"
    lang = "yor"
    data = [{ set = "all", path = "marked.txt" }]
    step = [
        { do = "train-restorer", model = "m", train = ["all"], ngram = {} },
        { do = "score", model = "m", test = ["all"] },
    ]
"#;

fn desk() -> Desk {
    let desk = Desk::new().with("marked.txt", MARKED).with("a.txt", "awon omo\n");
    desk.output(&format!("{TRAIN} -o my.ohun"), "");
    desk
}

/// Checks that a command is refused, and leaves the file `kept` as it was.
fn assert_keeps(desk: &Desk, command: &str, kept: &str, message: &str) {
    let before = desk.read(kept);
    desk.refuses(command, message);
    assert!(desk.read(kept) == before, "{command}");
}

/// Starts a long edit of `long.txt`, and waits until its temporary file is there.
fn start_editing(desk: &Desk, command: &str) -> std::process::Child {
    fs::write(desk.path("long.txt"), "awon omo naa ti lo si ile\n".repeat(40_000)).unwrap();
    let child = desk.start(&format!("{command} -l yor --threads 1 long.txt"));
    while desk.files() == 1 {
        std::thread::sleep(Duration::from_millis(1));
    }
    child
}

#[test]
fn only_its_own_restored_form_replaces_an_input() {
    let desk = desk();
    for command in ["tag", "restore -f jsonl", "restore --diff", "restore marked.txt"] {
        let command = format!("{command} -l yor a.txt -o ./a.txt --overwrite");
        assert_keeps(&desk, &command, "a.txt", "which is being read");
    }
}

#[test]
fn nothing_that_a_command_reads_is_replaced_by_any_path() {
    let desk = desk()
        .with("house.txt", "Adé\n")
        .with("ewe.toml", "code = 'ewe'\nname = 'Ewe'\n[forms]\ne = 'é'");
    fs::hard_link(desk.path("house.txt"), desk.path("link.txt")).unwrap();
    for (command, kept) in [
        ("restore -m my.ohun a.txt -o ./my.ohun", "my.ohun"),
        ("restore -l yor --lexicon house.txt a.txt -o link.txt", "house.txt"),
        ("strip -l ewe.toml a.txt -o ewe.toml", "ewe.toml"),
        ("train restorer -l ewe.toml --train marked.txt -o ewe.toml", "ewe.toml"),
        ("data check marked.txt --clean marked.txt", "marked.txt"),
    ] {
        assert_keeps(&desk, &format!("{command} --overwrite"), kept, "which is being read");
    }
}

#[cfg(unix)]
#[test]
fn output_is_not_appended_to_its_input() {
    let desk = desk();
    let appended = File::options().append(true).open(desk.path("a.txt")).unwrap();
    let done = desk.command("restore -l yor a.txt").stdout(appended).output().unwrap();
    assert_eq!(done.status.code(), Some(2));
    assert_eq!(desk.text("a.txt"), "awon omo\n");
}

#[test]
fn a_model_is_replaced_only_on_request_and_a_text_never() {
    let desk = desk().with("ner.conll", "Adé B-PER\nlọ O\n");
    let tagger = "train tagger --train ner.conll --epochs 1";
    for command in [TRAIN, tagger, "restore -l yor a.txt"] {
        assert_keeps(&desk, &format!("{command} -o my.ohun"), "my.ohun", "give --overwrite");
    }
    assert_keeps(&desk, &format!("{tagger} -o a.txt --overwrite"), "a.txt", "not as ohun wrote");
    desk.output(&format!("{tagger} -o my.ohun --overwrite"), "");
}

#[test]
fn a_users_file_in_a_report_folder_stays() {
    let desk = desk().with("recipe.toml", RECIPE).with("mine/report.md", "my notes");
    for command in ["eval -l yor marked.txt", "run recipe.toml"] {
        let command = format!("{command} -o mine --overwrite");
        assert_keeps(&desk, &command, "mine/report.md", "not as ohun wrote it");
    }
}

#[test]
fn a_run_replaces_no_model_that_it_did_not_make() {
    let desk = desk().with("recipe.toml", RECIPE);
    let model = desk.read("my.ohun");
    let desk = desk.with("out/m.ohun", model);
    assert_keeps(&desk, "run recipe.toml -o out", "out/m.ohun", "m.ohun");
}

#[test]
fn a_report_outlives_a_second_eval_that_fails() {
    let desk = desk().with("short.txt", "ilé\n");
    let eval = "eval -l yor marked.txt";
    desk.output(eval, "");
    assert_keeps(&desk, eval, "ohun-eval/report.md", "give --overwrite");
    let failing = format!("{eval} --overwrite -m my.ohun -m saved:short.txt");
    assert_keeps(&desk, &failing, "ohun-eval/report.md", "must pair up");
}

#[test]
fn models_of_one_name_get_their_own_predictions() {
    let desk = desk();
    let model = desk.read("my.ohun");
    let desk = desk.with("in/my.ohun", model).with("in/marked.txt", MARKED);
    let mut eval =
        desk.command("eval marked.txt --conditions stripped --json -m my.ohun -m ../my.ohun");
    let output = eval.current_dir(desk.path("in")).output().unwrap().stdout;
    let rows: serde_json::Value = serde_json::from_slice(&output).unwrap();
    assert_ne!(rows[0]["predictions"], rows[1]["predictions"]);
}

#[test]
fn a_file_that_is_saved_meanwhile_is_left() {
    let desk = Desk::new();
    let child = start_editing(&desk, "restore --in-place");
    fs::write(desk.path("saved"), "the editor's text").unwrap();
    fs::rename(desk.path("saved"), desk.path("long.txt")).unwrap();
    let said = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    assert!(said.contains("another program has changed it"), "{said}");
    assert_eq!(desk.text("long.txt"), "the editor's text");
    assert_eq!(desk.files(), 1);
}

#[cfg(unix)]
#[test]
fn a_signal_leaves_no_temporary_file() {
    for signal in ["INT", "TERM"] {
        let desk = Desk::new();
        let mut child = start_editing(&desk, "restore --in-place");
        let kill = format!("kill -{signal} {}", child.id());
        std::process::Command::new("sh").args(["-c", &kill]).status().unwrap();
        assert!(!child.wait().unwrap().success());
        assert_eq!(desk.files(), 1);
    }
}

#[cfg(unix)]
#[test]
fn a_file_that_is_edited_keeps_its_identity() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

    let desk = Desk::new().with("a.txt", "awon omo").with("b.txt", "awon omo");
    let path = desk.path("a.txt");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
    // Only root can give a file away, and not every file system has attributes.
    chown(&path, Some(1234), Some(5678)).ok();
    xattr::set(&path, "user.note", b"mine").ok();
    fs::hard_link(desk.path("b.txt"), desk.path("link.txt")).unwrap();
    let identity = || {
        let metadata = fs::metadata(&path).unwrap();
        (metadata.uid(), metadata.gid(), metadata.mode(), xattr::get(&path, "user.note").ok())
    };
    let before = identity();
    desk.output("restore -l yor --in-place a.txt b.txt", "");
    assert_eq!(identity(), before);
    assert_eq!([desk.text("a.txt"), desk.text("link.txt")], ["àwọn ọmọ"; 2]);
}
