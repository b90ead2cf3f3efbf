//! Whatever a file holds, it is refused or only its marks change.

use ohun_document::{Document, Layout};
use ohun_text::{TextWriter, clusters};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{Trickle, rewrite};

fn source() -> impl Strategy<Value = String> {
    let pieces = "oja|oja |o|ja|é|\u{301}|\n|\r\n|\r|\n\n| |\t|,|;|\"|\\\\|<|>|</|<b>|<p>|<code>|</code>|<!--|-->|<title>\
        |<script>|&|&amp;|&lt|\\*|`|\\[|\\]|\\(|\\)|\\||#|- |\\{|\\}|0 --> 1\n";
    prop::collection::vec(prop::string::string_regex(pieces).unwrap(), 0..40)
        .prop_map(|p| p.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn only_the_marks_of_the_running_text_change(
        source in source(),
        name in "a\\.(txt|html|md|srt|csv|tsv|jsonl)",
        paragraphs: bool,
    ) {
        let source = if name == "a.jsonl" { serde_json::json!({ "text": source }).to_string() } else { source };
        let layout = Layout { paragraphs, ..Layout::default() };
        let text = |bytes| Document::open(&name, bytes, &layout).and_then(Document::into_text);
        let Ok(before) = text(source.as_bytes()) else { return Ok(()) };
        let mark = |text: &str| -> String { clusters(text).map(|l| if l == "j" { "ǰ" } else { l }).collect() };

        let mut out = Vec::new();
        let document = Document::open(&name, source.as_bytes(), &layout).unwrap();
        document.rewrite(&mut TextWriter::new(&mut out), |part| mark(part.text())).unwrap();
        prop_assert_eq!(String::from_utf8(out).unwrap().replace('ǰ', "j"), &source[..]);
        prop_assert!(before.matches('j').count() <= source.matches('j').count());
        let trickled = rewrite(&name, Trickle(source.as_bytes()), &layout);
        prop_assert_eq!(trickled.unwrap(), rewrite(&name, source.as_bytes(), &layout).unwrap());
    }
}
