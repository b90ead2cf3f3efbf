use ohun_document::{Document, Layout, Place};

use crate::{assert_refused, assert_restores, assert_rewrites};

fn all() -> Layout {
    Layout::default()
}

#[test]
fn html_changes_only_its_running_text() {
    let page = "<!DOCTYPE html><title>ọjà &amp; ile</title><style>oja{}</style><!-- oja -->\r\n\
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
        ("<meta charset=ISO-8859-1>oja", "<meta charset=ISO-8859-1>&#7885;j&#224;"),
    ] {
        assert_rewrites("a.html", &all(), source, expected);
    }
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
    let places: Vec<_> = part.places(part.text().match_indices("oja").map(|(at, _)| at)).collect();
    assert_eq!(places, [Place { line: 3, column: 1 }, Place { line: 3, column: 9 }]);
}
