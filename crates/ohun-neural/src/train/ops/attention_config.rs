//! What the fused, cached and reference attention ops all take.

use std::ops::Range;

/// The row ranges of the sequences in a packed batch, which has no padding.
#[derive(Clone, Debug)]
pub struct Sequences(pub(super) Vec<Range<usize>>);

impl Sequences {
    /// Sequences of these lengths.
    pub fn new(lengths: impl IntoIterator<Item = usize>) -> Self {
        let mut end = 0;
        let next = |length| {
            end += length;
            end - length..end
        };
        Self(lengths.into_iter().map(next).collect())
    }

    /// The rows of each sequence.
    pub fn iter(&self) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().cloned()
    }
}

/// The settings of multi-head attention. If keys are narrower than queries, neighbouring heads
/// share them (grouped-query attention).
#[derive(Clone, Copy, Debug)]
pub struct AttentionConfig {
    /// The heads of the queries.
    pub heads: usize,
    /// What the product of a query and a key is multiplied by.
    pub scale: f32,
    /// Whether a query sees no key after its own. A sequence's queries are then its last tokens.
    pub is_causal: bool,
}

impl AttentionConfig {
    /// Bidirectional scaled dot-product attention, for `heads` that are each `width` wide.
    pub fn new(heads: usize, width: usize) -> Self {
        Self { heads, scale: (width as f32).sqrt().recip(), is_causal: false }
    }
}

/// Each head's relative position bias, by the distance from the query to the key. A head's values
/// run from the furthest back to the furthest ahead, and longer distances are clamped to those.
#[derive(Clone, Debug)]
pub struct RelativeBias(pub Vec<Vec<f32>>);

impl RelativeBias {
    #[inline(always)]
    pub(super) fn between(&self, head: usize, query: usize, key: usize) -> f32 {
        let row = &self.0[head];
        row[(key + row.len() / 2).saturating_sub(query).min(row.len() - 1)]
    }
}
