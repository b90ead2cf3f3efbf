//! Text as people type it: other languages, other letters and names. The sentences are model-written.

use fastrand::Rng;
use ohun::text::{Orthography, Strip};
use ohun::train::{
    Corpus, NgramSettings, PreprocessorText, Role, Source, train_ngram, train_preprocessor,
};
use ohun::{Fault, Options, Restorer, WordCounts};

fn builtin(language: &str) -> Restorer {
    Restorer::builtin(language).unwrap()
}

fn respelling(language: &str) -> Restorer {
    builtin(language).with_options(Options { respell: true, ..Options::default() }).unwrap()
}

#[test]
fn other_languages_come_back_as_they_were() {
    let everywhere = [
        "Si tu veux, je te le donne.",
        "Do you see me?",
        "Wetin dey happen for di market today",
        "Yaran sun tafi makaranta da safe",
        "Watoto wamekwenda shuleni asubuhi",
        // No model has seen these two.
        "Voy a la casa de mi madre",
        "Die Kinder sind heute in der Schule",
    ];
    for (language, neighbour) in [
        ("yor", "Umuaka ahu agaala ulo akwukwo"),
        ("ibo", "Awon omo naa ti lo si ile"),
        ("fon", "Awon omo naa ti lo si ile"),
    ] {
        let restorer = builtin(language);
        for line in everywhere.into_iter().chain([neighbour]) {
            assert_eq!(restorer.restore(line), line, "{language}");
        }
    }
    assert_eq!(builtin("yor").restore("na so e be\nI do."), "na so e be\nI do.");
}

#[test]
fn a_foreign_clause_stays_and_is_counted() {
    let restorer = builtin("yor").counting();
    let restored = restorer.try_restore("Mo so fun won pe they should go home now").unwrap();
    assert_eq!(restored, "Mo sọ fún wọn pé they should go home now");
    assert_eq!(restorer.word_counts(), WordCounts { all: 10, foreign: 5 });
}

#[test]
fn tones_do_not_make_igbo_look_foreign() {
    assert_eq!(builtin("ibo").restore("Úmùáká áhù gàrà úlò"), "Ụ́mụ̀áká áhụ̀ gàrà ụ́lọ̀");
}

#[test]
fn each_line_finds_its_language() {
    let lines = [
        ("yor", "Awon omo naa ti lo si ile\n"),
        ("ara", "ذهب الولد إلى المدرسة\n"),
        ("ibo", "Umuaka ahu agaala ulo akwukwo\n"),
        ("fon", "Gbɛtɔ ɖokpo wa xwe tɔn gbe\n"),
    ];
    let typed = String::from_iter(lines.map(|(_, line)| line)) + "The children have gone home";
    let marked = String::from_iter(lines.map(|(language, line)| builtin(language).restore(line)));
    assert_eq!(builtin("auto").restore(&typed), marked + "The children have gone home");
    assert!(builtin("auto").with_lexicon("Adé").is_err());
}

#[test]
fn substitutes_get_the_marks_of_the_word_that_was_meant_and_keep_their_letters() {
    for (language, typed, kept, respelt) in [
        ("yor", "Mo fe she ishe naa", "Mo fẹ́ she ishẹ́ náà", "Mo fẹ́ ṣe iṣẹ́ náà"),
        ("yor", "Awɔn ɔmɔ lɔ si ɔja", "Àwɔn ɔmɔ lɔ sí ɔjà", "Àwọn ọmọ lọ sí ọjà"),
        ("ara", "ذهب الى البيت", "ذَهَبَ اِلَى الْبَيْتِ", "ذَهَبَ إِلَى الْبَيْتِ"),
        ("ara", "هو فى المدرسه", "هُوَ فِى الْمَدْرَسَهِ", "هُوَ فِي الْمَدْرَسَةِ"),
        ("ara", "ﺫﻫﺐ الولـد", "ﺫَﻫَﺐَ الْوَلَـدُ", "ذَهَبَ الْوَلَدُ"),
    ] {
        assert_eq!(builtin(language).restore(typed), kept);
        assert_eq!(respelling(language).restore(typed), respelt);
    }
    let names = "lo si Shoprite ni Washington";
    assert!(respelling("yor").restore(&format!("Won ti {names}")).ends_with("Washington"));
    assert_eq!(builtin("yor").with_lexicon("!ishe").unwrap().restore("ishe naa"), "ishe náà");
}

#[test]
fn variants_are_read_and_normalised_as_the_standard_letters() {
    for (language, typed, standard) in
        [("ara", "کتب فی البیـت ﻻ", "كتب في البيت لا"), ("fon", "gbɛt\u{37B} ɖokpo", "gbɛtɔ ɖokpo")]
    {
        let orthography = Orthography::builtin(language).unwrap();
        assert_eq!(orthography.normalize_prose(typed), standard);
        assert_eq!(respelling(language).restore(typed), builtin(language).restore(standard));
    }
    let yoruba = Orthography::builtin("yor").unwrap();
    assert_eq!(yoruba.normalize_prose("she ɔmɔ"), "she ɔmɔ");
}

#[test]
fn only_marks_change_however_letters_are_typed() {
    let mut rng = Rng::with_seed(1);
    for (language, letters) in [
        ("yor", "sh Sh SH s h ɛ Ɔ ɔ a e o i n l m ẹ ṣ _ _ _"),
        ("ara", "ا أ ه ة ى ي ی ک ـ ﻻ ﺐ ﷲ ل م ن ب _ _ _"),
    ] {
        let letters = Vec::from_iter(letters.split(' '));
        let restorer = builtin(language);
        let bare = |text: &str| restorer.orthography().strip(text, Strip::Marks);
        for _ in 0..300 {
            let typed = String::from_iter((0..20).map(|_| *rng.choice(&letters).unwrap()));
            let typed = typed.replace('_', " ");
            let restored = restorer.restore(&typed);
            assert_eq!(bare(&restored), bare(&typed), "{typed} became {restored}");
            assert!(typed.contains('ṣ') || !restored.contains("ṣh"), "{restored}");
            restorer.check(&restored);
        }
    }
}

#[test]
fn known_names_are_spelt_as_names_and_foreign_ones_are_left_or_doubtful() {
    let restorer = builtin("yor");
    assert_eq!(restorer.restore("Ojo\nTitilayo, Ojo"), "Òjó\nTítílayọ̀, Òjó");
    assert!(restorer.restore("Won de ni ojo keta").contains("ọjọ́"));
    for word in restorer.annotate("Okeke\nImo\nOkeke, Imo", &[]).words {
        assert!(word.output == word.input || word.confidence < 0.75, "{word:?}");
    }
}

#[test]
fn a_name_has_one_spelling_whatever_its_sentence() {
    let text = "Won lo si Sagamu ni ana\nOba ilu Sagamu ti de\nAwon ara Sagamu, ati Ijebu\nSagamu ni won wa";
    let words = builtin("yor").annotate(text, &[]).words;
    let names = Vec::from_iter(words.iter().filter(|word| word.input == "Sagamu"));
    assert!(names.iter().all(|name| name.output == names[0].output), "{names:?}");
}

#[test]
fn a_typed_spelling_carries_within_a_line_or_a_document_and_no_further() {
    let restorer = builtin("yor");
    assert!(restorer.restore("Tìnùbù ati Bola Ahmed Tinubu").ends_with("Tìnùbù"));
    let text = "Ààrẹ Tìnùbù ti dé.\nWon ki Tinubu ku aabo.";
    assert!(!restorer.restore(text).contains("Tìnùbù kú"));
    assert_eq!(restorer.for_document(text).restore(text).matches("Tìnùbù").count(), 2);
}

#[test]
fn checking_reports_the_variants_of_a_name() {
    let text = "Ààrẹ Tinúbú ti dé.\nWọ́n kí Tinúbù.\nÀwọn ọmọ rí Tinúbú.";
    let findings = builtin("yor").for_document(text).check(text);
    let [variant] = &Vec::from_iter(findings.iter().filter(|f| f.kind == Fault::Variant))[..]
    else {
        panic!("{findings:?}");
    };
    assert_eq!(
        (&*variant.word, variant.fix(0.5), variant.fix(0.9)),
        ("Tinúbù", Some("Tinúbú"), None)
    );
}

#[test]
fn a_model_that_has_seen_no_other_language_leaves_english_and_french_alone() {
    let lines = ["mo lọ sí ọjà láti ra iṣu", "ó sọ pé à ti dé ilé", "wọ́n tò sí ọ̀nà ní àná lẹ́ẹ̀kan"];
    let lines = Vec::from_iter(lines.repeat(20).into_iter().map(str::to_owned));
    let source = Source::new("notes", Role::Train);
    let mut corpus = Corpus::new(Orthography::builtin("yor").unwrap());
    corpus.add(source.clone(), &lines).unwrap();
    let mut model = train_ngram(&corpus, NgramSettings::default()).unwrap();
    let foreign = "we have to go so that they see\nil a dit que si tu veux de la viande";
    assert_ne!(Restorer::new(&model).unwrap().restore(foreign), foreign);

    train_preprocessor(&mut model, &[PreprocessorText { source: &source, lines: &lines }], 1)
        .unwrap();
    let restorer = Restorer::new(&model).unwrap();
    assert_eq!(restorer.restore(foreign), foreign);
    assert_eq!(restorer.restore("o so pe a ti de ile"), lines[1]);
}
