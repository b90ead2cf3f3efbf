//! Inputs that break other taggers, run through the built-in models. The sentences are
//! model-written, and no speaker has checked them.

use std::sync::LazyLock;

use ohun::text::{CharOffset, Sentence, Strip, Task, TextReader};
use ohun::{Model, Tagger, Tagging};
use proptest::prelude::*;
use unicode_normalization::UnicodeNormalization;

static TAGGERS: LazyLock<[Tagger; 3]> =
    LazyLock::new(|| ["yor", "ibo", "fon"].map(|l| Tagger::builtin(l).unwrap()));

fn entities(tagging: &Tagging) -> Vec<(&str, &str)> {
    tagging.entities.iter().map(|entity| (entity.text.as_str(), entity.label.as_str())).collect()
}

fn tokens(tagging: &Tagging) -> Vec<&str> {
    tagging.tokens.iter().map(|token| token.text.as_str()).collect()
}

#[test]
fn names_are_found_with_or_without_marks() {
    for (language, text, person, place) in [
        ("yor", "Ọ̀gbẹ́ni Túndé Adébáyọ̀ lọ sí ìlú Ìbàdàn.", "Túndé Adébáyọ̀", "Ìbàdàn"),
        ("ibo", "Maazị Chinedu Okafọ gara Ọnịcha maka ọrụ.", "Chinedu Okafọ", "Ọnịcha"),
        ("fon", "Tògán Patrice Talon yì Kútɔ́nu.", "Patrice Talon", "Kútɔ́nu"),
    ] {
        let model = Model::builtin(language).unwrap();
        for strip in [None, Some(Strip::Plain)] {
            let typed = |text: &str| {
                strip.map_or(text.to_owned(), |strip| model.orthography().strip(text, strip))
            };
            let tagging = Tagger::new(&model).unwrap().tag(&typed(text));
            assert_eq!(entities(&tagging), [(&*typed(person), "PER"), (&*typed(place), "LOC")]);
            assert_eq!(tagging.tokens.last().unwrap().pos.as_deref(), Some("PUNCT"));
        }
    }
}

#[test]
fn offsets_count_code_points() {
    let word = &TAGGERS[0].tag("😀 Ọ̀yọ́").tokens[1];
    assert_eq!((word.start, word.end), (CharOffset(2), CharOffset(7)));
}

#[test]
fn each_task_cuts_words_as_its_corpus_does() {
    let model = Model::builtin("ibo").unwrap();
    let tag = |task| Tagger::for_task(&model, task).unwrap().tag("Ọ bi n'Enugu.");
    assert_eq!(tokens(&tag(Task::Ner)), ["Ọ", "bi", "n'Enugu", "."]);
    assert_eq!(tokens(&tag(Task::Pos)), ["Ọ", "bi", "n'", "Enugu", "."]);
    assert_eq!(entities(&tag(Task::Ner)), [("n'Enugu", "LOC")]);
    assert_eq!(TAGGERS[1].tag("Ọ bi n'Enugu.").entity_tags(), ["O", "O", "B-LOC", "I-LOC", "O"]);
}

#[test]
fn quotes_stay_on_their_words_only_where_the_corpus_keeps_them() {
    for (language, expected) in
        [("ibo", &["'Anambra", "East'"][..]), ("yor", &["'", "Anambra", "East", "'"])]
    {
        let tagger = Tagger::for_task(&Model::builtin(language).unwrap(), Task::Ner).unwrap();
        assert_eq!(tokens(&tagger.tag("'Anambra East'")), expected);
    }
}

#[test]
fn sentences_end_at_stops_but_not_at_initials() {
    let tagging = TAGGERS[0].tag("Ó ní “mo dé.” J. Adé dé? Ó dára");
    let last =
        tagging.tokens.iter().filter(|token| token.ends_sentence).map(|token| token.text.as_str());
    assert_eq!(last.collect::<Vec<_>>(), ["”", "?", "dára"]);
}

#[test]
fn a_long_line_is_tagged_to_its_end() {
    let tagging = TAGGERS[0].tag(&format!("{}Èkó", "àti ".repeat(600)));
    assert_eq!(tagging.tokens.len(), 601);
    assert!(tagging.tokens.iter().all(|token| token.pos.is_some()));
    assert_eq!(entities(&tagging), [("Èkó", "LOC")]);
}

#[test]
fn an_entity_on_a_seam_appears_once() {
    // Seven tokens a sentence bring the name to every place around some window's end.
    let tagging = TAGGERS[0].tag(&"Ààrẹ Muhammadu Buhari ti dé báyìí. ".repeat(300));
    assert_eq!(entities(&tagging), [("Muhammadu Buhari", "PER"); 300]);
    assert_eq!(tagging.tokens.len(), 2100);
}

#[test]
fn every_token_gets_a_tag() {
    let sentence = Sentence {
        tokens: ["Ó", "\u{200B}", "\u{301}", "", "10 000", "dé"].map(String::from).into(),
        ..Sentence::default()
    };
    for task in Task::ALL {
        assert_eq!(
            TAGGERS[0].retag(task, std::slice::from_ref(&sentence)).unwrap()[0].tags.len(),
            6
        );
    }
    assert_eq!(TAGGERS[0].tag_sentences(&[sentence.tokens])[0].entity_tags().len(), 6);
}

fn text() -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        200 => "(Adé|Buhari|Ọ̀yọ́|lọ|sí|ìlú|n'Enugu|ga-|Dr\\.|ɖò|12ɔ́|ọdún 2019) ?",
        40 => "[ .,'\"?-]",
        10 => any::<char>().prop_map(String::from),
        1 => "\r\n|\n",
    ];
    prop::collection::vec(piece, 0..500).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn tokens_cover_the_text_once_and_offsets_slice_it(language in 0..3usize, text in text()) {
        let tagging = TAGGERS[language].tag(&text);
        let chars = Vec::from_iter(text.chars());
        prop_assert_eq!(&tagging.text, &text);
        let expected: String = ohun::text::tokenize(&text).into_iter().map(|token| &text[token.bytes]).collect();
        prop_assert_eq!(tokens(&tagging).concat(), expected);
        for token in &tagging.tokens {
            prop_assert_eq!(&token.text, &String::from_iter(&chars[token.start.0..token.end.0]));
        }
        for entity in &tagging.entities {
            prop_assert_eq!(&entity.text, &String::from_iter(&chars[entity.start.0..entity.end.0]));
            prop_assert!((0.0..=1.0).contains(&entity.confidence));
        }
        prop_assert!(tagging.entities.windows(2).all(|pair| pair[0].end <= pair[1].start));
    }

    #[test]
    fn encoding_does_not_matter(language in 0..3usize, text in text()) {
        let tags = |text: String| {
            let tagging = TAGGERS[language].tag(&text);
            (tagging.entity_tags(), tagging.tokens.into_iter().map(|token| token.pos).collect::<Vec<_>>())
        };
        prop_assert_eq!(tags(text.nfc().collect()), tags(text.nfd().collect()));
    }

    #[test]
    fn a_line_does_not_depend_on_its_neighbours(language in 0..3usize, a in text(), b in text()) {
        let json = |text: &str| {
            let mut out = Vec::new();
            TAGGERS[language].stream_jsonl(TextReader::new("text", text.as_bytes()), &mut out).unwrap();
            out
        };
        let a = format!("Ó {a}\n");
        let b = format!("Ó {b}\n");
        prop_assert_eq!(json(&(a.clone() + &b)), [json(&a), json(&b)].concat());
    }
}
