//! How accuracy grows with the corpus, as Adegbola and Odilinye (2012) measure it.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use fastrand::Rng;
use ohun::Restorer;
use ohun::text::{Orthography, Strip};
use ohun::train::{Corpus, NgramSettings, Role, Source, train_ngram};
use ohun_score::score_marks;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::mistakes::{missed_words, plain_word};
use crate::table::ReportTable;
use ohun_corpus::even_sample;

pub(crate) const TESTS: [&str; 3] = ["Inside, one segment", "Inside, every segment", "Outside"];

/// Trains n-grams on more and more text, and tests them inside that text and outside it. Each size
/// is in words, and 0 stands for all that there are.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LearningCurve {
    pub name: String,
    pub train: Vec<String>,
    #[serde(default)]
    pub dev: Vec<String>,
    pub test: Vec<String>,
    #[serde(default)]
    pub ngram: NgramSettings,
    pub stages: usize,
    #[serde(default)]
    pub words: usize,
    pub inside: NonZeroUsize,
    #[serde(default)]
    pub outside: usize,
    /// The accuracy, in per cent, whose corpus size is wanted.
    pub target: Option<f64>,
    /// The corpus sizes whose accuracy is wanted.
    #[serde(default)]
    pub forecast: Vec<NonZeroUsize>,
    /// A fit to compare with.
    pub published: Option<Fit>,
}

/// Word accuracy in per cent, as `slope` × ln(words) + `intercept`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Fit {
    slope: f64,
    intercept: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Growth {
    pub name: String,
    /// The words of each stage, and the accuracy on each of [`TESTS`] in per cent.
    pub stages: Vec<(usize, [f64; 3])>,
    pub fits: [Fit; 3],
    pub published: Option<Fit>,
    target: Option<f64>,
    forecast: Vec<NonZeroUsize>,
    /// The distinct words of the last stage.
    vocabulary: usize,
    /// Those of the last stage, on each test.
    errors: [Errors; 3],
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Errors {
    words: usize,
    /// The wrong words of one syllable, of two or three, and of more.
    by_syllables: [usize; 3],
    distinct: usize,
}

impl Fit {
    /// By least squares.
    fn of(points: impl Iterator<Item = (usize, f64)>) -> Self {
        let (xs, ys): (Vec<f64>, Vec<f64>) =
            points.map(|(words, y)| ((words as f64).ln(), y)).unzip();
        let [x, y] = [&xs, &ys].map(|all| all.iter().sum::<f64>() / all.len() as f64);
        let along = |others: &[f64], mean: f64| {
            xs.iter().zip(others).map(|(a, b)| (a - x) * (b - mean)).sum::<f64>()
        };
        let slope = along(&ys, y) / along(&xs, x);
        Self { slope, intercept: y - slope * x }
    }

    pub fn accuracy(self, words: f64) -> f64 {
        self.slope * words.ln() + self.intercept
    }

    /// There are none if accuracy does not grow.
    fn words_for(self, accuracy: f64) -> Option<f64> {
        Some(((accuracy - self.intercept) / self.slope).exp())
            .filter(|words| self.slope > 0.0 && *words < 1e15)
    }
}

impl Growth {
    /// `seed` decides the order in which the lines of `train` are added.
    pub fn measure(
        step: &LearningCurve,
        orthography: &Orthography,
        [mut train, dev, test]: [Vec<String>; 3],
        seed: u64,
    ) -> Result<Self, Error> {
        train.retain(|line| words(line) > 0);
        Rng::with_seed(seed).shuffle(&mut train);
        let total = Some(step.words)
            .filter(|&words| words > 0)
            .unwrap_or(usize::MAX)
            .min(all_words(&train));
        let ends: Vec<_> =
            (0..=step.stages).map(|stage| lines_for(&train, stage * total / step.stages)).collect();
        if !ends.is_sorted_by(|a, b| a < b) {
            return Err(Error::setting(format!(
                "{}: there are too few lines for {} stages",
                step.name, step.stages
            )));
        }
        let train = &train[..ends[step.stages]];
        let inside = step.inside.get();
        let first =
            |lines: &[String], words: usize| lines[..lines_for(lines, words.max(1))].to_vec();
        let outside =
            NonZeroUsize::new((step.outside * test.len()).div_ceil(all_words(&test).max(1)));
        let tests = [
            first(&train[lines_for(train, total.saturating_sub(inside) / 2)..], inside),
            ends.windows(2)
                .flat_map(|ends| first(&train[ends[0]..ends[1]], inside / step.stages))
                .collect(),
            even_sample(test, outside.unwrap_or(NonZeroUsize::MAX)),
        ];

        let stage = |&end: &usize| -> Result<_, Error> {
            let mut corpus = Corpus::new(orthography.clone());
            corpus.add(Source::new("the training text", Role::Train), &train[..end])?;
            if !dev.is_empty() {
                corpus.add(Source::new("the dev text", Role::Dev), &dev)?;
            }
            let restorer = Restorer::new(&train_ngram(&corpus, step.ngram)?)?;
            let [a, b, c] = tests.each_ref().map(|test| Errors::of(&restorer, test, &step.name));
            Ok((all_words(&train[..end]), [a?, b?, c?]))
        };
        let all: Vec<_> = ends[1..].par_iter().map(stage).collect::<Result<_, _>>()?;
        let stages: Vec<_> = all
            .iter()
            .map(|(words, errors)| (*words, errors.each_ref().map(Errors::accuracy)))
            .collect();
        let normal = train.iter().map(|line| orthography.normalize(line));
        let vocabulary = BTreeSet::from_iter(
            normal.flat_map(|line| Vec::from_iter(line.split_whitespace().map(plain_word))),
        );
        Ok(Self {
            name: step.name.clone(),
            fits: [0, 1, 2]
                .map(|test| Fit::of(stages.iter().map(|(words, scores)| (*words, scores[test])))),
            published: step.published,
            target: step.target,
            forecast: step.forecast.clone(),
            vocabulary: vocabulary.iter().filter(|word| words(word) > 0).count(),
            errors: all[all.len() - 1].1.clone(),
            stages,
        })
    }

    pub fn tables(&self) -> [ReportTable; 3] {
        let name = &self.name;
        let decimal = |value: f64| format!("{value:.1}");
        let tests = TESTS.map(|test| format!(">{test}"));
        let mut stages = ReportTable::new(
            format!("{name}: word accuracy by corpus size"),
            &[">Words", &tests[0], &tests[1], &tests[2], ">Published fit"],
        );
        for &(words, [a, b, c]) in &self.stages {
            let published =
                self.published.map_or(String::new(), |fit| decimal(fit.accuracy(words as f64)));
            stages.push([&words, &decimal(a), &decimal(b), &decimal(c), &published]);
        }

        let mut names = vec!["Test".to_owned(), "Fit".to_owned()];
        names.extend(self.forecast.iter().map(|words| format!(">At {words} words")));
        names.extend(self.target.map(|target| format!(">Words for {target}%")));
        let mut fits = ReportTable::new(format!("{name}: logarithmic fits"), &names);
        for (test, fit) in
            TESTS.into_iter().zip(self.fits).chain(self.published.map(|fit| ("Published", fit)))
        {
            let mut row =
                vec![test.to_owned(), format!("{:.4} ln(words) {:+.3}", fit.slope, fit.intercept)];
            // An inside test stops growing once the corpus holds it, so its fit forecasts nothing.
            let shown =
                |figure: String| if TESTS[..2].contains(&test) { String::new() } else { figure };
            row.extend(
                self.forecast.iter().map(|words| shown(decimal(fit.accuracy(words.get() as f64)))),
            );
            row.extend(self.target.map(|target| {
                shown(
                    fit.words_for(target).map_or("none".to_owned(), |words| format!("{words:.0}")),
                )
            }));
            fits.rows.push(row);
        }

        let title = format!(
            "{name}: errors at the last stage, whose text has {} distinct words",
            self.vocabulary
        );
        let mut errors = ReportTable::new(
            title,
            &[
                "Test",
                ">Words",
                ">Wrong",
                ">One syllable, %",
                ">Two or three, %",
                ">More, %",
                ">Distinct wrong words",
            ],
        );
        for (test, Errors { words, by_syllables, distinct }) in TESTS.iter().zip(&self.errors) {
            let wrong: usize = by_syllables.iter().sum();
            let [one, few, more] =
                by_syllables.map(|count| decimal(100.0 * count as f64 / wrong.max(1) as f64));
            errors.push([test, words, &wrong, &one, &few, &more, distinct]);
        }
        [stages.without_empty_columns(), fits, errors]
    }
}

impl Errors {
    fn of(restorer: &Restorer, gold: &[String], name: &str) -> Result<Self, Error> {
        let orthography = restorer.orthography();
        let output = restorer.restore_all(&Vec::from_iter(
            gold.iter().map(|line| orthography.strip(line, Strip::Marks)),
        ));
        let scores = score_marks(orthography, gold, &output)
            .map_err(|cause| Error::Score { name: name.to_owned(), cause })?;
        let mut by_syllables = [0; 3];
        scores
            .by_syllables
            .iter()
            .for_each(|class| by_syllables[(class.syllables / 2).min(2)] += class.errors);
        Ok(Self {
            words: scores.words,
            by_syllables,
            distinct: BTreeSet::from_iter(missed_words(orthography, gold, &output)).len(),
        })
    }

    fn accuracy(&self) -> f64 {
        100.0 - 100.0 * self.by_syllables.iter().sum::<usize>() as f64 / self.words as f64
    }
}

fn words(line: &str) -> usize {
    line.split_whitespace().filter(|word| word.contains(char::is_alphabetic)).count()
}

fn all_words(lines: &[String]) -> usize {
    lines.iter().map(|line| words(line)).sum()
}

/// The fewest of the first lines that hold this many words, or else all of them.
fn lines_for(lines: &[String], wanted: usize) -> usize {
    let mut held = 0;
    let is_needed = |line: &&String| {
        held += words(line);
        held - words(line) < wanted
    };
    lines.iter().take_while(is_needed).count()
}

#[cfg(test)]
mod tests {
    use super::Fit;

    #[test]
    fn the_papers_fit_gives_its_forecasts_and_is_found_again_from_its_points() {
        let paper = Fit { slope: 5.0818, intercept: 12.364 };
        assert_eq!(format!("{:.1}", paper.accuracy(3e6)), "88.2");
        assert!((13.7e6..13.8e6).contains(&paper.words_for(95.9).unwrap()));
        let found = Fit::of((1..=10).map(|n| (10_000 * n, paper.accuracy(1e4 * n as f64))));
        assert!(
            (found.slope - paper.slope).abs() + (found.intercept - paper.intercept).abs() < 1e-9
        );
        assert_eq!(Fit { slope: -1.0, intercept: 90.0 }.words_for(95.0), None);
    }
}
