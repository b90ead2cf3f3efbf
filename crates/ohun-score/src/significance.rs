//! Confidence intervals and paired tests. The unit that is resampled is the sentence.

use std::fmt;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::marks::Rate;
use crate::report::MarkScores;
use crate::tags::{Counts, Rates, TagScores};

/// How much to resample.
#[derive(Clone, Copy, Debug)]
pub struct Resampling {
    /// The number of samples, at least 1.
    pub samples: usize,
    /// Decides the samples.
    pub seed: u64,
}

/// 95% percentile bootstrap intervals of the micro-averaged rates. When tokens are scored, each of
/// the three is the interval of accuracy.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Intervals {
    /// The bounds of precision.
    pub precision: [f64; 2],
    /// The bounds of recall.
    pub recall: [f64; 2],
    /// The bounds of F1.
    pub f1: [f64; 2],
}

/// 95% percentile bootstrap intervals of the rates of edits in restored text.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MarkIntervals {
    /// The bounds of WER by edits.
    pub edit_wer: [f64; 2],
    /// The bounds of CER.
    pub cer: [f64; 2],
    /// The bounds of hallucination WER.
    pub hallucination_wer: [f64; 2],
}

/// Whether two systems differ on one reference. All p-values are two-sided.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The second system's F1 less the first's.
    pub difference: f64,
    /// The 95% bootstrap interval of that difference.
    pub interval: [f64; 2],
    /// The p-value of the paired bootstrap.
    pub bootstrap_p: f64,
    /// The p-value of approximate randomisation.
    pub randomisation_p: f64,
    /// The p-value of McNemar's exact test on tokens, which takes them to be independent.
    pub mcnemar_p: f64,
    /// The tokens that only the first system, and only the second, tags rightly.
    pub only_right: [usize; 2],
}

impl MarkScores {
    /// How much these scores depend on the choice of lines.
    pub fn intervals(&self, resampling: Resampling) -> MarkIntervals {
        let samples = resampling
            .draw(self.edits.len(), |drawn| Rate::of_lines(drawn.map(|line| self.edits[line])));
        let [edit_wer, cer, hallucination_wer] =
            [0, 1, 2].map(|n| interval(samples.iter().map(|rates| rates[n])));
        MarkIntervals { edit_wer, cer, hallucination_wer }
    }
}

impl Resampling {
    /// What `measure` makes of each sample, which is `count` numbers below `count`.
    fn draw<T>(
        self,
        count: usize,
        measure: impl Fn(&mut dyn Iterator<Item = usize>) -> T,
    ) -> Vec<T> {
        let mut rng = Rng::with_seed(self.seed);
        (0..self.samples.max(1))
            .map(|_| measure(&mut (0..count).map(|_| rng.usize(..count))))
            .collect()
    }
}

impl TagScores {
    /// How much these scores depend on the choice of sentences.
    pub fn intervals(&self, resampling: Resampling) -> Intervals {
        let samples = bootstrap([self], resampling);
        let of = |rate: fn(&Rates) -> f64| interval(samples.iter().map(|[rates]| rate(rates)));
        Intervals { precision: of(|r| r.precision), recall: of(|r| r.recall), f1: of(|r| r.f1) }
    }

    /// Tests these scores against a second system's, which must be on the same reference.
    pub fn compare(&self, second: &Self, resampling: Resampling) -> Comparison {
        assert_eq!(
            self.sentences.len(),
            second.sentences.len(),
            "both are scored on one reference"
        );
        let difference = second.micro.f1 - self.micro.f1;
        let p_value = |by_chance: &mut dyn Iterator<Item = f64>| {
            let as_large =
                by_chance.filter(|other| other.abs() >= difference.abs() - 1e-12).count();
            (as_large + 1) as f64 / (resampling.samples + 1) as f64
        };
        let resampled = bootstrap([self, second], resampling).into_iter().map(|[a, b]| b.f1 - a.f1);

        let mut rng = Rng::with_seed(resampling.seed);
        let mut shuffled = (0..resampling.samples).map(|_| {
            let pairs = self.sentences.iter().zip(&second.sentences);
            let swapped = pairs.map(|(&a, &b)| if rng.bool() { [a, b] } else { [b, a] });
            let [a, b] = total(swapped);
            b.f1 - a.f1
        });

        let pairs = || self.tokens.iter().zip(&second.tokens);
        let only_right =
            [pairs().filter(|(a, b)| a > b).count(), pairs().filter(|(a, b)| a < b).count()];
        Comparison {
            difference,
            interval: interval(resampled.clone()),
            bootstrap_p: p_value(&mut resampled.map(|sample| sample - difference)),
            randomisation_p: p_value(&mut shuffled),
            mcnemar_p: sign_test(only_right),
            only_right,
        }
    }
}

/// Each system's rates on each sample of sentences.
fn bootstrap<const N: usize>(systems: [&TagScores; N], resampling: Resampling) -> Vec<[Rates; N]> {
    resampling.draw(systems[0].sentences.len(), |drawn| {
        total(drawn.map(|sentence| systems.map(|system| system.sentences[sentence])))
    })
}

fn total<const N: usize>(sentences: impl Iterator<Item = [Counts; N]>) -> [Rates; N] {
    let add = |sums: [Counts; N], next: [Counts; N]| std::array::from_fn(|n| sums[n] + next[n]);
    sentences.fold([Counts::default(); N], add).map(Counts::rates)
}

fn interval(samples: impl Iterator<Item = f64>) -> [f64; 2] {
    let mut samples: Vec<f64> = samples.collect();
    samples.sort_by(f64::total_cmp);
    [0.025, 0.975].map(|share| samples[(share * (samples.len() - 1) as f64).round() as usize])
}

/// The chance that a fair coin falls at least this unevenly.
fn sign_test([heads, tails]: [usize; 2]) -> f64 {
    let tosses = (heads + tails) as f64;
    let mut log_term = -tosses * std::f64::consts::LN_2;
    let mut tail = log_term.exp();
    for k in 1..=heads.min(tails) {
        log_term += ((tosses + 1.0 - k as f64) / k as f64).ln();
        tail += log_term.exp();
    }
    (2.0 * tail).min(1.0)
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([low, high], [first, second]) =
            (self.interval.map(|bound| 100.0 * bound), self.only_right);
        let difference = 100.0 * self.difference;
        writeln!(
            f,
            "Second less first: {difference:+.2} F1 (95% interval {low:+.2} to {high:+.2})"
        )?;
        writeln!(f, "Paired bootstrap:          p = {:.4}", self.bootstrap_p)?;
        writeln!(f, "Approximate randomisation: p = {:.4}", self.randomisation_p)?;
        write!(
            f,
            "McNemar, exact:            p = {:.4} ({first} against {second} tokens)",
            self.mcnemar_p
        )
    }
}
