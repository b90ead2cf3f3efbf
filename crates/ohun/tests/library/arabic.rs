//! The built-in Arabic model. The sentences are model-written, and no speaker has checked them.

use std::sync::LazyLock;

use ohun::text::{Strip, clusters};
use ohun::{Options, Restorer};

static ARABIC: LazyLock<Restorer> = LazyLock::new(|| Restorer::builtin("ar").unwrap());
const BARE: &str = "ذهب الطالب إلى المدرسة، وقرأ كتابا.";

fn with(options: Options) -> Restorer {
    ARABIC.clone().with_options(options).unwrap()
}

/// Compared in one encoding, whichever order this file has shadda in.
fn assert_same(text: &str, expected: &str) {
    assert_eq!(text, ARABIC.orthography().normalize(expected));
}

#[test]
fn bare_text_is_fully_vowelled_and_then_stays() {
    let marked = ARABIC.restore("ذهب الطالب مع المعلم، وقرأ كتابا.");
    assert_same(&marked, "ذَهَبَ الطَّالِبُ مَعَ الْمُعَلِّمِ، وَقَرَأَ كِتَابًا.");
    assert!(marked.contains("\u{651}\u{64E}") && !marked.contains("\u{64E}\u{651}"));
    assert_eq!(ARABIC.restore(&marked), marked);
}

#[test]
fn a_given_vowel_is_kept_and_used_and_no_letter_gets_two() {
    let restored = ARABIC.restore("كُتب الدرس");
    assert!(
        restored.starts_with("كُت") && clusters(&restored).take(3).all(|l| l.chars().count() == 2)
    );
    let is_vowel = |c: &char| ('\u{64B}'..='\u{652}').contains(c) && *c != '\u{651}';
    assert!(clusters(&restored).all(|letter| letter.chars().filter(is_vowel).count() <= 1));
    assert_same(&ARABIC.restore("عُلم"), "عُلِمَ");
}

#[test]
fn tanwin_that_is_typed_on_the_alif_is_not_doubled() {
    let restored = ARABIC.restore("شكراً جزيلاً، قرأت كتاباً جديداً");
    assert_eq!(restored.matches('\u{64B}').count(), 4, "{restored}");
    assert!(restored.starts_with("شُكْ"), "{restored}");
}

#[test]
fn digits_other_scripts_and_hamza_survive() {
    for text in ["اشتريت 3 هواتف USB!", "سأل مسؤول", "٣ ـ الـكتاب «هذا»"]
    {
        let restored = ARABIC.restore(text);
        assert_ne!(restored, text);
        assert_eq!(ARABIC.orthography().strip(&restored, Strip::Marks), text);
    }
}

#[test]
fn case_endings_can_be_left_off_unless_they_were_typed() {
    let restorer = with(Options { no_case_endings: true, ..Options::default() });
    assert!(restorer.restore(BARE).ends_with("مَدْرَسَة، وَقَرَأ كِتَابا."));
    assert!(restorer.restore("في المدرسةِ").ends_with("مَدْرَسَةِ"));
}

#[test]
fn only_a_word_before_a_stop_is_pausal() {
    let restorer = with(Options { pausal: true, ..Options::default() });
    assert!(restorer.restore(BARE).ends_with("مَدْرَسَةْ، وَقَرَأَ كِتَابَا."));
    assert!(restorer.restore("«قرأ الكتاب».").ends_with("كِتَابْ»."));
    assert!(restorer.restore("قرأ الكتابَ.").ends_with("كِتَابَ."));
}

#[test]
fn options_of_another_language_are_refused() {
    let yoruba = Restorer::builtin("yor").unwrap();
    let refusal = yoruba.with_options(Options { pausal: true, ..Options::default() }).unwrap_err();
    assert_eq!(refusal.to_string(), "the Yorùbá orthography describes no pausal forms");
    assert!(
        ARABIC.clone().with_options(Options { syllables: true, ..Options::default() }).is_err()
    );
}
