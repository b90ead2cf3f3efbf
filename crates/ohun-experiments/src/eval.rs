//! Scores a system on test text under conditions.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use fastrand::Rng;
use ohun::text::{Sentence, Task};
use ohun_corpus::{Content, TaggedText, even_sample};
use ohun_document::conll::write_conll;
use ohun_score::{Resampling, score_marks, score_tags};
use serde_json::json;

use crate::conditions::Condition;
use crate::error::Error;
use crate::mistakes::Mistake;
use crate::outcome::{Outcome, Scores};
use crate::predictions::Predictions;
use crate::restoring::Answers;
use crate::system::System;

const RESAMPLINGS: usize = 1000;

/// A reference.
#[derive(Clone, Copy, Debug)]
pub enum Test<'a> {
    /// Marked lines, for a restorer.
    Marked(&'a [String]),
    /// Tagged sentences, for a tagger.
    Tagged(&'a TaggedText),
}

impl<'a> Test<'a> {
    /// What a file can test: a restorer, or a tagger of each of its tasks.
    pub fn all_in(content: &'a Content) -> Vec<Self> {
        match content {
            Content::Lines(lines) => vec![Self::Marked(lines)],
            Content::Tagged(texts) => texts.iter().map(Self::Tagged).collect(),
        }
    }
}

/// One system, to be scored.
#[derive(Clone, Copy)]
pub struct Evaluation<'a> {
    /// The system.
    pub system: &'a System,
    /// What tables call it.
    pub name: &'a str,
    /// Decides the conditions that involve chance, and the intervals.
    pub seed: u64,
    /// If given, only this many of a test's sentences are used, at even steps from the first.
    pub sample: Option<NonZeroUsize>,
}

/// One test under one condition.
struct Trial<'a> {
    evaluation: Evaluation<'a>,
    test: &'a str,
    condition: Condition,
    rng: Rng,
    predictions: &'a mut Predictions,
}

impl Evaluation<'_> {
    /// Scores the system on `test`, which tables call `name`, and adds its output to `predictions`.
    /// A language model has two outcomes, raw and guarded.
    pub fn run(
        &self,
        name: &str,
        test: Test<'_>,
        condition: Condition,
        predictions: &mut Predictions,
    ) -> Result<Vec<Outcome>, Error> {
        let rng = Rng::with_seed(self.seed);
        let mut trial = Trial { evaluation: *self, test: name, condition, rng, predictions };
        match test {
            Test::Marked(lines) => trial.restore(lines),
            Test::Tagged(text) => Ok(vec![trial.tag(text)?]),
        }
    }
}

impl Trial<'_> {
    fn restore(&mut self, lines: &[String]) -> Result<Vec<Outcome>, Error> {
        let (Evaluation { system, name, .. }, condition) = (self.evaluation, self.condition);
        let orthography = system.orthography();
        // A restorer has nothing to do unless marks are missing too.
        let is_stripped_too = matches!(condition, Condition::CodeSwitch | Condition::LowerCase);
        let typing = if is_stripped_too { Condition::Stripped } else { condition };
        let chosen = self.choose(lines, |line| line.trim().is_empty());
        let mut gold = Vec::new();
        let mut input = Vec::new();
        for &line in &chosen {
            let words = condition
                .reference(&Sentence::untagged(&lines[line], 0), Task::Ner, &mut self.rng)
                .tokens;
            let typed = words.iter().map(|word| typing.retype(orthography, word, &mut self.rng));
            input.push(Vec::from_iter(typed).join(" "));
            gold.push(words.join(" "));
        }
        // Nothing is paid for on a test that cannot be scored.
        if !gold.iter().any(|line| line.contains(char::is_alphabetic)) {
            return Err(self.unscorable(ohun_score::Error::NoWords));
        }

        let all: Vec<_> = match system {
            System::Loaded(model) if let Some((model, guard)) = model.as_language_model() => {
                Answers::of_language_model(model, guard, &input)?.into()
            }
            System::Saved(_, _) if condition != Condition::Stripped => {
                return Err(Error::setting(format!(
                    "{name} can only be scored as the answer to stripped text"
                )));
            }
            System::Saved(saved, guard) => {
                ohun_score::check_pairing(lines, saved)
                    .map_err(|cause| Error::Score { name: name.to_owned(), cause })?;
                let saved = chosen.iter().map(|&line| saved.get(line).map_or("", String::as_str));
                Answers::of_saved(saved, guard, &input)?.into()
            }
            _ => vec![Answers::of_restorer(&system.restorer()?, &input)?],
        };
        let words = input.iter().map(|line| line.split_whitespace().count()).sum();
        let unchanged = score_marks(orthography, &gold, &input).ok();
        let baseline = unchanged.map(|scores| crate::outcome::headline_of_marks(&scores).1);
        let outcome = |Answers { lines, time, replies, said }| {
            let scores =
                score_marks(orthography, &gold, &lines).map_err(|cause| self.unscorable(cause))?;
            let scores = Scores::Marks { intervals: scores.intervals(self.resampling()), scores };
            let kind = replies.map_or(String::new(), |replies| format!("{}.", replies.output));
            let predictions =
                self.save("restore", &(kind + "txt"), (lines.join("\n") + "\n").into());
            if !said.is_empty() {
                let rows = input.iter().zip(said).map(|(input, replies)| {
                    json!({"input": input, "replies": replies}).to_string() + "\n"
                });
                self.save("restore", "replies.jsonl", String::from_iter(rows).into());
            }
            let mistakes = Mistake::of_marks(orthography, &gold, &lines);
            Ok(Outcome {
                replies,
                mistakes,
                baseline,
                ..self.outcome("restore", scores, (words, time), predictions)
            })
        };
        all.into_iter().map(outcome).collect()
    }

    fn tag(&mut self, TaggedText { task, sentences }: &TaggedText) -> Result<Outcome, Error> {
        let (Evaluation { system, name, .. }, mut gold) = (self.evaluation, Vec::new());
        for at in self.choose(sentences, |_| false) {
            let mut sentence = self.condition.reference(&sentences[at], *task, &mut self.rng);
            for token in &mut sentence.tokens {
                *token = self.condition.retype(system.orthography(), token, &mut self.rng);
            }
            gold.push(sentence);
        }
        let tagger = system.tagger(*task)?;
        let start = Instant::now();
        let output = tagger.try_retag(*task, &gold)?;
        let work = (gold.iter().map(|sentence| sentence.tokens.len()).sum(), Some(start.elapsed()));
        let output = output.ok_or_else(|| Error::setting(format!("{name} cannot tag {task}")))?;

        let scores =
            score_tags(&gold, &output, (*task).into()).map_err(|cause| self.unscorable(cause))?;
        let scores = Scores::Tags { intervals: scores.intervals(self.resampling()), scores };
        let predictions = self.save(&task.to_string(), "txt", as_conll(&gold, &output));
        Ok(Outcome {
            mistakes: Mistake::of_tags(&gold, &output),
            ..self.outcome(&task.to_string(), scores, work, predictions)
        })
    }

    /// The places of the sentences that are used.
    fn choose<T>(&self, sentences: &[T], is_blank: impl Fn(&T) -> bool) -> Vec<usize> {
        let Some(sample) = self.evaluation.sample else { return (0..sentences.len()).collect() };
        even_sample((0..sentences.len()).filter(|&at| !is_blank(&sentences[at])).collect(), sample)
    }

    fn outcome(
        &self,
        task: &str,
        scores: Scores,
        (words, time): (usize, Option<Duration>),
        predictions: PathBuf,
    ) -> Outcome {
        Outcome {
            model: self.evaluation.name.to_owned(),
            test: self.test.to_owned(),
            task: task.to_owned(),
            condition: self.condition,
            words_per_second: time.map(|time| words as f64 / time.as_secs_f64()),
            seed: None,
            replies: None,
            baseline: None,
            mistakes: Vec::new(),
            scores,
            predictions,
        }
    }

    fn save(&mut self, task: &str, ending: &str, bytes: Vec<u8>) -> PathBuf {
        let file = format!("{}.{task}.{}.{ending}", self.test, self.condition);
        self.predictions.add(self.evaluation.name, &file, bytes)
    }

    fn resampling(&self) -> Resampling {
        Resampling { samples: RESAMPLINGS, seed: self.evaluation.seed }
    }

    fn unscorable(&self, cause: ohun_score::Error) -> Error {
        Error::Score { name: self.test.to_owned(), cause }
    }
}

/// Each token with its right tag and then the tagger's.
fn as_conll(gold: &[Sentence], output: &[Sentence]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (gold, output) in gold.iter().zip(output) {
        let columns =
            [gold, output].map(|sentence| sentence.tags.iter().map(String::as_str).collect());
        write_conll(&gold.tokens, &columns, &mut bytes).expect("a vector takes any bytes");
    }
    bytes
}
