use std::time::Duration;

use serde_json::Value;

use crate::Desk;

const BARE: &str = "Awon omo naa ti lo si ile\n";
const RESTORED: &str = "Àwọn ọmọ náà ti lọ sí ilé\n";

const NOT_READ: [&str; 5] =
    ["in/.hidden/c.txt", "in/d.csv", "in/e.rs", "in/robots.txt", "in/requirements.txt"];

fn folder() -> Desk {
    let names = ["in/a.txt", "in/deep/b.md"].into_iter().chain(NOT_READ);
    names.fold(Desk::new(), |desk, name| desk.with(name, BARE))
}

fn objects(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_folder_is_mirrored_or_changed_in_place() {
    let desk = folder();
    desk.refuses("restore -l yor in/deep", "give --in-place, --diff or -o FOLDER");
    for _ in 0..2 {
        desk.output("restore -l yor in -o in/out", "");
    }
    assert_eq!(
        ["in/out/a.txt", "in/out/deep/b.md", "in/a.txt"].map(|f| desk.text(f)),
        [RESTORED, RESTORED, BARE]
    );
    assert_eq!(std::fs::read_dir(desk.path("in/out")).unwrap().count(), 2);

    desk.output("restore -l yor in --in-place", "");
    assert_eq!([desk.text("in/a.txt"), desk.text("in/deep/b.md")], [RESTORED; 2]);
    assert_eq!(NOT_READ.map(|name| desk.text(name)), [BARE; 5]);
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
    let text = "Ade\nO lo si ilu Ibadan.\n";
    assert_eq!(desk.output("tag -l yor a.html", ""), desk.output("tag -l yor", text));
    for command in ["tag -l yor -f jsonl", "restore -l yor -f jsonl"] {
        let mut expected = objects(&desk.output(command, text));
        for (object, paragraph) in expected.iter_mut().zip(1..) {
            object["file"] = "a.html".into();
            object["paragraph"] = paragraph.into();
        }
        assert_eq!(objects(&desk.output(&format!("{command} a.html"), "")), expected);
    }
}

#[test]
fn every_result_names_its_file_and_row() {
    let desk = Desk::new()
        .with("a.jsonl", "{\"text\": \"ile\\noja\"}\n{\"text\": \"omo\"}\n")
        .with("b.csv", "text\nile\n\noja\n");
    for command in ["restore", "tag"] {
        let arguments =
            format!("{command} -l yor -f jsonl --field text --column text a.jsonl b.csv");
        let results = objects(&desk.output(&arguments, ""));
        let place =
            |result: &Value| format!("{} {}", result["file"].as_str().unwrap(), result["row"]);
        assert_eq!(
            Vec::from_iter(results.iter().map(place)),
            ["a.jsonl 1", "a.jsonl 1", "a.jsonl 2", "b.csv 2", "b.csv 3", "b.csv 4"]
        );
    }
}

#[test]
fn strip_and_normalize_read_the_same_documents() {
    let desk = Desk::new()
        .with("a.html", "<a href='ọjà'>ọjà</a>")
        .with("b.jsonl", r#"{"id": "\u1ecd", "text": "o\u0329mo\u0329"}"#);
    assert_eq!(desk.output("strip -l yor a.html", ""), "<a href='ọjà'>oja</a>");
    assert_eq!(
        desk.output("normalize -l yor --field text b.jsonl", ""),
        r#"{"id": "\u1ecd", "text": "\u1ecdm\u1ecd"}"#
    );
}

#[test]
fn a_legacy_encoding_is_read_when_it_is_named() {
    let desk = Desk::new().with("a.csv", b"name,text\nCaf\xE9,awon omo\n");
    desk.refuses("restore -l yor --column text a.csv", "--encoding");
    let restored = desk.output("restore -l yor --column text --encoding windows-1252 a.csv", "");
    assert_eq!(restored, "\u{FEFF}name,text\nCafé,àwọn ọmọ\n");
}

#[test]
fn a_refusal_names_the_way_on() {
    let desk = Desk::new().with("a.rtf", "{\\rtf1 ile}").with("a.csv", "id,text\n1,ile\n");
    desk.refuses("restore -l yor a.rtf", "--input-format text");
    desk.refuses("restore -l yor a.csv", "--column NAME, or --all-columns");
    let said = desk.command("restore -l yor").arg("Awon omo ti de").output().unwrap().stderr;
    assert!(String::from_utf8(said).unwrap().contains("echo 'Awon omo ti de' | ohun restore"));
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
    desk.refuses("restore -l yor in/deep/b.md --column text", "only a CSV, TSV or Excel file has");
    desk.refuses(
        "restore -l yor in/deep/b.md --pin 1:0-1",
        "--pin needs a single input of plain text",
    );
}

#[test]
fn each_file_of_a_folder_needs_only_one_of_the_names() {
    let desk = Desk::new()
        .with("in/a.csv", "id,text\nomo,Awon omo\n")
        .with("in/b.tsv", "yoruba\tid\nAwon omo\tomo\n")
        .with("in/c.jsonl", r#"{"id": "omo", "song": "Awon omo"}"#);
    let names = "--column text --column yoruba --field text --field song";
    desk.refuses("restore -l yor in/a.csv -i --column text --column yoruba", "no column");
    desk.output(&format!("restore -l yor in {names} -i"), "");
    assert_eq!(desk.text("in/a.csv"), "id,text\nomo,Àwọn ọmọ\n");
    assert_eq!(desk.text("in/b.tsv"), "yoruba\tid\nÀwọn ọmọ\tomo\n");
    assert_eq!(desk.text("in/c.jsonl"), r#"{"id": "omo", "song": "Àwọn ọmọ"}"#);
}
