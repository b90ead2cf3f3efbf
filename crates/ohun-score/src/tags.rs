//! Scores tags: spans as seqeval does, and other labels token by token.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Add;

use ohun_text::{Place, Sentence, Span, Task, letters_only, spans};
use serde::{Deserialize, Serialize};

use crate::Error;

/// What counts as one item to find.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Spans, as in seqeval's default mode: an `I-` that follows no `B-` starts one.
    Default,
    /// Only well-formed spans, as in seqeval's strict mode. The scheme is BIOES if the reference
    /// marks the ends of its spans, and IOB2 if not.
    Strict,
    /// Single tokens, as for parts of speech.
    Tokens,
}

impl From<Task> for Mode {
    fn from(task: Task) -> Self {
        if task == Task::Ner { Self::Default } else { Self::Tokens }
    }
}

/// Precision, recall and F1, as fractions of 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rates {
    /// The share of the output's items that are right.
    pub precision: f64,
    /// The share of the reference's items that were found.
    pub recall: f64,
    /// Their harmonic mean.
    pub f1: f64,
    /// The number of items in the reference.
    pub support: usize,
}

/// How well a text was tagged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TagScores {
    /// What was counted.
    pub mode: Mode,
    /// The rates over all items.
    #[serde(flatten)]
    pub micro: Rates,
    /// The share of tokens whose tag is right.
    pub accuracy: f64,
    /// The mean of the types' rates.
    #[serde(rename = "macro")]
    pub macro_mean: Rates,
    /// That mean, weighted by each type's support.
    pub weighted: Rates,
    /// The rates of each type.
    pub by_type: BTreeMap<String, Rates>,
    /// For each tag of the reference, how often each tag was given in its place.
    pub confusion: BTreeMap<String, BTreeMap<String, usize>>,
    #[serde(skip)]
    pub(crate) sentences: Vec<Counts>,
    /// Whether each token's tag is right.
    #[serde(skip)]
    pub(crate) tokens: Vec<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Counts {
    right: usize,
    gold: usize,
    output: usize,
}

impl Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            right: self.right + other.right,
            gold: self.gold + other.gold,
            output: self.output + other.output,
        }
    }
}

impl Counts {
    pub fn rates(self) -> Rates {
        let share = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
        Rates {
            precision: share(self.right, self.output),
            recall: share(self.right, self.gold),
            f1: share(2 * self.right, self.gold + self.output),
            support: self.gold,
        }
    }
}

/// Checks that two files hold the same tokens in the same sentences, marks and case aside.
pub fn check_alignment(gold: &[Sentence], output: &[Sentence]) -> Result<(), Error> {
    let describe = |sentence: Option<&Sentence>, token: usize| match sentence {
        None => "no such sentence".to_owned(),
        Some(Sentence { tokens, lines, .. }) => {
            match (tokens.get(token), lines.get(token).or(lines.last())) {
                (Some(text), Some(line)) => format!("{text:?} on line {line}"),
                (Some(text), None) => format!("{text:?}"),
                (None, Some(line)) => format!("ended it on line {line}"),
                (None, None) => "ended it".to_owned(),
            }
        }
    };
    for index in 0..gold.len().max(output.len()) {
        let pair = [gold.get(index), output.get(index)];
        let [wanted, found] = pair.map(|sentence| sentence.map_or(&[][..], |s| &s.tokens));
        let same = |(a, b): &(&String, &String)| a == b || letters_only(a) == letters_only(b);
        let token = wanted.iter().zip(found).take_while(same).count();
        if token < wanted.len().max(found.len()) || pair.contains(&None) {
            let [gold, output] = pair.map(|sentence| describe(sentence, token));
            return Err(Error::Misaligned { sentence: index + 1, token: token + 1, gold, output });
        }
    }
    Ok(())
}

/// Scores the tags of `output` against those of `gold`, which must hold the same tokens.
pub fn score_tags(gold: &[Sentence], output: &[Sentence], mode: Mode) -> Result<TagScores, Error> {
    check_alignment(gold, output)?;
    let marks_ends =
        gold.iter().flat_map(|s| &s.tags).filter_map(|t| Place::of(t)).any(|t| t.0.closes());
    let mut by_type = BTreeMap::<&str, Counts>::new();
    let mut confusion = BTreeMap::<&str, BTreeMap<&str, usize>>::new();
    let mut sentences = Vec::new();
    let mut tokens = Vec::new();
    for (gold, output) in gold.iter().zip(output) {
        let [wanted, found] =
            [gold, output].map(|sentence| items(&sentence.tags, mode, marks_ends));
        let mut counts = Counts { right: 0, gold: wanted.len(), output: found.len() };
        wanted.iter().for_each(|span| by_type.entry(span.label).or_default().gold += 1);
        for span in &found {
            let at = wanted.partition_point(|other| other.tokens.start < span.tokens.start);
            let is_right = wanted.get(at) == Some(span);
            let of_type = by_type.entry(span.label).or_default();
            of_type.output += 1;
            of_type.right += usize::from(is_right);
            counts.right += usize::from(is_right);
        }
        sentences.push(counts);
        for (wanted, found) in gold.tags.iter().zip(&output.tags) {
            *confusion.entry(wanted).or_default().entry(found).or_default() += 1;
            tokens.push(wanted == found);
        }
    }
    if tokens.is_empty() {
        return Err(Error::NoWords);
    }

    let by_type: BTreeMap<_, _> =
        by_type.into_iter().map(|(t, c)| (t.to_owned(), c.rates())).collect();
    let owned =
        |row: BTreeMap<&str, usize>| row.into_iter().map(|(t, n)| (t.to_owned(), n)).collect();
    Ok(TagScores {
        mode,
        micro: sentences.iter().copied().fold(Counts::default(), Add::add).rates(),
        accuracy: tokens.iter().filter(|&&is_right| is_right).count() as f64 / tokens.len() as f64,
        macro_mean: mean(&by_type, |_| 1.0),
        weighted: mean(&by_type, |rates| rates.support as f64),
        by_type,
        confusion: confusion.into_iter().map(|(tag, row)| (tag.to_owned(), owned(row))).collect(),
        sentences,
        tokens,
    })
}

fn items(tags: &[String], mode: Mode, marks_ends: bool) -> Vec<Span<'_>> {
    let place = |token: usize| Place::of(&tags[token]).map(|(place, _)| place);
    let is_well_formed = |span: &Span<'_>| {
        place(span.tokens.start).is_some_and(Place::opens)
            && place(span.tokens.end - 1).is_some_and(Place::closes) == marks_ends
    };
    match mode {
        Mode::Default => spans(tags),
        Mode::Strict => spans(tags).into_iter().filter(is_well_formed).collect(),
        Mode::Tokens => {
            tags.iter().zip(0..).map(|(label, at)| Span { tokens: at..at + 1, label }).collect()
        }
    }
}

fn mean(by_type: &BTreeMap<String, Rates>, weight: impl Fn(&Rates) -> f64) -> Rates {
    let total = by_type.values().map(&weight).sum::<f64>().max(1.0);
    let of = |rate: fn(&Rates) -> f64| {
        by_type.values().fold(0.0, |sum, r| sum + weight(r) * rate(r)) / total
    };
    Rates {
        precision: of(|rates| rates.precision),
        recall: of(|rates| rates.recall),
        f1: of(|rates| rates.f1),
        support: by_type.values().map(|rates| rates.support).sum(),
    }
}

impl TagScores {
    /// The confusion matrix as a table, with a row for each tag of the reference.
    pub fn confusion_table(&self) -> String {
        let given = self.confusion.values().flat_map(BTreeMap::keys);
        let tags: std::collections::BTreeSet<_> = self.confusion.keys().chain(given).collect();
        let width = tags.iter().map(|tag| tag.chars().count()).max().unwrap_or(0).max(6) + 1;
        let mut table = format!("{:width$}", "gold");
        table.extend(tags.iter().map(|tag| format!("{tag:>width$}")));
        for (gold, row) in &self.confusion {
            table.push_str(&format!("\n{gold:width$}"));
            table.extend(tags.iter().map(|&tag| format!("{:>width$}", row.get(tag).unwrap_or(&0))));
        }
        table
    }
}

impl fmt::Display for TagScores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mode = match self.mode {
            Mode::Default => "spans, in seqeval's default mode",
            Mode::Strict => "spans, in seqeval's strict mode",
            Mode::Tokens => "tokens",
        };
        writeln!(f, "Scored as {mode}\n\n{:<14}Precision   Recall       F1  Support", "")?;
        let types = self.by_type.iter().map(|(label, rates)| (label.as_str(), rates));
        let means =
            [("micro", &self.micro), ("macro", &self.macro_mean), ("weighted", &self.weighted)];
        for (label, Rates { precision, recall, f1, support }) in types.chain(means) {
            let [precision, recall, f1] = [precision, recall, f1].map(|rate| 100.0 * rate);
            writeln!(f, "{label:<14}{precision:>9.2}{recall:>9.2}{f1:>9.2}{support:>9}")?;
        }
        write!(f, "\nToken accuracy: {:.2}", 100.0 * self.accuracy)
    }
}
