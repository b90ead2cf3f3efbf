//! The ways in which test text is retyped.

use std::fmt;
use std::str::FromStr;

use fastrand::Rng;
use ohun::text::{OUTSIDE, Orthography, Sentence, Strip, Task};
use serde::{Deserialize, Serialize};

/// Words that Nigerian speakers drop into their sentences.
const FILLERS: [&str; 6] = ["abeg", "please", "sha", "okay", "so", "now"];
/// The chance of a filler after each token that is in no span, and the most in one sentence.
const FILLER_RATE: f32 = 0.1;
const MOST_FILLERS: usize = 3;

/// A way to retype test text. The first three are those of Adebambo's study of Yorùbá NER.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Condition {
    /// As it is.
    Clean,
    /// Without marks.
    Stripped,
    /// With English and Pidgin fillers between the words, but never inside a span.
    CodeSwitch,
    /// Without tones.
    NoTones,
    /// With each word stripped, stripped of its tones or left as it is, at random.
    Random,
    /// In lower case.
    LowerCase,
    /// As a plain keyboard types it: also without letters such as Fon `ɛ`.
    Plain,
}

impl Condition {
    /// Every condition.
    pub const ALL: [Self; 7] = [
        Self::Clean,
        Self::Stripped,
        Self::CodeSwitch,
        Self::NoTones,
        Self::Random,
        Self::LowerCase,
        Self::Plain,
    ];

    /// The conditions that differ from each other in this orthography.
    pub fn defaults(orthography: &Orthography) -> Vec<Self> {
        let applies = |condition: &Self| match condition {
            Self::NoTones => !orthography.tones().is_empty(),
            Self::Plain => !orthography.shapes().is_empty(),
            _ => true,
        };
        Self::ALL.into_iter().filter(applies).collect()
    }

    /// The one under which a restorer has every mark to put back.
    pub fn hardest(orthography: &Orthography) -> Self {
        if orthography.shapes().is_empty() { Self::Stripped } else { Self::Plain }
    }

    /// The reference under this condition: the changes that no model is meant to undo.
    pub(crate) fn reference(self, sentence: &Sentence, task: Task, rng: &mut Rng) -> Sentence {
        // Universal Dependencies tags a foreign word X.
        let filler_tag = if task == Task::Ner { OUTSIDE } else { "X" };
        let mut changed = Sentence::default();
        let mut fillers = 0;
        for ((token, tag), &line) in sentence.tokens.iter().zip(&sentence.tags).zip(&sentence.lines)
        {
            changed.push(
                &if self == Self::LowerCase { token.to_lowercase() } else { token.clone() },
                tag,
                line,
            );
            let is_open = self == Self::CodeSwitch && (task == Task::Pos || tag == OUTSIDE);
            if is_open && fillers < MOST_FILLERS && rng.f32() < FILLER_RATE {
                changed.push(FILLERS[rng.usize(..FILLERS.len())], filler_tag, line);
                fillers += 1;
            }
        }
        changed
    }

    /// A token of the reference as it is typed.
    pub(crate) fn retype(self, orthography: &Orthography, token: &str, rng: &mut Rng) -> String {
        let strip = match self {
            Self::Clean | Self::CodeSwitch | Self::LowerCase => None,
            Self::Stripped => Some(Strip::Marks),
            Self::NoTones => Some(Strip::Tones),
            Self::Plain => Some(Strip::Plain),
            Self::Random => [Some(Strip::Marks), Some(Strip::Tones), None][rng.usize(..3)],
        };
        strip.map_or_else(|| token.to_owned(), |strip| orthography.strip(token, strip))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Clean => "clean",
            Self::Stripped => "stripped",
            Self::CodeSwitch => "code-switch",
            Self::NoTones => "no-tones",
            Self::Random => "random",
            Self::LowerCase => "lower-case",
            Self::Plain => "plain",
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Condition {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|condition| condition.name() == name);
        found.ok_or_else(|| format!("the conditions are {}", Self::ALL.map(Self::name).join(", ")))
    }
}

#[cfg(test)]
mod tests {
    use ohun::text::spans;

    use super::*;

    #[test]
    fn fillers_are_capped_and_leave_spans_whole() {
        let mut sentence = Sentence::default();
        for (token, tag) in [("ní", "O"), ("Ilé", "B-LOC"), ("Ifẹ̀", "I-LOC")].repeat(200) {
            sentence.push(token, tag, 1);
        }
        let changed = Condition::CodeSwitch.reference(&sentence, Task::Ner, &mut Rng::with_seed(1));
        assert_eq!(changed.tokens.len(), 600 + MOST_FILLERS);
        let names: Vec<_> =
            spans(&changed.tags).into_iter().map(|s| changed.tokens[s.tokens].join(" ")).collect();
        assert_eq!(names, ["Ilé Ifẹ̀"; 200]);
        assert_eq!(
            changed,
            Condition::CodeSwitch.reference(&sentence, Task::Ner, &mut Rng::with_seed(1))
        );
    }
}
