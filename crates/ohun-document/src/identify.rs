//! Tells what a file is, from its name and its first bytes, before anything in it is changed.

use std::path::Path;

use file_format::FileFormat;

use crate::conll::{Dialect, looks_tagged};
use crate::error::Error;
use crate::format::Format;
use crate::layout::Layout;

/// The text formats that have no signature, by their endings. A table of all known endings will
/// not do, since corpora are named `train.src`, `dev.ar` and so on.
const OTHER_ENDINGS: [(&str, &str); 8] = [
    (
        "source code",
        "asm bash bat c cc cjs clj cmake cmd cpp cs css dart ex exs go gradle groovy h hpp hs ipynb \
        java jl js jsx kt kts less lua m mjs mk php pl ps1 py pyi r rb rs sass scala scss sh sql \
        svelte swift ts tsx vb vue xsd xsl xslt zig zsh",
    ),
    ("YAML", "yaml yml"),
    ("a file of settings", "cfg conf env ini json5 jsonc lock plist properties reg toml"),
    ("a patch", "diff patch"),
    ("a picture", "eps svg"),
    ("LaTeX", "bib cls sty tex"),
    ("a calendar, a contact or a mailbox", "eml ics mbox vcf"),
    ("markup of another kind", "arb ass fodp fods fodt ftl mht mhtml resx rtf ssa strings"),
];
/// The files that programs read, by their names in lower case.
const OTHER_NAMES: &str = "ads.txt androidmanifest.xml app-ads.txt cmakelists.txt constraints.txt \
    cookies.txt dockerfile makefile pom.xml robots.txt runtime.txt security.txt sitemap.xml";

/// What a file is, if its name alone shows that it is not running text.
pub fn other_kind(path: &Path) -> Option<&'static str> {
    let name = path.file_name()?.to_str()?.to_ascii_lowercase();
    let (stem, ending) = name.rsplit_once('.').unwrap_or((&name, ""));
    let is_among = |names: &str, wanted: &str| names.split(' ').any(|name| name == wanted);
    let is_requirements =
        ending == "txt" && stem.split(['-', '_', '.']).any(|w| w == "requirements");
    if is_requirements || is_among(OTHER_NAMES, &name) {
        return Some("a file that programs read");
    }
    OTHER_ENDINGS.iter().find(|(_, endings)| is_among(endings, ending)).map(|&(kind, _)| kind)
}

/// The format of the file called `name`, which starts with `head`.
pub(crate) fn identify(name: &str, head: &[u8], layout: &Layout) -> Result<Format, Error> {
    if let Some(format) = layout.format {
        return Ok(format);
    }
    let named = layout.format_of(name);
    let not_prose = |kind: &str| Error::NotProse { name: name.to_owned(), kind: kind.to_owned() };
    if let Some(kind) = other_kind(Path::new(name)) {
        return Err(not_prose(kind));
    }
    let signed = signature(head);
    let is_archive = head.starts_with(b"PK") || signed == Some(FileFormat::CompoundFileBinary);
    let start = String::from_utf8_lossy(&head[..head.len().min(1 << 13)]);
    let start = start.trim_start_matches('\u{FEFF}');
    let evident = evident_format(start);
    let is_markup = start.starts_with('<') && (named != Format::Text || evident.is_some());
    match signed {
        Some(_) if named.is_packed() && is_archive || is_markup => {}
        Some(FileFormat::CompoundFileBinary) => {
            return Err(not_prose(
                "an old Office file (.doc, .xls or .ppt) or one with a password",
            ));
        }
        Some(signed) => return Err(not_prose(&described(signed))),
        None if start.starts_with("#!/") => return Err(not_prose("source code")),
        None => {}
    }
    Ok(match (named, evident) {
        (Format::Text, Some(format)) | (Format::Jsonl, Some(format @ Format::Json)) => format,
        (Format::Conll, Some(Format::Conllu)) => Format::Conllu,
        _ => named,
    })
}

/// Prose can start with the few letters that a binary format starts with, so a signature counts
/// only beside control characters, or if it starts with a sign, as those of PDF and RTF do.
fn signature(head: &[u8]) -> Option<FileFormat> {
    let is_utf_16 = head.starts_with(b"\xFF\xFE") || head.starts_with(b"\xFE\xFF");
    let is_binary = head.iter().take(1024).any(|&byte| byte < b'\t') && !is_utf_16;
    let starts_with_sign = head.first().is_some_and(u8::is_ascii_punctuation);
    let found = (is_binary || starts_with_sign).then(|| FileFormat::from_bytes(head))?;
    (found != FileFormat::ArbitraryBinaryData).then_some(found)
}

fn described(format: FileFormat) -> String {
    let kind = match format.kind() {
        file_format::Kind::Image => "a picture",
        file_format::Kind::Archive | file_format::Kind::Compressed => "an archive",
        _ => "a file",
    };
    match format.short_name().filter(|&short| short != format.name()) {
        Some(short) => format!("{kind} of the type {short} ({})", format.name()),
        None => format!("{kind} of the type {}", format.name()),
    }
}

/// The format of a text that starts as no prose does.
fn evident_format(start: &str) -> Option<Format> {
    let opening = String::from_iter(start.split_whitespace().take(4)).to_ascii_lowercase();
    let opens_with = |openers: &[&str]| openers.iter().any(|opener| opening.starts_with(opener));
    let lines = Vec::from_iter(start.lines());
    let has_line = |opener: &str| lines.iter().any(|line| line.starts_with(opener));
    let is_value = |line: &&str| serde_json::from_str::<serde::de::IgnoredAny>(line).is_ok();
    if opens_with(&["<!doctypehtml", "<html"]) || opens_with(&["<?xml"]) && start.contains("<html")
    {
        Some(Format::Html)
    } else if opens_with(&["<?xml"]) {
        Some(Format::Xml)
    } else if opens_with(&["{\"", "[{\"", "[\""]) && is_start_of_json(start) {
        let is_one_a_line = opening.starts_with('{') && lines.first().is_some_and(is_value);
        Some(if is_one_a_line { Format::Jsonl } else { Format::Json })
    } else if start.starts_with("WEBVTT") {
        Some(Format::Vtt)
    } else if opens_with(&["10"]) && lines.get(1).is_some_and(|line| line.contains(" --> ")) {
        Some(Format::Srt)
    } else if has_line("msgid \"") && has_line("msgstr") {
        Some(Format::Po)
    } else if Dialect::of(&lines) == Dialect::Conllu {
        Some(Format::Conllu)
    } else {
        looks_tagged(&lines).then_some(Format::Conll)
    }
}

fn is_start_of_json(start: &str) -> bool {
    let values = serde_json::Deserializer::from_str(start).into_iter::<serde::de::IgnoredAny>();
    values.filter_map(Result::err).next().is_none_or(|fault| fault.is_eof())
}
