//! Both engines learn toy corpora. The sentences are model-written, and no speaker has checked
//! them.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

use ohun::text::{Orthography, Sentence, Strip, Task};
use ohun::train::{
    Checkpoints, CompactSettings, Corpus, Device, Event, NgramSettings, Role, Sizes, Smoothing,
    Source, TaggedCorpus, TaggerSettings, Unit, adapt_compact, train_compact, train_ngram,
    train_tagger,
};
use ohun::{Model, Restorer, Tagger};

const YORUBA: &[&str] = &["ọkọ̀ náà ti dé", "ọkọ mi ti dé", "mo lọ sí oko", "àwọn ọmọ lọ sí ọjà"];
const FON: &[&str] = &["Gbɛtɔ́ ɖokpó wá", "un ɖɔ xó ɖé", "é yì axi mɛ̀", "vǐ lɛ́ ɖò xwé"];
const ARABIC: &[&str] = &["كَتَبَ الْوَلَدُ الد\u{651}\u{64E}رْسَ", "هَذِهِ كُتُبٌ جَدِيدَةٌ", "سَأَلَ مَسْؤُولٌ"];

fn corpus(language: &str, lines: &[&str]) -> Corpus {
    let mut corpus = Corpus::new(Orthography::builtin(language).unwrap());
    corpus.add(Source::new("toy", Role::Train), &lines.repeat(20)).unwrap();
    corpus
}

fn small() -> CompactSettings {
    let sizes = Sizes { embedding: 16, hidden: 16, query: 16, ..Sizes::default() };
    CompactSettings { epochs: Some(60), learning_rate: 0.01, sizes, ..CompactSettings::default() }
}

fn every_engine(corpus: &Corpus) -> Vec<Model> {
    let mut models = vec![train_compact(corpus, small(), None, &mut |_| ()).unwrap()];
    for unit in [Unit::Word, Unit::Letter] {
        for smoothing in [Smoothing::Interpolation, Smoothing::KneserNey] {
            models
                .push(train_ngram(corpus, NgramSettings { order: None, smoothing, unit }).unwrap());
        }
    }
    models
}

fn bytes(model: &Model) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    model.save(folder.path().join("model")).unwrap();
    std::fs::read(folder.path().join("model")).unwrap()
}

#[test]
fn the_operations_of_a_gpu_train_a_restorer_and_a_tagger() {
    let device = Device::Reference;
    let settings = CompactSettings { device, ..small() };
    let model = train_compact(&corpus("yor", YORUBA), settings, None, &mut |_| ()).unwrap();
    assert_eq!(Restorer::new(&model).unwrap().restore("mo lo si oko"), "mo lọ sí oko");

    let mut sentence = Sentence::untagged("Adé lọ sí oko", 1);
    sentence.tags[0] = "B-PER".to_owned();
    let mut tagged = TaggedCorpus::new(model.orthography().clone());
    tagged.add(Source::new("toy", Role::Train), Task::Ner, vec![sentence; 20]).unwrap();
    let settings = TaggerSettings { device, epochs: Some(20), ..TaggerSettings::default() };
    let model = train_tagger(&tagged, Task::Ner, Some(&model), settings, None, &mut |_| ());
    let tagging = Tagger::new(&model.unwrap()).unwrap().tag("Ade lo si oko");
    assert_eq!(tagging.entity_tags(), ["B-PER", "O", "O", "O"]);
}

#[test]
fn a_tagger_learns_a_long_sentence_in_bounded_steps() {
    let mut sentence = Sentence::untagged(&"Adé Òjó lọ sí oko ".repeat(2000), 1);
    for tags in sentence.tags.chunks_mut(5) {
        tags[..2].clone_from_slice(&["B-PER", "I-PER"].map(String::from));
    }
    let mut tagged = TaggedCorpus::new(Orthography::builtin("yor").unwrap());
    tagged.add(Source::new("toy", Role::Train), Task::Ner, vec![sentence]).unwrap();
    let settings = TaggerSettings { epochs: Some(1), ..TaggerSettings::default() };
    let mut steps = 0;
    let mut count = |event| steps += usize::from(matches!(event, Event::Step { .. }));
    let model = train_tagger(&tagged, Task::Ner, None, settings, None, &mut count).unwrap();

    // A step's memory goes with its tokens, of which these have about 512 each.
    assert_eq!(steps, 20);
    let tagging = Tagger::new(&model).unwrap().tag("Adé Òjó lọ sí oko");
    assert_eq!(tagging.entity_tags(), ["B-PER", "I-PER", "O", "O", "O"]);
}

#[test]
fn every_engine_learns_every_orthography_and_survives_its_file() {
    for (language, lines) in [("yor", YORUBA), ("fon", FON), ("ara", ARABIC)] {
        for model in every_engine(&corpus(language, lines)) {
            let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
            model.save(&file).unwrap();
            let restorer = Restorer::new(&Model::open(&file).unwrap()).unwrap();
            for line in lines {
                let bare = restorer.orthography().strip(line, Strip::Plain);
                assert_eq!(&restorer.restore(&bare), line, "{}", model.card());
            }
        }
    }
}

#[test]
fn arabic_keeps_given_vowels_and_other_scripts() {
    for model in every_engine(&corpus("ara", ARABIC)) {
        let restorer = Restorer::new(&model).unwrap();
        let restored = restorer.restore("كُتب الولد 3 USB!");
        assert!(restored.starts_with("كُت") && restored.ends_with(" 3 USB!"), "{restored}");
    }
}

#[test]
fn a_higher_order_sees_further() {
    let corpus = corpus("yor", &["mi ti dé oko", "wa ti dé ọkọ̀", "wa ti dé ọkọ̀"]);
    for (order, expected) in [(3, "mi ti dé ọkọ̀"), (4, "mi ti dé oko")] {
        let model =
            train_ngram(&corpus, NgramSettings { order: Some(order), ..Default::default() });
        assert_eq!(Restorer::new(&model.unwrap()).unwrap().restore("mi ti de oko"), expected);
    }
}

#[test]
fn the_seed_decides_the_model_and_the_threads_do_not() {
    let corpus = corpus("yor", &YORUBA.repeat(8));
    let train = |seed, threads| {
        let settings = CompactSettings { epochs: Some(2), seed, ..small() };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        bytes(&pool.install(|| train_compact(&corpus, settings, None, &mut |_| ())).unwrap())
    };
    assert!(train(1, 1) == train(1, 3));
    assert!(train(1, 1) != train(2, 1));
}

#[test]
fn a_stopped_run_resumes_to_the_same_model() {
    let corpus = corpus("yor", &YORUBA.repeat(12));
    let folder = tempfile::tempdir().unwrap();
    let settings = CompactSettings { epochs: Some(3), ..small() };
    let checkpoints = Checkpoints { path: folder.path().join("checkpoint"), every: Duration::ZERO };
    let train = |settings, report: &mut dyn FnMut(Event)| {
        train_compact(&corpus, settings, Some(&checkpoints), report)
    };

    let mut stop_half_way = |event| {
        if matches!(event, Event::Step { done, .. } if done > 0.5) {
            resume_unwind(Box::new(()));
        }
    };
    assert!(catch_unwind(AssertUnwindSafe(|| train(settings, &mut stop_half_way))).is_err());

    let other = train(CompactSettings { seed: 9, ..settings }, &mut |_| ()).unwrap_err();
    assert!(other.to_string().contains("other text or settings"), "{other}");

    let mut events = Vec::new();
    let resumed = train(settings, &mut |event| events.push(event)).unwrap();
    assert!(matches!(events[0], Event::Resumed { done } if done > 0.5));
    assert!(
        bytes(&resumed) == bytes(&train_compact(&corpus, settings, None, &mut |_| ()).unwrap())
    );
}

#[test]
fn a_checkpoint_knows_its_orthography_by_content_and_its_text_by_sentence() {
    let folder = tempfile::tempdir().unwrap();
    let checkpoints = Checkpoints::beside(&folder.path().join("model"));
    let train = |comment: &str, texts: [&str; 2]| {
        let source = format!("{comment}{}", Orthography::builtin("yor").unwrap().source());
        let mut tagged = TaggedCorpus::new(Orthography::parse(&source).unwrap());
        let mut sentences = texts.map(|text| Sentence::untagged(text, 1));
        sentences[0].tags[0] = "B-PER".to_owned();
        tagged.add(Source::new("toy", Role::Train), Task::Ner, sentences.into()).unwrap();
        let settings = TaggerSettings { epochs: Some(1), ..TaggerSettings::default() };
        let mut events = Vec::new();
        let mut record = |event| events.push(event);
        train_tagger(&tagged, Task::Ner, None, settings, Some(&checkpoints), &mut record)?;
        Ok::<_, ohun::Error>(events)
    };
    train("", ["Adé lọ", "sí oko"]).unwrap();
    let events = train("# A comment.\n", ["Adé lọ", "sí oko"]).unwrap();
    assert!(matches!(events[..], [Event::Resumed { .. }]));
    let error = train("", ["Adé lọ sí", "oko"]).unwrap_err();
    assert!(error.to_string().contains("other text or settings"), "{error}");
}

#[test]
fn text_with_nothing_to_learn_is_refused() {
    for (lines, fault) in
        [(&[][..], "no words"), (&["", "12 ?"], "no words"), (&["mo lo"], "no Yorùbá marks")]
    {
        let mut corpus = Corpus::new(Orthography::builtin("yor").unwrap());
        let error = corpus.add(Source::new("toy", Role::Train), lines).unwrap_err();
        assert!(error.to_string().contains(fault), "{error}");
        assert!(train_ngram(&corpus, NgramSettings::default()).is_err());
    }
}

#[test]
fn a_speller_learns_the_words_below_the_lexicon_floor_but_no_unfinished_one() {
    let mut corpus = Corpus::new(Orthography::builtin("ara").unwrap());
    let lines = [ARABIC, &["سأل مسؤول"; 3]].concat().repeat(20);
    let is_bare = |word: &str| ["سأل", "مسؤول"].contains(&word);
    corpus.add_partly_marked(Source::new("toy", Role::Train), &lines, is_bare).unwrap();
    let sizes = Sizes { speller: 16, clitics: 2, ..small().sizes };
    let settings = CompactSettings { sizes, lexicon_floor: 1000, ..small() };
    let model = train_compact(&corpus, settings, None, &mut |_| ()).unwrap();
    for line in ARABIC {
        let bare = corpus.orthography().strip(line, Strip::Marks);
        assert_eq!(Restorer::new(&model).unwrap().restore(&bare), *line);
    }
}

#[test]
fn adapting_learns_a_house_style_and_keeps_the_rest_of_the_model() {
    let base = Model::builtin("yor").unwrap();
    let corpus = corpus("yor", &["Zọ́bàfọ̀n wà ninú ilé", "ó wà ninú ọkọ̀"]);
    let model =
        adapt_compact(&base, &corpus, CompactSettings::for_adapting(), None, &mut |_| ()).unwrap();
    let model = Model::from_bytes(model.to_bytes()).unwrap();

    let restorer = Restorer::new(&model).unwrap();
    assert_eq!(restorer.restore("Zobafon sun ninu ile"), "Zọ́bàfọ̀n sùn ninú ilé");
    assert_eq!(restorer.restore("Awon omo naa ti lo si oja"), "Àwọn ọmọ náà ti lọ sí ọjà");
    let english = "we have to go to the bank so be on time";
    assert_eq!(restorer.restore(english), english);
    let tag = |model| ohun::Tagger::new(model).unwrap().tag("Ade lo si ilu Ibadan.");
    assert_eq!(tag(&model), tag(&base));
}
