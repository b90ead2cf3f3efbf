use std::io::{Cursor, Read, Write};

use ohun_document::{Document, Layout};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::{assert_refused, rewrite};

fn story(content: &str) -> String {
    let namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
    format!(
        "\u{FEFF}<?xml version='1.0'?>\r\n<w:story xmlns:w='{namespace}' xmlns:m='maths'>{content}</w:story>"
    )
}

fn pack(files: &[(&str, String)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn document(content: &str) -> Vec<u8> {
    pack(&[("word/document.xml", story(content))])
}

#[test]
fn every_story_is_restored_and_nothing_else() {
    let body = "<w:p><w:r><w:t>si ọ</w:t></w:r><w:proofErr/><w:r><w:rPr><w:b/></w:rPr><w:t>j</w:t>\
        <w:drawing><w:p><w:r><w:t>ọjà &amp;</w:t></w:r></w:p></w:drawing><w:t>à</w:t><w:tab/><w:t>ọjà</w:t>\
        <w:delText>oja</w:delText><w:instrText>oja</w:instrText><m:t>oja</m:t></w:r></w:p>\
        <w:tbl><w:tc><w:p/><w:p><w:t w:val='oja'>ọjà</w:t></w:p></w:tc></w:tbl>";
    let other = story("<w:p><w:t>ọjà</w:t></w:p>");
    let expected = [
        ("word/header2.xml", other.clone()),
        ("word/styles.xml", other.replace("ọjà", "oja")),
        ("word/document.xml", story(body)),
        ("word/footnotes.xml", other),
    ];
    let source =
        pack(&expected.clone().map(|(name, xml)| (name, xml.replace('ọ', "o").replace('à', "a"))));
    let text = Document::open("a.docx", &source[..], &Layout::default()).unwrap().into_text();
    assert_eq!(text.unwrap(), "oja &\nsi oja oja\noja\noja\noja\n");

    let out = rewrite("a.docx", &source[..], &Layout::default()).unwrap();
    let mut zip = ZipArchive::new(Cursor::new(out)).unwrap();
    assert_eq!(zip.len(), expected.len());
    for (index, (name, xml)) in expected.into_iter().enumerate() {
        let (mut file, mut content) = (zip.by_index(index).unwrap(), String::new());
        file.read_to_string(&mut content).unwrap();
        assert_eq!((&*file.name().unwrap(), content), (name, xml));
    }
}

#[test]
fn a_document_that_gains_nothing_keeps_its_bytes() {
    let source = document("<w:p><w:t>ile</w:t></w:p>");
    assert_eq!(rewrite("a.docx", &source[..], &Layout::default()).unwrap(), source);
}

#[test]
fn damaged_locked_and_huge_documents_are_refused() {
    let good = document(&"<w:p><w:t>oja</w:t></w:p>".repeat(100));
    let entry = good.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    let with = |at: usize, bytes: &[u8]| {
        let mut changed = good.clone();
        changed[at..at + bytes.len()].copy_from_slice(bytes);
        changed
    };
    for (bytes, message) in [
        (Vec::new(), "damaged"),
        (good[..good.len() / 2].to_vec(), "damaged"),
        (with(70, b"noise"), "damaged"),
        (document("<w:p><w:t>oja</w:p>"), "damaged"),
        (pack(&[("word/document.xml", story("").replace("</w:story>", ""))]), "cut short"),
        (pack(&[("xl/workbook.xml", String::new())]), "no word/document.xml"),
        (b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1".to_vec(), "password-protected"),
        (with(entry + 8, &[1]), "password-protected"),
        (with(entry + 24, &300_000_000u32.to_le_bytes()), "over the limit of 256 MB"),
        (with(entry + 24, &10u32.to_le_bytes()), "damaged"),
    ] {
        assert_refused("a.docx", &Layout::default(), bytes, message);
    }
}
