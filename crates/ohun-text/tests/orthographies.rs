//! Stripping, normalising and the orthography file.

use ohun_text::{Orthography, Overlap, Strip};

fn language(name: &str) -> Orthography {
    Orthography::builtin(name).unwrap()
}

#[test]
fn a_language_has_many_names() {
    for name in ["yor", "YO", "Yoruba", "Yorùbá", "YORU\u{300}BA\u{301}"] {
        assert_eq!(language(name).code(), "yor");
    }
    let message = Orthography::builtin("klingon").unwrap_err().to_string();
    assert!(message.contains("yor (Yorùbá), ibo (Igbo), fon (Fon), ara (Arabic)"), "{message}");
}

#[test]
fn stripping_removes_what_was_asked_for() {
    for (name, strip, marked, bare) in [
        ("yor", Strip::Marks, "Ọ̀RỌ̀ ẹ̀kọ́, ńṣe 2ọ́!", "ORO eko, nse 2o!"),
        ("yor", Strip::Tones, "Ọ̀rọ̀ ẹ̀kọ́ ńṣe", "Ọrọ ẹkọ nṣe"),
        ("yor", Strip::Marks, "Knežević t\u{301}i", "Knezevic ti"),
        ("yor", Strip::Marks, "καλημέρα йод नमस्ते ❤\u{FE0F}", "καλημέρα йод नमस्ते ❤\u{FE0F}"),
        ("ibo", Strip::Tones, "ụ̀lọ̀ aṅụ́", "ụlọ aṅụ"),
        ("fon", Strip::Marks, "Ɖɔ̌ gbɛ̀tɔ́", "Ɖɔ gbɛtɔ"),
        ("fon", Strip::Plain, "Ɖɔ̌ gbɛ̀tɔ́ çɛ́", "Do gbeto ce"),
        ("ara", Strip::Marks, "سَأَلَ مَسْؤُولٌ", "سأل مسؤول"),
        ("ara", Strip::Plain, "سأل مسؤول", "سأل مسؤول"),
        ("ara", Strip::Marks, "هَٰذَا أَٰ", "هٰذا أٰ"),
    ] {
        assert_eq!(language(name).strip(marked, strip), bare);
    }
}

#[test]
fn every_encoding_normalises_to_one() {
    for (name, typed, normal) in [
        ("yor", "o\u{329}mo\u{329}", "ọmọ"),
        ("yor", "o\u{323}\u{301} o\u{301}\u{323} ó\u{329}", "ọ\u{301} ọ\u{301} ọ\u{301}"),
        ("yor", "\u{219}e \u{218}e", "ṣe Ṣe"),
        ("yor", "a\u{340}a\u{341}", "àá"),
        ("yor", "ọ\u{323}ja\u{300}\u{300} ọ\u{329}", "ọjà ọ"),
        ("yor", "Wałęsa façade", "Wałęsa façade"),
        ("ibo", "añụ an\u{304}ụ AÑỤ", "aṅụ aṅụ AṄỤ"),
        ("fon", "gb\u{3B5} mi\u{306} \u{D0}ò", "gbɛ mǐ Ɖò"),
        ("fon", "ελευθερία", "ελευθερία"),
        ("ara", "رب\u{64E}\u{651} رب\u{651}\u{64E}", "رب\u{651}\u{64E} رب\u{651}\u{64E}"),
    ] {
        assert_eq!(language(name).normalize(typed), normal, "{typed:?}");
    }
}

#[test]
fn syllables_are_vowels_and_syllabic_nasals() {
    let yoruba = language("yor");
    for (word, syllables) in
        [("lọ", 1), ("wọ́n", 1), ("ń", 1), ("ńlá", 2), ("nǹkan", 3), ("Yorùbá,", 3)]
    {
        assert_eq!(yoruba.syllables(word), syllables, "{word}");
    }
    assert_eq!(language("ara").syllables("كَتَبَ"), 3);
}

#[test]
fn a_new_language_needs_only_a_file() {
    let source = "code = 'xx'\nname = 'Test'\nunmarked = 'b ñ'\n[forms]\nn = ''\n'A E' = '◌́ ◌̃'";
    let orthography = Orthography::parse(source).unwrap();
    assert_eq!(orthography.strip("bãñé zãñ", Strip::Marks), "bañe zañ");
}

#[test]
fn a_faulty_file_is_explained() {
    for (body, fault) in [
        ("tone = ''\n[forms]\na = 'á'", "line 3: unknown field `tone`"),
        ("[forms]\na = 'áà'", "is not one letter"),
        ("[forms]\na = ''", "no marked form"),
        ("[forms]\na = 'á'\ne = 'á'", "listed under two letters"),
    ] {
        let error = Orthography::parse(&format!("code = 'x'\nname = 'X'\n{body}")).unwrap_err();
        assert!(error.to_string().contains(fault), "{error}");
    }
}

#[test]
fn shared_text_is_found_whatever_its_marks_case_and_line_breaks() {
    let overlap = Overlap::new(["Ó dára. Àwọn ọmọ ti lọ sí ọjà."].iter());
    assert!(overlap.touches("awon omo ti lo si oja"));
    assert!(!overlap.touches("Ó dára."));
    assert!(!overlap.touches("Àwọn ọmọ ti lọ sí ilé."));
}

#[test]
fn syllables_make_up_their_word_and_have_their_tones() {
    for (word, expected) in [
        ("Yorùbá", "Yo:M rù:L bá:H"),
        ("àwọn", "à:L wọn:M"),
        ("gbangba", "gban:M gba:M"),
        ("Ògúndélé", "Ò:L gún:H dé:H lé:H"),
        ("òrombó", "ò:L ro:M m:M bó:H"),
        ("Oǹdó", "O:M ǹ:L dó:H"),
        ("ńlá", "ń:H lá:H"),
        ("náà", "ná:H à:L"),
        ("ẹni", "ẹ:M ni:M"),
        ("gban\u{304}go\u{329}\u{341}", "gba:M n\u{304}:M go\u{329}\u{341}:H"),
        ("l", ""),
    ] {
        let syllables = language("yor").split_syllables(word);
        let shown: Vec<_> =
            syllables.iter().map(|s| format!("{}:{}", s.text, s.tone.as_ref().unwrap())).collect();
        assert_eq!(shown.join(" "), expected);
    }
}

#[test]
fn endings_change_only_the_last_marks() {
    let arabic = language("ara");
    for (word, without_case, pausal) in [
        ("كِتَابٌ", "كِتَاب", "كِتَابْ"),
        ("كِتَابًا", "كِتَابا", "كِتَابَا"),
        ("مَدْرَسَةً", "مَدْرَسَة", "مَدْرَسَةْ"),
        ("حَقٌّ", "حَقّ", "حَقّ"),
        ("هُوَ", "هُو", "هُو"),
        ("فِي", "فِي", "فِي"),
        ("وَ", "وَ", "وَ"),
    ] {
        for (endings, expected) in [(arabic.case_endings(), without_case), (arabic.pause(), pausal)]
        {
            let (mut spelling, mut written) = (Vec::new(), String::new());
            assert!(arabic.spell(word, &mut spelling));
            endings.apply(&arabic, &mut spelling);
            arabic.write(&spelling, word, &mut written);
            assert_eq!(written, expected);
        }
    }
}

#[test]
fn speech_rules_leave_alone_what_checkpoints_know_an_orthography_by() {
    for (code, length) in [("yor", 531), ("ara", 540)] {
        assert_eq!(language(code).written_part().len(), length);
    }
}
