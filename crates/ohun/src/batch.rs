//! Batches text for the thread pool.

use ohun_text::{Cutter, Window};
use rayon::prelude::*;

/// An engine is given about this many tokens at once: enough to fill its kernels, and few enough
/// for its activations to stay in the cache.
const BATCH_TOKENS: usize = 1024;
/// Short texts are gathered until they hold this many tokens, which keeps many threads busy.
const BLOCK_TOKENS: usize = 32 * BATCH_TOKENS;

/// The windows of `texts`, a block at a time, and for each the index of its text.
pub(crate) fn blocks(texts: &[impl AsRef<str>]) -> impl Iterator<Item = (Vec<usize>, Vec<Window>)> {
    let cut = texts.iter().map(|text| Cutter::blocks(text.as_ref())).enumerate();
    let mut cut = cut.flat_map(|(owner, blocks)| blocks.map(move |windows| (owner, windows)));
    std::iter::from_fn(move || {
        crate::stop::check_cancelled();
        let mut owners = Vec::new();
        let mut block = Vec::new();
        let mut tokens_in_block = 0;
        while tokens_in_block < BLOCK_TOKENS {
            let Some((owner, windows)) = cut.next() else { break };
            tokens_in_block += windows.iter().map(|window| 1 + window.tokens.len()).sum::<usize>();
            block.extend(windows);
            owners.resize(block.len(), owner);
        }
        (!block.is_empty()).then_some((owners, block))
    })
}

/// Splits `items`, whose lengths `tokens` gives, into batches for the thread pool.
pub(crate) fn batches<T: Sync>(
    items: &[T],
    tokens: impl Fn(&T) -> usize,
) -> impl IndexedParallelIterator<Item = &[T]> {
    batches_of(BATCH_TOKENS, items, tokens)
}

/// Splits `items` into batches for the thread pool, each closed once their sizes add up to `full`.
pub fn batches_of<T: Sync>(
    full: usize,
    items: &[T],
    size: impl Fn(&T) -> usize,
) -> impl IndexedParallelIterator<Item = &[T]> {
    let mut total = 0;
    let is_full = |item: &T| {
        total += size(item);
        let is_full = total >= full.max(1);
        if is_full {
            total = 0;
        }
        is_full
    };
    items.split_inclusive(is_full).collect::<Vec<_>>().into_par_iter().with_max_len(1)
}
