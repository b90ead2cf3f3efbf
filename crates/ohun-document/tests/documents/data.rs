use ohun_document::{Layout, Table};
use serde_json::json;

use crate::{
    assert_refused, assert_restores, assert_rewrites, columns, everything, origins, rewrite,
};

fn fields(names: &[&str]) -> Layout {
    Layout { fields: columns(names).columns, ..Layout::default() }
}

#[test]
fn a_table_gives_the_same_words_however_it_was_saved() {
    for table in [
        "id,text\noja,\"si, ọjà\"\n2,ọjà\n",
        "\u{FEFF}id;TEXT\r\noja;si, ọjà\r\n2;\"ọjà\"",
        "id\ttext\roja\tsi, ọjà\r\r2\tọjà\r",
        "sep=;\nText;\nA title, about oja\n;\n\"id\"; Text \noja;\"si,\r\nọjà\";;\n2;ọjà\n\n",
        "text\nsi, ọjà\nọjà\n",
    ] {
        assert_restores("a.csv", &columns(&["text"]), table, "si, oja\noja\n");
    }
}

#[test]
fn every_row_has_its_line_of_text() {
    assert_restores("a.csv", &columns(&["text"]), "id,text\n1,\n2,ọjà\nTotal\n", "\noja\n\n");
}

#[test]
fn utf_16_stays_utf_16() {
    let wide = |text: &str| -> Vec<u8> { text.encode_utf16().flat_map(u16::to_le_bytes).collect() };
    let out = rewrite("a.txt", &wide("\u{FEFF}a\ttext\r\noja\toja\r\n")[..], &columns(&["text"]));
    assert_eq!(out.unwrap(), wide("\u{FEFF}a\ttext\r\noja\tọjà\r\n"));
}

#[test]
fn columns_are_chosen_by_name_by_number_or_all_at_once() {
    assert_restores(
        "a.csv",
        &columns(&["c", "oja"]),
        "oja,b,c\nọjà,oja,\"\"\"ọjà\"\"\"\n",
        "oja\n\"oja\"\n",
    );
    assert_restores("a.csv", &columns(&["2"]), "oja;ọjà\noja;=oja\n", "oja\n\n");
    assert_restores("a.csv", &columns(&["2"]), "1,ọjà\n2,ọjà\n", "oja\noja\n");
    assert_restores("a.csv", &columns(&["Text"]), "text,Text\noja,ọjà\n", "oja\n");
    assert_restores("a.csv", &everything(), "ọjà,ọjà\n", "oja\noja\n");
    assert_restores("a.csv", &columns(&["text"]), "", "");
}

#[test]
fn a_stray_quote_in_a_file_with_tabs_swallows_no_row() {
    let table = "id\ttext\noja\t\"ọjà\noja\tọjà\"\noja\t\"ọjà\" si\n";
    assert_restores("a.tsv", &columns(&["text"]), table, "\"oja\noja\"\n\"oja\" si\n");
}

#[test]
fn a_long_table_is_read_in_parts() {
    let table = format!("id,text\r\n{}", "oja,\"ọjà\r\nọjà\"\r\n".repeat(300));
    assert_restores("a.csv", &columns(&["text"]), &table, &"oja oja\n".repeat(300));
    assert_refused(
        "a.csv",
        &columns(&["text"]),
        table + "1,2,3\r\n",
        "line 602: this row has more cells",
    );
}

#[test]
fn an_unclear_table_is_refused() {
    for (table, message) in [
        ("Title\nid;body\n1;a\n2;b\n", r#"no column "text"; the columns are "id", "body""#),
        ("id,text,text\n1,a,b\n", "several columns are called"),
        ("id,text\n1,\"oja\n2,oja\n", "line 2: the quote that opens this cell is never closed"),
    ] {
        assert_refused("a.csv", &columns(&["text"]), table, message);
    }
}

#[test]
fn json_lines_change_only_in_the_chosen_strings() {
    let records = "{\"oja\":\"oja\",  \"n\": 1.50, \"text\":\"ọjà\\n\\\"ọjà\\\"\"}\r\n\n{\"text\":null}\n{}\n\
        {\"text\": [\"ọjà\"], \"in\": {\"yor\": \"ọjà\", \"en\": \"oja\"}}";
    assert_restores(
        "a.jsonl",
        &fields(&["in.yor", "text"]),
        records,
        "oja\n\"oja\"\n\n\noja\noja\n",
    );
    assert_restores("a.jsonl", &everything(), "{\"oja\": [1, {\"oja\": \"ọjà\"}]}", "oja\n");
}

#[test]
fn a_line_that_escapes_its_letters_still_does() {
    let (source, expected) = (
        r#"{"text": "\ud83d\ude00 o\u0323ja \ud800"}"#,
        r#"{"text": "\ud83d\ude00 \u1ecdj\u00e0 \ud800"}"#,
    );
    assert_rewrites("a.jsonl", &fields(&["text"]), source, expected);
}

#[test]
fn broken_json_and_unknown_fields_are_refused() {
    assert_refused(
        "a.jsonl",
        &fields(&["text"]),
        "{\"text\":\"a\"}\n{\"text\":",
        "line 2: it is not one whole JSON",
    );
    assert_refused(
        "a.jsonl",
        &fields(&["Text"]),
        "{\"id\":\"1\"}\n{\"text\":\"a\"}\n",
        r#"the fields are "id", "text""#,
    );
}

#[test]
fn a_table_or_json_with_no_text_named_is_refused_with_a_list() {
    let none = Layout::default();
    assert_refused("a.csv", &none, "id,text\n1,oja\n", r#"the columns are "id", "text""#);
    for name in ["a.json", "a.jsonl"] {
        let record = r#"{"role": "a", "in": {"yor": "oja"}}"#;
        assert_refused(name, &none, record, r#"the fields are "in.yor", "role""#);
    }
}

#[test]
fn the_header_that_pandas_writes_is_the_header() {
    let table = ",english,yoruba\n0,oja,ọjà\n1,Yoruba,ọjà\n2,oja,ile\n";
    assert_restores("a.csv", &columns(&["yoruba"]), table, "oja\noja\nile\n");
}

#[test]
fn a_quoted_cell_may_hold_a_tab() {
    let table = "id\ttext\noja\t\"ọjà\tọjà\"\noja\tọjà\n";
    assert_restores("a.tsv", &columns(&["text"]), table, "oja\toja\noja\n");
}

#[test]
fn json_keeps_its_keys_escapes_and_layout() {
    let source =
        "[\r\n {\"oja\": \"oja\", \"song\": \"ọjà,\\n ọjà\"},\r\n {\"song\": [\"ọjà\", 1e3]}]";
    assert_restores("a.json", &fields(&["song"]), source, "oja,\n oja\noja\n");
    assert_refused("a.json", &fields(&["song"]), "{\"song\": \"oja\",\n}", "not valid JSON");
}

#[test]
fn each_paragraph_names_its_row() {
    let rows = |name, source: &str, layout| {
        let origins = origins(name, source.as_bytes(), &layout);
        Vec::from_iter(origins.iter().map(|origin| origin["row"].clone()))
    };
    assert_eq!(rows("a.csv", "text\noja\n\nile\n", columns(&["text"])), [2, 3, 4]);
    let records = "{\"text\": \"a\\nb\"}\n\n{\"text\": \"c\"}\n";
    assert_eq!(rows("a.jsonl", records, fields(&["text"])), [1, 1, 3]);
}

#[test]
fn a_whole_table_is_read_by_the_same_rules() {
    let source = "A title\r\n\r\nid;Text\r\n1;\"si; oja\"\r\n2;\r\n";
    let column = Table::read_column("a.csv", source.as_bytes(), "text").unwrap();
    assert_eq!(column, ["si; oja", ""]);
    let table = Table::read("a.csv", source.as_bytes()).unwrap();
    assert_eq!(table.rows[0], (4, json!({"id": "1", "Text": "si; oja"})));
}
