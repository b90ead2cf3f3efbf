//! Scores on texts small enough to count by eye.

use ohun_score::{Error, MarkScores, score_marks};
use ohun_text::Orthography;

fn score(language: &str, gold: &[&str], output: &[&str]) -> Result<MarkScores, Error> {
    score_marks(&Orthography::builtin(language).unwrap(), gold, output)
}

#[test]
fn each_rate_counts_its_own_errors() {
    // One tone is missing from "sí", and one dot from "ọjà".
    let scores = score("yor", &["Mo lọ sí ọjà ."], &["Mo lọ si ojà ."]).unwrap();
    assert_eq!((scores.words, scores.word_accuracy), (4, 0.5));
    assert_eq!(scores.wer, 2.0 / 5.0);
    assert_eq!(scores.cer, 2.0 / 18.0);
    assert_eq!(scores.der, 2.0 / 7.0);
    assert_eq!((scores.tone_error_rate, scores.dot_error_rate), (0.25, 0.25));
    assert_eq!((scores.hallucination_wer, scores.altered_lines), (0.0, 0));
    let by_syllables: Vec<_> = scores.by_syllables.iter().map(|s| (s.words, s.errors)).collect();
    assert_eq!(by_syllables, [(3, 1), (1, 1), (0, 0), (0, 0)]);
}

#[test]
fn a_line_that_gains_a_word_is_wrong_throughout() {
    let scores = score("yor", &["ilé wa", "ó dé"], &["ilé wa ni", "ó dé"]).unwrap();
    assert_eq!((scores.word_accuracy, scores.altered_lines), (0.5, 1));
    assert_eq!((scores.wer, scores.hallucination_wer), (0.25, 0.25));
}

#[test]
fn encoding_is_not_an_error() {
    for (language, gold, output) in [
        ("yor", "o\u{323}\u{300}ro\u{329}\u{300} ile\u{301}\u{301}", "ọ̀rọ̀ ilé"),
        ("ara", "رَب\u{651}\u{64E}", "رَب\u{64E}\u{651}"),
    ] {
        let scores = score(language, &[gold], &[output]).unwrap();
        assert_eq!(
            (scores.word_accuracy, scores.wer, scores.cer, scores.der),
            (1.0, 0.0, 0.0, 0.0)
        );
    }
}

#[test]
fn an_empty_reference_line_is_counted() {
    let scores = score("yor", &["", "ilé wa"], &["ọjà", "ilé wa"]).unwrap();
    assert_eq!((scores.lines, scores.wer, scores.altered_lines), (2, 0.5, 1));
}

#[test]
fn blank_lines_at_the_end_of_one_text_do_not_matter() {
    for (gold, output) in [(&["ilé", "", " "][..], &["ilé"][..]), (&["ilé"], &["ilé", ""])] {
        assert_eq!(score("yor", gold, output).unwrap().word_accuracy, 1.0);
    }
}

#[test]
fn what_cannot_be_scored_is_refused() {
    assert!(matches!(
        score("yor", &["a", "b"], &["a"]),
        Err(Error::LineCounts { gold: 2, output: 1 })
    ));
    assert!(matches!(score("yor", &["", "12"], &["", "12"]), Err(Error::NoWords)));
}

#[test]
fn arabic_is_counted_in_four_named_ways() {
    // One wrong case ending, and one vowel that the reference lacks.
    let arabic = ohun_text::Orthography::builtin("ara").unwrap();
    let scores =
        ohun_score::score_marks(&arabic, &["كَتَبَ،قالَ USB لَهُ"], &["كَتَبُ،قَالَ USB لَهُ"]).unwrap();
    let vowelling = scores.vowelling.unwrap();
    let rates = vowelling.variants.map(|variant| (variant.der, variant.wer));
    assert_eq!(rates, [(2. / 8., 2. / 3.), (1. / 6., 1. / 3.), (1. / 5., 1. / 3.), (0., 0.)]);
    assert_eq!((scores.der, scores.wer, vowelling.der_marked), (2. / 8., 2. / 3., 1. / 6.));
    assert_eq!(vowelling.variant, "with case endings, every letter");
}

#[test]
fn a_long_line_is_scored_in_stretches_or_refused() {
    let gold = "ilé wa ".repeat(10_000);
    let scores = score("yor", &[&gold], &[&gold.replace('é', "e")]).unwrap();
    assert_eq!((scores.word_accuracy, scores.wer), (0.5, 0.5));
    let unrelated = score("yor", &[&gold], &[&"ọjà ".repeat(20_000)]);
    assert!(matches!(unrelated, Err(Error::LongLine { .. })));
}
