use serde_json::Value;

use crate::Desk;

#[test]
fn text_is_stripped_and_normalised() {
    for (arguments, input, output) in [
        ("strip -l yor", "Ọ̀rọ̀ ẹ̀kọ́\r\n", "Oro eko\r\n"),
        ("strip -l yor --tones-only", "Ọ̀rọ̀ ẹ̀kọ́", "Ọrọ ẹkọ"),
        ("strip -l fon", "ɖɔ̌", "ɖɔ"),
        ("strip -l fon --plain", "ɖɔ̌", "do"),
        ("normalize -l yor", "o\u{329}mo\u{329}", "ọmọ"),
    ] {
        assert_eq!(Desk::new().output(arguments, input), output);
    }
}

#[test]
fn an_orthography_file_is_a_language() {
    let desk =
        Desk::new().with("ewe.toml", "code = 'ewe'\nname = 'Ewe'\n[forms]\nf = 'ƒ'\ne = 'é'");
    assert_eq!(desk.output("strip -l ewe.toml --plain", "Ƒé"), "Fe");
}

#[test]
fn scores_are_fractions_in_json_and_percentages_in_text() {
    let desk = Desk::new()
        .with("gold", "\u{FEFF}mo lọ\r\nsí ọjà\r\n")
        .with("out", "mo lọ\nsi ọjà")
        .with("short", "mo lọ");
    let scores: Value =
        serde_json::from_str(&desk.output("score marks -l yor gold out --json", "")).unwrap();
    assert_eq!(
        (scores["word_accuracy"].as_f64(), scores["wer"].as_f64()),
        (Some(0.75), Some(0.25))
    );
    assert!(desk.output("score marks -l yor gold out", "").contains("75.00%"));
    desk.refuses("score marks -l yor gold short", "the reference has 2 lines and the output has 1");
}
