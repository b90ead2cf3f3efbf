//! Finds the sentences of one file inside another, however each was cut into words and sentences.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;

use ohun_text::{Sentence, letters_only};

/// A file's letters and digits, with nothing between them.
pub(crate) struct Letters {
    text: String,
    /// Each sentence's bytes of `text`, and the line that it starts on.
    sentences: Vec<(Range<usize>, usize)>,
}

/// A sentence, and one of another file's that it lies in, wholly or in part. Both are line numbers.
pub(crate) struct Match {
    pub line: usize,
    pub within: usize,
}

impl Letters {
    pub fn new(sentences: &[Sentence]) -> Self {
        let mut text = String::new();
        let add = |sentence: &Sentence| {
            let start = text.len();
            text.extend(sentence.tokens.iter().map(|token| letters_only(token)));
            (start..text.len(), sentence.lines[0])
        };
        Self { sentences: sentences.iter().map(add).collect(), text }
    }

    /// The lines of the sentences that these bytes are in.
    fn lines(&self, bytes: Range<usize>) -> impl Iterator<Item = usize> {
        let first = self.sentences.partition_point(|(sentence, _)| sentence.end <= bytes.start);
        self.sentences[first..]
            .iter()
            .take_while(move |(sentence, _)| sentence.start < bytes.end)
            .map(|&(_, line)| line)
    }
}

/// For each pair of files, where the first one's sentences of `fewest` letters or more occur in the
/// second.
pub(crate) fn shared_sentences(
    files: &[Letters],
    fewest: usize,
) -> BTreeMap<(usize, usize), Vec<Match>> {
    // Each distinct sentence, with the files and lines that have it, is found by how it starts.
    let mut places = BTreeMap::<&[u8], Vec<(usize, usize)>>::new();
    let fewest = fewest.max(1);
    for (file, Letters { text, sentences }) in files.iter().enumerate() {
        for (bytes, line) in
            sentences.iter().filter(|(bytes, _)| text[bytes.clone()].chars().count() >= fewest)
        {
            places.entry(text[bytes.clone()].as_bytes()).or_default().push((file, *line));
        }
    }
    let mut by_start = HashMap::<&[u8], BTreeSet<usize>>::new();
    for sentence in places.keys() {
        by_start.entry(&sentence[..fewest]).or_default().insert(sentence.len());
    }

    let mut shared = BTreeMap::<_, Vec<Match>>::new();
    for (outer, letters) in files.iter().enumerate().filter(|_| files.len() > 1) {
        let text = letters.text.as_bytes();
        let mut seen = HashSet::new();
        for (at, start) in text.windows(fewest).enumerate() {
            let sentences = by_start
                .get(start)
                .into_iter()
                .flatten()
                .filter_map(|length| text.get(at..at + length));
            for (sentence, places) in
                sentences.filter_map(|sentence| places.get_key_value(sentence))
            {
                // Each place of the sentence is matched once, and each later find with one place a file.
                let is_new = seen.insert(sentence);
                for of_file in
                    places.chunk_by(|a, b| a.0 == b.0).filter(|places| places[0].0 != outer)
                {
                    for &(inner, line) in &of_file[..if is_new { of_file.len() } else { 1 }] {
                        let matches = letters
                            .lines(at..at + sentence.len())
                            .map(|within| Match { line, within });
                        shared.entry((inner, outer)).or_default().extend(matches);
                    }
                }
            }
        }
    }
    shared
}
