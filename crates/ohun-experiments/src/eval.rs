//! Scores a model on test text under conditions.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use ohun::text::{Orthography, Sentence, Task};
use ohun::{Model, Restorer, Tagger};
use ohun_corpus::{TaggedText, write_conll};
use ohun_score::{MarkScores, TagScores, score_marks, score_tags};
use serde::Serialize;

use crate::conditions::Condition;
use crate::error::Error;

/// A reference.
#[derive(Clone, Copy, Debug)]
pub enum Test<'a> {
    /// Marked lines, for a restorer.
    Marked(&'a [String]),
    /// Tagged sentences, for a tagger.
    Tagged(&'a TaggedText),
}

/// What is scored.
#[derive(Clone, Copy, Debug)]
pub enum System<'a> {
    /// The restorer or a tagger of a model file.
    Model(&'a Model),
    /// Any tagger, with the orthography that says how its text is retyped.
    Tagger(&'a Tagger, &'a Orthography),
}

impl System<'_> {
    /// The orthography of its language.
    pub fn orthography(&self) -> &Orthography {
        match self {
            Self::Model(model) => model.orthography(),
            Self::Tagger(_, orthography) => orthography,
        }
    }
}

/// One model, to be scored.
#[derive(Clone, Copy, Debug)]
pub struct Evaluation<'a> {
    /// The model.
    pub system: System<'a>,
    /// What tables call it.
    pub name: &'a str,
    /// The folder under which its predictions are saved.
    pub out: &'a Path,
    /// Decides the conditions that involve chance.
    pub seed: u64,
}

/// How one model did on one test text under one condition.
#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    /// The model's name.
    pub model: String,
    /// The test text's name.
    pub test: String,
    /// `restore`, `ner` or `pos`.
    pub task: String,
    /// How the text was typed.
    pub condition: Condition,
    /// The scores.
    pub scores: Scores,
    /// The file that holds the model's output.
    pub predictions: PathBuf,
}

/// The scores of a restorer or of a tagger.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Scores {
    /// Those of restored text.
    Marks(MarkScores),
    /// Those of tags.
    Tags(TagScores),
}

/// Outcomes, which print as one table.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Outcomes(pub Vec<Outcome>);

impl Evaluation<'_> {
    /// Scores the model on `test`, which tables call `name`, and saves its output.
    pub fn run(&self, name: &str, test: Test<'_>, condition: Condition) -> Result<Outcome, Error> {
        let mut rng = Rng::with_seed(self.seed);
        let unscorable = |cause| Error::Score { name: name.to_owned(), cause };
        let (task, scores, output) = match test {
            Test::Marked(lines) => {
                let (gold, output) = self.restore(lines, condition, &mut rng)?;
                let scores = score_marks(
                    self.system.orthography(),
                    &gold,
                    &output.lines().collect::<Vec<_>>(),
                );
                (
                    "restore".to_owned(),
                    Scores::Marks(scores.map_err(unscorable)?),
                    output.into_bytes(),
                )
            }
            Test::Tagged(text) => {
                let (gold, output) = self.tag(text, condition, &mut rng)?;
                let scores = score_tags(&gold, &output, text.task.into()).map_err(unscorable)?;
                (text.task.to_string(), Scores::Tags(scores), as_conll(&gold, &output))
            }
        };
        let flat = |path: &str| {
            path.replace(['/', '\\', ':'], "-").trim_start_matches(['.', '-']).to_owned()
        };
        let file = format!("{}.{task}.{condition}.txt", flat(name));
        let predictions = self.out.join("predictions").join(flat(self.name)).join(file);
        write(&predictions, &output)?;
        Ok(Outcome {
            model: self.name.to_owned(),
            test: name.to_owned(),
            task,
            condition,
            scores,
            predictions,
        })
    }

    /// The reference lines, and the restored text.
    fn restore(
        &self,
        lines: &[String],
        condition: Condition,
        rng: &mut Rng,
    ) -> Result<(Vec<String>, String), Error> {
        let System::Model(model) = self.system else { return Err(self.cannot("restore marks")) };
        // A restorer has nothing to do unless marks are missing too.
        let typing = if matches!(condition, Condition::CodeSwitch | Condition::LowerCase) {
            Condition::Stripped
        } else {
            condition
        };
        let (mut gold, mut input) = (Vec::new(), String::new());
        for line in lines {
            let words = condition.reference(&Sentence::untagged(line, 0), Task::Ner, rng).tokens;
            let typed: Vec<_> = words
                .iter()
                .map(|word| typing.retype(self.system.orthography(), word, rng))
                .collect();
            input.extend([&typed.join(" "), "\n"]);
            gold.push(words.join(" "));
        }
        Ok((gold, Restorer::new(model)?.restore(&input)))
    }

    /// The reference as it was typed, and the tagger's version of it.
    fn tag(
        &self,
        text: &TaggedText,
        condition: Condition,
        rng: &mut Rng,
    ) -> Result<(Vec<Sentence>, Vec<Sentence>), Error> {
        let mut gold = Vec::new();
        for sentence in &text.sentences {
            let mut sentence = condition.reference(sentence, text.task, rng);
            for token in &mut sentence.tokens {
                *token = condition.retype(self.system.orthography(), token, rng);
            }
            gold.push(sentence);
        }
        let output = match self.system {
            System::Model(model) => Tagger::for_task(model, text.task)?.retag(text.task, &gold),
            System::Tagger(tagger, _) => tagger.retag(text.task, &gold),
        };
        Ok((gold, output.ok_or_else(|| self.cannot(&format!("tag {}", text.task)))?))
    }

    fn cannot(&self, what: &str) -> Error {
        ohun::Error::Setting(format!("{} cannot {what}", self.name)).into()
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

fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    let written = folder.and_then(|()| ohun_store::write_atomically(path, bytes));
    written.map_err(|cause| Error::Write { path: path.to_owned(), cause })
}

impl Outcome {
    /// The name and the value of the figure that the task is usually judged by.
    pub fn headline(&self) -> (&'static str, f64) {
        match &self.scores {
            Scores::Marks(scores) if scores.vowelling.is_some() => ("der", scores.der),
            Scores::Marks(scores) => ("word_accuracy", scores.word_accuracy),
            Scores::Tags(scores) if scores.mode == Task::Pos.into() => {
                ("accuracy", scores.accuracy)
            }
            Scores::Tags(scores) => ("f1", scores.micro.f1),
        }
    }
}

impl Outcomes {
    /// Writes the outcomes to `scores.json` in the folder `out`.
    pub fn save(&self, out: &Path) -> Result<(), Error> {
        let json = serde_json::to_vec_pretty(self)
            .map_err(|cause| Error::Write { path: out.to_owned(), cause: cause.into() })?;
        write(&out.join("scores.json"), &json)
    }
}

impl fmt::Display for Outcomes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width =
            self.0.iter().map(|outcome| outcome.model.chars().count()).max().unwrap_or(0).max(5);
        write!(f, "{:width$}  Task     Condition    Metric          Score  Test", "Model")?;
        for outcome @ Outcome { model, test, task, condition, .. } in &self.0 {
            let (metric, value) = outcome.headline();
            write!(
                f,
                "\n{model:width$}  {task:<9}{condition:<13}{metric:<14}{:>7.2}  {test}",
                100.0 * value
            )?;
        }
        Ok(())
    }
}
