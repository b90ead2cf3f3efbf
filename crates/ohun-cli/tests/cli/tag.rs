use serde_json::{Value, json};

use crate::{Desk, MARKED};

/// Model-written and model-labelled.
const NER: &str =
    "Adé B-WHO\nlọ O\nsí O\nÌlú B-WHERE\nỌba I-WHERE\n\nÀwọn O\nọmọ O\nrí O\nAdé B-WHO\n";
const POS: &str = "Adé N\nlọ V\nsí P\nÌlú N\nỌba N\n\nÀwọn D\nọmọ N\nrí V\nAdé N\n";
const TRAIN: &str = "train tagger --train ner.txt pos.txt --out model --epochs 30 --overwrite";

fn desk() -> Desk {
    Desk::new().with("ner.txt", NER).with("pos.txt", POS).with("marked.txt", MARKED)
}

#[test]
fn a_tagger_learns_any_labels_from_any_start() {
    let desk = desk();
    for start in ["", "--lang hau", "--from yor", "--lang yor --pretrain marked.txt"] {
        desk.output(&format!("{TRAIN} {start}"), "");
        let tagged = desk.output("tag --model model --format conll", "Ade lo si Ilu Oba");
        assert_eq!(
            tagged, "Ade N B-WHO\nlo V O\nsi P O\nIlu N B-WHERE\nOba N I-WHERE\n\n",
            "{start}"
        );
        assert_eq!(desk.run("restore --model model", "").status.success(), start.contains("yor"));
        assert_eq!(desk.files(), 4);
    }
}

#[test]
fn tags_come_in_every_format() {
    let desk = desk();
    desk.output(TRAIN, "");
    let tag = |options: &str, input| desk.output(&format!("tag --model model {options}"), input);

    let readable = tag("", "Adé lọ\n\nÀwọn ọmọ\n");
    assert!(
        readable.starts_with("[Adé/N WHO ") && readable.ends_with("] lọ/V\n\nÀwọn/D ọmọ/N\n"),
        "{readable}"
    );
    let object: Value = serde_json::from_str(&tag("--format jsonl", " Adé  lọ\r\n")).unwrap();
    assert_eq!(object["text"], " Adé  lọ");
    assert_eq!(object["tokens"][1], json!({"start": 6, "end": 8, "text": "lọ", "pos": "V"}));
    let entity = &object["entities"][0];
    assert_eq!(
        json!([entity["start"], entity["end"], entity["text"], entity["label"]]),
        json!([1, 4, "Adé", "WHO"])
    );

    assert_eq!(tag("--input-format conll --task ner", POS), format!("{NER}\n"));
    assert_eq!(
        tag("--input-format conll --format conll --task pos", "Adé\nlọ\n"),
        "Adé N\nlọ V\n\n"
    );
    let conllu = "# text = Adé lọ\n1\tAdé\t_\tN\t_\t_\t_\t_\t_\tNER=B-WHO\n2\tlọ\t_\tV\t_\t_\t_\t_\t_\tNER=O\n\n";
    assert_eq!(tag("--format conllu", "Adé lọ"), conllu);
    let parsed = "# id = 7\n1\tAdé\tadé\tX\t_\t_\t2\tnsubj\t_\tGloss=crown\n2\tlọ\tlọ\t_\t_\t_\t0\troot\t_\t_\n\n";
    assert_eq!(
        tag("--input-format conllu --task pos", parsed),
        parsed.replace("\tX", "\tN").replace("lọ\t_", "lọ\tV")
    );
}

#[test]
fn what_cannot_be_learnt_or_done_is_refused() {
    let desk =
        desk().with("one.txt", "Ó O\ndé O\n").with("none.txt", "Ó\ndé\n").with("empty.txt", "");
    desk.refuses("train tagger --train one.txt --out model", "one.txt has only one label, O");
    desk.refuses("train tagger --train none.txt --out model", "none.txt, line 1: \"Ó\" has no tag");
    desk.refuses("train tagger --train empty.txt --out model", "no tokens with tags");
    desk.refuses("train tagger --train ner.txt --out ner.txt", "would replace");
    desk.refuses("train tagger --train ner.txt --out model --from yor --lang fon", "not Fon");
    desk.output("train tagger --train ner.txt --out model --epochs 1", "");
    desk.refuses("tag --model model --task pos", "model cannot tag pos; its tasks are: ner");
    desk.refuses("restore --model model", "model cannot restore marks");
    desk.refuses(
        "tag --lang yor --input-format conllu ner.txt",
        "ner.txt, line 1: a CoNLL-U row has ten",
    );
}

#[test]
fn two_systems_are_scored_and_compared() {
    let desk = desk()
        .with("weak.txt", NER.replace("I-WHERE", "O"))
        .with("cut.txt", &NER[..NER.len() - 11]);
    let report: Value =
        serde_json::from_str(&desk.output("score tags ner.txt weak.txt ner.txt --json", ""))
            .unwrap();
    assert_eq!(
        json!([report["f1"], report["accuracy"], report["mode"]]),
        json!([2.0 / 3.0, 8.0 / 9.0, "default"])
    );
    assert_eq!(
        json!([report["second"]["f1"], report["comparison"]["only_right"]]),
        json!([1.0, [0, 1]])
    );
    assert!(desk.output("score tags ner.txt weak.txt --strict", "").contains("strict mode"));
    desk.refuses(
        "score tags ner.txt cut.txt",
        "token 4 of sentence 2: the first has \"Adé\" on line 10",
    );
}

#[test]
fn eval_prints_one_table_and_saves_its_predictions() {
    let desk = desk();
    let table = desk.output("eval --lang yor ner.txt", "");
    let conditions: Vec<_> =
        table.lines().skip(1).map(|row| row.split_whitespace().nth(2).unwrap()).collect();
    assert_eq!(
        conditions,
        ["clean", "stripped", "code-switch", "no-tones", "random", "lower-case"]
    );
    assert!(
        desk.read("ohun-eval/predictions/yor/ner.txt.ner.stripped.txt").starts_with(b"Ade B-WHO ")
    );

    let outcomes: Value = serde_json::from_str(
        &desk.output("eval -l yor marked.txt --conditions clean --json -o other", ""),
    )
    .unwrap();
    assert_eq!(
        json!([outcomes[0]["task"], outcomes[0]["scores"]["words"]]),
        json!(["restore", 17])
    );
}

#[test]
fn the_check_tells_findings_from_failure() {
    let desk = desk();
    assert!(desk.output("data check ner.txt", "").contains("ner.txt: 2 sentences"));
    let found = desk.run("data check ner.txt pos.txt --min-letters 13 --clean clean.txt", "");
    assert_eq!(found.status.code(), Some(1));
    assert!(
        String::from_utf8(found.stdout)
            .unwrap()
            .starts_with("ner.txt:1: shared sentence: is in pos.txt:1\n")
    );
    assert_eq!(desk.read("clean.txt"), NER.split_once("\n\n").unwrap().1.as_bytes());
    desk.refuses("data check gone.txt", "cannot read gone.txt");
    assert!(
        desk.output("data check --agreement ner.txt ner.txt", "").contains("by entity: 1.0000")
    );
}

#[test]
fn conll_is_read_as_its_writer_meant() {
    let numbered = "# sent_id = 1\n1\tAdé\tB-WHO\n2\tlọ\tO\n";
    let desk = desk().with("numbered.conll", numbered).with("plain.conll", "Adé B-WHO\nlọ O\n");
    let scores = desk.output("score tags numbered.conll plain.conll --json", "");
    assert_eq!(serde_json::from_str::<Value>(&scores).unwrap()["f1"], 1.0);

    desk.output("tag -l yor --input-format conll pos.txt -o both.conll", "");
    for task in ["pos", "ner"] {
        let scores =
            desk.output(&format!("score tags both.conll both.conll --task {task} --json"), "");
        assert_eq!(serde_json::from_str::<Value>(&scores).unwrap()["accuracy"], 1.0);
    }
    let restored =
        desk.with("bare.conll", "Awon O\nomo O\n").output("restore -l yor bare.conll", "");
    assert_eq!(restored, "Àwọn O\nọmọ O\n");
}

#[test]
fn the_check_finds_mojibake_and_junk() {
    let desk = Desk::new()
        .with("a.txt", "àwọn ọmọ lọ\nÃ\u{a0}wá»\u{8d}n á»\u{8d}má»\u{8d}\nl1|~ ;;i^ ,%t/ }{r\n");
    let found = String::from_utf8(desk.run("data check -l yor a.txt", "").stdout).unwrap();
    let lines = Vec::from_iter(found.lines().filter(|line| line.contains(": garbled")));
    assert!(lines[0].starts_with("a.txt:2:") && lines[1].starts_with("a.txt:3:"), "{found}");
}
