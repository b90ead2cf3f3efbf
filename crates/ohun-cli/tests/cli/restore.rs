use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::Desk;

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn standard_input_comes_back_in_its_own_form() {
    for (input, output) in [
        ("", ""),
        ("\n\n", "\n\n"),
        ("\u{FEFF}awon omo\r\nawon omo", "\u{FEFF}àwọn ọmọ\r\nàwọn ọmọ"),
    ] {
        assert_eq!(Desk::new().output("restore --lang Yorùbá --threads 3", input), output);
    }
}

#[test]
fn options_reach_the_restorer() {
    let desk = Desk::new();
    assert_eq!(desk.output("restore -l yor --dots-only", "awon omo"), "awọn ọmọ");
    assert_eq!(
        desk.output("restore -l yor --pin 2:0-4", "awon omo\nawon omo"),
        "àwọn ọmọ\nawon ọmọ"
    );
}

#[test]
fn json_has_one_object_a_line_with_offsets_into_it() {
    let long = "awon omo naa ".repeat(500);
    let output =
        Desk::new().output("restore -l yor --format jsonl", &format!("😀 \"awon\" 7\r\n\n{long}"));
    let lines: Vec<Value> =
        output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines.len(), 3);

    assert_eq!(lines[0]["text"], "😀 \"àwọn\" 7");
    let word = &lines[0]["words"][0];
    assert_eq!(
        json!([word["start"], word["end"], word["input"], word["output"]]),
        json!([3, 7, "awon", "àwọn"])
    );
    assert!(word["confidence"].is_f64() && word["alternatives"].is_array());
    assert_eq!(lines[1], json!({"text": "", "words": []}));
    assert_eq!(lines[2]["text"], "àwọn ọmọ náà ".repeat(500));
    assert_eq!(lines[2]["words"][1499]["end"], long.len() - 1);
}

#[test]
fn a_file_can_replace_itself_and_stays_utf16() {
    let desk = Desk::new().with("story.txt", utf16("\u{FEFF}awon omo\r\n"));
    desk.output("restore -l yor story.txt -o story.txt", "");
    assert_eq!(desk.read("story.txt"), utf16("\u{FEFF}àwọn ọmọ\r\n"));
    assert_eq!(desk.files(), 1);
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_permissions_and_its_links() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let desk = Desk::new().with("story.txt", "awon omo");
    fs::set_permissions(desk.path("story.txt"), Permissions::from_mode(0o640)).unwrap();
    symlink("story.txt", desk.path("link.txt")).unwrap();
    desk.output("restore -l yor link.txt -o link.txt", "");
    assert_eq!(desk.read("story.txt"), "àwọn ọmọ".as_bytes());
    assert_eq!(fs::metadata(desk.path("story.txt")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_failure_replaces_nothing() {
    let desk = Desk::new()
        .with("good.txt", "awon\n")
        .with("bad.txt", b"awon\nil\xE9\n")
        .with("out.txt", "old");
    desk.refuses("restore -l yor bad.txt -o out.txt", "bad.txt, line 2: not valid UTF-8");
    desk.refuses("restore -l yor gone.txt -o out.txt", "cannot read gone.txt");
    assert_eq!(desk.run("restore -l yor good.txt bad.txt -o out.txt", "").status.code(), Some(2));
    desk.refuses("restore -l yor good.txt -o gone/out.txt", "cannot write gone/out.txt");
    assert_eq!((desk.read("out.txt"), desk.files()), (b"old".to_vec(), 3));
}

#[test]
fn a_wrong_language_lists_the_known_ones() {
    let desk = Desk::new();
    desk.refuses("restore", "the language is missing; the known ones are yor (Yorùbá), ibo");
    desk.refuses(
        "restore --lang xx",
        "unknown language \"xx\"; the known ones are yor (Yorùbá), ibo",
    );
    desk.refuses("restore --lang yor --pausal", "describes no pausal forms");
}

#[test]
fn a_bad_model_file_is_explained() {
    let desk = Desk::new().with("marked.txt", crate::MARKED);
    desk.output("train restorer -l yor --engine ngram --train marked.txt --out good", "");
    let good = desk.read("good");
    let changed = |at: usize| [&good[..at], &[good[at] + 1], &good[at + 1..]].concat();
    let desk = desk
        .with("cut", &good[..good.len() / 2])
        .with("corrupt", changed(24))
        .with("newer", changed(8));

    desk.refuses("restore --model gone", "cannot read the model gone");
    desk.refuses("restore --model marked.txt", "not an ohun model file");
    desk.refuses("restore --model cut", "cut short");
    desk.refuses("restore --model corrupt", "checksum does not match");
    desk.refuses("restore --model newer", "upgrade ohun");
    desk.refuses("restore --model good --lang fon", "good is a model of Yorùbá, not Fon");
}

#[test]
fn a_line_is_answered_before_the_next_is_written() {
    for format in ["text", "jsonl"] {
        let desk = Desk::new();
        let mut child = desk.start(&format!("restore -l yor --format {format}"));
        let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        let mut answers = BufReader::new(output).lines();
        for (line, expected) in
            [("\n", ""), ("awon omo\n", "àwọn ọmọ"), ("awon omo\r\n", "àwọn ọmọ")]
        {
            input.write_all(line.as_bytes()).unwrap();
            assert!(answers.next().unwrap().unwrap().contains(expected));
        }
        drop(input);
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn a_reader_that_leaves_early_is_no_error() {
    let desk = Desk::new().with("long.txt", "awon omo naa\n".repeat(50_000));
    for command in ["restore", "restore --format jsonl", "strip"] {
        let mut child = desk.start(&format!("{command} -l yor long.txt"));
        BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{command}");
    }
}

#[test]
fn the_card_credits_every_source() {
    let card: Value =
        serde_json::from_str(&Desk::new().output("models -l yor --json", "")).unwrap();
    assert_eq!(card["recipe"], include_str!("../../../../recipes/yor.toml"));
    assert!(!card["scores"].as_array().unwrap().is_empty());
    for source in card["sources"].as_array().unwrap() {
        assert!(source["makers"].is_string() && source["licence"].is_string(), "{source}");
    }
}

#[test]
fn an_input_in_another_language_is_left_and_named() {
    let desk = Desk::new().with("a.txt", "Awon omo ti de\n").with("b.txt", "Umuaka ahu agaala\n");
    let done = desk.run("restore -l yor a.txt b.txt", "");
    assert_eq!(String::from_utf8(done.stdout).unwrap(), "Àwọn ọmọ ti dé\nUmuaka ahu agaala\n");
    let said = String::from_utf8(done.stderr).unwrap();
    assert!(
        said.starts_with("b.txt: 3 of 3 words are in another language")
            && said.lines().count() == 1
    );
    assert!(
        desk.output("restore -l auto a.txt b.txt", "").starts_with("Àwọn ọmọ ti dé\nỤmụaka ahụ")
    );
}

#[test]
fn a_document_shares_its_names_and_can_be_respelt_but_cells_share_nothing() {
    let desk = Desk::new()
        .with("a.md", "Ààrẹ Tìnùbù ti dé.\n\nWon ki *Tinubu* ku ishe.\n")
        .with("a.csv", "text\nÀàrẹ Tìnùbù ti dé.\nWon ki Tinubu ku ishe.\n");
    let restored = desk.output("restore -l yor --respell a.md", "");
    assert!(restored.contains("*Tìnùbù*") && restored.ends_with("iṣẹ́.\n"), "{restored}");
    assert_eq!(
        desk.output("restore -l yor -f jsonl a.md", "").matches(r#""output":"Tìnùbù""#).count(),
        2
    );
    assert_eq!(desk.output("restore -l yor --column text a.csv", "").matches("Tìnùbù").count(), 1);
}
