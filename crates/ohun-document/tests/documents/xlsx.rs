//! Excel workbooks.

use serde_json::json;

use crate::packages::{assert_package_restores, pack, unpack, workbook};
use crate::{assert_refused, columns, origins, rewrite, yoruba};

const STRINGS: [&str; 3] = ["<t>id</t>", "<t>text</t>", "<t>oja</t>"];

/// A row whose cells hold these shared strings.
fn row(number: usize, strings: &[usize]) -> String {
    let cell = |index| format!("<c t='s'><v>{index}</v></c>");
    format!("<row r='{number}'>{}</row>", String::from_iter(strings.iter().map(cell)))
}

#[test]
fn a_string_that_another_column_shares_does_not_change_there() {
    let source = pack(&workbook(&STRINGS, &[("one", &(row(1, &[0, 1]) + &row(2, &[2, 2])))]));
    let out = rewrite("a.xlsx", &source[..], &columns(&["text"])).unwrap();
    let strings = [&STRINGS[..], &["<t>ọjà</t>"]].concat();
    assert_eq!(unpack(&out), workbook(&strings, &[("one", &(row(1, &[0, 1]) + &row(2, &[2, 3])))]));
}

#[test]
fn runs_and_inline_strings_change_and_formulas_do_not() {
    let strings = ["<t>text</t>", "<r><t>ọ</t></r><r><t>jà_x000D_ọjà</t></r><rPh><t>oja</t></rPh>"];
    let rows = row(1, &[0])
        + &row(2, &[1])
        + "<row><c r='A3' t='inlineStr'><is><t>ọjà</t></is></c></row>\
        <row><c t='str'><f>\"oja\"</f><v>oja</v></c></row>";
    let members = workbook(&strings, &[("one", &rows)]);
    assert_package_restores("a.xlsx", &columns(&["text"]), &members, "oja oja\noja\n\n");
}

#[test]
fn each_result_names_its_sheet_and_row_under_any_title() {
    let titled = row(1, &[2]) + &row(3, &[0, 1]) + &row(7, &[2, 2]);
    let source = pack(&workbook(&STRINGS, &[("notes", &row(1, &[2])), ("A &amp; B", &titled)]));
    assert_eq!(
        origins("a.xlsx", &source, &columns(&["TEXT"])),
        [json!({"sheet": "A & B", "row": 7, "field": "text"})]
    );
}

#[test]
fn columns_must_be_named_and_exist() {
    let source = pack(&workbook(&STRINGS, &[("one", &(row(1, &[0, 1]) + &row(2, &[2, 2])))]));
    assert_refused("a.xlsx", &yoruba(), &source, r#"the columns are "id", "text""#);
    assert_refused("a.xlsx", &columns(&["body"]), &source, r#"no column "body""#);
    let dangling = pack(&workbook(&STRINGS, &[("one", &row(1, &[3]))]));
    assert_refused("a.xlsx", &columns(&["1"]), dangling, "damaged");
}
