//! Every command finds a model by the same names, and trains with the same settings.

use crate::{Desk, MARKED};

const TAGGED: &str = "Adé B-PER\nlọ O\nsí O\nÈkó B-LOC\n\nỌlá B-PER\ndé O\n";

#[test]
fn a_language_names_its_built_in_model_in_every_command() {
    let desk = Desk::new().with("a.txt", MARKED);
    for command in ["restore", "check", "tag"] {
        let expected = desk.run(&format!("{command} -l yor a.txt"), "");
        assert_ne!(expected.status.code(), Some(2), "{command}");
        for model in ["-m yor", "-m Yorùbá", "-l yor -m builtin"] {
            assert_eq!(desk.run(&format!("{command} {model} a.txt"), ""), expected, "{model}");
        }
        desk.refuses(&format!("{command} -m yor -l ibo a.txt"), "not Igbo");
        desk.refuses(&format!("{command} -m builtin a.txt"), "--lang");
    }
}

#[test]
fn a_model_that_cannot_do_the_job_is_refused_with_the_reason() {
    let desk = Desk::new().with("a.txt", MARKED);
    for (arguments, reason) in [
        ("check -m hf:owner/model", "probabilit"),
        ("tag -m chat:toy@http://127.0.0.1:1/v1", "can only restore marks"),
        ("restore -m saved:a.txt", "can only be scored"),
    ] {
        desk.refuses(&format!("{arguments} -l yor a.txt"), reason);
    }
}

#[test]
fn a_command_and_a_recipe_train_the_same_model() {
    for (kind, file, flags, keys) in [
        ("restorer", "a.txt", "--epochs 2", "compact = { epochs = 2 }"),
        (
            "restorer",
            "a.txt",
            "--from builtin --epochs 2",
            "from = 'builtin'\ncompact = { epochs = 2 }",
        ),
        ("restorer", "a.txt", "--engine ngram --order 2", "ngram = { order = 2 }"),
        (
            "tagger",
            "a.conll",
            "--from yor --epochs 2 --seed 3",
            "from = 'yor'\ncompact = { epochs = 2, seed = 3 }",
        ),
    ] {
        let recipe = format!(
            "lang = 'yor'\ndata = [{{ set = 'a', path = '{file}' }}]\n\
            [[step]]\ndo = 'train-{kind}'\nmodel = 'm'\ntrain = ['a']\n{keys}"
        );
        let desk = Desk::new().with("a.txt", MARKED).with("a.conll", TAGGED).with("r.toml", recipe);
        desk.output(&format!("train {kind} -l yor --train {file} -o m.ohun {flags}"), "");
        desk.output("run r.toml --out out", "");

        let command = if kind == "tagger" { "tag" } else { "restore" };
        let results =
            |model| desk.output(&format!("{command} -f jsonl -m {model}"), "Ade lo si oko");
        assert_eq!(results("m.ohun"), results("out/m.ohun"), "{flags}");
    }
}
