//! Checks and mends the marks of documents.

use ohun::text::TextWriter;
use ohun::{Fault, Finding, Restorer};
use ohun_document::{Document, Location, Origin, Part};
use serde::Serialize;

use crate::error::Error;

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

/// Hands `report` the findings of each part of `document`, as soon as it has arrived.
pub fn check_document(
    restorer: &Restorer,
    mut document: Document<'_>,
    mut report: impl FnMut(Vec<LocatedFinding>) -> Result<(), Error>,
) -> Result<(), Error> {
    while let Some(part) = document.next_part()? {
        report(located(&part, restorer.check(part.text()), document.is_plain()))?;
    }
    Ok(())
}

/// Applies the suggestions that `fixing` allows.
pub fn fix_document(
    restorer: &Restorer,
    document: Document<'_>,
    fixing: Fixing,
) -> Result<Fixed, Error> {
    let is_plain = document.is_plain();
    let mut bytes = Vec::new();
    let mut applied = Vec::new();
    document.rewrite(&mut TextWriter::new(&mut bytes), |part| {
        let mut findings = restorer.check(part.text());
        findings.retain(|finding| fixing.spelling(finding).is_some());
        let mut text = String::new();
        let mut copied = 0;
        for finding in &findings {
            text.push_str(&part.text()[copied..finding.bytes.start]);
            text.extend(fixing.spelling(finding));
            copied = finding.bytes.end;
        }
        applied.extend(located(part, findings, is_plain));
        text + &part.text()[copied..]
    })?;
    Ok(Fixed { bytes, applied })
}

impl Fixing {
    fn spelling(self, finding: &Finding) -> Option<&str> {
        let is_allowed = self.replace_marks || finding.kind == Fault::Missing;
        finding.fix(self.min_confidence).filter(|_| is_allowed)
    }
}

fn located(part: &Part, findings: Vec<Finding>, is_plain: bool) -> Vec<LocatedFinding> {
    let places = Vec::from_iter(part.locate(findings.iter().map(|finding| finding.bytes.start)));
    let locate = |(finding, (location, origin))| LocatedFinding {
        location,
        origin: (!is_plain).then_some(origin),
        finding,
    };
    findings.into_iter().zip(places).map(locate).collect()
}
