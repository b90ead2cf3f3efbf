//! Splits a sentence into overlapping windows that fit the encoders' maximum length.

use std::ops::Range;

use super::encoder::EncoderInput;
use crate::checkpoint::Checkpoint;
use crate::model::TaggerCheckpoint;

/// A window of a long sentence has one part in this many of its length as context on either side.
const CONTEXT_SHARE: usize = 8;

/// A sentence or a part of one, as each encoder reads it.
#[derive(Clone, Debug)]
pub(crate) struct EncodedWindow {
    /// The words that it labels. Each input has an output at the first sub-word of each of them.
    pub words: Range<usize>,
    pub inputs: Vec<EncoderInput>,
}

/// The windows of a sentence, which label each word once.
pub(crate) fn windows(model: &TaggerCheckpoint, words: &[impl AsRef<str>]) -> Vec<EncodedWindow> {
    let checkpoints = &model.checkpoints;
    let capacity = checkpoints.iter().map(|one| one.config.capacity()).min().unwrap_or(0);
    let context = capacity / CONTEXT_SHARE;
    let words: Vec<_> = words.iter().map(|word| model.manifest.prepared(word.as_ref())).collect();
    let encode = |checkpoint: &Checkpoint| {
        let mut encoded: Vec<_> =
            words.iter().map(|word| checkpoint.tokenizer.encode(word)).collect();
        // The tag is on the first sub-word, so a word that no window could hold loses its last.
        encoded.iter_mut().for_each(|ids| ids.truncate(capacity - 2 * context));
        encoded
    };
    let encoded: Vec<_> = checkpoints.iter().map(encode).collect();
    let size = |word: usize| encoded.iter().map(|encoded| encoded[word].len()).max().unwrap_or(0);
    let sizes: Vec<_> = (0..words.len()).map(size).collect();

    let window = |(read, words): (Range<usize>, Range<usize>)| {
        let own = words.start - read.start..words.end - read.start;
        let inputs = checkpoints.iter().zip(&encoded).map(|(checkpoint, encoded)| {
            EncoderInput::of_words(&checkpoint.tokenizer, &encoded[read.clone()], own.clone())
        });
        EncodedWindow { inputs: inputs.collect(), words }
    };
    place(&sizes, capacity, context).into_iter().map(window).collect()
}

/// For words of these sizes, the words that each window reads and those that it labels.
fn place(sizes: &[usize], capacity: usize, context: usize) -> Vec<(Range<usize>, Range<usize>)> {
    fn fitting<'a>(sizes: impl Iterator<Item = &'a usize>, capacity: usize) -> usize {
        let mut used = 0;
        let mut count = 0;
        for size in sizes {
            used += size;
            if used > capacity {
                break;
            }
            count += 1;
        }
        count
    }

    let mut windows = Vec::new();
    let mut start = 0;
    while start < sizes.len() {
        let first = start - fitting(sizes[..start].iter().rev(), context);
        let last = first + fitting(sizes[first..].iter(), capacity);
        let ahead = if last == sizes.len() { 0 } else { context };
        let end = first + fitting(sizes[first..].iter(), capacity - ahead);
        windows.push((first..last, start..end));
        start = end;
    }
    windows
}

#[cfg(test)]
mod tests {
    #[test]
    fn windows_fit_and_answer_for_each_word_once() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let capacity = rng.usize(8..60);
            let longest = rng.usize(1..60);
            let context = capacity / super::CONTEXT_SHARE;
            let size = |_| rng.usize(1..=longest.min(capacity - 2 * context));
            let sizes: Vec<_> = (0..longest * 2 - 2).map(size).collect();
            let windows = super::place(&sizes, capacity, context);

            assert!(windows.iter().flat_map(|(_, own)| own.clone()).eq(0..sizes.len()));
            assert!(windows.len() <= 1 || sizes.iter().sum::<usize>() > capacity);
            for (read, own) in windows {
                assert!(read.start <= own.start && !own.is_empty() && own.end <= read.end);
                assert!(sizes[read].iter().sum::<usize>() <= capacity);
            }
        }
    }
}
