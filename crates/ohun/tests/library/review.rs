//! House lexicons, confidence and checking. The sentences are model-written.

use std::sync::LazyLock;

use ohun::{Fault, Options, Pin, Restorer};

static YORUBA: LazyLock<Restorer> = LazyLock::new(|| Restorer::builtin("yor").unwrap());

fn with(lexicon: &str) -> Restorer {
    YORUBA.clone().with_lexicon(lexicon).unwrap()
}

fn faults(restorer: &Restorer, text: &str) -> Vec<(String, Fault)> {
    let findings = restorer.check(text).into_iter();
    findings.map(|finding| (text[finding.bytes].to_owned(), finding.kind)).collect()
}

#[test]
fn house_spellings_win_over_the_model_in_any_case() {
    let restorer = with("\u{FEFF}# names\r\n\r\n  òjá  \r\n\"Adè\",\r\n");
    assert_eq!(restorer.restore("Ade lo si oja, OJA"), "Adè lọ sí òjá, ÒJÁ");
    assert_eq!(restorer.annotate("oja", &[]).words[0].confidence, 1.0);
}

#[test]
fn a_line_is_used_however_an_editor_wrote_it() {
    for line in ["Adeola,Àdèólà", "Adeola\tÀdèólà", "- Àdèólà", "2. Àdèólà", "Àdèólà # a name"]
    {
        assert_eq!(with(line).restore("Adeola"), "Àdèólà", "{line}");
    }
}

#[test]
fn an_entry_with_a_capital_matches_only_words_with_one() {
    let restorer = with("Ògùn\n!Imo");
    for text in ["awon omo ogun", "imo ati oye"] {
        assert_eq!(restorer.restore(text), YORUBA.restore(text));
    }
    assert!(restorer.restore("ipinle Ogun ati Imo").ends_with("Ògùn àti Imo"));
}

#[test]
fn an_arabic_entry_is_a_stem() {
    let restorer = Restorer::builtin("ara").unwrap().with_lexicon("عَمَّان").unwrap();
    let restored = restorer.restore("سافرت إلى عمان وعمان");
    let stem = restorer.orthography().normalize("عَمَّان");
    let words = Vec::from_iter(restored.split(' ').skip(2));
    assert!(words[0].starts_with(&stem) && words[0].len() > stem.len(), "{restored}");
    assert!(words[1].starts_with("وَ") && words[1].contains(&stem), "{restored}");
}

#[test]
fn the_longest_phrase_wins_and_then_the_capital_that_agrees() {
    let restorer = with("ílé\nìlè-ìfè\nadè\nÁde");
    assert_eq!(restorer.restore("ile-ife, ile, Ade, ade"), "ìlè-ìfè, ílé, Áde, adè");
}

#[test]
fn a_phrase_is_found_across_every_window_seam() {
    let text = "ile ife ati ".repeat(400);
    assert_eq!(with("ìlè ìfè").restore(&text).matches("ìlè ìfè").count(), 400);
}

#[test]
fn typed_marks_and_pins_win_over_the_lexicon() {
    let restorer = with("ọ̀já");
    assert_eq!(restorer.restore("ọja"), "ọ̀já");
    assert!(restorer.restore("ojà").ends_with("jà"));
    assert_eq!(restorer.annotate("oja", &[Pin::new(0..3)]).text, "oja");
}

#[test]
fn an_untouchable_word_keeps_its_bytes_and_is_never_flagged() {
    let restorer = with("!awon\nnaa");
    assert_eq!(restorer.restore("Awo\u{329}n omo naa"), "Awo\u{329}n ọmọ naa");
    assert_eq!(faults(&restorer, "Áwón ọmọ naa ti dé"), []);
}

#[test]
fn a_lexicon_that_is_unclear_is_refused_with_its_line() {
    for (lexicon, message) in [
        ("ọkọ\nilé\nọkọ̀", "line 3: line 1 treats the same word in another way"),
        ("market\tọjà", "line 1: a pair is a bare word"),
        ("Adé (a name)", "line 1: an entry cannot hold"),
        ("\nMüller", "line 2: Müller has a mark"),
        ("!", "line 1: there is no word"),
    ] {
        let error = YORUBA.clone().with_lexicon(lexicon).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn exactly_the_words_below_the_minimum_confidence_stay_as_typed() {
    let text = "Awon omo naa ra oko ati zorbafon ni oja";
    let options = Options { min_confidence: 0.9, ..Options::default() };
    let careful = YORUBA.clone().with_options(options).unwrap().annotate(text, &[]);
    let usual = YORUBA.annotate(text, &[]);
    assert!(careful.text != usual.text && careful.text != text);
    for (careful, usual) in careful.words.iter().zip(&usual.words) {
        assert_eq!(
            &careful.output,
            if usual.confidence < 0.9 { &usual.input } else { &usual.output }
        );
    }
}

#[test]
fn each_kind_of_fault_is_found_with_a_suggestion() {
    let text = "Àwọn òmò náà ti lọ sí ilé.\nGb\u{301}ogbo àwọn ènìyàn pelu ìjọba ló mọ̀.";
    let expected =
        [("òmò", Fault::Wrong), ("Gb\u{301}ogbo", Fault::Impossible), ("pelu", Fault::Missing)];
    assert_eq!(faults(&YORUBA, text), expected.map(|(word, fault)| (word.to_owned(), fault)));
    let findings = YORUBA.check(text);
    let fixes: Vec<_> = findings.iter().map(|finding| finding.fix(0.5)).collect();
    assert_eq!(fixes, [Some("ọmọ"), Some("Gbogbo"), Some("pẹ̀lú")]);
}

#[test]
fn findings_keep_their_places_on_a_long_line() {
    let found = faults(&YORUBA, &"Àwọn òmò náà ti lọ sí ilé. ".repeat(200));
    assert_eq!(found.iter().filter(|(word, _)| word == "òmò").count(), 200);
}

#[test]
fn foreign_words_and_unjudged_tones_are_not_faults() {
    assert_eq!(faults(&YORUBA, "Nous sommes très heureux de parler français cet été."), []);
    assert_eq!(faults(&YORUBA.clone().dots_only(), "Awọn ọmọ náà ti lọ si ile"), []);
    assert_eq!(faults(&Restorer::builtin("ibo").unwrap(), "Ụ́mụ̀áká áhụ̀ gàrà ụ́lọ̀ ákwụ́kwọ́"), []);
}

#[test]
fn marks_that_differ_from_the_house_are_listed_but_never_fixed() {
    let findings = with("Adè").check("Adé ti dé");
    assert_eq!((findings[0].fix(0.5), findings[0].fix(0.9)), (Some("Adè"), None));
}

#[test]
fn a_batch_gives_what_its_texts_give_alone() {
    let long = "awon omo lo si oja\n".repeat(9000);
    let texts = ["mo lo si oja", "", &long, "ile\r", "\nwa"];
    assert_eq!(YORUBA.restore_all(&texts), texts.map(|text| YORUBA.restore(text)));
    let pins = [Pin::new(4..9), Pin::new(0..1), Pin::new(0..5)];
    let batch = YORUBA.annotate_all(&["oja", texts[0]], &[&[], &pins]);
    assert_eq!([&batch[0].text, &batch[1].text], ["ọjà", "mo lo si ọjà"]);
}
