//! Inputs that break other restorers, run through the built-in models.
//!
//! No speaker has checked these sentences, so the tests hold to properties and not to tones.

use std::sync::LazyLock;

use ohun::text::{CharOffset, Strip};
use ohun::{Pin, Restorer};

static YORUBA: LazyLock<Restorer> = LazyLock::new(|| Restorer::builtin("yor").unwrap());

fn restore(text: &str) -> String {
    YORUBA.restore(text)
}

fn strip(text: &str, strip: Strip) -> String {
    YORUBA.orthography().strip(text, strip)
}

#[test]
fn an_unknown_word_is_left_alone_or_doubted() {
    let word = &YORUBA.annotate("mo ra zorbafon ni oja", &[]).words[2];
    assert_eq!(strip(&word.output, Strip::Marks), "zorbafon");
    assert!(word.output == word.input || word.confidence < 0.5, "{word:?}");
}

#[test]
fn dots_are_kept_and_tones_added() {
    let typed = "ọmọ naa lọ si ọja";
    assert_ne!(restore(typed), typed);
    assert_eq!(strip(&restore(typed), Strip::Tones), typed);
}

#[test]
fn tones_are_kept_and_dots_added() {
    assert_eq!(restore("àwon omo náà ti lo sí ojà"), "àwọn ọmọ náà ti lọ sí ọjà");
}

#[test]
fn a_heading_gets_the_marks_of_the_lower_case_sentence() {
    let lower = restore("mo lo si oja");
    assert_ne!(lower, "mo lo si oja");
    for heading in ["MO LO SI OJA", "Mo Lo Si Oja", "Mo lo si oja"] {
        assert_eq!(restore(heading).to_lowercase(), lower);
        assert_eq!(strip(&restore(heading), Strip::Marks), heading);
    }
}

#[test]
fn english_and_french_are_left_alone() {
    let restored = restore("mo ti ri e, but we have to go to the bank so be on time");
    assert!(restored.ends_with(", but we have to go to the bank so be on time"), "{restored}");
    assert!(!restored.starts_with("mo ti ri e,"), "{restored}");
    for foreign in [
        "I do not want to go, so let me be.",
        "Il a dit que la vie de son père ne le rend pas si triste.",
    ] {
        assert_eq!(restore(foreign), foreign);
    }
}

#[test]
fn links_addresses_and_handles_are_left_alone() {
    let restored = restore("wo https://ile.example/oja/owo ki o ko si ade@ile.example @owo_mi");
    assert!(restored.contains(" https://ile.example/oja/owo kí "), "{restored}");
    assert!(restored.ends_with(" ade@ile.example @owo_mi"), "{restored}");
}

#[test]
fn every_encoding_is_read_alike() {
    for (odd, usual) in [
        ("o\u{329}mo\u{329} naa", "ọmọ naa"),
        ("wo\u{301}\u{323}n ti de", "wo\u{323}\u{301}n ti de"),
        ("\u{219}e o ti de", "ṣe o ti de"),
    ] {
        let normal = |text| YORUBA.orthography().normalize(&restore(text));
        assert_eq!(normal(odd), normal(usual));
    }
}

#[test]
fn a_word_keeps_its_bytes_unless_it_gains() {
    assert_eq!(restore("awo\u{323}n o\u{329}mo\u{329} naa"), "àwọn o\u{329}mo\u{329} náà");
}

#[test]
fn marked_text_comes_back_as_it_was() {
    let marked = "Ọ̀rọ̀ ẹ̀kọ́ ni a ti ń sọ, ṣùgbọ́n o ò gbọ́ ohun tí mo wí.";
    assert_eq!(restore(marked), marked);
    assert_eq!(YORUBA.annotate("ọ̀rọ̀ ẹ̀kọ́", &[]).words.len(), 2);
}

#[test]
fn a_long_line_is_marked_to_the_end() {
    let restoration = YORUBA.annotate(&"awon omo naa ti lo si oja ".repeat(200), &[]);
    assert_eq!(restoration.words.len(), 1400);
    assert_eq!(restoration.text.matches("àwọn ọmọ náà").count(), 200);
    assert_eq!(restoration.words[1399].end, CharOffset(26 * 200 - 1));
}

#[test]
fn the_form_of_a_text_is_kept() {
    for blank in ["", "\n", "\r\n\r\n", " \t ", "\u{FEFF}"] {
        assert_eq!(restore(blank), blank);
    }
    assert_eq!(
        restore("\u{FEFF}awon omo\r\n\r\n  awon\tomo"),
        "\u{FEFF}àwọn ọmọ\r\n\r\n  àwọn\tọmọ"
    );
}

#[test]
fn dots_can_be_added_without_tones() {
    let dots = YORUBA.clone().dots_only();
    assert_eq!(dots.restore("awon omo náà ti lo si oja"), "awọn ọmọ náà ti lọ si ọja");
}

#[test]
fn a_pinned_word_stays_and_informs_its_neighbours() {
    let text = "ile\nawon ti o wa ni ile";
    let free = YORUBA.annotate(text, &[]);
    let pinned = YORUBA.annotate(text, &[Pin::new(12..13)]);
    assert_ne!(free.words[3].output, "o");
    assert_eq!((pinned.words[3].output.as_str(), pinned.words[3].confidence), ("o", 1.0));
    assert_ne!(pinned.words[4].confidence, free.words[4].confidence);
    assert_eq!(pinned, YORUBA.annotate(text, &[Pin::in_line(1, 8..9)]));
}

#[test]
fn alternatives_share_the_probability() {
    let words = YORUBA.annotate("oko wa", &[]).words;
    assert!(!words[0].alternatives.is_empty());
    for word in words {
        let others: Vec<f32> = word.alternatives.iter().map(|other| other.confidence).collect();
        assert!([&[word.confidence], &others[..]].concat().is_sorted_by(|a, b| a >= b));
        assert!(word.confidence + others.iter().sum::<f32>() < 1.001);
    }
}

#[test]
fn igbo_gains_dots_but_no_tones() {
    let igbo = Restorer::builtin("ibo").unwrap();
    assert_eq!(igbo.restore("Umuaka ahu gara ulo akwukwo"), "Ụmụaka ahụ gara ụlọ akwụkwọ");
    assert!(igbo.restore("Umuaka ahu gàrà ulo akwukwo").contains("ahụ gàrà ụlọ"));
    let normal = |text| igbo.orthography().normalize(&igbo.restore(text));
    assert_eq!(normal("o na-añu mmiri"), normal("o na-aṅu mmiri"));
    assert_eq!(normal("o na-an\u{304}u mmiri"), normal("o na-aṅu mmiri"));
}

#[test]
fn fon_gains_its_letters_from_a_plain_keyboard() {
    let fon = Restorer::builtin("fon").unwrap();
    assert_eq!(
        fon.orthography().strip(&fon.restore("Gbeto dokpo wa"), Strip::Marks),
        "Gbɛtɔ ɖokpo wa"
    );
    assert_eq!(fon.orthography().strip(&fon.restore("ɖo axi mɛ do"), Strip::Marks), "ɖo axi mɛ do");
    let normal = |text| fon.orthography().normalize(&fon.restore(text));
    assert_eq!(normal("gb\u{3B5}tɔ ɖo mi\u{306}"), normal("gbɛtɔ ɖo mǐ"));
    assert!(fon.restore("gbeto ελευθερία").ends_with(" ελευθερία"));
}
