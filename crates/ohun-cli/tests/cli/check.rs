use serde_json::Value;

use crate::Desk;

const PAGE: &str = "<p>Àwọn ọmọ náà ti lọ sí ilé.\n<p>Àwọn <b>òmò</b> náà àti Zọ́rbâfọn ti lọ.\n";

fn check(desk: &Desk, arguments: &str, input: &str) -> (Option<i32>, String) {
    let output = desk.run(&format!("check -l yor {arguments}"), input);
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn the_exit_code_tells_findings_from_failure() {
    let desk = Desk::new().with("a.html", PAGE);
    assert_eq!(check(&desk, "", "Àwọn ọmọ náà ti lọ sí ilé."), (Some(0), String::new()));
    let (code, list) = check(&desk, "a.html", "");
    assert!(code == Some(1) && list.starts_with("a.html:2:12: wrong: òmò → ọmọ (0.9"), "{list}");
    assert_eq!(check(&desk, "missing.txt a.html", ""), (Some(2), list));
}

#[test]
fn a_fix_applies_the_confident_suggestions_and_lists_the_rest_where_they_now_are() {
    let desk = Desk::new().with("a.html", PAGE);
    let (code, list) = check(&desk, "a.html --fix --replace-marks -f jsonl", "");
    assert_eq!((code, desk.text("a.html")), (Some(1), PAGE.replace("òmò", "ọmọ")));
    let left: Value = serde_json::from_str(&list).unwrap();
    assert_eq!(
        (&left["kind"], &left["line"], &left["column"]),
        (&"impossible".into(), &2.into(), &28.into())
    );
    assert_eq!(
        check(&desk, "--fix --replace-marks", "Àwọn òmò náà ti lọ.\n"),
        (Some(0), "Àwọn ọmọ náà ti lọ.\n".to_owned())
    );
}

#[test]
fn a_default_fix_only_adds_marks_and_lists_each_change() {
    let text = "Àwọn òmò náà ti lọ.\nGbogbo àwọn ènìyàn pelu ìjọba àti Akẹ́kọ̌ ló mọ̀.\n";
    let desk = Desk::new().with("a.txt", text);
    let said = desk.run("check -l yor --fix a.txt", "").stderr;
    assert_eq!(String::from_utf8(said).unwrap(), "a.txt:2:20: fixed: pelu → pẹ̀lú\n");
    assert_eq!(desk.text("a.txt"), text.replace("pelu", "pẹ̀lú"));
}

#[test]
fn a_fix_keeps_look_alike_and_doubled_marks() {
    let text = "Àwo\u{329}n ọ\u{323}mo ti dé sí ilé\n";
    let desk = Desk::new().with("a.txt", text);
    desk.run("check -l yor --fix --min-confidence 0.5 a.txt", "");
    assert_eq!(desk.text("a.txt"), text);
}
