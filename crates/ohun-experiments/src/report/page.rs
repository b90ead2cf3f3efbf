//! The report as one HTML file, which runs no script and fetches nothing.

use minijinja::Environment;
use minijinja::value::Serde;
use serde::Serialize;
use serde_json::json;

use super::Report;
use super::plots::{self, Line};
use crate::curve::Curve;
use crate::growth::{Growth, TESTS};
use crate::outcome::{Outcome, Scores};
use crate::table::ReportTable;

/// A plot of more labels than this cannot be read.
const MOST_LABELS: usize = 40;

#[derive(Serialize)]
struct Figure {
    caption: String,
    svg: String,
}

pub(super) fn render(report: &Report, tables: &[ReportTable]) -> String {
    let outcomes = &report.outcomes.0;
    // A model's conditions on one test are neighbours.
    let groups =
        || outcomes.chunk_by(|a, b| (a.label(), &a.test, &a.task) == (b.label(), &b.test, &b.task));
    let sections = [
        ("Learning curves", Vec::from_iter(report.growths.iter().map(learning_curve))),
        ("F1 by type and condition", groups().flat_map(by_type).collect()),
        ("Confusion of tags", groups().flat_map(|group| confusion(&group[0])).collect()),
        ("Training", report.curves.iter().flat_map(training).collect()),
    ];
    let errors = outcomes.iter().filter(|outcome| !outcome.mistakes.is_empty());
    let errors: Vec<_> = errors
        .map(|outcome| (format!("{}, {}", caption(outcome), outcome.condition), &outcome.mistakes))
        .collect();
    let settings = report.settings.as_ref().map(|settings| format!("{settings:#}"));
    let values = json!({"title": report.title, "tables": tables, "sections": sections, "errors": errors, "settings": settings});
    // The name's ending has every value escaped.
    let page = Environment::new().render_named_str(
        "report.html",
        include_str!("page.html"),
        Serde(values),
    );
    page.expect("the template is valid")
}

fn caption(outcome: &Outcome) -> String {
    format!("{} on {}", outcome.label(), outcome.test)
}

fn learning_curve(growth: &Growth) -> Figure {
    let measured = |test: usize| {
        growth.stages.iter().map(move |&(words, scores)| (words as f64, scores[test]))
    };
    let [first, last] = [0, growth.stages.len() - 1].map(|stage| growth.stages[stage].0 as f64);
    let along = (0..=60).map(|step| first + (last - first) * f64::from(step) / 60.0);
    let mut lines: Vec<_> = TESTS
        .iter()
        .zip(0..)
        .map(|(name, test)| Line::measured(name, test, measured(test)))
        .collect();
    for (name, colour, fit) in
        [("Its fit", 2, Some(growth.fits[2])), ("Published fit", 3, growth.published)]
    {
        lines.extend(fit.map(|fit| {
            Line::fitted(name, colour, along.clone().map(|words| (words, fit.accuracy(words))))
        }));
    }
    Figure {
        caption: growth.name.clone(),
        svg: plots::lines(["Words of training text", "Word accuracy, %"], &lines),
    }
}

fn training(Curve { name, losses, scores }: &Curve) -> Vec<Figure> {
    let share = |done: f32| 100.0 * f64::from(done);
    let loss = Line::plain(0, losses.iter().map(|&(done, loss, _)| (share(done), loss.into())));
    let dev =
        Line::measured("", 1, scores.iter().map(|&(done, score)| (share(done), 100.0 * score)));
    let figure = |(what, line): (&str, Line<'_>)| Figure {
        caption: format!("{name}: {}", what.to_lowercase()),
        svg: plots::lines(["Share of the run, %", what], &[line]),
    };
    [("Training loss", loss), ("Dev score, %", dev)]
        .into_iter()
        .filter(|(_, line)| !line.points.is_empty())
        .map(figure)
        .collect()
}

fn by_type(group: &[Outcome]) -> Option<Figure> {
    let Scores::Tags { scores: first, .. } = &group[0].scores else { return None };
    let mut types: Vec<_> = first
        .by_type
        .iter()
        .filter(|(_, rates)| rates.support > 0)
        .map(|(name, _)| name.as_str())
        .collect();
    types.truncate(MOST_LABELS);
    let bars = |outcome: &Outcome| {
        let Scores::Tags { scores, .. } = &outcome.scores else { return None };
        let f1 = |name: &&str| scores.by_type.get(*name).map_or(0.0, |rates| 100.0 * rates.f1);
        Some((outcome.condition.to_string(), types.iter().map(f1).collect()))
    };
    let svg = plots::bars("F1", &types, &Vec::from_iter(group.iter().flat_map(bars)));
    Some(Figure { caption: caption(&group[0]), svg })
}

fn confusion(outcome: &Outcome) -> Option<Figure> {
    let Scores::Tags { scores, .. } = &outcome.scores else { return None };
    let given = scores.confusion.values().flat_map(|row| row.keys());
    let tags = std::collections::BTreeSet::from_iter(
        scores.confusion.keys().chain(given).map(String::as_str),
    );
    let tags: Vec<_> = tags.into_iter().take(MOST_LABELS).collect();
    let count = |right: &str, given: &str| {
        scores.confusion.get(right).and_then(|row| row.get(given)).copied()
    };
    let counts: Vec<Vec<_>> = tags
        .iter()
        .map(|right| tags.iter().map(|given| count(right, given).unwrap_or(0)).collect())
        .collect();
    Some(Figure {
        caption: format!("{}, {}", caption(outcome), outcome.condition),
        svg: plots::matrix(&tags, &counts),
    })
}
