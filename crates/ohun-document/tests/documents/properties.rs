//! Whatever a file holds, it is refused or only its marks change.

use ohun_document::{Document, Layout};
use ohun_text::{TextWriter, clusters};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::packages::{of_each_format, pack, unpack};
use crate::{Trickle, everything, origins, rewrite, text_of};

/// Any mixture of the syntax of all formats.
fn noise() -> impl Strategy<Value = String> {
    let pieces = "oja|oja |o|ja|é|\u{301}|\n|\r\n|\r|\n\n| |\t|,|;|\"|\\\\|<|>|</|<b>|<p>|<code>|</code>|<!--|-->|<title>\
        |<script>|<script/>|&|&amp;|&lt|\\*|`|\\[|\\]|\\(|\\)|\\||#|- |\\{|\\}|\\$|0 --> 1\n|\nmsgstr \"";
    let piece = prop::string::string_regex(pieces).unwrap();
    prop::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}

fn paragraphs() -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec("(oja|ile|é|ko)( (oja|ile|je|[0-9]|&|<|\"|,|'|\\\\)){0,6}", 1..8)
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

/// A valid file of each format that is text, which holds `paragraphs`.
fn files(paragraphs: &[String]) -> Vec<(&'static str, String)> {
    let all = |each: &dyn Fn(&str) -> String| String::from_iter(paragraphs.iter().map(|p| each(p)));
    let quoted = |text: &str| format!("\"{}\"", text.replace('"', "\"\""));
    let conllu_row = |(word, id): (&str, usize)| format!("{id}\t{word}\t_\tX\t_\t_\t_\t_\t_\t_\n");
    let units = all(&|p| format!("<source>a</source><target>{}</target>", escaped(p)));
    vec![
        ("a.txt", all(&|p| format!("{p}\r\n"))),
        ("a.html", all(&|p| format!("<meta charset=utf-8><p>{}", escaped(p)))),
        ("a.md", all(&|p| format!("- {p}\n"))),
        ("a.xml", format!("<a>{}</a>", all(&|p| format!("<b>{}</b>", escaped(p))))),
        ("a.xlf", format!("<xliff>{units}</xliff>")),
        ("a.po", all(&|p| format!("msgid \"a\"\nmsgstr {}\n", json!(p)))),
        ("a.srt", all(&|p| format!("1\n0 --> 1\n{p}\n\n"))),
        ("a.vtt", format!("WEBVTT\n\n{}", all(&|p| format!("0 --> 1\n{}\n\n", escaped(p))))),
        ("a.csv", all(&|p| format!("1,{}\n", quoted(p)))),
        ("a.tsv", all(&|p| format!("1\t{}\n", quoted(p)))),
        ("a.json", format!("{:#}", json!({ "all": paragraphs }))),
        ("a.jsonl", all(&|p| format!("{}\n", json!({ "text": p })))),
        ("a.conll", all(&|p| p.replace(' ', " O\n") + " O\n\n")),
        ("a.conllu", all(&|p| String::from_iter(p.split(' ').zip(1..).map(conllu_row)) + "\n")),
    ]
}

fn mark(text: &str) -> String {
    clusters(text).map(|letter| if letter == "j" { "ǰ" } else { letter }).collect()
}

fn strip(source: &str) -> String {
    source.replace('ǰ', "j").replace("&#496;", "j").replace("\\u01f0", "j")
}

fn marked(name: &str, source: &[u8], layout: &Layout) -> Vec<u8> {
    let mut out = Vec::new();
    let document = Document::open(name, source, layout).unwrap();
    document.rewrite(&mut TextWriter::new(&mut out), |part| mark(part.text())).unwrap();
    out
}

/// Marks `source`, and checks that it then has the same paragraphs in the same places.
fn round_trip(name: &str, source: &[u8], paragraphs: &[String]) -> Vec<u8> {
    let layout = everything().in_folder(Layout::default().format_of(name));
    let out = marked(name, source, &layout);
    let text = text_of(name, source, &layout);
    assert_eq!(text.matches('j').count(), paragraphs.concat().matches('j').count(), "{name}");
    assert_eq!(text_of(name, &out, &layout), mark(&text), "{name}");
    assert_eq!(origins(name, &out, &layout), origins(name, source, &layout), "{name}");
    out
}

fn cases(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(cases(3000))]

    #[test]
    fn only_the_marks_of_any_source_change(
        source in noise(),
        name in "a\\.(txt|html|md|srt|csv|tsv|jsonl|json|xml|po|conll)",
        paragraphs: bool,
    ) {
        let source = match &name[2..] {
            "json" | "jsonl" => json!({ "text": source }).to_string(),
            "xml" => format!("<a>{source}</a>"),
            _ => source,
        };
        let layout = Layout { paragraphs, ..everything().in_folder(Layout::default().format_of(&name)) };
        let Ok(whole) = rewrite(&name, source.as_bytes(), &layout) else { return Ok(()) };
        let out = String::from_utf8(marked(&name, source.as_bytes(), &layout)).unwrap();
        prop_assert_eq!(strip(&out), &source[..]);
        prop_assert_eq!(rewrite(&name, Trickle(source.as_bytes()), &layout).unwrap(), whole);
    }
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn every_format_keeps_its_structure_and_strips_to_its_input(mut paragraphs in paragraphs()) {
        // A sentence in the first row shows that a table has no header.
        paragraphs.insert(0, "mo lo si oja.".to_owned());
        for (name, source) in files(&paragraphs) {
            let out = round_trip(name, source.as_bytes(), &paragraphs);
            prop_assert_eq!(strip(str::from_utf8(&out).unwrap()), source);
        }
        for (name, members) in of_each_format(&Vec::from_iter(paragraphs.iter().map(|p| escaped(p)))) {
            let out = unpack(&round_trip(name, &pack(&members), &paragraphs));
            prop_assert_eq!(Vec::from_iter(out.into_iter().map(|(path, xml)| (path, strip(&xml)))), members);
        }
    }
}
