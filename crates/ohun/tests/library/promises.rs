//! The promises, on arbitrary Unicode, for every kind of engine.

use std::sync::{Arc, LazyLock};

use ohun::engine::{Candidates, Engine, Passage};
use ohun::text::{Form, Orthography, Strip, TextReader, TextWriter};
use ohun::{Model, Pin, Restorer};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use unicode_normalization::UnicodeNormalization;

/// Tries to change every letter of every token.
struct Vandal(Orthography);

impl Engine for Vandal {
    fn orthography(&self) -> &Orthography {
        &self.0
    }

    fn weigh(&self, passages: &[Passage]) -> Vec<Candidates> {
        let weigh = |passage: &Passage| {
            let mut candidates = Candidates::new(passage);
            for token in 0..passage.items().len() {
                let typed = passage.letters(token).iter().copied();
                candidates.add(typed.clone().skip(1), 0.3);
                candidates.add(typed.clone().map(|_| Form(u16::MAX)), 0.3);
                candidates.add(typed.clone().map(|form| Form(form.0 + 1)), 0.3);
                candidates.add(typed.map(|form| self.0.completions(form).last().unwrap()), 0.1);
                candidates.end_token();
            }
            candidates
        };
        passages.iter().map(weigh).collect()
    }
}

static RESTORERS: LazyLock<[Restorer; 4]> = LazyLock::new(|| {
    let stored = |name: &str| Model::open(format!("tests/models/format-1/{name}.ohun")).unwrap();
    [
        Restorer::builtin("yor").unwrap(),
        Restorer::new(&stored("yor-words")).unwrap(),
        Restorer::new(&stored("yor-letters")).unwrap(),
        Restorer::with_engine(Arc::new(Vandal(Orthography::builtin("yor").unwrap()))),
    ]
});

fn restorer() -> impl Strategy<Value = &'static Restorer> {
    (0..RESTORERS.len()).prop_map(|index| &RESTORERS[index])
}

fn text() -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        30 => "(awon|omo|Oko|SI|ti|o|ni|ile|se|the|ọmọ|ṣé|Ọ̀rọ̀|ẹ̀kọ́|wá|ń) ",
        8 => "[a-zA-Zàéọ̀Ṣẹ]{1,7}",
        6 => "[ \t.,'@#:/_0-9\u{300}\u{301}\u{323}\u{329}\u{340}\u{219}\u{FEFF}-]",
        4 => any::<char>().prop_map(String::from),
        1 => "\r\n|\r|\n",
    ];
    prop::collection::vec(piece, 0..60).prop_map(|pieces| pieces.concat())
}

/// Whether `after` is `before` with nothing but dots and tones put in.
fn only_adds_marks(before: &str, after: &str) -> bool {
    let mut before = before.nfd().peekable();
    let is_mark = |c| ['\u{300}', '\u{301}', '\u{323}'].contains(&c);
    after.nfd().all(|c| before.next_if_eq(&c).is_some() || is_mark(c)) && before.next().is_none()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn only_marks_change(restorer in restorer(), text in text()) {
        let orthography = restorer.orthography();
        let restoration = restorer.annotate(&text, &[]);
        let (chars, mut rebuilt, mut copied) = (Vec::from_iter(text.chars()), String::new(), 0);
        for word in &restoration.words {
            prop_assert_eq!(&word.input, &String::from_iter(&chars[word.start.0..word.end.0]));
            if word.output != word.input {
                let typed = orthography.normalize(&word.input);
                prop_assert!(word.output != typed && only_adds_marks(&typed, &word.output), "{word:?}");
                prop_assert!(unicode_normalization::is_nfc(&word.output));
            }
            prop_assert!((0.0..=1.0).contains(&word.confidence), "{word:?}");
            rebuilt.extend(&chars[copied..word.start.0]);
            rebuilt.push_str(&word.output);
            copied = word.end.0;
        }
        rebuilt.extend(&chars[copied..]);
        prop_assert_eq!(&rebuilt, &restoration.text);
        prop_assert_eq!(&rebuilt, &restorer.restore(&text));
    }

    #[test]
    fn pinned_words_do_not_change(restorer in restorer(), text in text(), start in 0..60usize) {
        let words = restorer.annotate(&text, &[Pin::new(start..start + 20)]).words;
        for word in words.iter().filter(|word| word.end.0 > start && word.start.0 < start + 20) {
            prop_assert_eq!(&word.output, &word.input);
        }
    }

    #[test]
    fn dots_only_adds_no_tone(restorer in restorer(), text in text()) {
        let orthography = restorer.orthography();
        let restored = restorer.clone().dots_only().restore(&orthography.strip(&text, Strip::Tones));
        prop_assert_eq!(orthography.strip(&restored, Strip::Tones), restored);
    }

    #[test]
    fn encoding_does_not_matter(restorer in restorer(), text in text()) {
        let answer = |text: &str| restorer.orthography().normalize(&restorer.restore(text));
        let nfd: String = text.nfd().collect();
        for variant in [
            text.nfc().collect(),
            nfd.replace("o\u{323}", "o\u{329}").replace("s\u{323}", "\u{219}"),
            nfd.replace('\u{300}', "\u{340}").replace('\u{301}', "\u{341}"),
            nfd.replace("e\u{301}", "e\u{301}\u{301}"),
            nfd,
        ] {
            // A look-alike is read as such only in a word that is otherwise in the alphabet.
            if restorer.orthography().normalize(&variant) == restorer.orthography().normalize(&text) {
                prop_assert_eq!(answer(&variant), answer(&text));
            }
        }
    }

    #[test]
    fn a_line_does_not_depend_on_its_neighbours(restorer in restorer(), a in text(), b in text()) {
        let (a, b) = (a + "\n", b + "\n");
        prop_assert_eq!(restorer.restore(&(a.clone() + &b)), restorer.restore(&a) + &restorer.restore(&b));
    }
}

#[test]
fn threads_and_read_sizes_do_not_matter() {
    let mut runner = proptest::test_runner::TestRunner::deterministic();
    let mut draw =
        || proptest::strategy::ValueTree::current(&text().new_tree(&mut runner).unwrap());
    let lines: String = (0..300).map(|_| draw()).collect();
    let text = format!("start {lines}{}", lines.replace(['\r', '\n'], " "));

    for restorer in RESTORERS.iter() {
        let expected = restorer.annotate(&text, &[]);
        for (threads, first_read) in [(1, 7), (3, 40_001)] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            assert_eq!(pool.install(|| restorer.annotate(&text, &[])), expected);

            let (head, tail) = text.as_bytes().split_at(first_read);
            let (input, mut out) =
                (TextReader::new("text", std::io::Read::chain(head, tail)), Vec::new());
            pool.install(|| restorer.stream_text(input, &mut TextWriter::new(&mut out), &[]))
                .unwrap();
            assert_eq!(out, expected.text.as_bytes());
        }
    }
}
