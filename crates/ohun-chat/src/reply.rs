//! A language model's reply, and the answer in it.

use ohun::Error;
use ohun::engine::Rewriter;
use serde::{Deserialize, Serialize};

/// The tags that models put around their reasoning.
const REASONING_TAGS: [[&str; 2]; 3] =
    [["<think>", "</think>"], ["<thinking>", "</thinking>"], ["<reasoning>", "</reasoning>"]];
const FENCE: &str = "```";

/// A language model whose unconstrained replies are available, so that they can be scored.
pub trait Replier: Rewriter {
    /// What the model says to each of `texts`. A request that fails gives a failed reply, and is an
    /// error only if the failure is fatal.
    fn reply(&self, texts: &[&str]) -> Result<Vec<Reply>, Error>;

    /// Whether [`rewrite`](Rewriter::rewrite) uses constrained decoding. If not, it gives these
    /// replies.
    fn is_constrained(&self) -> bool;
}

/// A model's whole reply to one text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reply {
    /// Its words.
    pub text: String,
    /// Why generation stopped.
    pub ending: Ending,
    /// Whether it came from the cache.
    #[serde(skip)]
    pub is_cached: bool,
}

/// How a reply ends.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    /// The model had finished.
    Finished,
    /// It reached the limit on tokens.
    CutOff,
    /// There was no reply, for this reason.
    Failed(String),
}

impl Reply {
    /// A reply that has just been given.
    pub fn new(text: impl Into<String>, ending: Ending) -> Self {
        Self { text: text.into(), ending, is_cached: false }
    }

    /// The reply on one line, without its reasoning or a code fence around it.
    pub fn answer(&self) -> String {
        let said = self.without_reasoning();
        let answer = said.split(FENCE).nth(1).map_or(said, |fenced| {
            let is_language = |name: &str| name.trim().bytes().all(|b| b.is_ascii_alphabetic());
            let named = fenced.split_once('\n');
            let named = named.filter(|(name, rest)| is_language(name) && !rest.trim().is_empty());
            named.map_or(fenced, |(_, rest)| rest)
        });
        Vec::from_iter(answer.split_whitespace()).join(" ")
    }

    /// The part that marks may be taken from. Truncation can fall between a letter and its marks.
    pub fn whole_words(&self) -> &str {
        let said = self.without_reasoning();
        if self.ending == Ending::CutOff {
            said.trim_end_matches(|c: char| !c.is_whitespace())
        } else {
            said
        }
    }

    /// Some chat templates open the reasoning themselves, and truncation can leave it open.
    fn without_reasoning(&self) -> &str {
        REASONING_TAGS.iter().fold(&self.text, |text, [open, close]| {
            let after = text.rsplit(close).next().unwrap_or(text);
            after.split(open).next().unwrap_or(after)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_answer_is_found_behind_reasoning_and_in_fences() {
        for (text, answer) in [
            ("<think>hmm</think>ilé wa", "ilé wa"),
            ("ile? ```ile```</think>\n\nilé\nwa\n", "ilé wa"),
            ("<think>ilé wa, or", ""),
            ("```\nilé wa\n```", "ilé wa"),
            ("Here:\r\n```yoruba\r\nilé wa\r\n```\r\nDone.", "ilé wa"),
            ("```ilé wa```", "ilé wa"),
            ("```wa\n```", "wa"),
            ("Sure! ilé wa", "Sure! ilé wa"),
        ] {
            assert_eq!(Reply::new(text, Ending::Finished).answer(), answer, "{text}");
        }
        assert_eq!(Reply::new("ilé ẹ", Ending::CutOff).whole_words(), "ilé ");
    }
}
