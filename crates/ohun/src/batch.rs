use rayon::prelude::*;

/// An engine is given about this many tokens at once: enough to fill its kernels, and few enough
/// for its activations to stay in the cache.
const BATCH_TOKENS: usize = 1024;

/// Cuts `items`, whose lengths `tokens` gives, into batches for the thread pool.
pub(crate) fn batches<T: Sync>(
    items: &[T],
    tokens: impl Fn(&T) -> usize,
) -> impl IndexedParallelIterator<Item = &[T]> {
    let mut held = 0;
    let is_full = |item: &T| {
        held += tokens(item);
        held >= BATCH_TOKENS && std::mem::take(&mut held) > 0
    };
    items.split_inclusive(is_full).collect::<Vec<_>>().into_par_iter().with_max_len(1)
}
