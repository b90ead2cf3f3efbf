//! Builds small packages, and tests what all packed formats share.

use std::io::{Cursor, Read, Write};

use ohun_document::Layout;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::{assert_refused, everything, rewrite, text_of};

const OPEN_XML: &str = "http://schemas.openxmlformats.org";

pub type Members = Vec<(String, String)>;

pub fn pack(members: &[(String, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn unpack(bytes: &[u8]) -> Members {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).unwrap();
    let member = |index| {
        let mut file = zip.by_index(index).unwrap();
        let mut content = String::new();
        file.read_to_string(&mut content).unwrap();
        (file.name().unwrap().into_owned(), content)
    };
    let count = ZipArchive::new(Cursor::new(bytes)).unwrap().len();
    (0..count).map(member).collect()
}

pub fn word(path: &str, content: &str) -> (String, String) {
    let namespaces = format!(
        "xmlns:w='{OPEN_XML}/wordprocessingml/2006/main' xmlns:m='maths' xmlns:mc='compatibility'"
    );
    let xml = format!("\u{FEFF}<?xml version='1.0'?>\r\n<w:story {namespaces}>{content}</w:story>");
    (format!("word/{path}.xml"), xml)
}

pub fn slide(path: &str, content: &str) -> (String, String) {
    let xml = format!("<sld xmlns:a='{OPEN_XML}/drawingml/2006/main'>{content}</sld>");
    (format!("ppt/{path}.xml"), xml)
}

pub fn open_document(path: &str, content: &str) -> (String, String) {
    let namespace = "urn:oasis:names:tc:opendocument:xmlns:text:1.0";
    let xml = format!("<office xmlns:t='{namespace}' xmlns:s='style'>{content}</office>");
    (format!("{path}.xml"), xml)
}

/// A workbook with these shared strings, and with sheets of these names and rows.
pub fn workbook(strings: &[&str], sheets: &[(&str, &str)]) -> Members {
    let mut listed = String::new();
    let mut relations = "<R Id='s' Type='x/sharedStrings' Target='/xl/strings.xml'/>".to_owned();
    let mut members = Vec::new();
    for (index, (name, rows)) in sheets.iter().enumerate() {
        listed += &format!("<sheet name='{name}' r:id='{index}'/>");
        relations += &format!("<R Id='{index}' Type='x/worksheet' Target='{index}.xml'/>");
        members.push((format!("xl/{index}.xml"), format!("<worksheet>{rows}</worksheet>")));
    }
    let items = String::from_iter(strings.iter().map(|string| format!("<si>{string}</si>")));
    let count = strings.len();
    members.push(("xl/strings.xml".into(), format!("<sst uniqueCount=\"{count}\">{items}</sst>")));
    members.push(("xl/workbook.xml".into(), format!("<workbook xmlns:r='r'>{listed}</workbook>")));
    members.push(("xl/_rels/workbook.xml.rels".into(), format!("<all>{relations}</all>")));
    members
}

/// A package of each format whose text is `paragraphs`.
pub fn of_each_format(paragraphs: &[String]) -> [(&'static str, Members); 4] {
    let all = |before: &str, after: &str| {
        String::from_iter(paragraphs.iter().map(|text| format!("{before}{text}{after}")))
    };
    let body = all("<w:p><w:r><w:t>", "</w:t></w:r></w:p>");
    let shapes = all("<a:p><a:r><a:t>", "</a:t></a:r></a:p>");
    let rows = all("<row><c t='inlineStr'><is><t>", "</t></is></c></row>");
    [
        ("a.docx", vec![word("document", &body)]),
        ("a.pptx", vec![slide("slides/slide1", &shapes), slide("presentation", "")]),
        ("a.odt", vec![open_document("content", &all("<t:p>", "</t:p>"))]),
        ("a.xlsx", workbook(&[], &[("one", &rows)])),
    ]
}

/// Checks that `expected`, typed with `o` and `a` for each `ọ` and `à`, comes back and has `text`.
pub fn assert_package_restores(name: &str, layout: &Layout, expected: &Members, text: &str) {
    let mut typed = expected.clone();
    for (_, xml) in &mut typed {
        *xml = xml.replace('ọ', "o").replace('à', "a");
    }
    let source = pack(&typed);
    assert_eq!(text_of(name, &source, layout), text);
    assert_eq!(&unpack(&rewrite(name, &source[..], layout).unwrap()), expected);
}

#[test]
fn a_package_that_gains_nothing_keeps_its_bytes() {
    for (name, members) in of_each_format(&["ile".to_owned()]) {
        let source = pack(&members);
        assert_eq!(rewrite(name, &source[..], &everything()).unwrap(), source);
    }
}

#[test]
fn damaged_locked_and_huge_packages_are_refused() {
    for (name, members) in of_each_format(&vec!["oja".to_owned(); 100]) {
        let good = pack(&members);
        let entry = good.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
        let with = |at: usize, bytes: &[u8]| {
            let mut changed = good.clone();
            changed[at..at + bytes.len()].copy_from_slice(bytes);
            changed
        };
        let mut cut = members.clone();
        let root_end = cut[0].1.rfind("</").unwrap();
        cut[0].1.truncate(root_end);
        for (bytes, message) in [
            (Vec::new(), "damaged"),
            (good[..good.len() / 2].to_vec(), "damaged"),
            (with(70, b"noise"), "damaged"),
            (pack(&cut), "cut short"),
            (pack(&[("other.xml".to_owned(), "<a/>")]), "it has no"),
            (b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1".to_vec(), "password-protected"),
            (with(entry + 8, &[1]), "password-protected"),
            (with(entry + 24, &300_000_000u32.to_le_bytes()), "over the limit of 256 MB"),
            (with(entry + 24, &10u32.to_le_bytes()), "damaged"),
        ] {
            assert_refused(name, &everything(), bytes, message);
        }
    }
}

#[test]
fn an_encrypted_open_document_is_refused() {
    let manifest = ("META-INF/manifest.xml".to_owned(), "<m:encryption-data/>");
    let source = pack(&[manifest, ("content.xml".to_owned(), "noise")]);
    assert_refused("a.odt", &everything(), source, "password-protected");
}
