//! Tag scores on cases small enough to work out on paper.

use ohun_score::{Mode, Resampling, TagScores, agreement, score_tags};
use ohun_text::{Sentence, Task};

const RESAMPLING: Resampling = Resampling { samples: 4000, seed: 1 };

/// Sentences are separated by `|`.
fn tagged(tags: &str) -> Vec<Sentence> {
    let sentence = |tags: &str| Sentence {
        tags: tags.split_whitespace().map(str::to_owned).collect(),
        ..Sentence::untagged(&"w ".repeat(tags.split_whitespace().count()), 1)
    };
    tags.split('|').map(sentence).collect()
}

fn score(gold: &str, output: &str, mode: Mode) -> TagScores {
    score_tags(&tagged(gold), &tagged(output), mode).unwrap()
}

#[test]
fn a_span_with_no_begin_counts_only_in_the_default_mode() {
    let [default, strict] =
        [Mode::Default, Mode::Strict].map(|mode| score("B-LOC I-LOC", "I-LOC I-LOC", mode));
    assert_eq!((default.micro.f1, strict.micro.f1), (1.0, 0.0));
    assert!(
        default.to_string().contains("default mode") && strict.to_string().contains("strict mode")
    );
    assert_eq!(score("B-LOC E-LOC S-PER", "B-LOC I-LOC S-PER", Mode::Strict).micro.recall, 0.5);
}

#[test]
fn parts_of_speech_are_never_scored_as_spans() {
    let scores = score("SCONJ", "CCONJ", Task::Pos.into());
    assert_eq!((scores.accuracy, scores.micro.f1), (0.0, 0.0));
    assert_eq!(scores.confusion["SCONJ"]["CCONJ"], 1);
}

#[test]
fn the_means_weigh_types_differently() {
    let scores =
        score("B-PER B-PER B-PER O B-NEW I-NEW", "B-PER B-PER B-PER B-LOC O O", Mode::Default);
    assert_eq!((scores.micro.precision, scores.micro.recall, scores.accuracy), (0.75, 0.75, 0.5));
    assert_eq!((scores.macro_mean.f1, scores.weighted.f1), (1.0 / 3.0, 0.75));
    assert_eq!((scores.by_type["NEW"].support, scores.by_type["LOC"].support), (1, 0));
}

#[test]
fn files_that_do_not_line_up_are_refused_at_the_first_difference() {
    let (gold, mut other) = (tagged("O | O O O"), tagged("O | O O O"));
    other[1].tokens[1] = "x".into();
    for (output, place) in [
        (tagged("O | O O"), "token 3 of sentence 2"),
        (tagged("O"), "token 1 of sentence 2"),
        (other, "token 2 of sentence 2"),
    ] {
        let error = score_tags(&gold, &output, Mode::Default).unwrap_err().to_string();
        assert!(error.contains(place), "{error}");
    }
}

#[test]
fn an_interval_has_the_width_of_the_binomial() {
    let scores = score(&["X"; 400].join("|"), &["X|Y"; 200].join("|"), Mode::Tokens);
    let [low, high] = scores.intervals(RESAMPLING).f1;
    assert!((low - 0.451).abs() < 0.005 && (high - 0.549).abs() < 0.005, "{low} {high}");
}

#[test]
fn paired_tests_agree_with_the_sign_test() {
    // Of ten sentences on which they differ, the second system gets nine: p = 2 × 11 / 1024.
    let gold = ["X"; 40].join("|");
    let system = |differing: &str| {
        score(&gold, &format!("{differing}|{}", ["X"; 30].join("|")), Mode::Tokens)
    };
    let (first, second) = (system("X|Y|Y|Y|Y|Y|Y|Y|Y|Y"), system("Y|X|X|X|X|X|X|X|X|X"));
    let comparison = first.compare(&second, RESAMPLING);
    assert_eq!(comparison.only_right, [1, 9]);
    assert!((comparison.difference - 0.2).abs() < 1e-12);
    assert!((comparison.mcnemar_p - 22.0 / 1024.0).abs() < 1e-12);
    assert!((comparison.randomisation_p - 22.0 / 1024.0).abs() < 0.007);
    assert!(comparison.bootstrap_p < 0.03 && comparison.interval[0] > 0.0);

    let same = first.compare(&first, RESAMPLING);
    assert_eq!([same.bootstrap_p, same.randomisation_p, same.mcnemar_p], [1.0; 3]);
}

#[test]
fn kappa_discounts_agreement_by_chance() {
    let (a, b) = (tagged("B-PER O B-LOC O"), tagged("B-PER O O O"));
    let kappa = agreement(&[&a, &b], Task::Ner).unwrap();
    // Tokens: 3/4 observed against 30/64 by chance. Entities: 1/2 against 6/16.
    assert!((kappa.by_token.unwrap() - 18.0 / 34.0).abs() < 1e-12);
    assert!((kappa.by_entity.unwrap() - 0.2).abs() < 1e-12);
    assert_eq!(agreement(&[&tagged("O O"), &tagged("O O")], Task::Ner).unwrap().by_token, None);
}
