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
}

#[test]
fn a_faulty_recipe_is_refused_before_it_runs() {
    for (right, wrong, message) in [
        ("order = 2", "ordr = 2", "unknown field `ordr`; did you mean `order`?"),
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

#[test]
fn only_the_steps_that_a_change_touches_are_done_again() {
    let desk = desk(RECIPE);
    let started = |desk: &Desk, options: &str| -> Vec<String> {
        let said =
            String::from_utf8(desk.run(&format!("run recipe.toml --out out {options}"), "").stderr)
                .unwrap();
        let is_a_start = |line: &&str| line.split(' ').count() == 2;
        said.lines().filter(is_a_start).map(str::to_owned).collect()
    };
    let all = ["train teacher", "restore marked", "train student", "score teacher"];
    assert_eq!(started(&desk, ""), all);
    let results = || (desk.text("out/report.md"), desk.output("models out/teacher.ohun", ""));
    let first = results();
    assert!(started(&desk, "").is_empty());
    assert_eq!(results(), first);
    assert!(desk.text("out/report.html").contains("student: training loss"));

    assert_eq!(started(&desk, "--set student.compact.epochs=1"), ["train student"]);
    std::fs::remove_file(desk.path("out/teacher.ohun")).unwrap();
    assert_eq!(started(&desk, ""), ["train teacher", "train student"]);
    let desk = desk.with("raw.txt", "oko mi\n");
    assert_eq!(started(&desk, ""), all[1..3]);

    let record: Value = serde_json::from_slice(&desk.read("out/run.json")).unwrap();
    assert_eq!(record["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(
        record["sha256"]["raw.txt"],
        "f3ee99c98333a6ef4fb3b03b81b40ef3d93096842cda935f8c219bd4753fb904"
    );
}

#[test]
fn values_fill_a_recipe_and_seeds_repeat_it() {
    let recipe = r#"
        lang = "yor"
        values = { orders = [1, 2], file = "marked" }
        budget.small = { orders = [1] }
        data = [{ set = "all", path = "{{file}}.txt" }]
        step = [
            { do = "train-restorer", each.n = "{{orders}}", model = "m{{n}}", train = ["all"], ngram.order = "{{n}}" },
            { do = "score", model = "m1", test = ["all"], sample = 2 },
        ]
    "#;
    let desk = desk(recipe);
    let tables =
        desk.output("run recipe.toml -o out --budget small --set seeds=[5,6] --set file=test", "");
    assert!(tables.contains("Standard deviation") && tables.contains("m1, seed 6"), "{tables}");
    assert!(desk.path("out/seed.6/m1.ohun").exists() && !desk.path("out/m2.ohun").exists());
    assert!(desk.output("models out/m1.ohun --json", "").contains("Run with the budget"));

    for (options, message) in [
        ("--set order=[1]", "did you mean `orders`?"),
        ("--set m2.ngram.oder=1", "unknown field `oder`; did you mean `order`?"),
        ("--set m3.ngram.order=1", "there is no value or model \"m3\""),
        ("--set m2.ngram.order=many", "the step m2: invalid type"),
        ("--set m2.lora.rank=2", "a setting of a fine-tuned decoder"),
        ("--budget smal", "did you mean `small`?"),
        ("--set seeds=[1,1]", "a seed is given twice"),
    ] {
        desk.refuses(&format!("run recipe.toml -o other {options}"), message);
    }
    let desk = desk.with(
        "recipe.toml",
        RECIPE.replace("\"teacher\"\ntest", "\"chat:m@http://127.0.0.1:9\"\ntest"),
    );
    desk.refuses("run recipe.toml -o other", "cannot send text away by itself");
}
