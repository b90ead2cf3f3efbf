use std::time::Duration;

use serde_json::Value;

use crate::Desk;

const BARE: &str = "Awon omo naa ti lo si ile\n";
const RESTORED: &str = "Àwọn ọmọ náà ti lọ sí ilé\n";

fn folder() -> Desk {
    let names = ["in/a.txt", "in/deep/b.md", "in/.hidden/c.txt", "in/d.csv", "in/e.rs"];
    names.into_iter().fold(Desk::new(), |desk, name| desk.with(name, BARE))
}

#[test]
fn a_folder_is_mirrored_or_changed_in_place() {
    let desk = folder();
    desk.refuses("restore -l yor in", "give --in-place, --diff or -o FOLDER");
    for _ in 0..2 {
        desk.output("restore -l yor in -o in/out", "");
    }
    assert_eq!(
        ["in/out/a.txt", "in/out/deep/b.md", "in/a.txt"].map(|f| desk.text(f)),
        [RESTORED, RESTORED, BARE]
    );
    assert_eq!(std::fs::read_dir(desk.path("in/out")).unwrap().count(), 2);

    desk.output("restore -l yor in --in-place", "");
    let texts = ["in/a.txt", "in/deep/b.md", "in/.hidden/c.txt", "in/d.csv", "in/e.rs"]
        .map(|f| desk.text(f));
    assert_eq!(texts, [RESTORED, RESTORED, BARE, BARE, BARE]);
}

#[test]
fn one_bad_file_is_reported_and_the_others_are_done() {
    let desk = folder().with("in/b.docx", "no zip").with("in/c.txt", b"ile\n\xFF");
    let output = desk.run("restore -l yor in --in-place", "");
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(
        ["b.docx: it is damaged", "c.txt, line 2", "2 of 4 files failed"]
            .iter()
            .all(|m| said.contains(m)),
        "{said}"
    );
    assert_eq!([desk.text("in/a.txt"), desk.text("in/deep/b.md")], [RESTORED; 2]);
    assert_eq!(desk.read("in/c.txt"), b"ile\n\xFF");
}

#[test]
fn a_killed_run_leaves_each_file_as_it_was_or_finished() {
    let (long, names) = (BARE.repeat(10_000), ["0.txt", "1.txt", "2.txt", "3.txt"]);
    let desk = names.iter().fold(Desk::new(), |desk, name| desk.with(name, &long));
    let mut child = desk.start("restore -l yor . --in-place --threads 1");
    while desk.text(names[0]) == long && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(20));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let finished = RESTORED.repeat(10_000);
    assert!(desk.text(names[0]) == finished);
    assert!(names.iter().all(|name| [&long, &finished].contains(&&desk.text(name))));
}

#[test]
fn a_diff_changes_no_file() {
    let desk = Desk::new()
        .with("a.txt", format!("1\n2\n3\n4\n{}", BARE.trim_end()))
        .with("b.txt", RESTORED);
    let end = "\\ No newline at end of file\n";
    let diff =
        format!("--- a.txt\n+++ a.txt\n@@ -2,4 +2,4 @@\n 2\n 3\n 4\n-{BARE}{end}+{RESTORED}{end}");
    assert_eq!(desk.output("restore -l yor --diff a.txt b.txt", ""), diff);
    assert!(desk.text("a.txt").ends_with(BARE.trim_end()));
}

#[test]
fn documents_come_through_a_pipe_too() {
    let desk = Desk::new();
    for (options, before, after) in [
        ("--column text", "id,text\nile,", ""),
        ("--field text", "{\"id\":\"ile\",\"text\":\"", "\"}"),
        ("--input-format html", "<p id=ile>", "</p>"),
    ] {
        let [typed, marked] =
            [BARE, RESTORED].map(|text| format!("{before}{}{after}\n", text.trim_end()));
        assert_eq!(desk.output(&format!("restore -l yor {options}"), &typed), marked);
    }
    let wrapped = desk.output("restore -l yor --paragraphs", &BARE.replace(' ', "\n"));
    assert_eq!(wrapped, RESTORED.replace(' ', "\n"));
}

#[test]
fn tagging_and_json_read_a_document_as_its_paragraphs() {
    let desk =
        Desk::new().with("a.html", "<h1>Ade</h1><p>O lo si ilu\n<b>Iba</b>dan.<script>x</script>");
    for command in ["tag -l yor", "tag -l yor -f jsonl", "restore -l yor -f jsonl"] {
        assert_eq!(
            desk.output(&format!("{command} a.html"), ""),
            desk.output(command, "Ade\nO lo si ilu Ibadan.\n")
        );
    }
}

#[test]
fn a_lexicon_and_syllables_reach_the_output() {
    let desk = Desk::new().with("house.txt", "ìlè\n").with("bad.txt", "ilé\nilẹ̀\n");
    let line: Value =
        serde_json::from_str(&desk.output("restore -l yor --lexicon house.txt --syllables", "ile"))
            .unwrap();
    assert_eq!(line["words"][0]["syllables"][1], serde_json::json!({ "text": "lè", "tone": "L" }));
    desk.refuses("restore -l yor --lexicon bad.txt", "bad.txt, line 2: line 1 treats");
}

#[test]
fn requests_that_cannot_be_met_are_refused() {
    let desk = folder().with("a.txt", BARE).with("a.docx", "");
    desk.refuses("restore -l yor --in-place", "standard input has no name");
    desk.refuses("restore -l yor a.txt in/a.txt -o in", "would both be written");
    desk.refuses("restore -l yor a.txt a.docx", "cannot be written as one");
    desk.refuses("restore -l yor in/deep/b.md --column text", "only a CSV or TSV file has columns");
    desk.refuses(
        "restore -l yor in/deep/b.md --pin 1:0-1",
        "--pin needs a single input of plain text",
    );
}
