use std::cmp::Reverse;
use std::ops::Range;

/// The order in which a recurrent layer visits a batch of sequences with no padding, as in
/// PyTorch's `PackedSequence`.
///
/// The batch is a matrix that holds one sequence after another. Step `t` visits element `t` of
/// every sequence that long, longest first, so each step's state is a prefix of the last one's.
#[derive(Clone, Debug)]
pub struct PackedSequence {
    /// The rows in the order of their visits, forwards and backwards.
    pub(crate) order: [Vec<u32>; 2],
    /// The visits that each step makes.
    pub(crate) spans: Vec<Range<usize>>,
}

impl PackedSequence {
    /// Packs sequences of these lengths.
    pub fn new(lengths: impl IntoIterator<Item = usize>) -> Self {
        let mut rows = 0;
        let mut next_sequence = |length: usize| {
            rows += length as u32;
            rows - length as u32..rows
        };
        let mut sequences: Vec<Range<u32>> = lengths.into_iter().map(&mut next_sequence).collect();
        sequences.sort_by_key(|sequence| Reverse(sequence.len()));

        let mut forwards = Vec::new();
        let mut backwards = Vec::new();
        let mut spans = Vec::new();
        for step in 0..sequences.first().map_or(0, |longest| longest.end - longest.start) {
            let first = forwards.len();
            for sequence in sequences.iter().take_while(|rows| rows.start + step < rows.end) {
                forwards.push(sequence.start + step);
                backwards.push(sequence.end - 1 - step);
            }
            spans.push(first..forwards.len());
        }
        Self { order: [forwards, backwards], spans }
    }

    /// The number of sequences that are not empty.
    pub(crate) fn width(&self) -> usize {
        self.spans.first().map_or(0, Range::len)
    }
}
