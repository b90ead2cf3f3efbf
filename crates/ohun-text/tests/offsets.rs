//! Tokens, sentences and windows all point into the text as it was given.

use ohun_text::{CharOffset, Cutter, TokenKind, Window, sentences, tokenize};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn of_kind(text: &str, kind: TokenKind) -> Vec<&str> {
    tokenize(text).into_iter().filter(|t| t.kind == kind).map(|t| &text[t.bytes]).collect()
}

#[test]
fn a_combining_mark_never_splits_a_word() {
    assert_eq!(of_kind("ọ̀rọ̀ ẹ̀kọ́", TokenKind::Word), ["ọ̀rọ̀", "ẹ̀kọ́"]);
}

#[test]
fn punctuation_ends_words() {
    let words = of_kind("“orílẹ̀-èdè”,n'ilé.Ó àti/tàbí _dé_", TokenKind::Word);
    assert_eq!(words, ["orílẹ̀", "èdè", "n", "ilé", "Ó", "àti", "tàbí", "dé"]);
}

#[test]
fn links_and_identifiers_are_not_words() {
    for link in [
        "https://ile.example/oja?owo=ile#omo",
        "www.oja.africa",
        "ile.com.ng/oja",
        "mailto:ade@ile.example?subject=owo",
        "ade.ola+oja@ile.example",
        "@owo_mi",
        "#OmoYoruba",
        "iwe-mi.pdf",
        "owo_ile",
    ] {
        let text = format!("wo ({link}). O");
        assert_eq!(of_kind(&text, TokenKind::Verbatim), [link]);
        assert_eq!(of_kind(&text, TokenKind::Word), ["wo", "O"]);
    }
    assert_eq!(of_kind("H1N1 ni 2019", TokenKind::Number), ["H1N1", "2019"]);
    assert_eq!(of_kind("12ɔ́ 5km", TokenKind::Word), ["ɔ́"]);
}

#[test]
fn offsets_count_code_points() {
    let windows: Vec<_> = Cutter::blocks("ilé\r\n😀 Ọ̀yọ́").flatten().collect();
    let word = windows[1].spans().nth(1).unwrap();
    assert_eq!(windows[1].tokens[1].bytes, 5..16);
    assert_eq!(
        (word.start.line, word.start.column, word.end.column),
        (1, CharOffset(2), CharOffset(7))
    );
    assert_eq!(word.start.offset, CharOffset(7));
}

#[test]
fn sentences_leave_out_the_space_between_them() {
    let text = " Ṣé o dé?  Mo dé ní 3.30. Ó dára\n";
    let found: Vec<_> = sentences(text).map(|bytes| &text[bytes]).collect();
    assert_eq!(found, ["Ṣé o dé?", "Mo dé ní 3.30.", "Ó dára"]);
}

fn text() -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        400 => "[a-zọẹ\u{300}]{1,4}[ ,] ?",
        20 => any::<char>().prop_map(String::from),
        1 => "\r\n|\r|\n",
    ];
    prop::collection::vec(piece, 0..900).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn windows_make_up_the_text_however_it_arrives(text in text(), size in 1..200usize) {
        let chars: Vec<char> = text.chars().collect();
        let mut cutter = Cutter::default();
        let mut windows: Vec<Window> =
            chars.chunks(size).flat_map(|piece| cutter.push(&String::from_iter(piece))).collect();
        windows.extend(cutter.finish());

        prop_assert_eq!(&windows, &Cutter::blocks(&text).flatten().collect::<Vec<_>>());
        prop_assert_eq!(windows.iter().map(|w| &w.text[w.own.clone()]).collect::<String>(), text.as_str());
        prop_assert_eq!(windows.iter().map(|w| w.core.len()).sum::<usize>(), tokenize(&text).len());
        for window in &windows {
            for (token, span) in window.tokens.iter().zip(window.spans()) {
                let by_offsets = String::from_iter(&chars[span.start.offset.0..span.end.offset.0]);
                prop_assert_eq!(by_offsets, &window.text[token.bytes.clone()]);
            }
        }
    }
}
