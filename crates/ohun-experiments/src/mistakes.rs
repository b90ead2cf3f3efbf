//! Some of a system's errors, in their context.

use std::num::NonZeroUsize;
use std::ops::Range;

use ohun::text::{Orthography, Sentence};
use ohun_score::word_pairs;
use serde::{Deserialize, Serialize};

use ohun_corpus::even_sample;

/// The errors that are kept of each outcome.
const KEPT: NonZeroUsize = NonZeroUsize::new(12).unwrap();
/// The words that are shown on each side of one.
const CONTEXT: usize = 5;
/// The characters that are shown of a line that was rewritten.
const LONGEST: usize = 200;

/// One error.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mistake {
    /// The reference's words before it.
    pub before: String,
    /// The reference's own words there.
    pub words: String,
    /// Those after it.
    pub after: String,
    /// Their right tags. Restored text has none.
    pub tags: String,
    /// What the system gave.
    pub found: String,
}

impl Mistake {
    fn at(words: &[impl AsRef<str>], place: Range<usize>) -> Self {
        let join =
            |part: Range<usize>| Vec::from_iter(words[part].iter().map(AsRef::as_ref)).join(" ");
        Self {
            before: join(place.start.saturating_sub(CONTEXT)..place.start),
            after: join(place.end..words.len().min(place.end + CONTEXT)),
            words: join(place),
            ..Self::default()
        }
    }

    /// The middle error of a few lines from all over a text.
    pub(crate) fn of_marks(
        orthography: &Orthography,
        gold: &[String],
        output: &[String],
    ) -> Vec<Self> {
        let lines = gold.iter().zip(output).filter(|(gold, output)| gold != output);
        let lines =
            lines.map(|(gold, output)| [gold, output].map(|line| orthography.normalize(line)));
        let mistake = |[gold, output]: &[String; 2]| {
            let pairs = word_pairs(orthography, gold, output);
            let wrong: Vec<_> =
                (0..pairs.len()).filter(|&at| pairs[at][0] != pairs[at][1]).collect();
            let at = *wrong.get(wrong.len() / 2)?;
            let start = |line: &str| line.chars().take(LONGEST).collect();
            Some(match pairs[at][1] {
                "" => Self { words: start(gold), found: start(output), ..Self::default() },
                found => Self {
                    found: start(found),
                    ..Self::at(&Vec::from_iter(pairs.iter().map(|pair| pair[0])), at..at + 1)
                },
            })
        };
        even_sample(lines.filter(|[gold, output]| gold != output).collect(), KEPT)
            .iter()
            .flat_map(mistake)
            .collect()
    }

    /// The first run of wrong tags in a few sentences from all over a text.
    pub(crate) fn of_tags(gold: &[Sentence], output: &[Sentence]) -> Vec<Self> {
        let mistake = |(gold, output): (&Sentence, &Sentence)| {
            let is_wrong = |&at: &usize| gold.tags[at] != output.tags[at];
            let start = (0..gold.tags.len()).find(is_wrong)?;
            let place =
                start..start + (start..gold.tags.len()).take_while(is_wrong).take(CONTEXT).count();
            let [tags, found] =
                [gold, output].map(|sentence| sentence.tags[place.clone()].join(" "));
            Some(Self { tags, found, ..Self::at(&gold.tokens, place) })
        };
        even_sample(gold.iter().zip(output).flat_map(mistake).collect(), KEPT)
    }
}

/// The reference's word for each that `output` has wrong.
pub(crate) fn missed_words(
    orthography: &Orthography,
    gold: &[String],
    output: &[String],
) -> Vec<String> {
    let mut missed = Vec::new();
    for (gold, output) in gold.iter().zip(output) {
        let [gold, output] = [gold, output].map(|line| orthography.normalize(line));
        let wrong = word_pairs(orthography, &gold, &output)
            .into_iter()
            .filter(|[gold, output]| gold != output);
        missed.extend(wrong.map(|[word, _]| plain_word(word)));
    }
    missed
}

/// A word in lower case, and without the punctuation around it.
pub(crate) fn plain_word(word: &str) -> String {
    let words = ohun::text::tokenize(word)
        .into_iter()
        .filter(|token| token.kind != ohun::text::TokenKind::Symbol);
    let ends = words.map(|token| token.bytes).reduce(|first, last| first.start..last.end);
    word[ends.unwrap_or_default()].to_lowercase()
}
