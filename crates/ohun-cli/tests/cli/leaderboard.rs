//! `eval` on restorers, local language models, and the report.

use serde_json::{Value, json};

use crate::{Desk, MARKED};

fn rows(desk: &Desk, arguments: &str) -> Vec<Value> {
    serde_json::from_str(&desk.output(&format!("eval -l yor --json --overwrite {arguments}"), ""))
        .unwrap()
}

#[test]
fn systems_of_every_kind_are_ranked() {
    let saved =
        MARKED.replace("ọkọ mi ti dé", "").replace("mo lọ", "```mo ti lọ").replace("oko", "oko```");
    let desk = Desk::new()
        .with_fixture("fixtures/language", ".")
        .with("test.txt", MARKED)
        .with("saved.txt", saved);
    desk.output("train restorer -l yor --engine ngram --train test.txt -o own.ohun", "");
    let table = desk.output(
        "eval -l yor test.txt -m llama -m mt5 -m saved:saved.txt -m builtin -m own.ohun",
        "",
    );
    assert_eq!(table.lines().count(), 1 + 3 * 2 + 2);
    let wer = |row: &str| {
        row.split_whitespace()
            .skip_while(|&cell| cell != "word_accuracy")
            .nth(2)?
            .parse::<f32>()
            .ok()
    };
    assert!(table.lines().skip(1).map(|row| wer(row).unwrap()).is_sorted(), "{table}");

    let outcomes: Vec<Value> = serde_json::from_slice(&desk.read("ohun-eval/scores.json")).unwrap();
    for row in &outcomes {
        let (rate, bounds) =
            (row["scores"]["hallucination_wer"].as_f64(), &row["intervals"]["hallucination_wer"]);
        assert!(bounds[0].as_f64() <= rate && rate <= bounds[1].as_f64());
        assert_eq!(rate == Some(0.0), row["output"] != "raw", "{row}");
    }
    assert_eq!(
        json!([outcomes[4]["scores"]["wer"], outcomes[4]["failed"]]),
        json!([5.0 / 17.0, 1])
    );

    let sampled = rows(&desk, "test.txt -m saved:saved.txt --sample 2");
    assert_eq!(
        desk.text(sampled[0]["predictions"].as_str().unwrap()),
        "ọkọ̀ náà ti dé\nmo ti lọ sí oko\n"
    );
    let desk = desk.with("short.txt", "ilé\n");
    desk.refuses("eval -l yor test.txt -m saved:short.txt -o other", "must pair up");
    desk.refuses(
        "eval -l yor test.txt -m saved:saved.txt --conditions clean -o other",
        "stripped text",
    );
    desk.refuses("restore -l yor -m saved:saved.txt", "can only be scored");
    desk.refuses("restore -l yor --prompt Hello", "needs a language model");
    desk.refuses("restore -m llama", "give --lang");
}

#[test]
fn test_sets_are_read_from_any_table() {
    let each = |row: fn(usize, &str) -> String| {
        String::from_iter(MARKED.lines().enumerate().map(|(n, line)| row(n, line)))
    };
    let desk = Desk::new()
        .with("a.txt", MARKED)
        .with(
            "b.csv",
            "\u{feff}id;Marked text;note\r\n".to_owned()
                + &each(|n, line| format!("{n};\"{line}\";a b\r\n")),
        )
        .with("c.tsv", each(|n, line| format!("{n}\t{line}\n")))
        .with(
            "d.jsonl",
            each(|_, line| json!({"en": "a", "text": {"yo": line}}).to_string() + "\n"),
        )
        .with("e.csv", "one,two\n".to_owned() + &each(|_, line| format!("{line},ilé\n")));
    let scores = |test| rows(&desk, &format!("{test} --conditions stripped"))[0]["scores"].clone();
    for test in [
        "b.csv",
        "b.csv --column 2",
        "c.tsv",
        "d.jsonl",
        "d.jsonl --field text.yo",
        "e.csv --column ONE",
    ] {
        assert_eq!(scores(test), scores("a.txt"), "{test}");
    }
    desk.refuses("eval -l yor e.csv", r#"are "one", "two"; give --column"#);
    desk.refuses("eval -l yor d.jsonl --field yo", "there is no column");
    desk.with("f.csv", "one,two\nile,oja\n").refuses("eval -l yor f.csv", "give --column");
}

#[test]
fn a_decoder_is_tuned_and_then_restores_documents() {
    let desk = Desk::new()
        .with_fixture("fixtures/language", ".")
        .with("a.txt", "ọkọ̀ mi\n")
        .with("b.html", "<p>Oko <b>mi</b></p>");
    let train =
        "train restorer -l yor --decoder qwen2 --train a.txt --learning-rate 0.01 --patience 0";
    desk.output(&format!("{train} --epochs 150 -o adapter"), "");
    assert_eq!(
        desk.output("restore -l yor -m adapter --input-format html", "<p>oko <b>mi</b></p>"),
        "<p>ọkọ̀ <b>mi</b></p>"
    );
    let config: Value = serde_json::from_slice(&desk.read("adapter/adapter_config.json")).unwrap();
    let shape = ["task_type", "r", "lora_alpha"].map(|key| &config[key]);
    assert_eq!(
        (json!(shape), config["target_modules"].as_array().unwrap().len()),
        (json!(["CAUSAL_LM", 16, 32.0]), 7)
    );

    desk.refuses(&format!("{} -o other", train.replace("qwen2", "mt5")), "only a decoder");
    desk.refuses(&format!("{train} --precision 8 -o other"), "inference alone");
    desk.refuses(
        &format!("{} -o other", train.replace("a.txt", "b.html")),
        "no marks to learn from",
    );
    desk.refuses("train restorer -l yor --train a.txt --lora-rank 2 -o other", "needs --decoder");
}

#[test]
fn a_stored_adapter_opens() {
    let desk = Desk::new()
        .with_fixture("fixtures/language/qwen2", "qwen2")
        .with_fixture("stored/restorer-1", "adapter");
    assert_eq!(desk.output("restore -l yor -m adapter", "oko mi"), "ọkọ̀ mi");
}

#[test]
fn corpus_text_in_a_report_stays_text() {
    let markup = "<script>alert(1)</script>";
    let desk = Desk::new().with("a<i>|.conll", format!("{markup} B-{markup}\nlọ O\n\n").repeat(2));
    desk.output("eval -l yor a<i>|.conll", "");
    let page = desk.text("ohun-eval/report.html");
    assert!(page.contains("<svg") && page.contains("<mark>&lt;script&gt;"));
    assert!(!page.contains("<script") && !page.contains("<i>") && !page.contains("src="));
    assert!(desk.text("ohun-eval/report.md").contains(r"| a\<i\>\|.conll |"));
}
