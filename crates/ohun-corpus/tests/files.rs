//! Tagged files are read as their writers meant. The sentences are model-written and model-labelled.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use ohun_corpus::{CorpusFormat, Error, FindingKind, TaggedFile, check};
use ohun_text::{Orthography, Task, iob2, spans};
use parquet::basic::Compression;
use parquet::data_type::{ByteArrayType, Int64Type};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use tempfile::TempDir;

fn write(folder: &TempDir, name: &str, text: &str) -> PathBuf {
    std::fs::write(folder.path().join(name), text).unwrap();
    folder.path().join(name)
}

fn open(name: &str, text: &str) -> Result<TaggedFile, Error> {
    TaggedFile::open(&write(&tempfile::tempdir().unwrap(), name, text), &[])
}

/// Each sentence as `token/tag token/tag`, with spans in IOB2.
fn shown(file: &TaggedFile, task: Task) -> Vec<String> {
    let sentences = file.task(Some(task)).unwrap().sentences.iter().map(|sentence| {
        let tags = &sentence.tags;
        let tags = if task == Task::Ner { iob2(spans(tags), tags.len()) } else { tags.clone() };
        sentence
            .tokens
            .iter()
            .zip(tags)
            .map(|(token, tag)| format!("{token}/{tag}"))
            .collect::<Vec<_>>()
            .join(" ")
    });
    sentences.collect()
}

#[test]
fn every_layout_of_one_text_is_read_alike() {
    for (name, text) in [
        ("a.txt", "Ilé B-LOC\nIfẹ̀ I-LOC\nni O\n\nAdé B-PER\n"),
        ("a.txt", "\u{FEFF}Ilé\tB-LOC\r\nIfẹ̀\tI-LOC \r\nni   O\r\n \r\n\r\n\r\nAdé\tB-PER"),
        ("a.txt", "Ilé B-LOC\rIfẹ̀ I-LOC\rni O\r\rAdé B-PER\r"),
        (
            "a.txt",
            "-DOCSTART- -X- O O\n\nIlé N B-NP I-LOC\nIfẹ̀ N I-NP I-LOC\nni V O O\n\nAdé N B-NP I-PER\n",
        ),
        ("a.txt", "Ilé B-LOC\nIfẹ̀ E-LOC\nni O\n\nAdé S-PER\n"),
        (
            "a.jsonl",
            "{\"tokens\": [\"Ilé\", \"Ifẹ̀\", \"ni\"], \"ner_tags\": [\"B-LOC\", \"L-LOC\", \"O\"]}\n\n{\"tokens\": [\"Adé\"], \"ner_tags\": [\"U-PER\"]}",
        ),
    ] {
        assert_eq!(
            shown(&open(name, text).unwrap(), Task::Ner),
            ["Ilé/B-LOC Ifẹ̀/I-LOC ni/O", "Adé/B-PER"],
            "{text:?}"
        );
    }
}

#[test]
fn odd_tokens_and_types_are_kept() {
    let file =
        open("a.txt", "# O\n10 000\tO\n20 000 O\n\u{200B} O\n\u{A0} O\nINEC B-ORG-GOV\n").unwrap();
    assert_eq!(
        shown(&file, Task::Ner),
        ["#/O 10 000/O 20 000/O \u{200B}/O \u{A0}/O INEC/B-ORG-GOV"]
    );
    assert_eq!(spans(&file.texts[0].sentences[0].tags)[0].label, "ORG-GOV");
}

#[test]
fn the_tags_say_what_the_task_is() {
    assert_eq!(shown(&open("a.txt", "Ó PRON\ndé VERB\n").unwrap(), Task::Pos), ["Ó/PRON dé/VERB"]);
    assert_eq!(
        shown(&open("a.txt", "Adé PER\nti O\ndé O\n").unwrap(), Task::Ner),
        ["Adé/B-PER ti/O dé/O"]
    );
    let both = "# text = Adé dé\n1-2\tAdédé\t_\t_\t_\t_\t_\t_\t_\t_\n1\tAdé\t_\tPROPN\t_\t_\t_\t_\t_\tNER=B-PER\n2\tdé\t_\tVERB\t_\t_\t_\t_\t_\t_\n";
    let file = open("a.txt", both).unwrap();
    assert_eq!(shown(&file, Task::Pos), ["Adé/PROPN dé/VERB"]);
    assert_eq!(shown(&file, Task::Ner), ["Adé/B-PER dé/O"]);
}

#[test]
fn a_tag_with_no_token_is_skipped_with_a_note() {
    let file = open("a.txt", "Adé B-PER\n O\ndé O\n").unwrap();
    assert_eq!(shown(&file, Task::Ner), ["Adé/B-PER dé/O"]);
    assert!(file.notes[0].to_string().ends_with("a.txt, line 2: a tag with no token was skipped"));
}

#[test]
fn a_malformed_row_is_refused_with_its_line() {
    for (name, text, message) in [
        ("a.txt", "ní O\nỌjàB-LOC\n", "a.txt, line 2: \"ỌjàB-LOC\" has no tag"),
        ("a.txt", "ní O\nAdé B-PER\nỌjà B_LOC\n", "line 3: \"B_LOC\" is neither O nor"),
        ("a.txt", "\n\n", "no tokens with tags"),
        (
            "a.jsonl",
            "{\"tokens\": [\"a\", \"b\"], \"tags\": [\"O\"]}",
            "line 1: there are 2 tokens but 1",
        ),
        ("a.jsonl", "{\"tokens\": [\"a\"], \"ner_tags\": [0]}", "give the labels"),
        ("a.jsonl", "{\"tokens\": [\"a\"]", "line 1: it is not one whole JSON value"),
        ("a.jsonl", "{\"text\": \"a\"}", "no column `ner_tags`"),
        ("a.jsonl", "", "no tokens with tags"),
        ("a.parquet", "PAR1", "a.parquet: "),
    ] {
        let error = open(name, text).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn numbered_tags_are_named_by_the_file_or_by_the_caller() {
    let folder = tempfile::tempdir().unwrap();
    let json = write(&folder, "a.jsonl", r#"{"tokens": ["Adé", "dé"], "ner_tags": [1, 0]}"#);
    assert_eq!(
        shown(&TaggedFile::open(&json, &["O".into(), "B-PER".into()]).unwrap(), Task::Ner),
        ["Adé/B-PER dé/O"]
    );

    let list = |name, element| {
        format!("optional group {name} (LIST) {{ repeated group list {{ optional {element}; }} }}")
    };
    let schema = format!(
        "message row {{ {} {} }}",
        list("tokens", "binary element (STRING)"),
        list("ner_tags", "int64 element")
    );
    let names = r#"{"info": {"features": {"ner_tags": {"feature": {"names": ["O", "B-PER"]}}}}}"#;
    let metadata = vec![KeyValue::new("huggingface".into(), names.to_owned())];
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_key_value_metadata(Some(metadata));
    let (path, schema) = (
        folder.path().join("a.parquet"),
        parquet::schema::parser::parse_message_type(&schema).unwrap(),
    );
    let mut writer = SerializedFileWriter::new(
        File::create(&path).unwrap(),
        Arc::new(schema),
        Arc::new(properties.build()),
    )
    .unwrap();
    let (mut rows, depths, repeats) =
        (writer.next_row_group().unwrap(), Some(&[3, 3][..]), Some(&[0, 1][..]));
    let mut tokens = rows.next_column().unwrap().unwrap();
    tokens
        .typed::<ByteArrayType>()
        .write_batch(&["Adé".into(), "dé".into()], depths, repeats)
        .unwrap();
    tokens.close().unwrap();
    let mut tags = rows.next_column().unwrap().unwrap();
    tags.typed::<Int64Type>().write_batch(&[1, 0], depths, repeats).unwrap();
    tags.close().unwrap();
    rows.close().unwrap();
    writer.close().unwrap();
    assert_eq!(shown(&TaggedFile::open(&path, &[]).unwrap(), Task::Ner), ["Adé/B-PER dé/O"]);
}

#[test]
fn parquet_has_columns_of_running_text() {
    let file = tempfile::NamedTempFile::with_suffix(".parquet").unwrap();
    let schema = parquet::schema::parser::parse_message_type(
        "message row { optional binary text (STRING); }",
    );
    let mut writer =
        SerializedFileWriter::new(&file, Arc::new(schema.unwrap()), Arc::default()).unwrap();
    let mut rows = writer.next_row_group().unwrap();
    let mut cells = rows.next_column().unwrap().unwrap();
    cells
        .typed::<ByteArrayType>()
        .write_batch(&["ilé".into(), "ọjà".into()], Some(&[1, 0, 1]), None)
        .unwrap();
    cells.close().unwrap();
    rows.close().unwrap();
    writer.close().unwrap();
    let column = ohun_document::Table::read_column("a.parquet", file.reopen().unwrap(), "text");
    assert_eq!(column.unwrap(), ["ilé", "", "ọjà"]);
}

#[test]
fn running_text_is_told_from_columns() {
    let folder = tempfile::tempdir().unwrap();
    for (text, format) in [
        ("Adé B-PER\ndé O\n", CorpusFormat::Columns),
        ("Ó PRON\n", CorpusFormat::Columns),
        ("Adé adj\nti aux\ndé verb\n\nÓ pron\ndé verb\n", CorpusFormat::Columns),
        ("Ó lọ sí INEC\nÓ dé.\nÓ dára.", CorpusFormat::Text),
        ("MO LỌ SÍ ỌJÀ NI\nWỌN TI DE\n", CorpusFormat::Text),
        ("ilé wa\nọjà wa\n", CorpusFormat::Text),
    ] {
        assert_eq!(CorpusFormat::of(&write(&folder, "a.txt", text)).unwrap(), format, "{text:?}");
    }
    assert!(
        CorpusFormat::of(folder.path()).unwrap_err().to_string().ends_with("not a regular file")
    );
}

#[test]
fn the_check_finds_each_kind_of_fault_and_can_leave_it_out() {
    let folder = tempfile::tempdir().unwrap();
    let sound = "Adé B-PER\n\u{219}e O\ne\u{301} O\n\nÈkó B-LOC\n\n";
    let faulty =
        "Ìbàdàn I-LOC\n\nỌjàB-LOC\n\nÀwọn O\nọmọ O\n- O\nilé O\nìwé O\nti O\nlọ O\nsí O\nọjà O\n";
    let paths = [
        write(&folder, "train.txt", &format!("{sound}{faulty}")),
        write(&folder, "test.txt", "Kò sí\nLanaa AWON omo-ile iwe tilo si oja.\n"),
    ];
    let checked = check(&paths, &Orthography::builtin("yor").unwrap(), &[], 20).unwrap();

    let found: Vec<_> =
        checked[0].findings.iter().map(|finding| (finding.line, finding.kind)).collect();
    use FindingKind::*;
    assert_eq!(
        found,
        [(2, LookAlike), (3, MixedEncoding), (7, InvalidTags), (9, Malformed), (11, Shared)]
    );
    assert!(checked[0].findings[4].message.ends_with("test.txt:2"));
    assert_eq!((checked[0].shared[0].sentences, checked[1].findings.len()), (1, 0));
    assert_eq!(checked[0].cleaned().unwrap(), sound);
}
