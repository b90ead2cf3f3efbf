//! The hashed features of tokens in any script. Stored models depend on all of this.

use foldhash::HashMap;
use ohun_text::{Orthography, Strip, TokenKind, tokenize};

use super::CompactTaggerConfig;
use super::hints::Hints;
use super::network::{LINEAR_ROWS, TaggerInputs};
use crate::compact;
use crate::engine::{Passage, plain_symbol};
use crate::hash::{self, mix};

/// The longest prefix or suffix.
const AFFIX: usize = 5;
/// The length of the runs inside a word that are features of it.
const INNER: usize = 4;
/// Only this much of a token is looked at.
const MAX_CHARS: usize = 64;
/// The first features of a token name the word.
#[cfg(feature = "train")]
pub(super) const IDENTITY_FEATURES: usize = 2;

/// The features of a token that its neighbours use.
#[derive(Clone, Copy, Default)]
struct ContextFeatures {
    word: u64,
    marked: u64,
    shape: u64,
    ending: u64,
    name: u64,
}

/// Reads sentences into [`TaggerInputs`]. Work that depends only on the token is done once for each
/// type.
pub(super) struct FeatureExtractor<'a> {
    pub orthography: &'a Orthography,
    pub config: &'a CompactTaggerConfig,
    pub hints: Option<&'a Hints>,
}

impl FeatureExtractor<'_> {
    pub fn read(&self, sentences: &[Vec<&str>]) -> TaggerInputs {
        let mut inputs = TaggerInputs::default();
        let mut types = HashMap::default();
        let mut summaries = Vec::new();
        let mut features = ohun_neural::Jagged::default();
        for sentence in sentences {
            let first = inputs.tokens.len();
            for &token in sentence {
                let word_type = *types.entry(token).or_insert_with(|| {
                    let (summary, for_network) =
                        features.push_with(|hashes| self.analyse(token, hashes));
                    let hashes = &features[summaries.len()][..for_network];
                    inputs.own.push(
                        hashes.iter().map(|&hash| hash::slot(hash, self.config.own_rows) as u32),
                    );
                    inputs.shared.push_with(|rows| self.shared_features(token, rows));
                    summaries.push(summary);
                    summaries.len() as u32 - 1
                });
                inputs.tokens.push(word_type);
            }

            let tokens = &inputs.tokens[first..];
            for (at, &word_type) in tokens.iter().enumerate() {
                let near = |step: isize| {
                    tokens
                        .get(at.wrapping_add_signed(step))
                        .map_or(ContextFeatures::default(), |&t| summaries[t as usize])
                };
                let hashes = features[word_type as usize]
                    .iter()
                    .copied()
                    .chain(in_context([-2, -1, 0, 1, 2].map(near)));
                inputs.linear.push(hashes.map(|hash| hash::slot(hash, LINEAR_ROWS) as u32));
            }
            inputs.lengths.push(sentence.len());
        }
        inputs
    }

    /// Appends the features that need no neighbour, and says how many of them the network reads.
    fn analyse(&self, token: &str, hashes: &mut Vec<u64>) -> (ContextFeatures, usize) {
        let start = hashes.len();
        let NormalizedWord { letters, shape, marked } =
            NormalizedWord::new(self.orthography, token);
        let word = hash::text(letters.iter().copied());
        let [name, capitals] = self.hints.map_or([0; 2], |hints| hints.of(token)).map(u64::from);
        hashes.extend([
            mix(1, word),
            mix(2, marked),
            mix(3, shape),
            mix(mix(4, name), shape),
            mix(mix(5, capitals), shape),
        ]);

        let mut prefix = 6;
        let mut suffix = 7;
        let mut ending = 0;
        for (length, (&first, &last)) in (1..=AFFIX).zip(letters.iter().zip(letters.iter().rev())) {
            prefix = mix(prefix, first.into());
            suffix = mix(suffix, last.into());
            hashes.extend([prefix, suffix]);
            if length <= 3 {
                ending = suffix;
            }
        }
        let inner = letters.windows(INNER).take(letters.len().saturating_sub(INNER)).skip(1);
        hashes.extend(inner.map(|run| mix(8, hash::text(run.iter().copied()))));
        let for_network = hashes.len() - start;
        hashes.extend([mix(9, 0), mix(mix(10, word), shape)]);
        (ContextFeatures { word, marked, shape, ending, name }, for_network)
    }

    /// The restorer's features of the token's longest word, or of its first part if it has none.
    fn shared_features(&self, token: &str, rows: &mut Vec<u32>) {
        if !self.config.is_pretrained {
            return;
        }
        let parts = tokenize(token);
        let passage = Passage::read_with_case(self.orthography, token, &parts);
        let rank =
            |&part: &usize| (parts[part].kind != TokenKind::Symbol, passage.letters(part).len());
        if let Some(part) = (0..parts.len()).rev().max_by_key(rank) {
            let features =
                compact::Features { orthography: self.orthography, sizes: &self.config.sizes };
            features.token(&passage.items()[part], passage.letters(part), rows);
        }
    }
}

/// The features of the middle one of five tokens that involve the others.
fn in_context(
    [far_left, left, own, right, far_right]: [ContextFeatures; 5],
) -> impl Iterator<Item = u64> {
    let hashes = [
        far_left.word,
        left.word,
        right.word,
        far_right.word,
        far_left.shape,
        left.shape,
        right.shape,
        far_right.shape,
        mix(far_left.word, left.word),
        mix(left.word, own.word),
        mix(own.word, right.word),
        mix(right.word, far_right.word),
        mix(mix(left.shape, own.shape), right.shape),
        mix(left.word, own.shape),
        mix(own.word, right.shape),
        mix(own.shape, right.word),
        left.ending,
        left.marked,
        right.marked,
        mix(left.word, right.word),
        mix(far_left.word, own.shape),
        mix(mix(left.name, own.name), own.shape),
        mix(mix(right.name, own.name), own.shape),
    ];
    hashes.into_iter().zip(100..).map(|(hash, kind)| mix(kind, hash))
}

/// A token, free of its encoding.
struct NormalizedWord {
    /// Its characters, bare and in lower case, with every digit as 0.
    letters: Vec<char>,
    /// A hash of its runs of capitals, small letters, digits and other characters.
    shape: u64,
    /// A hash of it with its marks and its digits, in lower case.
    marked: u64,
}

impl NormalizedWord {
    fn new(orthography: &Orthography, token: &str) -> Self {
        let (normal, bare);
        let (normal, bare) = if token.is_ascii() {
            (token, token)
        } else {
            normal = orthography.normalize(token);
            bare = orthography.strip(&normal, Strip::Plain);
            (normal.as_str(), bare.as_str())
        };
        let mut chars: Vec<char> = bare.chars().take(MAX_CHARS).map(plain_symbol).collect();
        chars.dedup_by(|a, b| a == b && !a.is_alphanumeric());
        let digit_as_zero = |c: char| if c.is_numeric() { '0' } else { c };
        let mut kinds: Vec<char> = chars
            .iter()
            .map(|&c| {
                if c.is_uppercase() {
                    'X'
                } else if c.is_alphabetic() {
                    'x'
                } else {
                    digit_as_zero(c)
                }
            })
            .collect();
        kinds.dedup();
        Self {
            letters: chars.into_iter().flat_map(char::to_lowercase).map(digit_as_zero).collect(),
            shape: hash::text(kinds),
            marked: hash::text(normal.chars().take(MAX_CHARS).flat_map(char::to_lowercase)),
        }
    }
}
