//! Counts n-grams and smooths their probabilities.

use foldhash::HashMap;
use ohun_store::Archive;
use serde::{Deserialize, Serialize};

use super::{END, Header, MAX_ORDER, PerfectHashMap, ROOT, START, STEP, context_id, key};

/// Contexts share an interpolation weight if their counts have the same power of two, up to this.
const BUCKETS: usize = 12;

/// How probability mass is reserved for unseen n-grams.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Smoothing {
    /// Linear interpolation of all orders, with weights fitted on held-out text.
    #[default]
    Interpolation,
    /// Interpolated Kneser-Ney with three discounts an order. It ignores the sources' weights.
    KneserNey,
}

/// Interpolation weights, by the context's length and bucket.
pub(crate) struct InterpolationWeights([[f64; BUCKETS]; MAX_ORDER]);

/// The n-grams of a text, as a trie whose node 0 is the empty n-gram.
pub(crate) struct NgramCounts {
    order: usize,
    /// Each comes after its context and its suffix.
    grams: Vec<TrieNode>,
    index: HashMap<(u32, u64), u32>,
}

#[derive(Default)]
struct TrieNode {
    /// The n-gram without its last symbol.
    context: u32,
    /// The n-gram without its first symbol.
    suffix: u32,
    symbol: u64,
    length: usize,
    seen: u32,
    /// Its count, and that of the n-grams that extend it, by the weights of their sources.
    weight: f64,
    weight_after: f64,
    /// The number of different symbols that it has followed.
    predecessors: u32,
}

impl NgramCounts {
    pub fn new(order: usize) -> Self {
        Self { order, grams: vec![TrieNode::default()], index: HashMap::default() }
    }

    /// Counts one passage.
    pub fn add(&mut self, symbols: impl Iterator<Item = u64>, weight: f32) {
        let mut contexts = vec![0, self.gram(0, START, 0)];
        for symbol in symbols.chain([END]) {
            contexts.truncate(self.order);
            let mut suffix = 0;
            for slot in &mut contexts {
                let context = std::mem::replace(slot, suffix);
                suffix = self.gram(context, symbol, suffix);
                self.grams[context as usize].weight_after += f64::from(weight);
                self.grams[suffix as usize].weight += f64::from(weight);
                self.grams[suffix as usize].seen += 1;
            }
            contexts.push(suffix);
        }
    }

    /// The interpolation weights under which `held_out` is likeliest, by expectation-maximisation.
    pub fn fit_weights(
        &self,
        held_out: impl Iterator<Item = impl Iterator<Item = u64>>,
    ) -> InterpolationWeights {
        let events = self.events(held_out);
        let uniform = self.uniform();
        let mut weights = [[0.5; BUCKETS]; MAX_ORDER];
        for _ in 0..20 {
            // One pseudo-count for and one against keep a weight that has no data at a half.
            let mut stops = [[1.0; BUCKETS]; MAX_ORDER];
            let mut visits = [[2.0; BUCKETS]; MAX_ORDER];
            for event in &events {
                let mut up_to = [uniform; MAX_ORDER + 1];
                for (length, &(bucket, frequency)) in event.iter().enumerate() {
                    let weight = weights[length][bucket];
                    up_to[length + 1] = weight * frequency + (1.0 - weight) * up_to[length];
                }
                let mut reach = up_to[event.len()].recip();
                for (length, &(bucket, frequency)) in event.iter().enumerate().rev() {
                    stops[length][bucket] += reach * weights[length][bucket] * frequency;
                    visits[length][bucket] += reach * up_to[length + 1];
                    reach *= 1.0 - weights[length][bucket];
                }
            }
            weights = std::array::from_fn(|k| std::array::from_fn(|b| stops[k][b] / visits[k][b]));
        }
        InterpolationWeights(weights)
    }

    /// Stores the linearly interpolated model.
    pub fn store_interpolated(
        &self,
        InterpolationWeights(weights): &InterpolationWeights,
        archive: &mut Archive,
    ) {
        let share = |gram: &TrieNode| {
            let context = &self.grams[gram.context as usize];
            weights[context.length][context.bucket()] * gram.weight / context.weight_after
        };
        self.store(share, 1, archive);
    }

    /// Stores the Kneser-Ney model, without the longest n-grams that were seen under `min_count`
    /// times.
    pub fn store_kneser_ney(&self, min_count: u32, archive: &mut Archive) {
        // An n-gram has no predecessor if it is of the highest order or starts a passage.
        let count =
            |gram: &TrieNode| if gram.predecessors == 0 { gram.seen } else { gram.predecessors };
        let mut totals = vec![0.0; self.grams.len()];
        let mut tallies = [[1.0; 5]; MAX_ORDER + 1];
        for gram in &self.grams[1..] {
            totals[gram.context as usize] += f64::from(count(gram));
            if let Some(tally) = tallies[gram.length].get_mut(count(gram) as usize) {
                *tally += 1.0;
            }
        }
        let share = |gram: &TrieNode| {
            // The discounts of Chen and Goodman (1998), from how many n-grams have each small
            // count.
            let n: [f64; 5] = tallies[gram.length];
            let k = count(gram).clamp(1, 3) as usize;
            let discount = k as f64 - (k + 1) as f64 * n[1] / (n[1] + 2.0 * n[2]) * n[k + 1] / n[k];
            (f64::from(count(gram)) - discount.max(0.1)).max(0.0) / totals[gram.context as usize]
        };
        self.store(share, min_count, archive);
    }

    /// Stores a model in which each n-gram has its `share` of its context's probability, and the
    /// rest backs off to the context's suffix.
    fn store(&self, share: impl Fn(&TrieNode) -> f64, min_count: u32, archive: &mut Archive) {
        let is_kept = |gram: &TrieNode| {
            gram.length < self.order || gram.seen >= min_count || gram.length == 1
        };
        let kept = || self.grams.iter().enumerate().skip(1).filter(|(_, gram)| is_kept(gram));
        let mut backoff_mass = vec![None; self.grams.len()];
        for (_, gram) in kept() {
            *backoff_mass[gram.context as usize].get_or_insert(1.0) -= share(gram);
        }

        let level = |probability: f64| (-probability.max(0.0).ln() / f64::from(STEP)).round() as u8;
        let mut entries = Vec::new();
        let mut context_ids = vec![ROOT; self.grams.len()];
        let mut probabilities = vec![self.uniform(); self.grams.len()];
        for (index, gram) in kept() {
            let rest = backoff_mass[gram.context as usize].unwrap_or(1.0);
            probabilities[index] = share(gram) + rest * probabilities[gram.suffix as usize];
            let key = key(context_ids[gram.context as usize], gram.symbol);
            let backoff = backoff_mass[index].map_or(0, |rest| level(rest).max(1));
            entries.push((key, [level(probabilities[index]), backoff]));
            context_ids[index] = context_id(key);
        }
        let unseen = level(backoff_mass[0].unwrap_or(1.0) * self.uniform());
        archive.put_json("lm", &Header { order: self.order, unseen });
        PerfectHashMap::store(entries, archive, "lm");
    }

    /// For each held-out symbol and each of its known contexts, shortest first: the context's
    /// bucket, and how often the symbol follows it.
    fn events(
        &self,
        held_out: impl Iterator<Item = impl Iterator<Item = u64>>,
    ) -> Vec<Vec<(usize, f64)>> {
        let find = |context: u32, symbol: u64| self.index.get(&(context, symbol)).copied();
        let mut events = Vec::new();
        for symbols in held_out {
            let mut contexts: Vec<u32> = [0].into_iter().chain(find(0, START)).collect();
            for symbol in symbols.chain([END]) {
                contexts.truncate(self.order);
                let event = contexts.iter().map(|&context| {
                    let weight =
                        find(context, symbol).map_or(0.0, |g| self.grams[g as usize].weight);
                    let context = &self.grams[context as usize];
                    (context.bucket(), weight / context.weight_after)
                });
                events.push(event.collect());
                let extended = contexts.iter().map_while(|&context| find(context, symbol));
                contexts = [0].into_iter().chain(extended).collect();
            }
        }
        events
    }

    fn uniform(&self) -> f64 {
        (self.grams.iter().filter(|gram| gram.length <= 1).count() as f64).recip()
    }

    fn gram(&mut self, context: u32, symbol: u64, suffix: u32) -> u32 {
        *self.index.entry((context, symbol)).or_insert_with(|| {
            let length = self.grams[context as usize].length + 1;
            self.grams[suffix as usize].predecessors += 1;
            self.grams.push(TrieNode { context, suffix, symbol, length, ..TrieNode::default() });
            self.grams.len() as u32 - 1
        })
    }
}

impl TrieNode {
    fn bucket(&self) -> usize {
        (self.weight_after.log2() as usize).min(BUCKETS - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lm::NgramLm;

    const TEXT: [&[u64]; 4] = [&[10, 11, 12], &[10, 11, 13, 10], &[11, 12], &[10, 11, 12, 13]];

    #[test]
    fn each_contexts_probabilities_sum_to_one() {
        let mut counts = NgramCounts::new(3);
        TEXT.iter().for_each(|line| counts.add(line.iter().copied(), 1.0));
        let weights = counts.fit_weights([[10, 11, 13, 12].into_iter()].into_iter());
        let mut archives = [(); 3].map(|()| Archive::default());
        counts.store_interpolated(&weights, &mut archives[0]);
        counts.store_kneser_ney(1, &mut archives[1]);
        counts.store_kneser_ney(2, &mut archives[2]);

        for archive in archives {
            let model = NgramLm::load(&archive, 1.0).unwrap();
            for history in [&[][..], &[10], &[10, 11], &[13, 13], &[99]] {
                let (_, state) = model.advance_all(&model.start(), history.iter().copied());
                let symbols = [10, 11, 12, 13, 99, START, END];
                let total: f32 = symbols.iter().map(|&next| model.advance(&state, next).0).sum();
                assert!((total - 1.0).abs() < STEP, "{history:?}: {total}");
            }
        }
    }
}
