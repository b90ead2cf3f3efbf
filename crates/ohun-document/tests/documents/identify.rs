//! What a file is taken for.

use ohun_document::{Document, Format, Layout};

use crate::{assert_refused, assert_restores, everything};

#[test]
fn what_is_not_prose_is_refused_by_its_kind() {
    let cases: [(&str, &[u8], &str); 9] = [
        ("a.txt", b"{\\rtf1\\ansi oja}", "RTF"),
        ("a", b"%PDF-1.4\n1 0 obj oja", "PDF"),
        ("a.md", b"%PDF-1.7\n%\xE2\xE3\xCF\xD3\n\0", "PDF"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a picture"),
        ("a.doc", b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1\0\0", "an old Office file"),
        ("a.PY", b"oja = 1", "source code"),
        ("run", b"#!/bin/sh\noja", "but "),
        ("a.yml", b"oja: 1", "YAML"),
        ("requirements-dev.txt", b"rope", "a file that programs read"),
    ];
    for (name, bytes, kind) in cases {
        assert_refused(name, &Layout::default(), bytes, kind);
        assert_refused(name, &Layout::default(), bytes, "the formats that are read are text, docx");
    }
}

#[test]
fn a_named_format_overrides_the_refusal() {
    assert_restores("a.yml", &Layout::of(Format::Text), "ọjà: 1\n", "oja: 1\n");
}

#[test]
fn a_misnamed_file_is_read_as_what_it_is_and_prose_as_prose() {
    for (source, format) in [
        ("<!DOCTYPE html><p>oja", Format::Html),
        ("<?xml version='1.0'?><a/>", Format::Xml),
        ("{\n\"a\": \"oja\"}", Format::Json),
        ("{\"a\": 1}\n{\"a\": 2}\n", Format::Jsonl),
        ("1\n00:00:01,000 --> 00:00:02,000\noja\n", Format::Srt),
        ("msgid \"a\"\nmsgstr \"oja\"\n", Format::Po),
        ("Ade B-PER\nlo O\n", Format::Conll),
        ("BM ni oruko re\n", Format::Text),
        ("MZ\n", Format::Text),
        ("[Orin] {oruko} lo\n", Format::Text),
        ("E se O\nO dabo O\n", Format::Text),
    ] {
        let layout = Layout::default();
        let document = Document::open("train.src", source.as_bytes(), &layout).unwrap();
        assert_eq!(document.format(), format, "{source}");
    }
    assert_restores("a.jsonl", &everything(), "{\n\"a\": \"ọjà\"}", "oja\n");
}
