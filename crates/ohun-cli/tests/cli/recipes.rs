use serde_json::Value;

use crate::{Desk, MARKED};

const RECIPE: &str = r#"
lang = "yor"
data = [
    { set = "train", path = "marked.txt", without = ["test"], makers = "Us", licence = "CC0" },
    { set = "raw", path = "raw.txt" },
    { set = "test", path = "test.txt" },
]

[[step]]
do = "train-restorer"
model = "teacher"
train = ["train"]
ngram = { order = 2 }

[[step]]
do = "restore"
model = "teacher"
text = ["raw"]
set = "marked"

[[step]]
do = "train-restorer"
model = "student"
train = ["train"]
model-marked = ["marked"]
compact = { epochs = 2, sizes = { hidden = 8 } }

[[step]]
do = "score"
model = "teacher"
test = ["test"]
"#;

fn desk(recipe: &str) -> Desk {
    let desk = Desk::new().with("recipe.toml", recipe).with("marked.txt", MARKED);
    desk.with("raw.txt", "mo lo si oko\n").with("test.txt", "Àwọn ọmọ lọ sí ọjà.\n")
}

#[test]
fn a_recipe_trains_without_its_test_text_and_records_what_it_did() {
    let desk = desk(RECIPE);
    assert!(desk.output("run recipe.toml --out out", "").contains("40.00"));
    assert_eq!(
        desk.read("out/predictions/teacher/test.txt.restore.stripped.txt"),
        "Awon omo lọ sí oja.\n".as_bytes()
    );
    let scores: Value = serde_json::from_slice(&desk.read("out/scores.json")).unwrap();
    assert_eq!(scores[0]["scores"]["word_accuracy"], 0.4);

    let cards = desk.output("models out/teacher.ohun out/student.ohun", "");
    for fact in
        ["40.00% word accuracy on test.txt", "licence: CC0", "raw.txt: 4 words, model-labelled"]
    {
        assert!(cards.contains(fact), "{cards}");
    }
    let again = desk.run("run recipe.toml --out out", "");
    assert!(String::from_utf8(again.stderr).unwrap().contains("resuming"));
}

#[test]
fn a_faulty_recipe_is_refused_before_it_runs() {
    for (right, wrong, message) in [
        ("order = 2", "ordr = 2", "unknown field `ordr`"),
        (r#"test = ["test"]"#, r#"test = ["tset"]"#, r#"there is no set "tset""#),
        (r#"model = "student""#, r#"model = "../student""#, "must be named with letters"),
        (r#"model = "student""#, r#"model = "teacher""#, "defined twice"),
        ("epochs = 2", "epochs = 0", "at least one epoch"),
        ("raw.txt", "gone.txt", "gone.txt does not exist; give the data folder"),
    ] {
        let desk = desk(&RECIPE.replace(right, wrong));
        desk.refuses("run recipe.toml --out out", message);
        assert!(!desk.path("out").exists());
    }
}

#[test]
fn a_recipe_takes_some_lines_respells_them_and_passes_over_unfinished_words() {
    let recipe = r#"
        lang = "yor"
        data = [{ set = "train", path = "marked.txt", lines = [3, 4] }]
        [[step]]
        do = "respell"
        text = ["train"]
        rules = [['s(í)', "ṣ$1"]]
        [[step]]
        do = "train-restorer"
        model = "m"
        train = ["train"]
        unfinished = '^ọj'
        ngram = {}
    "#;
    let desk = desk(recipe).with("broken.toml", recipe.replace("^ọj", "("));
    desk.output("run recipe.toml --out out", "");
    assert_eq!(desk.output("restore -m out/m.ohun", "awon naa si oja"), "àwọn naa ṣí oja");
    desk.refuses("run broken.toml --out out", "unclosed group");
}
