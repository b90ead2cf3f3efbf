use ohun_document::{Document, Format, Layout, Location};

use crate::{assert_refused, assert_restores, assert_rewrites, text_of, yoruba};

fn all() -> Layout {
    Layout::default()
}

#[test]
fn html_changes_only_its_running_text() {
    let page = "<!DOCTYPE html><meta charset=utf-8><title>ọjà &amp; ile</title><style>oja{}</style><!-- oja -->\r\n\
        <script>if (a<b) oja('</p>oja')</script><P class=oja title='a > oja'>si\r\n    ọjà<sup>1</sup>\
        <code>oja <code>oja</code> oja</code><br>ọjà<pre>oja</pre><svg/><a href=oja>ọjà</a><a>ọjà</a>";
    assert_restores("a.HTM", &all(), page, "oja & ile\nsi oja 1 oja\noja oja\n");
}

#[test]
fn a_word_is_read_across_tags_and_references() {
    for (source, expected) in [
        ("<b>o</b>j<i>a</i>", "<b>ọ</b>j<i>à</i>"),
        ("&#111;&#x6A;a&nbsp;oja AT&T", "ọ&#x6A;à&nbsp;ọjà AT&T"),
        ("&ltoja &#59;oja", "&ltọjà &#59;ọjà"),
        ("<b>o</b>&#803;ja", "<b>ọ</b>jà"),
        ("<b>o</b>&#803;jo", "<b>o</b>&#803;jo"),
    ] {
        assert_rewrites("fragment", &Layout::of(Format::Html), source, expected);
    }
}

#[test]
fn a_page_that_does_not_say_utf_8_gets_character_references() {
    for start in ["<p>", "<meta charset=ISO-8859-1>", "<?xml version='1.0' encoding='ISO-8859-1'?>"]
    {
        let [source, expected] = ["oja", "&#7885;j&#224;"].map(|word| format!("{start}{word}"));
        assert_rewrites("a.html", &all(), &source, &expected);
    }
}

#[test]
fn text_in_another_language_or_used_as_a_value_stays() {
    let page = "<html lang=en><meta charset=utf-8><p>ọjà <span lang=en>oja <b lang=yo>ọjà</b></span>\
        <p translate=no>oja<p>ọjà<select><option>oja<option value=1>ọjà</select>";
    assert_restores("a.html", &yoruba(), page, "oja oja\noja\noja\n");
    let cues = "WEBVTT\n\n00:01.000 --> 00:02.000\n<lang en>oja</lang> ọjà\n";
    assert_restores("a.vtt", &yoruba(), cues, "oja\n");
}

#[test]
fn an_empty_script_of_xhtml_hides_nothing() {
    let page = "<?xml version='1.0'?><html><script src='a.js'/><p>ọjà</p></html>";
    assert_restores("a.xhtml", &all(), page, "oja\n");
}

#[test]
fn prices_are_not_formulas() {
    assert_restores("a.md", &all(), "$5 si ọjà ati US$ $oja^2$\n", "$5 si oja ati US$ \n");
}

#[test]
fn a_link_still_reaches_its_heading() {
    let text = "[ọjà](#si-oja)\n\n## Si oja\n\n## ọjà\n";
    assert_restores("a.md", &yoruba(), text, "oja\noja\n");
    let mut notes = String::new();
    let document = Document::open("a.md", text.as_bytes(), &yoruba()).unwrap();
    document.with_notes(|note| notes += note).into_text().unwrap();
    assert!(notes.contains("\"Si oja\""), "{notes}");
}

#[test]
fn a_long_table_of_short_rows_is_restored() {
    let rows = "|oja|\n".repeat(30_000);
    let table = format!("{}|\n{}|\n{rows}", "|a".repeat(10), "|-".repeat(10));
    assert_eq!(text_of("a.md", table.as_bytes(), &all()).matches("oja").count(), 30_000);
    let out = crate::rewrite("a.md", table.as_bytes(), &all()).unwrap();
    assert!(out == table.replace("oja", "ọjà").as_bytes());
}

#[test]
fn markdown_keeps_its_code_targets_and_labels() {
    let text = "---\ntitle: oja\n---\n# ọjà {#oja}\n\n> *ọjà* `oja`\n> [ọjà](oja \"oja\") [oja] <http://oja>\n\n\
        ```oja\noja\n```\n\n    oja\n\n| ọjà | ![ọjà](oja) |\n|-|-|\n\n- <kbd>oja</kbd> ọjà[^oja]\n- [ọjà][oja]\n\n\
        <div id=oja>\nọjà\n</div>\n\n[oja]: oja\n[^oja]: ọjà\n";
    for end in ["\n", "\r\n", "\r"] {
        let paragraphs = format!("oja\noja oja \n{}", "oja\n".repeat(6));
        assert_restores("a.md", &all(), &text.replace('\n', end), &paragraphs);
    }
    assert_rewrites("a.md", &all(), "o**ja** &#111;ja", "ọ**jà** ọjà");
}

#[test]
fn a_cue_is_a_paragraph() {
    let srt = "1\r\n00:00:01,000 --> 00:00:02,000\r\n{\\an8}<font face=oja>ọjà</font>\r\nọjà <3\r\n\r\nọjà\r\n\r\n\
        2\r\n00:00:03,000 --> 00:00:04,000\r\nọjà";
    assert_restores("a.srt", &all(), srt, "oja oja <3 oja\noja\n");
    let vtt = "WEBVTT oja\n\nNOTE oja\noja\n\noja\n00:01.000 --> 00:02.000 region:oja\n\
        <v oja>ọjà <00:01.500><c.oja>ọjà</c>\n\nNOTE oja\n";
    assert_restores("a.vtt", &all(), vtt, "oja oja\n");
    assert_refused("a.srt", &all(), "oja\n", "it has no subtitles");
}

#[test]
fn wrapped_text_is_joined_into_paragraphs() {
    let layout = Layout { paragraphs: true, ..all() };
    assert_restores(
        "a.txt",
        &layout,
        "\n  si \r\n  ọjà\r\n \t\r\n\r\nọjà\rile",
        "si oja\noja ile\n",
    );
}

#[test]
fn places_are_those_of_the_file() {
    let page = "<p>\r\né&amp;<b>\roja</b> &#111;ja";
    let part =
        Document::open("a.html", page.as_bytes(), &all()).unwrap().next_part().unwrap().unwrap();
    let places: Vec<_> =
        part.locate(part.text().match_indices("oja").map(|(at, _)| at)).map(|(at, _)| at).collect();
    assert_eq!(places, [Location { line: 3, column: 1 }, Location { line: 3, column: 9 }]);
}
