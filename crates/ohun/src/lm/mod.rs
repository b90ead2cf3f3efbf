//! An n-gram language model in back-off form, over symbols that are hashes.

#[cfg(feature = "train")]
mod estimate;
mod lattice;

use ohun_store::{Archive, Error};
use serde::{Deserialize, Serialize};

use crate::hash;
use crate::perfect_hash::PerfectHashMap;
#[cfg(feature = "train")]
pub(crate) use estimate::NgramCounts;
#[cfg(feature = "train")]
pub use estimate::Smoothing;
pub(crate) use lattice::Lattice;

pub(crate) const MAX_ORDER: usize = 8;
/// The symbols at the two ends of a passage.
const START: u64 = 2;
const END: u64 = 3;
/// The id of the empty context.
const ROOT: u32 = 0;
/// A stored byte `n` stands for the probability `exp(-n × STEP)`.
const STEP: f32 = 0.08;

/// All n-grams in one table, read in place from the model file.
#[derive(Clone)]
pub(crate) struct NgramLm {
    table: PerfectHashMap,
    header: Header,
    /// The probability for each stored byte, raised to the model's weight.
    levels: [f32; 256],
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Header {
    order: usize,
    /// The level of a symbol that was never seen.
    unseen: u8,
}

/// The model's state, which is its contexts: the last one, the last two, and so on for as
/// long as they can be extended.
#[derive(Clone, Copy, Default)]
pub(crate) struct LmState {
    /// The id of each context.
    contexts: [u32; MAX_ORDER - 1],
    /// The quantised back-off weight of each.
    backoffs: [u8; MAX_ORDER - 1],
    length: u8,
}

impl NgramLm {
    /// Loads the model, whose probabilities will be raised to the power `weight`.
    pub fn load(archive: &Archive, weight: f32) -> Result<Self, Error> {
        let header: Header = archive.json("lm")?;
        if !(1..=MAX_ORDER).contains(&header.order) {
            return Err(Error::Section("lm".to_owned()));
        }
        let levels = std::array::from_fn(|level| (-STEP * weight * level as f32).exp());
        Ok(Self { table: PerfectHashMap::load(archive, "lm")?, header, levels })
    }

    /// The state at the start of a passage.
    pub fn start(&self) -> LmState {
        self.advance(&LmState::default(), START).1
    }

    /// The probability that the passage ends in `state`.
    pub fn end(&self, state: &LmState) -> f32 {
        self.advance(state, END).0
    }

    /// The probability of `symbol` in `state`, and the state that follows it.
    #[inline(always)]
    pub fn advance(&self, state: &LmState, symbol: u64) -> (f32, LmState) {
        let known = usize::from(state.length).min(MAX_ORDER - 1);
        let mut next = LmState::default();
        let mut level = self.header.unseen;
        let mut matched = 0;
        while matched <= known {
            let key = key(if matched == 0 { ROOT } else { state.contexts[matched - 1] }, symbol);
            let Some([probability, backoff]) = self.table.get(key) else { break };
            if matched + 1 < self.header.order {
                next.contexts[matched] = context_id(key);
                next.backoffs[matched] = backoff;
                next.length += u8::from(backoff != 0);
            }
            level = probability;
            matched += 1;
        }
        let backoffs = &state.backoffs[matched.saturating_sub(1)..known];
        let levels = backoffs.iter().chain([&level]).map(|&level| self.levels[usize::from(level)]);
        (levels.product(), next)
    }

    /// The probability of a run of symbols in `state`, and the state that follows it.
    pub fn advance_all(
        &self,
        state: &LmState,
        symbols: impl Iterator<Item = u64>,
    ) -> (f64, LmState) {
        symbols.fold((1.0, *state), |(so_far, state), symbol| {
            let (probability, next) = self.advance(&state, symbol);
            (so_far * f64::from(probability), next)
        })
    }
}

/// The key of the n-gram that extends a context with `symbol`. Its value is the level of its
/// probability and that of its back-off, which is 0 if nothing follows it.
#[inline(always)]
fn key(context: u32, symbol: u64) -> u64 {
    hash::mix(context.into(), symbol)
}

/// The id of an n-gram as a context.
#[inline(always)]
fn context_id(key: u64) -> u32 {
    (key >> 16) as u32
}

impl LmState {
    /// Two states with the same id give the same probabilities from here on.
    #[inline]
    fn context_id(&self) -> u32 {
        self.contexts[..usize::from(self.length)].last().map_or(ROOT, |&longest| longest)
    }
}
