//! Word, PowerPoint and OpenDocument.

use crate::packages::{assert_package_restores, open_document, pack, slide, word};
use crate::{rewrite, text_of, yoruba};

fn assert_word_restores(body: &str, text: &str) {
    assert_package_restores("a.docx", &yoruba(), &vec![word("document", body)], text);
}

fn run(language: &str, text: &str) -> String {
    format!("<w:r><w:rPr><w:lang w:val='{language}'/></w:rPr><w:t>{text}</w:t></w:r>")
}

#[test]
fn every_story_of_a_word_document_is_restored_and_nothing_else() {
    let body = "<w:p><w:r><w:t>si ọ</w:t></w:r><w:proofErr/><w:r><w:rPr><w:b/></w:rPr><w:t>j</w:t>\
        <w:drawing><w:p><w:r><w:t>ọjà &amp;</w:t></w:r></w:p></w:drawing><w:t>à</w:t><w:tab/><w:t>ọjà</w:t>\
        <w:delText>oja</w:delText><w:instrText>oja</w:instrText><m:t>oja</m:t></w:r></w:p>\
        <w:tbl><w:tc><w:p/><w:p><w:t w:val='oja'>ọjà</w:t></w:p></w:tc></w:tbl>";
    let other = "<w:p><w:t>ọjà</w:t></w:p>";
    let members = vec![
        word("header2", other),
        word("styles", "<w:p><w:t>oja</w:t></w:p>"),
        word("document", body),
        word("footnotes", other),
    ];
    assert_package_restores("a.docx", &yoruba(), &members, "oja &\nsi oja oja\noja\noja\noja\n");
}

#[test]
fn a_text_box_is_listed_once_and_both_its_copies_are_written() {
    let text = "<w:p><w:r><w:t>ọjà</w:t></w:r></w:p>";
    let body = format!(
        "<w:p><mc:AlternateContent><mc:Choice>{text}</mc:Choice>\
        <mc:Fallback>{text}</mc:Fallback></mc:AlternateContent></w:p>"
    );
    assert_word_restores(&body, "oja\n");
}

#[test]
fn the_old_place_of_a_tracked_move_is_left_alone() {
    let body = "<w:p><w:moveFrom><w:r><w:t>oja</w:t></w:r></w:moveFrom>\
        <w:moveTo><w:r><w:t>ọjà</w:t></w:r></w:moveTo></w:p>";
    assert_word_restores(body, "oja\n");
}

#[test]
fn a_story_in_utf_16_is_read() {
    let (path, xml) = word("document", "<w:p><w:t>oja</w:t></w:p>");
    let wide = Vec::from_iter(xml.encode_utf16().flat_map(u16::to_le_bytes));
    let out = rewrite("a.docx", &pack(&[(path, wide)])[..], &yoruba()).unwrap();
    assert_eq!(text_of("a.docx", &out, &yoruba()), "ọjà\n");
}

#[test]
fn a_declared_language_is_believed_unless_it_is_the_templates() {
    let templated = format!("<w:p>{}</w:p>", run("en-US", "si ọjà"));
    assert_word_restores(&templated, "si oja\n");
    let mixed = format!("<w:p>{}{}</w:p>", run("yo-NG", "ọjà"), run("en-US", " the word oja"));
    assert_word_restores(&mixed, "oja\n");
}

#[test]
fn slides_and_notes_are_read_in_order_and_layouts_are_not() {
    let paragraph = |text: &str| format!("<a:p><a:r><a:t>{text}</a:t></a:r></a:p>");
    let split = "<a:p><a:r><a:t>ọ</a:t></a:r><a:r><a:t>jà</a:t></a:r><a:br/>\
        <a:fld><a:t>oja</a:t></a:fld><a:r><a:t>2</a:t></a:r></a:p>";
    let members = vec![
        slide("slides/slide10", &paragraph("ọjà 10")),
        slide("notesSlides/notesSlide1", &paragraph("ọjà")),
        slide("slideLayouts/slideLayout1", &paragraph("oja")),
        slide("slides/slide2", split),
        slide("presentation", ""),
    ];
    assert_package_restores("a.pptx", &yoruba(), &members, "oja 2\noja 10\noja\n");
}

#[test]
fn an_open_document_keeps_its_fields_comments_and_deletions() {
    let body = "<t:tracked-changes><t:p>oja</t:p></t:tracked-changes>\
        <t:h>ọ<t:span>j</t:span><t:bookmark t:name='oja'/>à<t:s/>ọjà</t:h>\
        <t:p><annotation><t:p>oja</t:p></annotation><t:title>oja</t:title><t:a href='oja'>ọjà</t:a></t:p>";
    let members = vec![open_document("content", body), open_document("styles", "<t:p>ọjà</t:p>")];
    assert_package_restores("a.odt", &yoruba(), &members, "oja oja\noja\noja\n");
}
