//! Checks and mends the marks of documents.

use ohun::text::TextWriter;
use ohun::{FallibleRestorer, Fault, Finding};
use ohun_document::{Document, Location, Origin, Part};
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use crate::error::Error;
use crate::rewrite::for_part;

/// A finding, and where in its text it is.
#[derive(Clone, Debug, Serialize)]
pub struct SpanFinding {
    /// Its first code point.
    pub start: usize,
    /// The code point after its last.
    pub end: usize,
    /// The word, and what is amiss with it.
    #[serde(flatten)]
    pub finding: Finding,
}

/// A finding, and where in its document it is.
#[derive(Clone, Debug, Serialize)]
pub struct LocatedFinding {
    /// Its line and column.
    #[serde(flatten)]
    pub location: Location,
    /// Its cell or paragraph, unless the document is plain text.
    #[serde(flatten)]
    pub origin: Option<Origin>,
    /// The word, and what is amiss with it.
    #[serde(flatten)]
    pub finding: Finding,
}

/// Which suggestions are applied.
#[derive(Clone, Copy, Debug)]
pub struct Fixing {
    /// The probability that one needs.
    pub min_confidence: f32,
    /// Whether one may take a typed mark away.
    pub replace_marks: bool,
}

/// A document with suggestions applied.
#[derive(Clone, Debug, Default)]
pub struct Fixed {
    /// The file.
    pub bytes: Vec<u8>,
    /// The findings whose first suggestion was applied, where they were.
    pub applied: Vec<LocatedFinding>,
}

/// The findings of a text, in order.
pub fn check_text(restorer: &FallibleRestorer, text: &str) -> Result<Vec<SpanFinding>, Error> {
    let mut findings = Vec::new();
    let mut bytes_passed = 0;
    let mut end = 0;
    for finding in restorer.try_check(text)? {
        let start = end + text[bytes_passed..finding.bytes.start].chars().count();
        end = start + finding.word.chars().count();
        bytes_passed = finding.bytes.end;
        findings.push(SpanFinding { start, end, finding });
    }
    Ok(findings)
}

/// Hands `report` the findings of each part of `document`, as soon as it has arrived.
pub fn check_document(
    restorer: &FallibleRestorer,
    mut document: Document<'_>,
    mut report: impl FnMut(Vec<LocatedFinding>) -> Result<(), Error>,
) -> Result<(), Error> {
    while let Some(part) = document.next_part()? {
        report(located(
            &part,
            for_part(restorer, &part).try_check(part.text())?,
            document.is_plain(),
        ))?;
    }
    Ok(())
}

/// Applies the suggestions that `fixing` allows.
pub fn fix_document(
    restorer: &FallibleRestorer,
    document: Document<'_>,
    fixing: Fixing,
) -> Result<Fixed, Error> {
    let is_plain = document.is_plain();
    let mut bytes = Vec::new();
    let mut applied = Vec::new();
    document.try_rewrite(&mut TextWriter::new(&mut bytes), |part| {
        let mut findings = for_part(restorer, part).try_check(part.text())?;
        findings.retain(|finding| fixing.spelling(finding).is_some());
        let mut text = String::new();
        let mut copied = 0;
        for finding in &findings {
            text.push_str(&part.text()[copied..finding.bytes.start]);
            text.extend(fixing.spelling(finding));
            copied = finding.bytes.end;
        }
        applied.extend(located(part, findings, is_plain));
        Ok::<_, Error>(text + &part.text()[copied..])
    })?;
    Ok(Fixed { bytes, applied })
}

impl Fixing {
    fn spelling(self, finding: &Finding) -> Option<&str> {
        let spelling = finding.fix(self.min_confidence)?;
        (self.replace_marks || finding.kind == Fault::Missing && only_adds(&finding.word, spelling))
            .then_some(spelling)
    }
}

/// Whether `spelling` has all that was typed in `word`, look-alike and doubled marks included.
fn only_adds(word: &str, spelling: &str) -> bool {
    let mut kept = spelling.nfd();
    word.nfd().all(|typed| kept.any(|character| character == typed))
}

pub(crate) fn located(part: &Part, findings: Vec<Finding>, is_plain: bool) -> Vec<LocatedFinding> {
    let places = Vec::from_iter(part.locate(findings.iter().map(|finding| finding.bytes.start)));
    let locate = |(finding, (location, origin))| LocatedFinding {
        location,
        origin: (!is_plain).then_some(origin),
        finding,
    };
    findings.into_iter().zip(places).map(locate).collect()
}
