//! Finds the faults in corpora, and the sentences that they share.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::path::{Path, PathBuf};

use ohun_text::{Orthography, Place, Sentence, Task, read_lines, spans};
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use crate::error::Error;
use crate::file::{CorpusFormat, TaggedFile};
use crate::garbled::garbling;
use crate::shared::{Letters, Match, shared_sentences};

/// The kinds of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    /// A row that cannot be read.
    Malformed,
    /// A span that starts or ends against the file's scheme.
    InvalidTags,
    /// A word in NFC where most of the file is NFD, or the reverse, or in neither.
    MixedEncoding,
    /// A look-alike, or a doubled mark.
    LookAlike,
    /// Text that was decoded wrongly, or scanned badly.
    Garbled,
    /// A sentence that a later file has too.
    Shared,
}

/// One fault.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct CorpusFinding {
    /// The line, counted from 1. In a table, it is the row.
    pub line: usize,
    /// The kind of fault.
    pub kind: FindingKind,
    /// What is wrong.
    pub message: String,
}

/// How much one file has in common with another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Shared {
    /// The other file.
    pub with: PathBuf,
    /// How many of this file's sentences the other has too.
    pub sentences: usize,
}

/// The report on one file.
#[derive(Clone, Debug, Serialize)]
pub struct Checked {
    /// The file.
    pub file: PathBuf,
    /// Its number of sentences, or of lines that are not blank if it is running text.
    pub sentences: usize,
    /// Its faults, by line.
    pub findings: Vec<CorpusFinding>,
    /// The files that it shares sentences with.
    pub shared: Vec<Shared>,
    #[serde(skip)]
    format: CorpusFormat,
}

/// Checks files of any format. A sentence of fewer than `fewest_letters` never counts as shared.
pub fn check(
    paths: &[PathBuf],
    orthography: &Orthography,
    labels: &[String],
    fewest_letters: usize,
) -> Result<Vec<Checked>, Error> {
    let mut files = Vec::new();
    let mut letters = Vec::new();
    for path in paths {
        let (mut checked, sentences) = read(path, labels)?;
        checked.findings.extend(encoding_faults(&sentences, orthography));
        checked.findings.extend(sentences.iter().filter_map(|sentence| {
            let message = garbling(&sentence.tokens)?;
            Some(CorpusFinding { line: sentence.lines[0], kind: FindingKind::Garbled, message })
        }));
        letters.push(Letters::new(&sentences));
        files.push(checked);
    }

    for ((inner, outer), matches) in shared_sentences(&letters, fewest_letters) {
        let sentences = matches.iter().map(|found| found.line).collect::<HashSet<_>>().len();
        files[inner].shared.push(Shared { with: paths[outer].clone(), sentences });
        for Match { line, within } in matches {
            let (file, line, verb, other, there) = if inner < outer {
                (inner, line, "is in", outer, within)
            } else {
                (outer, within, "has text of", inner, line)
            };
            let message = format!("{verb} {}:{there}", paths[other].display());
            files[file].findings.push(CorpusFinding { line, kind: FindingKind::Shared, message });
        }
    }
    for Checked { findings, .. } in &mut files {
        findings.sort_by_key(|finding| (finding.line, finding.kind));
        findings
            .dedup_by(|a, b| a.kind == FindingKind::Shared && (a.line, a.kind) == (b.line, b.kind));
    }
    Ok(files)
}

fn read(path: &Path, labels: &[String]) -> Result<(Checked, Vec<Sentence>), Error> {
    let format = CorpusFormat::of(path)?;
    let mut findings = Vec::new();
    let sentences = if format == CorpusFormat::Text {
        let lines =
            read_lines(path)?.into_iter().zip(1..).filter(|(text, _)| !text.trim().is_empty());
        lines.map(|(text, line)| Sentence::untagged(&text, line)).collect()
    } else {
        let TaggedFile { texts, notes, .. } = TaggedFile::survey(path, labels)?;
        let kind = FindingKind::Malformed;
        findings.extend(notes.into_iter().map(|n| CorpusFinding {
            line: n.line,
            kind,
            message: n.message,
        }));
        findings.extend(
            texts.iter().filter(|t| t.task == Task::Ner).flat_map(|t| tag_faults(&t.sentences)),
        );
        texts.into_iter().next().map_or(Vec::new(), |text| text.sentences)
    };
    let checked = Checked {
        file: path.to_owned(),
        sentences: sentences.len(),
        findings,
        shared: Vec::new(),
        format,
    };
    Ok((checked, sentences))
}

/// The spans that start or end otherwise than most of the file's do. IOB1 and BIOES pass.
fn tag_faults(sentences: &[Sentence]) -> Vec<CorpusFinding> {
    let mut edges = Vec::new();
    for Sentence { tags, lines, .. } in sentences {
        for span in spans(tags) {
            let ends = [span.tokens.start, span.tokens.end - 1];
            let [first, last] = ends.map(|token| Place::of(&tags[token]).map(|(place, _)| place));
            let marked = [first.is_some_and(Place::opens), last.is_some_and(Place::closes)];
            edges.push([0, 1].map(|end| (marked[end], &tags[ends[end]], lines[ends[end]])));
        }
    }
    let mut findings = Vec::new();
    for (end, verb) in ["starts", "ends"].into_iter().enumerate() {
        let unmarked: Vec<_> =
            edges.iter().map(|edges| edges[end]).filter(|edge| !edge.0).collect();
        if 2 * unmarked.len() <= edges.len() {
            let kind = FindingKind::InvalidTags;
            let finding = |(_, tag, line)| CorpusFinding {
                line,
                kind,
                message: format!("{tag} {verb} a span"),
            };
            findings.extend(unmarked.into_iter().map(finding));
        }
    }
    findings
}

/// The first word on each line that has a look-alike, and the first that is in an odd normal form.
fn encoding_faults(sentences: &[Sentence], orthography: &Orthography) -> Vec<CorpusFinding> {
    let words = sentences
        .iter()
        .flat_map(|s| s.tokens.iter().zip(&s.lines))
        .filter(|(word, _)| !word.is_ascii());
    let is_in = |word: &str| [word.nfc().eq(word.chars()), word.nfd().eq(word.chars())];
    let [nfc, nfd] = [0, 1].map(|form| words.clone().filter(|(word, _)| is_in(word)[form]).count());
    let (usual, name) = if nfc >= nfd { (0, "NFC") } else { (1, "NFD") };

    let mut findings = BTreeMap::new();
    for (word, &line) in words {
        let normal = orthography.normalize_prose(word);
        if !normal.nfd().eq(word.nfd()) {
            findings
                .entry((line, FindingKind::LookAlike))
                .or_insert(format!("{word} stands for {normal}"));
        } else if !is_in(word)[usual] {
            let message = format!("{word} is not in {name}, as most of the file is");
            findings.entry((line, FindingKind::MixedEncoding)).or_insert(message);
        }
    }
    findings
        .into_iter()
        .map(|((line, kind), message)| CorpusFinding { line, kind, message })
        .collect()
}

impl Checked {
    /// The file's text without the sentences that are malformed, wrongly tagged, garbled or in a
    /// later file.
    pub fn cleaned(&self) -> Result<String, Error> {
        if self.format == CorpusFormat::Parquet {
            let fault = "a clean copy can be made only of a text file".to_owned();
            return Err(Error::File { file: self.file.display().to_string(), fault });
        }
        let kept = [FindingKind::MixedEncoding, FindingKind::LookAlike];
        let faulty: HashSet<_> =
            self.findings.iter().filter(|f| !kept.contains(&f.kind)).map(|f| f.line).collect();
        let lines: Vec<(String, usize)> = read_lines(&self.file)?.into_iter().zip(1..).collect();
        let ends_unit = |(text, _): &(String, usize)| {
            self.format != CorpusFormat::Columns || text.trim_ascii().is_empty()
        };
        let units = lines
            .split_inclusive(ends_unit)
            .filter(|unit| unit.iter().all(|(_, line)| !faulty.contains(line)));
        Ok(units.flatten().flat_map(|(text, _)| [text, "\n"]).collect())
    }
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Malformed => "malformed row",
            Self::InvalidTags => "invalid tags",
            Self::MixedEncoding => "mixed encoding",
            Self::LookAlike => "look-alike",
            Self::Garbled => "garbled text",
            Self::Shared => "shared sentence",
        })
    }
}
