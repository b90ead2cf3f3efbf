//! Position encodings: rotary (RoPE), and T5's relative bias.

use std::f32::consts::TAU;

use candle_core::Tensor;
use ohun::train::Device;
use ohun_neural::train::ops::RelativeBias;
use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Clone)]
pub(crate) enum Positions {
    Rotary(Rotary),
    Relative(Buckets),
}

/// Queries and keys are rotated by their position times each frequency, and scaled.
#[derive(Clone)]
pub(crate) struct Rotary {
    frequencies: Vec<f32>,
    attention_factor: f32,
}

/// T5's relative position buckets, for each of which a head has a bias.
#[derive(Clone, Copy, Deserialize)]
#[serde(default)]
pub(crate) struct Buckets {
    #[serde(rename = "relative_attention_num_buckets")]
    pub count: usize,
    #[serde(rename = "relative_attention_max_distance")]
    max_distance: usize,
}

/// The settings of rotary positions, which `transformers` has kept in three places over the years.
#[derive(Deserialize)]
pub(super) struct RopeConfig {
    rope_theta: Option<f32>,
    rope_type: Option<String>,
    r#type: Option<String>,
    partial_rotary_factor: Option<f32>,
    original_max_position_embeddings: Option<usize>,
    factor: Option<f32>,
    attention_factor: Option<f32>,
    low_freq_factor: Option<f32>,
    high_freq_factor: Option<f32>,
    short_factor: Option<Vec<f32>>,
}

impl RopeConfig {
    pub fn parse(json: &Map<String, Value>) -> Result<Self, String> {
        let nested = ["rope_scaling", "rope_parameters"].map(|name| json.get(name)?.as_object());
        let fields = json.iter().chain(nested.into_iter().flatten().flatten());
        let fields = Map::from_iter(fields.map(|(name, value)| (name.clone(), value.clone())));
        Self::deserialize(fields).map_err(|fault| fault.to_string())
    }

    /// It shortens `context` to the length up to which the frequencies hold.
    pub fn positions(self, head_dim: usize, context: &mut usize) -> Result<Positions, String> {
        let rotary_dim = (head_dim as f32 * self.partial_rotary_factor.unwrap_or(1.0)) as usize;
        if !(2..=head_dim).contains(&rotary_dim) || !rotary_dim.is_multiple_of(2) {
            return Err("the part of a head that turns must be of even width".to_owned());
        }
        let base = self.rope_theta.unwrap_or(10_000.0);
        let frequency = |at: usize| base.powf(at as f32 / rotary_dim as f32).recip();
        let mut frequencies: Vec<_> = (0..rotary_dim).step_by(2).map(frequency).collect();
        let original = self.original_max_position_embeddings.unwrap_or(*context);
        let mut attention_factor = 1.0;
        let factor = self.factor.unwrap_or(*context as f32 / original as f32);
        match self.rope_type.or(self.r#type).as_deref().unwrap_or("default") {
            "default" | "dynamic" => {}
            "linear" => frequencies.iter_mut().for_each(|frequency| *frequency /= factor),
            "llama3" => {
                let [low, high] =
                    [self.low_freq_factor.unwrap_or(1.0), self.high_freq_factor.unwrap_or(4.0)];
                for frequency in &mut frequencies {
                    let turns = original as f32 * *frequency / TAU;
                    let kept = ((turns - low) / (high - low)).clamp(0.0, 1.0);
                    *frequency *= kept + (1.0 - kept) / factor;
                }
            }
            "longrope" | "su" => {
                let factors = self.short_factor.filter(|all| all.len() == frequencies.len());
                let factors =
                    factors.ok_or("short_factor must have a number for each frequency")?;
                frequencies.iter_mut().zip(factors).for_each(|(frequency, by)| *frequency /= by);
                let default_factor = (1.0 + factor.max(1.0).ln() / (original as f32).ln()).sqrt();
                attention_factor = self.attention_factor.unwrap_or(default_factor);
                *context = original;
            }
            other => return Err(format!("rotary positions of type {other} are not supported")),
        }
        Ok(Positions::Rotary(Rotary { frequencies, attention_factor }))
    }
}

impl Rotary {
    /// The cosines and the sines, with a row for each of `positions`.
    pub fn angles(&self, positions: &[usize], device: Device) -> candle_core::Result<[Tensor; 2]> {
        let [cosines, sines] = [f32::cos, f32::sin].map(|wave| {
            let row = |&position: &usize| {
                self.frequencies
                    .iter()
                    .map(move |f| self.attention_factor * wave(position as f32 * f))
            };
            let waves =
                Tensor::from_iter(positions.iter().flat_map(row), &candle_core::Device::Cpu)?;
            device.activations(&waves.reshape((positions.len(), ()))?)
        });
        Ok([cosines?, sines?])
    }
}

impl Default for Buckets {
    fn default() -> Self {
        Self { count: 32, max_distance: 128 }
    }
}

impl Buckets {
    pub fn parse(json: &Map<String, Value>) -> Result<Self, String> {
        let buckets = Self::deserialize(json).map_err(|fault| fault.to_string())?;
        let is_sound =
            buckets.count >= 4 && (buckets.count / 2 + 1..=1 << 16).contains(&buckets.max_distance);
        if is_sound {
            Ok(buckets)
        } else {
            Err("its buckets do not suit their distance".to_owned())
        }
    }

    /// Spreads `biases`, which have a row for each bucket, over the distances.
    pub fn relative_bias(self, biases: &[f32], is_bidirectional: bool) -> RelativeBias {
        let heads = biases.len() / self.count;
        let count = self.count >> usize::from(is_bidirectional);
        let exact = count / 2;
        let bucket = |distance: usize| {
            let growth = (distance as f32 / exact as f32).ln()
                / (self.max_distance as f64 / exact as f64).ln() as f32;
            let far = exact + (growth * (count - exact) as f32) as usize;
            if distance < exact { distance } else { far.min(count - 1) }
        };
        let ahead =
            (1..=self.max_distance).map(|d| if is_bidirectional { count + bucket(d) } else { 0 });
        let all = (0..=self.max_distance).rev().map(bucket).chain(ahead);
        RelativeBias(
            (0..heads)
                .map(|head| all.clone().map(|at| biases[at * heads + head]).collect())
                .collect(),
        )
    }
}
