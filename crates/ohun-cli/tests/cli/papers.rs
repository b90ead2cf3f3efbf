//! Every committed recipe, from end to end, on made-up text and tiny models.

use std::fs;

use fastrand::Rng;
use ohun_experiments::{Catalogue, Overrides, Recipe};

use crate::Desk;

const TINY: &str = "{epochs=1,learning-rate=0.01}";

/// A sentence of random words, which shares no passage with another.
fn sentence(language: &str, rng: &mut Rng) -> Vec<String> {
    let syllables: &[_] = match language {
        "ara" => &["كَ", "تُ", "بِ", "لْ", "مَا", "نُو"],
        "ibo" => &["ka", "nọ", "bị", "lụ", "me", "to"],
        "fon" => &["ká", "ɖɔ", "bɛ̀", "lu", "mǐ", "to"],
        _ => &["ká", "nọ̀", "bẹ", "lù", "mi", "ṣo"],
    };
    (0..6).map(|_| (0..2).map(|_| syllables[rng.usize(..syllables.len())]).collect()).collect()
}

/// Runs a recipe of `language` with some overrides, and gives the tables of its report.
fn run(name: &str, language: &str, overrides: &str) -> String {
    let (path, mut rng) = (format!("../../recipes/{name}.toml"), Rng::with_seed(1));
    let mut desk =
        Desk::new().with_fixture("fixtures", ".").with("recipe.toml", fs::read(&path).unwrap());
    let catalogue = Catalogue::builtin();
    for file in Recipe::open(path.as_ref(), &Overrides::default()).unwrap().files() {
        assert!(catalogue.find(&file).is_some(), "{file} cannot be fetched");
        let tags = match &file {
            file if file.contains("masakhaner") => Some(["B-PER", "O", "O", "B-LOC", "I-LOC", "O"]),
            file if file.contains("masakhapos") => {
                Some(["NOUN", "VERB", "ADP", "NOUN", "ADJ", "ADV"])
            }
            _ => None,
        };
        let line = |_| match (sentence(language, &mut rng), tags) {
            (words, Some(tags)) => {
                String::from_iter(
                    words.iter().zip(tags).map(|(word, tag)| format!("{word} {tag}\n")),
                ) + "\n"
            }
            (words, None) => words.join(" ") + "\n",
        };
        // The recipes of the built-in models take ranges of lines from these.
        let is_long = file.ends_with("dev/fadel.txt") || file.ends_with("tashkeela2-modern.txt");
        let lines = match is_long {
            true => 810,
            false if name == "yor" && file.ends_with("dev/menyo20k.txt") => 3110,
            false if name == language && file.ends_with("dev/mafand.txt") => 1210,
            false => 8,
        };
        desk = desk.with(&file, String::from_iter((0..lines).map(line)));
    }
    let overrides: String =
        overrides.split_whitespace().map(|pair| format!(" --set {pair}")).collect();
    let command = format!("run recipe.toml --out out{overrides}");
    let estimate = desk.output(&format!("{command} --dry-run"), "");
    assert!(estimate.contains("About"), "{estimate}");
    desk.output(&command, "");
    assert!(desk.output(&format!("{command} --dry-run"), "").starts_with("About 0 s"));
    desk.text("out/report.md")
}

#[test]
fn every_budget_is_valid_and_missing_data_names_its_command() {
    for entry in fs::read_dir("../../recipes/papers").unwrap() {
        let desk = Desk::new().with("recipe.toml", fs::read(entry.unwrap().path()).unwrap());
        desk.refuses(
            "run recipe.toml --budget laptop -o out --data d",
            "`ohun data fetch recipe.toml --data d`",
        );
    }
}

#[test]
fn yoruba_ner() {
    let tables =
        run("papers/yoruba-ner", "yor", &format!("encoder=xlm-roberta full={TINY} adapter={TINY}"));
    assert_eq!(tables.matches("| ner | code-switch |").count(), 3);
}

#[test]
fn igbobert() {
    let models = "models=[{name='igbobert',encoder='igbobert'},{name='mbert',encoder='bert'}]";
    let sizes = "sizes={vocabulary=270,layers=1,width=8,heads=2}";
    let tables =
        run("papers/igbobert", "ibo", &format!("{models} {sizes} pretraining.epochs=1 epochs=1"));
    assert!(tables.contains("| igbobert-2e-5 |") && tables.contains("| mbert-1e-4 |"));
}

#[test]
fn corpus_size() {
    let tables = run("papers/corpus-size", "yor", "");
    assert!(
        tables.contains("| Published | 5.0818 ln(words) +12.364 | 84.6 | 88.2 | 137"),
        "{tables}"
    );
    assert!(tables.contains("| word-5-for-most-missed |") && tables.contains("| letter-7 |"));
}

#[test]
fn diacritizers() {
    let models =
        "decoders=[{name='tiny',decoder='language/llama'}] others=['builtin','language/byt5']";
    let tables = run("papers/diacritizers", "yor", models);
    assert!(
        tables.contains("| tiny-562 (guarded) |") && tables.contains("| language/llama (raw) |")
    );
    assert!(
        run("papers/diacritizers-arabic", "ara", "models=['language/gemma']")
            .contains("fixed.txt (raw) |")
    );
}

#[test]
fn fon_multitask() {
    let models = "encoders=['bert','roberta'] baselines=[{name='one',encoder='bert'}] other-languages=['ewe']";
    let tables = run("papers/fon-multitask", "fon", &format!("{models} training={TINY}"));
    assert_eq!(tables.matches("| pos |").count(), 4 * 3 + 1);
}

#[test]
fn restorers() {
    let quick = |models: &[&str]| {
        String::from_iter(models.iter().map(|model| format!("{model}.compact.epochs=1 ")))
    };
    for (name, language, models) in [
        ("yor-commercial", "yor", &["yor-commercial"][..]),
        ("yor", "yor", &["teacher", "restorer", "names", "taggers"]),
        ("ibo", "ibo", &["restorer", "names", "taggers"]),
        ("fon", "fon", &["teacher", "restorer", "names", "taggers"]),
        ("ara", "ara", &["general"]),
    ] {
        assert!(run(name, language, &quick(models)).contains(&format!("| {name} | restore |")));
    }
}
