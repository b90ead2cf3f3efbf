//! The formats that programs keep their strings in: gettext, XML and XLIFF. Also CoNLL.

use ohun_document::Layout;

use crate::{assert_refused, assert_restores, assert_rewrites, yoruba};

fn catalogue(header: &str, entries: &str) -> String {
    format!("msgid \"\"\nmsgstr \"\"\n\"Project-Id-Version: oja\\n\"\n\"{header}\\n\"\n\n{entries}")
}

#[test]
fn only_the_translations_of_a_catalogue_change() {
    let entries = "# oja\nmsgctxt \"oja\"\nmsgid \"oja\"\nmsgstr \"si \\\"ọjà\\\"\\n\"\n\"ọjà\"\n\n\
        msgid \"a\"\nmsgid_plural \"oja\"\nmsgstr[0] \"ọjà\"\nmsgstr[1] \"\"\n\n#~ msgstr \"oja\"\n";
    for end in ["\n", "\r\n"] {
        let source = catalogue("Language: yo_NG", entries).replace('\n', end);
        assert_restores("a.po", &yoruba(), &source, "si \"oja\"\noja\noja\n");
    }
}

#[test]
fn a_catalogue_in_another_language_or_charset_is_not_changed() {
    let entry = "msgid \"a\"\nmsgstr \"oja\"\n";
    assert_restores("a.po", &yoruba(), &catalogue("Language: sv", entry), "");
    let legacy = catalogue("Content-Type: text/plain; charset=ISO-8859-1", entry);
    assert_refused("a.po", &yoruba(), legacy, "msgconv");
    assert_refused("a.po", &yoruba(), "msgid \"a\"\nmsgstr \"oja\n", "line 2");
}

#[test]
fn only_the_text_nodes_of_xml_change() {
    let source = "<?xml version='1.0'?><!-- oja --><oja xml:lang='en'>\n<string name='oja'>si ọjà</string>\
        <string translatable='false'>oja</string><p>ọjà <b>ọjà</b> <q xml:lang='en'>oja</q></p>\
        <s><![CDATA[ọjà & ile]]></s></oja>";
    assert_restores("a.xml", &yoruba(), source, "si oja\noja oja \noja & ile\n");
    assert_refused("a.xml", &yoruba(), "<a>\n<b>oja</a>", "line 2: it is not well-formed");
}

#[test]
fn xml_in_a_legacy_encoding_gets_character_references() {
    let with = |text| format!("<?xml version='1.0' encoding='ISO-8859-1'?><a>{text}</a>");
    assert_rewrites("a.xml", &yoruba(), &with("oja"), &with("&#7885;j&#224;"));
}

#[test]
fn only_the_targets_of_xliff_change() {
    let unit = |target| {
        format!("<source>oja</source><target>{target} <ph>oja</ph></target><note>oja</note>")
    };
    let source = format!(
        "<xliff><file target-language='yo'>{}</file><file target-language='sv'>{}</file></xliff>",
        unit("ọjà"),
        unit("oja")
    );
    assert_restores("a.xlf", &yoruba(), &source, "oja \n");
}

#[test]
fn conll_keeps_its_tags() {
    for source in ["si O\nọjà oja\n\nọjà O\n", "# id = oja\n1\tsi\tO\n2\tọjà\tO\n\n1\tọjà\tO\n"]
    {
        assert_restores("a.conll", &Layout::default(), source, "si oja\noja\n");
    }
    let conllu = "# sent_id = oja\n# text = ọjà.\n1\tọjà\toja\tX\t_\t_\t0\troot\t_\t_\n";
    assert_restores("a.conllu", &Layout::default(), conllu, "oja\n");
}
