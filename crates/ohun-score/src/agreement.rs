//! Agreement among annotators.

use std::collections::{BTreeMap, BTreeSet};

use ohun_text::{OUTSIDE, Sentence, Task, iob2, spans};
use serde::Serialize;

use crate::Error;
use crate::tags::check_alignment;

/// Fleiss' kappa among several taggings of one text. It is `None` where only one label occurs, so
/// that all agreement would be by chance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Agreement {
    /// Over the tags of all tokens.
    pub by_token: Option<f64>,
    /// Over the spans that anyone marked. Each annotator gives such a span a type, or none.
    pub by_entity: Option<f64>,
}

/// The agreement of two or more annotators, whose files must hold the same tokens.
pub fn agreement(annotators: &[&[Sentence]], task: Task) -> Result<Agreement, Error> {
    let [first, others @ ..] = annotators else { return Err(Error::NoWords) };
    others.iter().try_for_each(|other| check_alignment(first, other))?;

    let mut tokens = Vec::new();
    let mut entities = Vec::new();
    for index in 0..first.len() {
        let tags = annotators.iter().map(|sentences| &sentences[index].tags);
        let marked: Vec<_> = tags.clone().map(|tags| spans(tags)).collect();
        let tags: Vec<_> = match task {
            Task::Ner => tags.map(|tags| iob2(spans(tags), tags.len())).collect(),
            Task::Pos => tags.cloned().collect(),
        };
        tokens.extend(
            (0..tags[0].len()).map(|at| tags.iter().map(|tags| tags[at].clone()).collect()),
        );

        let bounds: BTreeSet<_> =
            marked.iter().flatten().map(|s| (s.tokens.start, s.tokens.end)).collect();
        for (start, end) in bounds {
            let found =
                marked.iter().map(|spans| spans.iter().find(|span| span.tokens == (start..end)));
            entities.push(
                found.map(|span| span.map_or(OUTSIDE, |span| span.label).to_owned()).collect(),
            );
        }
    }
    Ok(Agreement { by_token: fleiss_kappa(&tokens), by_entity: fleiss_kappa(&entities) })
}

/// Each item holds one label from each annotator.
fn fleiss_kappa(items: &[Vec<String>]) -> Option<f64> {
    let raters = items.first()?.len() as f64;
    let mut totals = BTreeMap::<&str, f64>::new();
    let mut agreeing_pairs = 0.0;
    for labels in items {
        for (index, label) in labels.iter().enumerate() {
            *totals.entry(label).or_default() += 1.0;
            agreeing_pairs += labels[..index].iter().filter(|&other| other == label).count() as f64;
        }
    }
    let ratings = items.len() as f64 * raters;
    let observed = 2.0 * agreeing_pairs / (ratings * (raters - 1.0));
    let by_chance: f64 = totals.values().map(|total| (total / ratings).powi(2)).sum();
    (totals.len() > 1 && raters > 1.0).then(|| (observed - by_chance) / (1.0 - by_chance))
}
