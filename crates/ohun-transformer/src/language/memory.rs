//! Refuses a model that would not fit in memory, before its weights are fetched or read.

use ohun::train::Device;
use ohun_neural::train::ops::Precision;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use super::architecture::Architecture;
use crate::checkpoint::Source;
use crate::error::{Error, Result};
use crate::network::WeightMode;

/// The tokens of a typical sentence with its prompt and its completion.
const TYPICAL_TOKENS: f64 = 200.0;

pub(super) fn check(
    source: &Source,
    architecture: &Architecture,
    weight_mode: WeightMode,
    device: Device,
    batch: usize,
) -> Result<()> {
    let needed = bytes(architecture, weight_mode, device, batch) as u64;
    let Some(free) = device.free_memory().or_else(free_memory).filter(|&free| free < needed) else {
        return Ok(());
    };
    let advice = match weight_mode {
        _ if device == Device::Cuda => "lower the batch size, or use a smaller model",
        WeightMode::Frozen(Precision::Int8) => "use a smaller model, or an endpoint",
        WeightMode::Frozen(_) => "lower the precision, or use a smaller model or an endpoint",
        _ => "lower the precision or the batch size, or use a smaller model or a GPU",
    };
    Err(Error::TooLarge { name: source.to_string(), needed, free, advice })
}

/// The weights, the head while it is packed, and the activations or KV cache of a typical batch.
fn bytes(
    architecture: &Architecture,
    weight_mode: WeightMode,
    device: Device,
    batch: usize,
) -> f64 {
    let [width, inner, vocabulary] =
        [architecture.hidden_size, architecture.intermediate_size, architecture.vocab_size]
            .map(|n| n as f64);
    let keys = architecture.projections()[1] as f64;
    let decoder = architecture.layers[1] as f64;
    let head = vocabulary * width;
    let (precision, copies, activations_per_token) = match weight_mode {
        WeightMode::Frozen(precision) => (precision, 1.0, decoder * 2.0 * keys),
        // The backward pass needs the transposed weights too, and every layer's activations.
        WeightMode::Adapted(_, precision) => {
            (precision, 2.0, decoder * (10.0 * width + 3.0 * inner) + vocabulary)
        }
        WeightMode::Trained => (Precision::F32, 4.0, 0.0),
    };
    let (weight_bytes, activation_bytes) = match precision {
        _ if device == Device::Cuda => (2.0, 2.0),
        Precision::F32 => (4.0, 4.0),
        Precision::Bf16 => (2.0, 4.0),
        Precision::Int8 => (1.0, 4.0),
    };
    (head + architecture.weights()) * copies * weight_bytes
        + (head + batch as f64 * TYPICAL_TOKENS * activations_per_token) * activation_bytes
}

/// A container may have less than its machine.
fn free_memory() -> Option<u64> {
    let ram = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let system = System::new_with_specifics(ram);
    let limit = system.cgroup_limits().map(|group| group.total_memory.saturating_sub(group.rss));
    Some(system.available_memory().min(limit.unwrap_or(u64::MAX))).filter(|&free| free > 0)
}
