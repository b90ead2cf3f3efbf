//! Things in prose that are not words. The sentences are model-written.

use ohun::Restorer;
use ohun::text::Orthography;

#[test]
fn code_paths_initials_and_labels_stay_as_they_are() {
    let yoruba = Restorer::builtin("yor").unwrap();
    for kept in [
        "{oruko}",
        "{{ page.oruko }}",
        "{% include akole %}",
        "%(oruko)s",
        "$oruko",
        "${oruko}",
        "<a href=ile>",
        r"\n",
        "ile.md",
        "omo.srt",
        "aworan.svg",
        "oja.de",
        r"C:\ile\omo",
        "/ile/omo",
        "E. O.",
        "(e)",
    ] {
        let restored = yoruba.restore(&format!("Awon omo naa {kept} ti lo si ile"));
        assert!(restored.starts_with(&format!("Àwọn ọmọ náà {kept} ")), "{restored}");
        assert!(yoruba.check(&format!("Àwọn ọmọ náà {kept} ti lọ sí ilé")).is_empty(), "{kept}");
    }
    for (language, text, kept) in [
        ("yor", "Awon omo nilo Vitamin E lojoojumo", " E "),
        ("ibo", "Umuaka %i gara ulo akwukwo", "%i"),
        ("ara", "ولد سنة 150 هـ في بغداد", " هـ "),
    ] {
        let restored = Restorer::builtin(language).unwrap().restore(text);
        assert!(restored.contains(kept) && restored != text, "{restored}");
    }
}

#[test]
fn a_word_of_one_letter_is_still_a_word() {
    let restored = Restorer::builtin("yor").unwrap().restore("E kaabo. O ti lo si ile.");
    assert!(restored.starts_with('Ẹ') && restored.contains(". Ó "), "{restored}");
}

#[test]
fn normalising_leaves_foreign_names() {
    for (language, name) in [("ibo", "Muñoz"), ("yor", "București"), ("yor", "Ayşe")] {
        assert_eq!(Orthography::find(language).unwrap().normalize_prose(name), name);
    }
    assert_eq!(Orthography::find("yor").unwrap().normalize_prose("işẹ́ şe"), "iṣẹ́ ṣe");
}
